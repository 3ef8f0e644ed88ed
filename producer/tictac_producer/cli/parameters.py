"""Flags that are made from the declarations of options and filters."""

import inspect
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any

import typer

from tictac.errors import InvalidOption
from tictac.filters import filters_of
from tictac.options import Group, Parameter, options_of
from tictac.records import Kind

Command = Callable[..., None]


def with_options(*groups: Group) -> Callable[[Command], Command]:
    """Give a command these options in place of its `**options`. Of a repeated one, the last counts."""
    return _with_flags(options_of(*groups), once=False)


def with_filters(kind: Kind) -> Callable[[Command], Command]:
    """Give a command, in place of its `**filters`, each filter that it does not name itself."""
    return _with_flags(filters_of(kind), once=True)


def _with_flags(parameters: Sequence[Parameter], once: bool) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        declared = [each for each in parameters if each.name not in signature.parameters]

        @wraps(command)
        def checked(**given: Any) -> None:
            command(**given | {each.name: _value(each, given[each.name], once) for each in declared})

        taken = [*own, *map(_flag, declared)]
        checked.__signature__ = signature.replace(parameters=taken)  # type: ignore[attr-defined]
        checked.__annotations__ = {each.name: each.annotation for each in taken}
        return checked

    return decorate


def _value(declared: Parameter, given: Any, once: bool) -> Any:
    if declared.repeatable or not isinstance(given, list):
        return given
    if once and len(set(given)) > 1:
        raise InvalidOption(declared.name, "may be given only once")
    return given[-1]


def _flag(declared: Parameter) -> inspect.Parameter:
    names = [declared.flag, f"-{declared.name}"] if len(declared.name) == 1 else [declared.flag]
    metavar = "|".join(declared.words) or declared.metavar or None
    described = typer.Option(*names, help=declared.description, metavar=metavar, show_default=False)
    single: Any = declared.type
    value, default = (bool, False) if single is bool else (list[single] | None, None)  # so a repeat is seen
    annotation: Any = Annotated[value, described]
    return inspect.Parameter(
        declared.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
