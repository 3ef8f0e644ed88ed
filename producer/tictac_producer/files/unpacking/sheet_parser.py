"""openpyxl, with what its public interface lacks: silence, and word of formulas that have no value."""

from typing import IO, Any

import openpyxl
from openpyxl.styles import cell_style
from openpyxl.utils import column_index_from_string
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from tictac.formats.items import UNCOMPUTED

__all__ = ["SheetParser", "column_index_from_string", "load_workbook"]

# It prints before it raises for a missing style. Redirecting stdout would swallow other threads' output too.
vars(cell_style)["print"] = lambda message: None


def load_workbook(file: Any) -> Any:
    """A workbook whose sheets are still unread."""
    return openpyxl.load_workbook(file, read_only=True, keep_links=False)


class SheetParser(WorkSheetParser):
    """Gives each formula's saved value, or UNCOMPUTED if the program that wrote it saved none."""

    def __init__(self, source: IO[bytes], sheet: Any) -> None:
        book = sheet.parent
        super().__init__(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and element.find(FORMULA_TAG) is not None:
            is_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
            cell["value"] = None if is_empty_text else UNCOMPUTED
        return cell
