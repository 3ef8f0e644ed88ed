"""A route for each question about stored results."""

import dataclasses
import operator
from functools import reduce
from typing import Annotated, Any, Generic, TypeVar

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field, create_model

from tictac import InvalidOption
from tictac.options import check_range
from tictac.records import Result
from tictac.records.summaries import GroupRow, MistakeBoard
from tictac_producer import Client, Listing, Role
from tictac_producer.questions import QUESTIONS, Question
from tictac_producer.web.access import needs
from tictac_producer.web.requests import filters
from tictac_producer.web.responses import DOCUMENTED, download
from tictac_producer.web.service import Shared, Watch

router = APIRouter(prefix="/api", tags=["Results"], dependencies=filters.NO_REPEATS, responses=DOCUMENTED)

AnyRecord = TypeVar("AnyRecord")
Notices = Annotated[
    list[str],
    Field(description="For people: what was left out or counted twice, or why there are no records."),
]


class Rows(BaseModel, Generic[AnyRecord]):
    records: list[AnyRecord] = Field(description="The rows of the answer.")
    total: int = Field(description="How many there are, whatever the `limit`.")
    notices: Notices


class Page(BaseModel, Generic[AnyRecord]):
    records: list[AnyRecord] = Field(description="The records of this page.")
    next: str | None = Field(description="Pass it as `after` for the following page. Null on the last.")
    total: int | None = Field(description="How many match in all. Null unless `count` is asked for.")
    notices: Notices
    file_numbers: list[int] = Field(
        description="For each record, its file's number in the job. It tells apart files that share a name."
    )


def _answer_model(record: Any) -> Any:
    if issubclass(record, GroupRow):
        counts: dict[str, Any] = {
            each.name: (each.type, Field(description=each.metadata["description"]))
            for each in dataclasses.fields(record)[2:]
        }
        about = "The group's values are under the names given as `by`."
        record = create_model(record.__name__, __doc__=about, __config__=ConfigDict(extra="allow"), **counts)
    return (Page if issubclass(record, Result | MistakeBoard) else Rows).__class_getitem__(record)


def _add_route(question: Question) -> None:
    model = filters.query_model(question)

    def asked(query: Annotated[model, Query()], service: Shared, watch: Watch) -> object:  # type: ignore[valid-type]
        return _answer(service.client, question, query, watch)

    answers = reduce(operator.or_, map(_answer_model, question.records))
    route = router.get(
        f"/{question.name}", name=question.name, description=question.summary, response_model=answers
    )
    route(needs(Role.READ)(asked))


for _question in QUESTIONS.values():
    _add_route(_question)


def warnings_for(client: Client, query: Any) -> list[str]:
    """The warnings about a query's jobs and files. `Client` only logs those of a summary, and only once."""
    return client.verdicts(query.job or None, file=query.file or None, since=query.since).warnings()


def _answer(client: Client, question: Question, query: filters.Query, watch: Watch) -> object:
    ask, arguments = getattr(client, question.name), {**query.arguments(), "on_progress": watch}
    after = query.after if isinstance(query, filters.ListQuery) else None
    is_summed_up = question.is_summed_up(arguments)
    if after is not None and (is_summed_up or query.format != "json"):
        raise InvalidOption("after", "is for pages of json; groups and downloads come whole")
    if is_summed_up:
        summary = ask(**arguments)
        notices = [*warnings_for(client, query), *summary.notices]
        if query.format == "json":
            return {"records": [row.as_dict() for row in summary], "total": summary.total, "notices": notices}
        return download(question.name, summary, query, notices)
    if query.format != "json":
        found = ask(**arguments)
        return download(question.name, found, query, found.warnings())
    check_range("limit", query.limit, 1, filters.MAX_PAGE)
    size = query.limit or filters.DEFAULT_PAGE
    found = ask(**arguments | {"limit": size})
    if isinstance(found, Listing) and isinstance(query, filters.ListQuery):
        page = found.page(size, after)
        return {
            "records": page.records,
            "next": page.next,
            "total": found.count() if query.count else None,
            "notices": found.warnings() if page.records or after else found.explain_empty(),
            "file_numbers": page.file_numbers,
        }
    records = list(found)
    notices = found.warnings() if records else found.explain_empty()
    if more := found.count() - len(records):
        notices.append(f"there are {more:,} more; the other formats give them all")
    return {"records": records, "total": found.count(), "notices": notices}
