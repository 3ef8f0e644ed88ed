"""A file whose format is known, and whose conventions are still to be settled."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from tictac.formats.cuts import joined
from tictac.formats.dialect import Conventions
from tictac.formats.entries import Fault, entry_of
from tictac.formats.inference.claims import may_hide_variant
from tictac.formats.inference.conventions import infer, may_hide_base
from tictac.formats.items import Bad, BrokenInput, Cut, Fit, Game, InputFile, Item, Skip, Written, raising
from tictac.formats.segmenting import Segmenter, only_wanted, read_cut, without_cuts
from tictac.formats.text import HEAD_BYTES
from tictac.options import Options

SAMPLE_RECORDS = 1500
REFUSED_LAYOUTS = ("empty", "prose", "unreadable")  # what stands for the layout of a file that is one reject
_SAMPLED_OF_A_CUT, _SAMPLED_BYTES = 150, 24 << 10  # reading in plain Python is slow
_RECORD_BYTES = 64  # what any item is taken to weigh, beside its moves and tags


class Sniffed:
    """A file whose format is known. Making one raises BrokenInput if the file has no record.

    It is settled by `adopt`, `settle_alone` or `refuse`, and can then be `opened`.
    """

    archive = ""  # the name of the innermost archive that holds the file
    in_layout: "Callable[[str], Sniffed] | None" = None  # sniffs it again, if it was refused for want of one
    notes: Sequence[str] = ()  # on its conventions
    _sample: list[Written] | None = None

    def __init__(self, name: str, fit: Fit, options: Options, size: int | None) -> None:
        self.name, self.fit, self.options = name, fit, options
        self.size = size  # None unless the whole file is in memory, and so can wait for its neighbours
        self.rest = joined(only_wanted(fit.items, options) if options.only else fit.items)
        self._held = self._first_record()

    @classmethod
    def refused(cls, name: str, error: BrokenInput, options: Options) -> "Sniffed":
        """A file that is one reject."""
        return cls(name, _refusal(error), options, 0)

    @classmethod
    def passed_over(cls, name: str, note: str, options: Options) -> "Sniffed":
        """A file that is listed, and has no record."""
        file = cls.refused(name, BrokenInput("no_records", note), options)
        file.fit, file._held = file.fit._replace(notes=[note]), []
        return file

    @property
    def sample(self) -> list[Written]:
        """Records from all over the first megabyte. They are cut and read when first asked for."""
        if self._sample is None:
            self._hold_head()
            self._sample = []
            for item in self._held:
                if isinstance(item, Cut):
                    self._sample += self._sample_of(item)
                elif not isinstance(item, Skip):
                    self._sample.append(item)
        return self._sample

    def adopt(self, segmenter: Segmenter, notes: Sequence[str] = ()) -> None:
        """Have the file read under a segmenter's conventions."""
        self._segmenter, self.notes = segmenter, notes

    def settle_alone(self, options: Options | None = None) -> None:
        """Infer the conventions from this file alone, or refuse it. `options` override the user's."""
        try:
            conventions, notes = infer(self.sample, options or self.options)
            _check_nothing_lacks(self.sample, conventions)
            self.adopt(Segmenter(conventions, self.options), notes)
        except BrokenInput as error:
            self.refuse(error)

    def refuse(self, error: BrokenInput) -> None:
        """Make the file one reject, for this reason."""
        self.fit = _refusal(error)
        self.rest, self._held = iter(()), list(self.fit.items)
        self.adopt(Segmenter(Conventions({}), self.options))

    def opened(self) -> InputFile:
        """The settled file, whose segments can be taken once."""
        items: Iterator[Item] = chain(self._held, self.rest)
        if self._sample and any(not isinstance(record, Game | Bad) for record in self._sample):
            items = without_cuts(items, self.options)  # the producer must know how much work each board is
        lines: dict[str, int] = {}
        self._held = []
        segments = self._segmenter.segments(items, lines)
        return InputFile(self.name, self.fit.layout, (*self.fit.notes, *self.notes), segments, lines)

    def skip_rest(self) -> None:
        """Read past what is left of a large file, so that damage in it is not blamed on its archive."""
        try:
            deque(self.rest, maxlen=0)
        except BrokenInput as error:
            error.reported = True

    def _sample_of(self, cut: Cut) -> list[Written]:
        """Sample records from all over a cut, and more of them if they may hide a variant or the base."""
        step = max(len(cut.lines) // _SAMPLED_OF_A_CUT, len(cut.text) // _SAMPLED_BYTES)
        records = list(read_cut(cut, self.options, step + 1 | 1))  # odd, as players take turns to begin
        if step and (
            any(may_hide_variant(each, self.options) for each in records)
            or may_hide_base(records, self.options)
        ):
            held = sum(len(each.lines) for each in self._held if isinstance(each, Cut))
            records = list(read_cut(cut, self.options, min(held // SAMPLE_RECORDS, step) | 1))
        return [record for record in records if not isinstance(record, Skip)]

    def _first_record(self) -> list[Item]:
        skipped: Counter[str] | None = None
        for item in self.rest:
            if not isinstance(item, Skip):
                return [*map(Skip._make, skipped.items()), item] if skipped else [item]
            skipped = skipped or Counter()
            skipped[item.what] += item.extent
        raise BrokenInput(
            "no_records", "--only leaves no record" if self.options.only else no_records(self.options)
        )

    def _hold_head(self) -> None:
        """Take about a megabyte of items to sample from. An error is raised only after those are used."""
        room = HEAD_BYTES - sum(map(_weight, self._held))
        try:
            while room > 0 and len(self._held) < 2 * SAMPLE_RECORDS and (item := next(self.rest, None)):
                self._held.append(item)
                room -= _weight(item)
        except Exception as error:
            self.rest = raising(error)


def no_records(options: Options) -> str:
    advice = f" in the layout {options.layout}" if options.layout else "; if it does, give --layout"
    return f"the file seems to hold no games or boards{advice}"


def _refusal(error: BrokenInput) -> Fit:
    error.reported = True
    layout = {"empty": "empty", "no_records": "prose"}.get(error.code, "unreadable")
    return Fit(layout, iter([Bad(0, error.code, error.reason, 0)]), is_plain=True)


def _weight(item: Item) -> int:
    if isinstance(item, Cut):
        return len(item.text)
    if isinstance(item, Skip | Bad):
        return _RECORD_BYTES
    cells = 3 * len(item.moves.numbers) if isinstance(item, Game) else sum(map(len, item.rows))
    return _RECORD_BYTES + cells + sum(map(len, (item.tags or {}).values()))


def _check_nothing_lacks(sample: list[Written], conventions: Conventions) -> None:
    """Raise BrokenInput if nearly all records lack one option, so that the user is told once."""
    contents = [entry_of(record, conventions).content for record in sample[:: len(sample) // 100 + 1]]
    lacking = [each for each in contents if isinstance(each, Fault) and each.code.startswith("needs_")]
    if len(lacking) > 20 * sum(not isinstance(each, Fault) for each in contents):
        raise BrokenInput(*lacking[0])
