"""Decorators that add flags to a command: declared options and filters, and the output and the database."""

import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import wraps
from typing import Annotated, Any

import typer

from tictac.errors import InvalidOption
from tictac.options import Parameter
from tictac.query.filters import Filter
from tictac_producer.cli.flags import (
    BrokerOption,
    DatabaseOption,
    FormatOption,
    OutputOption,
    ServerOption,
    connect,
)
from tictac_producer.cli.output import Output
from tictac_producer.cli.overwriting import refuse_overwriting

Command = Callable[..., None]

_SHARED = {
    "out": {"format": FormatOption, "output": OutputOption},
    "client": {"database": DatabaseOption, "broker": BrokerOption, "server": ServerOption},
}


def with_shared_flags(command: Command) -> Command:
    """Make a command's `out` from --format and --output, and its `client` from the flags that name one."""
    own = inspect.signature(command).parameters

    @wraps(command)
    def run(**given: Any) -> None:
        with ExitStack() as stack:
            if "client" in own:
                given["client"] = stack.enter_context(connect(*map(given.pop, _SHARED["client"])))
            refuse_overwriting(given)
            if "out" in own:
                given["out"] = Output(given.pop("format"), given.pop("output"), command.__name__)
            command(**given)

    added = [_keyword(*flag) for name, flags in _SHARED.items() if name in own for flag in flags.items()]
    return _taking(run, [*(each for each in own.values() if each.name not in _SHARED), *added])


def with_flags(parameters: Iterable[Parameter]) -> Callable[[Command], Command]:
    """Give a command, in place of its `**`, a flag for each option or filter that it does not name itself."""

    def decorate(command: Command) -> Command:
        own = inspect.signature(command).parameters
        declared = [each for each in parameters if each.name not in own]

        @wraps(command)
        def run(**given: Any) -> None:
            command(**given | {each.name: _value(each, given[each.name]) for each in declared})

        kept = [each for each in own.values() if each.kind != each.VAR_KEYWORD]
        return _taking(run, [*kept, *map(_flag, declared)])

    return decorate


def _taking(command: Command, parameters: Sequence[inspect.Parameter]) -> Command:
    """Have Typer see these as the command's parameters."""
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _value(declared: Parameter, given: Any) -> Any:
    """A flag's value: the last, if an option is repeated. A filter may not be, as "either" may be meant."""
    if declared.repeatable or not isinstance(given, list):
        return given
    if isinstance(declared, Filter) and len(set(given)) > 1:
        raise InvalidOption(declared.name, "may be given only once")
    return given[-1]


def _flag(declared: Parameter) -> inspect.Parameter:
    names = [declared.flag, f"-{declared.name}"] if len(declared.name) == 1 else [declared.flag]
    metavar = "|".join(declared.words) or declared.metavar or None
    described = typer.Option(*names, help=declared.description, metavar=metavar, show_default=False)
    single: Any = declared.type
    if single is bool:
        return _keyword(declared.name, Annotated[bool, described], False)
    return _keyword(declared.name, Annotated[list[single] | None, described])  # so that a repeat is seen


def _keyword(name: str, annotation: Any, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
