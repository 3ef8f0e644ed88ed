"""The package's declarations as a JavaScript module, from which the page takes its choices."""

import dataclasses
import json
from functools import cache
from typing import Any, get_origin

from tictac.engine.squares import MIN_LETTERED_SIZE
from tictac.formats.notation.aliases import FIELDS
from tictac.matches.settings import MATCH_OPTIONS
from tictac.options import Option, Parameter
from tictac.query.filters import GROUPS, JOB, filters_of
from tictac.records import KINDS, fields_of
from tictac.rules import MAX_SIZE, MIN_SIZE, Variant, Verdict
from tictac_producer import Job, Role, TokenRecord
from tictac_producer.files.unpacking.file_names import CLUTTER, CLUTTER_PREFIXES
from tictac_producer.questions import QUESTIONS
from tictac_producer.web.requests.filters import DOWNLOADS
from tictac_producer.web.routes.uploads import OPTIONS


@cache
def module() -> str:
    records = {name: each.records[0] for name, each in QUESTIONS.items()} | {
        "jobs": Job,
        "tokens": TokenRecord,
    }
    constants = {
        "SIZES": [MIN_SIZE, MAX_SIZE],
        "MIN_LETTERED_SIZE": MIN_LETTERED_SIZE,
        "VERDICTS": list(Verdict),
        "VARIANTS": {each: {"goal": each.definition.goal, "onlyK": each.only_k} for each in Variant},
        "OPTIONS": {each.name: _option(each) for each in OPTIONS},
        "MATCH_OPTIONS": {name: _option(each) for name, each in MATCH_OPTIONS.items()},
        "FILTERS": {
            kind.name: {each.name: _control(each) for each in filters_of(kind) if each.name != JOB.name}
            for kind in KINDS
        },
        "QUERY_OPTIONS": {
            name: {each.name: _control(each) for each in question.options}
            for name, question in QUESTIONS.items()
        },
        "GROUPS": GROUPS,
        "ROLES": list(Role),
        "RECORDS": {name: _columns(record) for name, record in records.items()},
        "FORMATS": [{"format": each.name, "label": each.label, "only": each.only} for each in DOWNLOADS],
        "CLUTTER": {"names": sorted(CLUTTER), "prefixes": CLUTTER_PREFIXES},
    }
    return "".join(f"export const {name} = {json.dumps(value)};\n" for name, value in constants.items())


def _control(parameter: Parameter) -> dict[str, Any]:
    """An option or a filter, as the page's `FormField` takes it."""
    return {
        "about": parameter.help,
        "metavar": parameter.metavar,
        "bounds": parameter.bounds,
        "choices": list(parameter.words) or None,
        "check": parameter.type is bool,
        "many": parameter.repeatable,
    }


def _option(option: Option) -> dict[str, Any]:
    """An option also shows its help, and its flag, which the readers' messages use."""
    return _control(option) | {
        "label": option.label,
        "group": option.group,
        "hint": option.help,
        "flag": option.flag,
        "placeholder": option.metavar if {"=", ",", "/"} & set(option.metavar) else "Default",
        "suggestions": [f"{field}=" for field in FIELDS] if option.name == "column" else None,
    }


def _columns(record: Any) -> dict[str, dict[str, Any]]:
    """A record's fields, as the page's `columnsOf` takes them."""
    meanings = {each.name: each.metadata.get("description") for each in dataclasses.fields(record)}
    return {
        name: {
            "about": meanings[name],
            "type": "word" if field.words else "number" if field.type in (int, float) else "text",
            "optional": field.optional,
            "sorts": get_origin(field.type) is None and not field.derivation,
        }
        for name, field in fields_of(record).items()
    }
