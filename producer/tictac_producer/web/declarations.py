"""The package's declarations as a JavaScript module, from which the page takes its choices."""

import json
from typing import Any

from tictac.formats.notation.aliases import FIELDS
from tictac.options import Option
from tictac.rules import MAX_SIZE, MIN_SIZE, Variant, Verdict
from tictac_producer.web.requests.filters import DOWNLOADS
from tictac_producer.web.routes.uploads import OPTIONS


def module() -> str:
    constants = {
        "SIZES": [MIN_SIZE, MAX_SIZE],
        "VERDICTS": list(Verdict),
        "VARIANTS": {each: {"goal": each.definition.goal, "onlyK": each.only_k} for each in Variant},
        "OPTIONS": {each.name: _form_field(each) for each in OPTIONS},
        "FORMATS": [{"format": each.name, "label": each.label, "only": each.only} for each in DOWNLOADS],
    }
    return "".join(f"export const {name} = {json.dumps(value)};\n" for name, value in constants.items())


def _form_field(option: Option) -> dict[str, Any]:
    """As the page's `FormField` takes it. It shows the flag, which the readers' messages use."""
    return {
        "label": option.label,
        "group": option.group,
        "hint": option.help,
        "flag": option.flag,
        "placeholder": option.metavar if {"=", ","} & set(option.metavar) else "Default",
        "bounds": option.bounds,
        "choices": list(option.words) or None,
        "suggestions": [f"{field}=" for field in FIELDS] if option.name == "column" else None,
        "check": option.type is bool,
        "many": option.repeatable,
    }
