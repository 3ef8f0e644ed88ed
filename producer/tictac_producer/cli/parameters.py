"""Turning a function into a command: the flags of its declared options, of its output and of its client."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import wraps
from itertools import starmap
from typing import Annotated, Any, get_args

import typer

from tictac.errors import InvalidOption
from tictac.options import Parameter
from tictac.query.filters import Filter
from tictac_producer import Client
from tictac_producer.cli.flags import BrokerOption, DatabaseOption, FormatOption, OutputOption, ServerOption
from tictac_producer.cli.output import Output
from tictac_producer.cli.overwriting import refuse_overwriting

Command = Callable[..., None]

NEED_THE_DATABASE = ("worker", "serve", "migrate")  # these commands cannot work through a server


def with_flags(declared: Iterable[Parameter]) -> Callable[[Command], Command]:
    """Declare the options or filters that a command's `**` receives. `with_all_flags` makes their flags."""

    def declare(command: Command) -> Command:
        command.declared = list(declared)  # type: ignore[attr-defined]
        return command

    return declare


def with_all_flags(command: Command) -> Command:
    """The command as Typer needs it, with one parameter for each flag.

    Its `out` is made from --format and --output, and its `client` from --database, --broker and --server.
    """
    own = inspect.signature(command).parameters
    declared = [each for each in getattr(command, "declared", ()) if each.name not in own]
    shared: dict[str, Any] = {}
    if "out" in own:
        shared |= {"format": FormatOption, "output": OutputOption}
    if "client" in own:
        shared |= {"database": DatabaseOption, "broker": BrokerOption}
        if command.__name__ not in NEED_THE_DATABASE:
            shared["server"] = ServerOption

    @wraps(command)
    def run(**given: Any) -> None:
        with ExitStack() as stack:
            if "client" in own:
                server = given.pop("server", "")  # unlike None, "" also rules out TICTAC_SERVER
                client = Client(given.pop("database"), given.pop("broker"), server=server)
                given["client"] = stack.enter_context(client)
            refuse_overwriting(given)
            if "out" in own:
                given["out"] = Output(given.pop("format"), given.pop("output"), command.__name__)
            try:
                command(**given | {each.name: _value(each, given[each.name]) for each in declared})
            except InvalidOption as invalid:
                if invalid.option in own and _is_positional(own[invalid.option]):  # it has no flag to name
                    raise InvalidOption(invalid.option.upper(), invalid.problem) from None
                raise

    kept = [
        each for each in own.values() if each.name not in ("out", "client") and each.kind != each.VAR_KEYWORD
    ]
    parameters = [*kept, *map(_flag, declared), *starmap(_keyword, shared.items())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _is_positional(parameter: inspect.Parameter) -> bool:
    return any(isinstance(each, typer.models.ArgumentInfo) for each in get_args(parameter.annotation))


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
