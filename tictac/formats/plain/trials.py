"""Frames a sample of bare numbers in each layout, to see which gives games."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tictac.formats import evidence
from tictac.formats.evidence import FINISHED, LEGAL, Game
from tictac.formats.lines import Text
from tictac.formats.plain import framing, stream
from tictac.formats.plain.rows import Row, one_line_rows, two_line_rows
from tictac.formats.plain.survey import Survey
from tictac.formats.records import BrokenInput, GameText, Record
from tictac.formats.spelling import SIZES
from tictac.options import Options

_STREAM_SAMPLE_TOKENS = 4000

Reader = Callable[[Text], Iterator[Record]]


class Trial(NamedTuple):
    """How the sample fares in one layout, and how to read the whole file so."""

    layout: str
    read: Reader
    games: list[Game]
    grades: list[int]
    skipped_line: int = 0  # a count or a size that stands first
    note: str = ""

    @property
    def score(self) -> int:
        return sum(grade * (len(game.moves) + 1) for game, grade in zip(self.games, self.grades, strict=True))

    @property
    def legal(self) -> int:
        return sum(map(bool, self.grades))

    @property
    def legal_share(self) -> float:
        return self.legal / max(len(self.grades), 1)

    @property
    def finished(self) -> int:
        return self.grades.count(FINISHED)

    @property
    def is_convincing(self) -> bool:
        return self.legal_share >= 0.9 and 2 * self.finished > len(self.games)

    @property
    def size_proofs(self) -> int:
        """Games that play the sector with their size's number. As moves only, they would repeat it."""
        graded = zip(self.games, self.grades, strict=True)
        return sum(game.size in game.moves for game, grade in graded if grade)


class Trials:
    def __init__(self, survey: Survey, options: Options) -> None:
        self.survey = survey
        self.tokenizer = survey.tokenizer
        self.k, self.base = options.k, options.base
        self.rows = [row for row in survey.rows if row.tokens]
        self.lone_numbers = [row.tokens[0] for row in self.rows if len(row.tokens) == 1]
        first = self.rows[0].tokens if len(self.rows) > 1 else []
        self.first_number = first[0] if len(first) == 1 and first[0].isdecimal() else None

    def one_line(self) -> Trial:
        def read(text: Text) -> Iterator[Record]:
            return framing.one_line(one_line_rows(text, self.tokenizer, self.k, None), self.k)

        # Not framed, for that joins stray two-line games, and would pass any two-line file.
        trial = self._trial("one-line", read, (GameText(0, " ".join(row.tokens)) for row in self.rows))
        labelled = self.first_number and any(map(str.isalpha, self.survey.lines[0][1]))
        return self._without_first(trial) if labelled or self._starts_with_count(trial) else trial

    def size_then_moves(self, *, wrapped: bool) -> Trial:
        def frame(rows: Iterable[Row], short_games: bool) -> Iterator[Record]:
            return framing.size_then_moves(rows, self.k, wrapped=wrapped, short_games=short_games)

        def read(text: Text) -> Iterator[Record]:
            rows = (
                self.tokenizer.rows(text.lines()) if wrapped else two_line_rows(text, self.tokenizer, self.k)
            )
            return framing.size_then_moves(rows, self.k, wrapped=wrapped, short_games=short_games)

        trial = self._trial("wrapped" if wrapped else "two-line", read, frame(self.survey.rows, False))
        short_games = LEGAL in trial.grades or not trial.finished
        if self.first_number and len(self.rows[1].tokens) == 1 and self._starts_with_count(trial):
            return self._without_first(trial)
        return self._trial(trial.layout, read, frame(self.survey.rows, True)) if short_games else trial

    def moves(self, size: int) -> Trial:
        def read(text: Text) -> Iterator[Record]:
            return framing.moves_only(one_line_rows(text, self.tokenizer, self.k, size), size, self.k)

        trial = self._trial("moves", read, framing.moves_only(self.rows, size, self.k))
        stated = self.first_number and (self.first_number == str(size) or self._counts(trial))
        return self._without_first(trial) if stated else trial

    def streamed(self) -> Trial:
        head = Text(self.survey.text.head[: 16 * _STREAM_SAMPLE_TOKENS].decode(errors="ignore").encode())
        sample: list[stream.Token] = []
        with suppress(BrokenInput):
            sample += islice(stream.tokens_of(head, self.tokenizer), _STREAM_SAMPLE_TOKENS)
        bases = (1, 0) if self.base is None else (self.base,)
        trials = [self._streamed(sample, skipped, base) for base in (None, *bases) for skipped in (0, 1)]
        return max(trials, key=lambda trial: (trial.score, trial.legal_share))

    def _streamed(self, sample: list[stream.Token], skipped: int, base: int | None) -> Trial:
        """Games fill their fields, or with a `base` they stop at the win."""

        def frame(tokens: Iterator[stream.Token]) -> Iterator[Record]:
            tokens = islice(tokens, skipped, None)
            if base is None:
                return stream.full_games(tokens, self.k)
            return stream.games_to_the_win(tokens, self.k, base)

        records: list[Record] = []
        with suppress(BrokenInput):
            records += frame(iter(sample))
        trial = self._trial("stream", lambda text: frame(stream.tokens_of(text, self.tokenizer)), records)
        is_whole = len(sample) < _STREAM_SAMPLE_TOKENS
        wrong_count = skipped and is_whole and sample and sample[0][1] != str(len(records))
        # A wrong cut finds a win now and then too, but not one after another to the end.
        used = skipped + sum(len(game.moves) + 1 for game in trial.games)
        to_the_end = used == len(sample) and trial.finished >= min(len(trial.games), 4)
        by_chance = base is not None and is_whole and trial.finished < 10 and not to_the_end
        if wrong_count or by_chance:
            return trial._replace(games=[], grades=[])
        return trial._replace(note="the first number is a count" if skipped else "")

    def _trial(self, layout: str, read: Reader, records: Iterable[Record]) -> Trial:
        texts = (record.text if isinstance(record, GameText) else "" for record in records)
        games = [framing.as_game(text.split(), self.k) for text in texts]
        return Trial(layout, read, games, list(map(evidence.grade, games)))

    def _starts_with_count(self, trial: Trial) -> bool:
        return self.first_number is not None and (self.first_number not in SIZES or self._counts(trial))

    def _counts(self, trial: Trial) -> bool:
        """Whether the first number counts the other records. A long file is sampled, so any large one may."""
        others = len(trial.games) - 1
        return self.first_number == str(others) or (others >= 50 and len(self.first_number or "") > 2)

    def _without_first(self, trial: Trial) -> Trial:
        line = self.rows[0].line
        note = f"line {line} holds no game, but a count or a size"
        return Trial(trial.layout, trial.read, trial.games[1:], trial.grades[1:], line, note)
