"""Gomocup records: `.psq` (a header, moves, a trailer) and `.rec` (two names, moves)."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tictac.formats.batching import segments_of
from tictac.formats.lines import Line, Text
from tictac.formats.records import Bad, GameText, Reading, shown, tags_json
from tictac.options import Options
from tictac.rules import MAX_SIZE

_K = 5
_REC_SIZE = 20
_HEADER = re.compile(r"\W*piskvor\w*\s+(\d{1,9})\s*x\s*(\d{1,9})", re.IGNORECASE)
_MOVE = re.compile(r"(-?\d{1,9})\s*[,;\t]\s*(-?\d{1,9})\s*[,;\t]\s*-?\d+[,;\s]*")
_ANY_MOVE = re.compile(r"(-?\d{1,9})\s*[,;\t]\s*(-?\d{1,9})((?:\s*[,;\t]\s*-?[\d.]++)*+)[,;\s]*")
_DAMAGED_MOVE = re.compile(r"[\d\s]*,[-\d\s,]*|[^,]*\d,[^,]*,[^,]*")
_END_OF_NAMES = "-1"
_LONGEST_TRAILER = 10


def is_psq(start: list[Line]) -> bool:
    return any(_HEADER.match(line) for _, line in start[:5])


def is_rec(start: list[Line], name: str) -> bool:
    lines = [line.strip() for _, line in start if line.strip() and not line.startswith("```")]
    moves = [move for line in lines[2:] if (move := _MOVE.fullmatch(line))]
    if not moves or any(re.search(r"[,;\t]", line) or not re.search(r"[^\W\d]", line) for line in lines[:2]):
        return False
    if name.lower().endswith(".rec"):
        return 2 * len(moves) >= len(lines) - 2
    squares = {(int(move[1]), int(move[2])) for move in moves}
    on_field = all(1 <= x <= _REC_SIZE and 1 <= y <= _REC_SIZE for x, y in squares)
    return on_field and len(squares) == len(lines) - 2 >= 5


def read_gomocup(text: Text, options: Options, layout: str) -> Reading:
    notes = [] if options.k else [f"k is {_K}"]
    if layout == "rec" and not options.size:
        notes.append(f"the field is taken as {_REC_SIZE}×{_REC_SIZE}")
    return Reading(layout, tuple(notes), segments_of(_games(text.lines(), options, layout)))


@dataclass
class _Game:
    line: int
    size: int
    sectors: list[int] = field(default_factory=list)
    words: list[str] = field(default_factory=list)  # the lines that are no moves
    fault: tuple[str, str] | None = None
    extras: int | None = None  # how many numbers follow x and y: the time, as a rule

    def move_on(self, line: str) -> re.Match[str] | None:
        """One with other numbers than the first has lost or gained a comma."""
        if _END_OF_NAMES in self.words or not (move := _ANY_MOVE.fullmatch(line)):
            return None
        extras = len(re.findall(r"[\d.]+", move[3]))
        self.extras = extras if self.extras is None else self.extras
        return move if extras == self.extras else None

    def add(self, number: int, line: str, names_lead: bool) -> None:
        if self.fault:
            return
        move = self.move_on(line)
        if not move:
            if _END_OF_NAMES not in self.words and _DAMAGED_MOVE.fullmatch(line[:100]):
                self.fault = "not_a_number", f"line {number} is {shown(line)}, which is no move like 8,9,120"
            elif len(self.words) < _LONGEST_TRAILER:
                self.words.append(line)
        elif len(self.words) > 2 * names_lead:
            self.fault = (
                "not_a_number",
                f"{shown(self.words[-1])} stands among the moves, above line {number}",
            )
        elif not (1 <= int(move[1]) <= self.size and 1 <= int(move[2]) <= self.size):
            limits = f"x and y run from 1 to {self.size}"
            self.fault = "sector_out_of_range", f"line {number} is {shown(line)}, out of range: {limits}"
        elif len(self.sectors) <= MAX_SIZE**2:
            self.sectors.append((int(move[2]) - 1) * self.size + int(move[1]))

    def record(self, k: int | None) -> GameText | Bad:
        if self.fault:
            return Bad(self.line, *self.fault)
        end = self.words.index(_END_OF_NAMES) if _END_OF_NAMES in self.words else len(self.words)
        # The record does not say which program laid the first stone, so they are only numbered.
        tags = {f"program{number}": name for number, name in enumerate(self.words[:end][:2], 1)}
        if trailer := self.words[end + 1 :]:
            tags["trailer"] = " ".join(trailer)
        text = " ".join(map(str, (self.size, *self.sectors)))
        return GameText(self.line, text, k or _K, tags_json(tags))


def _games(lines: Iterable[Line], options: Options, layout: str) -> Iterator[GameText | Bad]:
    game = None
    for number, line in lines:
        if not (line := line.strip().strip('"')) or line.startswith("```"):
            continue
        header = _HEADER.match(line)
        next_rec = layout == "rec" and game and game.sectors and line[0].isalpha() and "," not in line
        if game and (header or next_rec):
            yield game.record(options.k)
            game = None
        if header:
            game = _Game(number, int(header[1]))
            if int(header[2]) != game.size:
                game.fault = "bad_size", f"the field is {header[1]}×{header[2]}, but must be square"
            continue
        if not game and (layout == "rec" or _MOVE.fullmatch(line)):
            game = _Game(number, options.size or _REC_SIZE)
        if game:
            game.add(number, line, layout == "rec" or not game.sectors)
    if game:
        yield game.record(options.k)
