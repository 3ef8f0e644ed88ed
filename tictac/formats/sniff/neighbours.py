"""Weighing the small files of a folder or archive together.

One short game cannot show that its sectors count from 0, or which rule it was played under, but a hundred
files of one game each can. So small files of one kind are read as one file of all their records would be.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter, ne

from tictac.formats.dialect import Conventions, needs_base, stated_conventions
from tictac.formats.entries import entry_of
from tictac.formats.inference.claims import may_hide_variant
from tictac.formats.inference.conventions import FROM_ZERO, infer
from tictac.formats.items import BrokenInput, Game, InputFile, Written, WrittenBoard
from tictac.formats.plays import COMPLETE
from tictac.formats.segmenting import Segmenter
from tictac.formats.sniff.sniffed import REFUSED_LAYOUTS, SAMPLE_RECORDS, Sniffed
from tictac.options import Options

FEW = 10  # fewer records than this prove little, and fewer files than this make no folder of their own
_WAITING_FILES, _WAITING_BYTES = 10_000, 8 << 20
_TINY_BYTES = 4 << 10  # such a file is taken to hold few records, without reading it
_POOLED_RECORDS = 200
_POOLS_KEPT = 100


def settle(files: Iterable[Sniffed], options: Options) -> Iterator[InputFile]:
    """Yield each file with its conventions settled, in order. Small files wait for those that follow."""
    pools, waiting, size = _Pools(options), list[Sniffed](), 0
    for file in files:
        waiting.append(file)
        size += _WAITING_BYTES if file.size is None else file.size
        if size >= _WAITING_BYTES or len(waiting) == _WAITING_FILES:
            yield from pools.settle(waiting)
            waiting, size = [], 0
    yield from pools.settle(waiting)


class _Pools:
    """Groups files with their neighbours, and remembers each group's records for later files."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._plain = Segmenter(stated_conventions(options), options)
        self._earlier: dict[Hashable, list[Written]] = {}

    def settle(self, files: list[Sniffed]) -> Iterator[InputFile]:
        files = _in_usual_layouts(files)
        for place, group in self._groups(files).items():
            self._together(place, group)
        while len(self._earlier) > _POOLS_KEPT:
            del self._earlier[next(iter(self._earlier))]
        return map(Sniffed.opened, files)

    def _groups(self, files: list[Sniffed]) -> dict[Hashable, list[Sniffed]]:
        """Group small files of one kind: by folder, or by archive where that gives few, or all as one."""
        groups: dict[Hashable, list[Sniffed]] = {file: [file] for file in files if file.size is None}
        left = [file for file in files if file.size is not None]
        for place_of, least in ((_folder, FEW), (attrgetter("archive"), FEW), (lambda _: None, 1)):
            found = defaultdict[Hashable, list[Sniffed]](list)
            for file in left:
                found[place_of(file), file.fit.kind or file.fit.layout].append(file)
            groups |= {
                key: group for key, group in found.items() if len(group) >= least or key in self._earlier
            }
            left = [file for key, group in found.items() if key not in groups for file in group]
        return groups

    def _together(self, place: Hashable, files: list[Sniffed]) -> None:
        earlier, pool = self._earlier.get(place, []), list[Written]()
        if not earlier and all(file.fit.is_plain for file in files):
            for file in files:
                file.adopt(self._plain)
            return
        if files[0].size is not None:
            pool = earlier + self._pooled(files, _POOLED_RECORDS // (4 if earlier else 1))
            self._earlier[place] = pool[-_POOLED_RECORDS:]
        if earlier or files[1:]:
            self._under_pool(files, pool)
        else:
            files[0].settle_alone()

    def _pooled(self, files: list[Sniffed], count: int) -> list[Written]:
        """Sample about `count` games from all over these files, or more if they may hide a variant."""
        games = _some_games(files, count)
        is_in_doubt = any(may_hide_variant(game, self._options) for game in games)
        return _some_games(files, SAMPLE_RECORDS) if is_in_doubt else games

    def _under_pool(self, files: list[Sniffed], pool: list[Written]) -> None:
        """Infer conventions from the pooled games. Each file adopts them, unless it shows its own."""
        try:
            shared, notes = infer(pool, self._options)
        except BrokenInput as error:
            self._despite(error, files)
            return
        is_usual_base = shared.base == self._plain.conventions.base
        sure = {file for file in files if file.fit.is_explicit or (file.fit.is_plain and is_usual_base)}
        against = sum(_disproves_base(file, shared) for file in files if file not in sure)
        if self._options.base is None and FEW * against > len(files):
            _among_both_bases(files, shared)
            return
        segmenter = Segmenter(shared, self._options)
        for file in files:
            is_tiny = file in sure and (file.size or 0) < _TINY_BYTES
            if is_tiny or (len(file.sample) < FEW and _suits(file, shared)):
                file.adopt(segmenter, notes)
            # A longer file shows its own conventions, but may never play the first sector of a large field.
            elif not is_usual_base and sum(_grades(file, shared, 0)) >= max(sum(_grades(file, shared, 1)), 1):
                _from_zero(file)
            else:
                file.settle_alone()

    def _despite(self, error: BrokenInput, files: list[Sniffed]) -> None:
        """Settle files whose pooled games were refused: try again with those that share a size and rules."""
        if error.code == "needs_base":
            _among_both_bases(files, self._plain.conventions)
            return
        by_rules = defaultdict[Hashable, list[Sniffed]](list)
        for file in files:
            game = next((record for record in file.sample if isinstance(record, Game)), None)
            rules = (game.size, game.k, game.variant) if game and len(file.sample) < FEW else file
            by_rules[rules].append(file)
        for group in by_rules.values():
            if not group[1:]:
                group[0].settle_alone()
            elif len(by_rules) > 1:
                self._under_pool(group, self._pooled(group, _POOLED_RECORDS))
            else:
                for file in group:
                    file.refuse(error)


def _folder(file: Sniffed) -> tuple[str, str]:
    return file.archive, file.name.rpartition("/")[0]


def _in_usual_layouts(files: list[Sniffed]) -> list[Sniffed]:
    """The same files. One that may be in several layouts takes that of nearly all others in its folder."""
    if not any(file.in_layout for file in files):
        return files
    layouts = defaultdict[Hashable, Counter[str]](Counter)
    for file in files:
        if file.fit.layout not in REFUSED_LAYOUTS:
            layouts[_folder(file)][file.fit.layout] += 1

    def decided(file: Sniffed) -> Sniffed:
        around = layouts[_folder(file)]
        if not file.in_layout or around.total() < 3:
            return file
        [(usual, count)] = around.most_common(1)
        if 10 * count < 9 * around.total() or (again := file.in_layout(usual)).fit.layout != usual:
            return file
        again.archive = file.archive
        return again

    return list(map(decided, files))


def _some_games(files: list[Sniffed], count: int) -> list[Written]:
    chosen = files[:: len(files) // count | 1]  # odd, as players take turns to begin
    share = max(count // len(chosen), 1)
    return [game for file in chosen for game in file.sample[:share] if isinstance(game, Game)]


def _grades(file: Sniffed, shared: Conventions, base: int) -> list[int]:
    """The grade of each of a file's games, if its sectors count from `base`."""
    conventions, games = replace(shared, base=base), file.sample[: 6 * FEW]
    return [conventions.try_game(game).grade_from(base) for game in games if isinstance(game, Game)]


def _suits(file: Sniffed, shared: Conventions) -> bool:
    """Whether a file holds no board, and the other base would not make more of its games legal."""
    if any(isinstance(record, WrittenBoard) for record in file.sample):
        return False
    legal = sum(map(bool, _grades(file, shared, shared.base)))
    return legal == len(file.sample) or legal >= max(
        sum(map(bool, _grades(file, shared, 1 - shared.base))), 1
    )


def _disproves_base(file: Sniffed, shared: Conventions) -> bool:
    """Whether a file has a game that is illegal from its neighbours' base, and complete from the other."""
    if all(theirs := _grades(file, shared, shared.base)):
        return False
    return (0, COMPLETE) in zip(theirs, _grades(file, shared, 1 - shared.base), strict=True)


def _among_both_bases(files: list[Sniffed], shared: Conventions) -> None:
    """Settle files of which some count from 0 and some from 1. Each must show by itself which it does."""
    both = [replace(shared, base=base) for base in (0, 1)]
    for file in files:
        zero, one = (sum(_grades(file, shared, base)) for base in (0, 1))
        if zero > one:
            _from_zero(file)
        elif zero == one > 0 and any(
            ne(*(entry_of(each, way) for way in both)) for each in file.sample[:FEW]
        ):
            file.refuse(needs_base("as in the files around it, the sectors"))
        else:
            file.settle_alone()


def _from_zero(file: Sniffed) -> None:
    file.settle_alone(replace(file.options, base=0))
    file.notes = (*file.notes, FROM_ZERO)
