"""The query strings of the routes that ask about results. Their filters come from `tictac.query.filters`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Literal

from fastapi import Depends, Request
from pydantic import Field

from tictac.errors import InvalidOption
from tictac.options import OPTIONS, Parameter
from tictac.query.filters import JOB, LIMIT, MAX_JOB, filters_of
from tictac.records import VERDICTS
from tictac_producer.output.export import WRITERS
from tictac_producer.questions import QUESTIONS, Form, Question
from tictac_producer.web.requests.fields import Closed, model_with

DEFAULT_PAGE, MAX_PAGE = 100, 10_000
# `json` is a page, and what `show` writes is no result of a query.
DOWNLOADS = [each for each in WRITERS.values() if each.name != "json" and each.only != "show"]

_FORMAT: Any = Field("json", description="All but `json` are downloads of every match.", exclude=True)
_REPEATABLE = {
    "sort",
    *(each.name for asked in QUESTIONS.values() for each in asked.parameters if each.repeatable),
}


async def refuse_repeats(request: Request) -> None:
    """A dependency that refuses two values for a filter of one. FastAPI would silently keep the last."""
    for name in request.query_params:
        if name not in _REPEATABLE and len(set(request.query_params.getlist(name))) > 1:
            raise InvalidOption(name[:60], "may be given only once")


NO_REPEATS = [Depends(refuse_repeats)]


class Arguments(Closed):
    def arguments(self) -> dict[str, Any]:
        """What was given, as the keyword arguments of `Client`. The route reads the `exclude`d fields."""
        return {name: value for name, value in self.model_dump(exclude_none=True).items() if value != []}


class Query(Arguments):
    format: str
    limit: int | None = Field(
        None,
        ge=1,
        description=f"At most so many. A page holds {DEFAULT_PAGE} by default, up to {MAX_PAGE}.",
    )


class _SortedQuery(Query):
    sort: list[str] = Field(
        [], description="A field to sort by, downwards if it starts with `-`. May be repeated."
    )


class ListQuery(_SortedQuery):
    after: str | None = Field(None, description="The `next` of the page before.", exclude=True)
    count: bool = Field(False, description="Also count every match, as `total`.", exclude=True)


def query_model(question: Question) -> Any:
    """The model of a question's query string."""
    base: Any = {Form.LISTING: ListQuery, Form.STREAM: Query, Form.SUMMARY: _SortedQuery}[question.form]
    formats = Literal[tuple(name for name, each in WRITERS.items() if each.only in (None, question.name))]  # type: ignore[valid-type]
    return _model(question.name.title(), base, question.parameters, format=(formats, _FORMAT))


def _model(name: str, base: type[Arguments], parameters: Iterable[Parameter], **own: Any) -> Any:
    declared = [replace(JOB, bounds=(0, MAX_JOB)) if each.name == JOB.name else each for each in parameters]
    return model_with(f"{name}Query", base, declared, **own)


_OF_GAMES = filters_of(VERDICTS)
ReportQuery: Any = _model("Report", Arguments, _OF_GAMES)
CrosstableQuery: Any = _model(
    "Crosstable", Arguments, [*_OF_GAMES, *QUESTIONS["players"].options, *QUESTIONS["pairs"].options, LIMIT]
)
ReviewQuery: Any = _model(
    "Review", Arguments, [*(each for each in _OF_GAMES if each.name != JOB.name), OPTIONS["nodes"]]
)
