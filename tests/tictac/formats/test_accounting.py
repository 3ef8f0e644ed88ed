"""In every format and whatever the damage, each line is accounted for, and other records are unharmed."""

import io
import random
import re
from itertools import chain

import pytest

from tests.tictac.formats.support import records_of, summary
from tests.tictac.formats.writers import SIZE, WRITERS, gomoku_game, tiles, written
from tictac.formats import text as text_module
from tictac.formats.sniff.registry import LAYOUTS
from tictac.options import Options
from tictac_producer.files.unpacking import read_source

SEEDS = range(4)
_rng = random.Random(1)
GAMES = [gomoku_game(_rng) for _ in range(60)]


def reading(text, options):
    """The layout, the records, and how many lines the file is said to have."""
    file = next(read_source("games", io.BytesIO(text.encode()), Options(**options)))
    records = list(records_of(file.name, file.segments))
    return file.layout, records, sum(file.lines.values())


def meant(name, moves):
    if WRITERS[name].of_boards:
        cells = [{"X": 3, "O": 5, ".": 0}[tile] for tile in tiles(moves)]
        return [cells[:3], cells[3:6], cells[6:]]
    return (3, sorted(range(1, 10), key=lambda at: moves[at - 1])) if name == "stream" else (SIZE, moves)


def mistyped(rng, lines):
    """One character is lost, changed or added, in one of a record's lines."""
    row = rng.choice([row for row, line in enumerate(lines) if line])
    line = lines[row]
    at = rng.randrange(len(line))
    typed = rng.choice(["", *'0179xq ,;"[]{}()<>/-.é']) + rng.choice(["", line[at]])
    return [*lines[:row], line[:at] + typed + line[at + 1 :], *lines[row + 1 :]]


def test_every_layout_has_a_writer():
    assert {writer.layout for writer in WRITERS.values()} == set(LAYOUTS)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", WRITERS)
def test_a_typing_error_harms_no_other_record(name, seed, monkeypatch):
    rng, writer = random.Random(f"{name} {seed}"), WRITERS[name]
    monkeypatch.setattr(text_module, "BLOCK_BYTES", rng.choice([100, 1000, 1 << 18]))
    lines, whole, was_harmed = list(writer.above), {}, [True]
    for number, moves in enumerate(rng.sample(GAMES, 24), 1):
        record = writer.record(number, moves)
        was_harmed.append(not any(was_harmed[-2:]) and rng.random() < 0.2)
        # In a stream, nothing but the games themselves shows where the next begins after damage.
        if not any(was_harmed[1:][-3 if name == "stream" else -1 :]):
            whole[len(lines) + 1] = meant(name, moves)
        lines += mistyped(rng, record) if was_harmed[-1] else record
        lines += [""] * (rng.random() < 0.1)
    lines += writer.below
    layout, records, counted = reading("\n".join(lines) + "\n", writer.options)
    assert (layout, counted) == (writer.layout, len(lines))
    found = {record.line: record.game or (record.state and record.state.board) for record in records}
    assert {line: found.get(line) for line in whole} == whole
    assert len(records) >= 24 - sum(was_harmed[1:]) * (name in ("stream", "json", "grid", "rec"))


@pytest.mark.parametrize("name", WRITERS)
def test_a_mistyped_first_record_is_never_taken_for_a_title(name):
    rng, writer = random.Random(name), WRITERS[name]
    first, *others = (writer.record(number, moves) for number, moves in enumerate(GAMES[:6], 1))
    for _ in range(25):
        lines = [*writer.above, *mistyped(rng, first), *chain(*others), *writer.below]
        _, records, _ = reading("\n".join(lines) + "\n", writer.options)
        assert len(records) >= 6 or any(record.code for record in records), lines


@pytest.mark.parametrize(
    ("mistyped", "good", "frame"),
    [
        *(
            (f"h8i9j10g7{square}f8i8j8k8", "h8i9j10g7g8f8i8j8k8", frame)
            for square in ("z8", "gg8", "g", "8", "g/11", "İ8", "ı8")
            for frame in ("%s", "moves\n%s")
        ),
        ("X,X,.,.,O,;,X,.,O,open", "X,X,.,.,O,.,X,.,O,open", "%s"),
        ('X,X,.,.,O,",X,.,O,open', "X,X,.,.,O,.,X,.,O,open", "%s"),
        ('{"move?": [1, 4, 2, 5, 6]},', '{"moves": [1, 4, 2, 5, 3]},', "[\n%s]"),
    ],
)
def test_a_mistyped_record_keeps_its_place_wherever_it_stands(mistyped, good, frame):
    def read(lines):
        return summary(reading(frame % "\n".join([*lines, ""]), {} if "X" in good else {"size": 15})[1])

    (expected,) = read([good])
    for place in range(6):
        found = read([mistyped if at == place else good for at in range(6)])
        assert [each == expected for each in found] == [at != place for at in range(6)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", WRITERS)
def test_every_line_is_counted_once_whatever_the_damage(name, seed):
    rng, writer = random.Random(f"{name} {seed}"), WRITERS[name]
    lines = written(writer, rng.sample(GAMES, 12)).splitlines()
    for _ in range(6):
        at = rng.randrange(len(writer.above) + 2, len(lines))
        line, strange = (
            lines[at],
            rng.choice(["", "# note", "-----", "some words", '"', "7", ",,,", "]", "("]),
        )
        lines[at : at + 1] = rng.choice(
            [[], [line, line], [strange, line], [line[: len(line) // 2]], re.split(" ", line, maxsplit=1)]
        )
    _, records, counted = reading("\n".join(lines) + "\n", writer.options)
    starts = [record.line for record in records]
    if starts[-1] == 0:  # a reject that stands for the file, or for the rest of it
        assert counted <= len(lines)
    else:
        assert counted == len(lines)
        assert starts == sorted(starts)
