"""Versions whose records differ understand each other."""

from dataclasses import dataclass, field, make_dataclass
from enum import StrEnum

import numpy as np
import pytest

from tictac.records import Record, frames
from tictac.records.batches import Texts
from tictac_producer import NotFound, Summary
from tictac_producer.backends.database.backend import OPERATIONS
from tictac_producer.backends.remote import columns, wire
from tictac_producer.backends.remote.handler import _parameters_of
from tictac_producer.questions import QUESTIONS

Colour, NewColour = StrEnum("Colour", ["red"]), StrEnum("Colour", ["red", "teal"])
NewRow = make_dataclass("Row", [("colour", NewColour), ("newer", int), ("count", int)], bases=(Record,))


@dataclass
class Row(Record):
    count: int
    colour: Colour
    dropped: int | None
    marks: list[int] = field(default_factory=list)


def sent(monkeypatch, value):
    """From a version with the new classes to one with the old."""
    with monkeypatch.context() as patch:
        patch.setattr(wire, "CLASSES", wire.CLASSES | {"Row": NewRow, "Colour": NewColour})
        message = wire.pack(value)
    monkeypatch.setattr(wire, "CLASSES", wire.CLASSES | {"Row": Row, "Colour": Colour})
    return wire.unpack(message)


EXPECTED = repr([Row(-300, Colour.red, None, []), Row(2**40, "teal", None, [])])


def test_rows_lose_unknown_fields_gain_defaults_and_keep_unknown_words(monkeypatch):
    rows = [NewRow(NewColour.red, 1, -300), NewRow(NewColour.teal, 2, 2**40)]
    summary = sent(monkeypatch, Summary.of(rows, NewRow))
    assert repr(list(summary)) == EXPECTED
    assert summary.to_arrow().column_names == ["count", "colour", "dropped", "marks"]


def test_so_do_columns():
    colours = Texts(np.array([1, 2]), list(NewColour))
    packed = columns.pack(NewRow, {"colour": colours, "newer": [1, 2], "count": np.array([-300, 2**40])})
    assert repr(*frames.to_records(Row, columns.unpack(Row, packed))) == EXPECTED


def test_an_unknown_error_arrives_as_its_nearest_known_class(monkeypatch):
    class Newer(NotFound):
        def __str__(self):
            return "in words"

    error = sent(monkeypatch, Newer(1, 2))
    assert (type(error), str(error)) == (NotFound, "in words")


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_messages_are_found_in_pieces_of_any_size(size):
    values = [{"$": b"\0\1", 2: (b"", b"abc", range(3))}, None, ["\ud800", 1.5]]
    stream = b"".join(map(wire.pack, values))
    pieces = (stream[at : at + size] for at in range(0, len(stream), size))
    assert list(map(wire.unpack, wire.messages_in(pieces))) == values


def test_every_declaration_can_be_served():
    assert set(QUESTIONS) <= {name for name, each in OPERATIONS.items() if _parameters_of(each)[1]}
    assert all(each in wire.CLASSES.values() for asked in QUESTIONS.values() for each in asked.records)
    for operation in OPERATIONS.values():
        _parameters_of(operation)


def test_no_two_classes_travel_under_one_name():
    found = {each for module in wire.MODULES for each in vars(module).values() if wire._can_travel(each)}
    assert {each for each in found if wire.CLASSES[each.__name__] is not each} == set()
