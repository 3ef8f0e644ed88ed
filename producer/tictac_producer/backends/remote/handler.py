"""The server's end of a remote call: checking its arguments, and running it on the database backend."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from inspect import Parameter, signature
from types import GenericAlias
from typing import TYPE_CHECKING, Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from tictac import __version__
from tictac.errors import InvalidOption
from tictac.options import check_range
from tictac.records.listings import Listing, RecordStream
from tictac.runtime.lazy import lazy
from tictac_producer.backends.database.base import Installation, Operation
from tictac_producer.backends.remote import wire
from tictac_producer.errors import VersionsDiffer

if TYPE_CHECKING:
    from tictac_producer.backends.remote import columns
else:
    columns = lazy("tictac_producer.backends.remote.columns")

MAX_PAGE = 100_000  # a page is held whole, as objects

_STRICT = ConfigDict(strict=True, revalidate_instances="always", arbitrary_types_allowed=True)


def answer(
    backend: Installation,
    operation: Operation,
    given: dict[str, Any],
    then: list[Any],
    tell: Callable[..., None],
    check: Callable[[], None],
) -> None:
    """Call the operation with the arguments `given`, and pass each message of the answer to `tell`.

    If the result is a `RecordStream`, `then` names its method that the client wants, with its arguments.
    `check` raises once the caller has gone.
    """

    def callback(name: str) -> Callable[[Any], None]:
        return (lambda value: tell("callback", name, value)) if given.get(name) else lambda _: check()

    callbacks = {name: callback(name) for name in _callbacks_of(operation)}
    arguments = _checked(operation, {name: each for name, each in given.items() if name not in callbacks})
    result = getattr(backend, operation.name)(**arguments, **callbacks)
    tell("result", _followed(result, then, tell) if isinstance(result, RecordStream) else result)


def _followed(stream: RecordStream[Any], then: list[Any], tell: Callable[..., None]) -> Any:
    """Call the method of the stream that `then` names. Without one, only say what kind of stream it is."""
    match then:
        case []:
            return wire.Streamed(stream.record_type.__name__, isinstance(stream, Listing))
        case ["frames"]:
            with closing(frame for frame in stream.frames()) as frames:
                for frame in frames:
                    tell("frame", columns.pack(stream.record_type, frame))
            return stream.counted
        case ["count" | "warnings" | "explain_empty" as method]:
            return getattr(stream, method)()
        case ["page", size, str() | None as after] if isinstance(stream, Listing):
            check_range("limit", size, 1, MAX_PAGE)
            return stream.page(size, after)
        case ["page", _, _]:
            raise InvalidOption("after", "must be the `next` of an earlier page of the same kind of record")
    raise _mismatch("a listing cannot do that there", "the server")


def _checked(operation: Operation, given: dict[str, Any]) -> dict[str, Any]:
    """Check the arguments against the operation's annotations. It checks those for its `**` itself."""
    declared, takes_more = _parameters_of(operation)
    arguments = {}
    for name, value in given.items():
        if name in declared:
            try:
                declared[name][1].validate_python([value])
            except ValidationError as error:
                raise InvalidOption(name, f"does not fit: {error.errors()[0]['msg']}") from None
        elif not (takes_more and isinstance(name, str) and name != "self"):
            if value is None or value is False:  # a newer client's, which is not in use
                continue
            raise _mismatch(f"its {operation.name} does not take {name!r:.40}", "the server")
        arguments[name] = value
    for name, (is_required, _) in declared.items():
        if is_required and name not in given:
            raise _mismatch(f"its {operation.name} needs {name}", "this tictac")
    return arguments


@cache
def _callbacks_of(operation: Operation) -> set[str]:
    named = {name for name in signature(operation.method).parameters if name.startswith("on_")}
    return named | ({"on_notice", "on_progress"} if _parameters_of(operation)[1] else set())


@cache
def _parameters_of(operation: Operation) -> tuple[dict[str, tuple[bool, TypeAdapter[Any]]], bool]:
    """For each parameter, whether it is required and a validator of `[value]`; and if there is a `**`."""
    parameters = signature(operation.method).parameters.values()
    hints = get_type_hints(operation.method, include_extras=True)
    declared = {}
    for each in parameters:
        if each.kind is Parameter.KEYWORD_ONLY and not each.name.startswith("on_"):
            listed: Any = GenericAlias(list, hints[each.name])  # a bare dataclass takes no `config`
            declared[each.name] = each.default is each.empty, TypeAdapter(listed, config=_STRICT)
    return declared, any(each.kind is Parameter.VAR_KEYWORD for each in parameters)


def _mismatch(problem: str, which: str) -> VersionsDiffer:
    return VersionsDiffer(f"the server is tictac {__version__}, and {problem}: upgrade {which}")
