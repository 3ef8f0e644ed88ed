"""The sheets of an .xlsx workbook, each as CSV text with one line a row."""

import datetime
import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, repeat
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from tictac.formats.items import UNCOMPUTED, BrokenInput
from tictac.runtime.lazy import lazy
from tictac_producer.files.unpacking.limits import MAX_UNPACK_RATIO, MAX_WORKBOOK_PART_BYTES, Allowance
from tictac_producer.files.unpacking.streams import BLOCK_BYTES, SeekableFile, Stream

if TYPE_CHECKING:
    from tictac_producer.files.unpacking import sheet_parser
else:
    sheet_parser = lazy("tictac_producer.files.unpacking.sheet_parser")

_EXCEL_ROWS = 1 << 20
_WIDEST_PADDING = 1000
_FREE_PART_BYTES = 8 << 20
_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_ESCAPED = re.compile(r"_x([0-9A-Fa-f]{4})_")  # as a cell holds a carriage return
_MERGE = re.compile(rb"""mergeCell\s{1,9}ref=["']([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})["']""")
_LONGEST_MERGE = 50


class Sheet(NamedTuple):
    title: str
    is_hidden: bool
    text: Stream


def is_office_file(paths: set[str | None]) -> bool:
    """Whether a zip with these members is a document of Microsoft's Office or of LibreOffice."""
    return {"[Content_Types].xml", "_rels/.rels"} <= paths or {"mimetype", "content.xml"} <= paths


def sheets(file: SeekableFile, allowance: Allowance) -> list[Sheet]:
    """The workbook's sheets, with the hidden ones last."""
    with _library_errors(), ZipFile(file) as archive:  # the parts as openpyxl will see them
        members = archive.infolist()
    if not any(member.filename.startswith("xl/") and member.filename.endswith(".xml") for member in members):
        raise BrokenInput("unsupported", "the file is an office document; save a table as .xlsx or CSV")
    for member in members:
        _check_part(member)
        allowance.count_unpacked(member.file_size)

    with _library_errors():
        source = _transitional(file)
        workbook = sheet_parser.load_workbook(source)
        found = [
            Sheet(str(sheet.title), sheet.sheet_state != "visible", Stream(_csv_text(sheet)))
            for sheet in workbook.worksheets
        ]
    return sorted(found, key=lambda sheet: sheet.is_hidden)


def _transitional(file: Any) -> Any:
    """openpyxl knows only the usual namespaces, so a workbook in strict OOXML is copied with those."""
    with ZipFile(file) as strict:
        if not _STRICT_NAMESPACE.search(strict.read("_rels/.rels")):
            return file
        with ZipFile(copy := SpooledTemporaryFile(max_size=4 << 20), "w") as usual:
            for part in strict.infolist():
                with strict.open(part) as source, usual.open(part.filename, "w", force_zip64=True) as target:
                    start = source.read(_FREE_PART_BYTES)
                    target.write(_STRICT_NAMESPACE.sub(rb"http://schemas.openxmlformats.org/\1/2006/", start))
                    shutil.copyfileobj(source, target)
    return copy


def _check_part(part: ZipInfo) -> None:
    if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BrokenInput("corrupt", "the workbook is packed in a way that no spreadsheet writes")
    limit = _FREE_PART_BYTES + MAX_UNPACK_RATIO * part.compress_size
    if not part.filename.startswith("xl/worksheets/"):  # only sheets are streamed
        limit = min(limit, MAX_WORKBOOK_PART_BYTES)
    if part.file_size > limit:
        reason = f"a part of the workbook unpacks to {part.file_size >> 20:,} MB; save the sheet as CSV"
        raise BrokenInput("too_large", reason)


def _csv_text(sheet: Any) -> Iterator[bytes]:
    with _library_errors():
        width = min(sheet.max_column or 0, _WIDEST_PADDING)
    rows = islice(_rows(sheet), _EXCEL_ROWS)
    while True:
        with _library_errors():
            batch = list(islice(rows, 100))
        if not batch:
            return
        lines = []
        for row in batch:
            length = max(row, default=0)
            width = min(max(width, length), _WIDEST_PADDING)
            lines.append(",".join([_cell(row.get(column + 1)) for column in range(max(width, length))]))
        yield "\n".join([*lines, ""]).encode(errors="replace")


def _rows(sheet: Any) -> Iterator[dict[int, object]]:
    """Each row's values by column. A cell that is merged downwards gives its value to every row in use."""
    merged = _merged_downwards(sheet)
    spanning: dict[int, tuple[int, object]] = {}  # by column: the last row, and the value
    last, is_first = 0, True
    with sheet._get_source() as source:
        parser = sheet_parser.SheetParser(source, sheet)
        for number, cells in parser.parse():
            row = {cell["column"]: cell["value"] for cell in cells}
            if values := [value for value in row.values() if value is not None]:
                if is_first and values.count(UNCOMPUTED) == len(values) > 1:  # a header, or a game?
                    reason = f"row {number} holds only formulas that were saved without their values"
                    raise BrokenInput("unsupported", f"{reason}; save the workbook again in a spreadsheet")
                is_first = False
                spanning = {column: span for column, span in spanning.items() if span[0] >= number}
                row |= {column: value for column, (_, value) in spanning.items()}
                spanning |= {column: (end, row.get(column)) for column, end in merged.get(number, ())}
            yield from repeat({}, number - last - 1)
            yield row
            last = max(last, number)


def _merged_downwards(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By the row in which they start, the first column and the last row of cells that span several rows.

    They are listed after all the rows, and a search is a hundred times quicker than parsing the sheet twice.
    """
    merged: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        text = b""
        while block := source.read(BLOCK_BYTES):
            text = text[-_LONGEST_MERGE:] + block  # one that is found twice does no harm
            for letters, first, last in _MERGE.findall(text):
                if first != last:
                    span = sheet_parser.column_index_from_string(letters.decode()), int(last)
                    merged.setdefault(int(first), []).append(span)
    return merged


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        value = value.isoformat(" ").removesuffix(" 00:00:00")
    text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), str(value))
    return '"' + " ".join(text.splitlines()).replace('"', '""') + '"'


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter
            yield
    except BrokenInput:
        raise
    except Exception as error:  # openpyxl has no error class for damaged content
        raise BrokenInput("corrupt", f"the workbook is damaged ({error!r:.100})") from None
