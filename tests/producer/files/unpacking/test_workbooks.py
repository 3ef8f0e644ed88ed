"""Workbooks as people keep them: with hidden sheets, merged cells and formulas."""

import io
import zipfile

import openpyxl
import pytest

from tests.tictac.formats.support import read, summary
from tictac.formats.items import Caution
from tictac.options import Options
from tictac_producer.files.unpacking import read_source

HEADER = ["black", "white", "size", "moves"]
ROW = ["Ann", "Bob", 3, "1 4 2 5 3"]
GAME = (3, [1, 4, 2, 5, 3])


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book, *replacement):
    book.save(buffer := io.BytesIO())
    if not replacement:
        return buffer.getvalue()
    with zipfile.ZipFile(buffer) as source, zipfile.ZipFile(changed := io.BytesIO(), "w") as target:
        parts = {name: source.read(name) for name in source.namelist()}
        assert any(replacement[0] in part for part in parts.values())
        for name, part in parts.items():
            target.writestr(name, part.replace(*replacement))
    return changed.getvalue()


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
@pytest.mark.parametrize("place", [0, -1])
def test_a_hidden_copy_is_passed_over_with_a_warning(state, place):
    book = book_of([HEADER, ROW, ROW])
    copy = book.copy_worksheet(book.active)
    book.move_sheet(copy, place)
    copy.sheet_state, book.active = state, book["Sheet"]
    assert [record.file for record in read(saved(book), "a")] == ["a/Sheet"] * 2
    *_, hidden = read_source("a", io.BytesIO(saved(book)), Options())
    assert (hidden.name, type(hidden.notes[0])) == ("a/Sheet Copy", Caution)


def test_a_hidden_sheet_of_other_games_is_a_reject():
    book = book_of([HEADER, ROW])
    sheet = book.create_sheet("More")
    sheet.append(HEADER)
    sheet.append([*ROW[:-1], "5 1 9"])
    sheet.sheet_state = "hidden"
    assert summary(read(saved(book))) == [GAME, "unsupported"]


def test_hidden_sheets_behind_a_summary_are_read():
    book = book_of([["Results of the league"]])
    for title in "AB":
        sheet = book.create_sheet(title)
        sheet.append(HEADER)
        sheet.append(ROW)
        sheet.sheet_state = "hidden"
    assert summary(read(saved(book))) == [GAME] * 2


def test_merged_names_count_for_every_row():
    rest = ROW[2:]
    rows = [["League"], HEADER, ROW, [None, None, *rest], [None, "Cy", *rest], [None, "Di", *rest]]
    book = book_of(rows)
    for cells in "A1:D1", "A3:A5", "B3:B4":
        book.active.merge_cells(cells)
    assert [record.labels[:2] for record in read(saved(book))] == [
        ("Ann", "Bob"),
        ("Ann", "Bob"),
        ("Ann", "Cy"),
        (None, "Di"),
    ]


def test_a_game_that_is_two_rows_tall_counts_once():
    book = book_of([HEADER, ROW, [], ROW])
    for column in "ABCD":
        book.active.merge_cells(f"{column}2:{column}3")
    assert [(record.line, record.game) for record in read(saved(book))] == [(2, GAME), (4, GAME)]


@pytest.mark.parametrize("formulas", ["ABCD", "A", "C", "D"])
@pytest.mark.parametrize(("before", "after"), [(1, 0), (0, 1), (2, 2), (400, 1)])
def test_a_formula_without_a_value_rejects_its_row(formulas, before, after):
    row = [f"={column}9" if column in formulas else value for column, value in zip("ABCD", ROW, strict=True)]
    records = read(saved(book_of([HEADER, *[ROW] * before, row, *[ROW] * after])))
    reject = records.pop(before)
    assert (reject.line, "formula was saved without its value" in reject.reason) == (before + 2, True)
    assert summary(records) == [GAME] * (before + after)


@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_row_of_formulas_without_a_header_is_a_reject(place):
    rows = [[3, 1, 4, 2, 5, 3]] * 2
    rows.insert(place, [f"={column}9" for column in "ABCDEF"])
    records = read(saved(book_of(rows)))
    assert "formula" in records.pop(place).reason
    assert summary(records) == [GAME] * (2 if place else 0)


def test_formulas_beside_the_games_cost_no_game():
    rows = [
        [*HEADER, "length"],
        [*ROW, "=LEN(D2)"],
        [*ROW, "=LEN(D3)"],
        ["Total", None, None, None, "=SUM(E2:E3)"],
    ]
    assert summary(read(saved(book_of(rows)))) == [GAME] * 2


def test_a_formula_whose_value_is_empty_text_is_an_empty_cell():
    data = saved(book_of([HEADER, ROW, ['=""']]), b'<c r="A3">', b'<c r="A3" t="str">')
    assert summary(read(data)) == [GAME]


def test_a_missing_style_prints_nothing(capsys):
    data = saved(book_of([HEADER, ROW]), b'name="Normal" xfId="0"', b'name="Normal" xfId="7"')
    assert summary(read(data)) == ["corrupt"]
    assert capsys.readouterr().out == ""
