"""From what a scanner found to judged games, by reading one example of each sort of record.

Records that agree in every field that bears on the rules or the result mean the same, whatever their moves
and their players. So the format's own reader reads one of them, and no meaning is defined twice.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from tictac.formats.dialect import Dialect
from tictac.formats.entries import Entry, entry_reader
from tictac.formats.items import GAME_LABELS, Labels
from tictac.formats.notation import aliases, labels, result_words
from tictac.formats.notation.tokens import is_padding
from tictac.formats.plays import NO_GAME, Play
from tictac.formats.scanners.compiled_moves import SQUARES, to_sectors
from tictac.judging.batch import field_columns, judge_batch, terminations
from tictac.records.batches import Batch, Lists, Numbers, Tags, Texts, blank, distinct_keys, join_texts

Kept = NDArray[np.bool_]

_RULES = ("size", "height", "k", "variant", "book")
_TELLING = ("first", "x_first", "o_first", "claimed", "termination")
MEANINGFUL = (*_RULES, *_TELLING, *aliases.PLAYERS, "pair")


class Scanned(NamedTuple):
    """Many records as columns."""

    moves: Lists  # as `compiled_moves` writes them. None in a record that the scanner leaves
    fields: dict[str, Texts]  # the values that the reader is given by name, and keeps as tags
    roles: aliases.Roles | None  # of those names; None where `context` holds all of a record but its moves
    context: Sequence[Texts | Numbers] = ()  # whatever else in a record bears on its meaning


def games_of(scanned: Scanned, text: bytes, dialect: str) -> Batch | None:
    """Judge the scanned games. Return the legal ones that need no reader, each with its `row`."""
    moves, fields, roles, context = scanned
    examples = _Examples(text, dialect)
    roles = roles or aliases.roles_of(())
    rules = [fields[name] for role in _RULES for name in roles[role] if name in fields]
    filled = [fields[name].codes > 0 for role in MEANINGFUL for name in roles[role] if name in fields]
    kept = moves.lengths() > 0
    if not roles["size"] and "size" not in Dialect.from_json(dialect).conventions.given:
        kept &= ~_may_show_size(moves, Dialect.from_json(dialect).conventions.size)
    sorts = _sorts([*context, *rules, *filled], len(kept))
    plays = [entry and entry.content for _, entry in examples.read(sorts, np.flatnonzero(kept))]
    games = field_columns(("size", "k", "variant"), plays).take(sorts)
    to_sectors(moves.offsets, moves.items, games["size"])
    games = judge_batch(Batch(games, moves=moves, row=np.arange(len(kept)), sort=sorts).where(kept))
    if not games.count:
        return None
    if len(rows := games["row"]) < len(kept):
        fields = {name: column[rows] for name, column in fields.items()}
    games = _labelled(games, fields, roles, examples) if scanned.roles else _as_examples(games, examples)
    return Batch(games, termination=terminations(games))


class _Examples:
    """Reads single records of a text with the format's own reader."""

    def __init__(self, text: bytes, dialect: str) -> None:
        self._text, self._read = text, entry_reader(dialect)
        self._ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        self._entries: dict[int, Entry] = {}

    def read(self, sorts: Numbers, among: Numbers, rows: Numbers | None = None) -> list[tuple[int, Any]]:
        """Read an example of each sort. Return its place in `sorts` and its entry, or (0, None).

        Of the places `among`, each sort's first and last are tried, and only a legal game will do. `rows`
        gives each place's row in the text, if the two differ.
        """
        candidates = np.full((2, int(sorts.max()) + 1), -1)
        candidates[0, sorts[among[::-1]]], candidates[1, sorts[among]] = among[::-1], among
        found = []
        for places in candidates.T.tolist():
            tried = ((at, self._entry(at if rows is None else int(rows[at]))) for at in places if at >= 0)
            found.append(next((each for each in tried if isinstance(each[1].content, Play)), (0, None)))
        return found

    def _entry(self, row: int) -> Entry:
        if row not in self._entries:
            start = self._ends[row - 1] + 1 if row else 0
            self._entries[row] = self._read(0, self._text[start : self._ends[row]].decode(errors="replace"))
        return self._entries[row]


def _as_examples(games: Batch, examples: _Examples) -> Batch:
    """Add the tags and labels of games that differ from their examples in nothing but their moves."""
    sorts = games.pop("sort")
    _, entries, is_right = _checked(games, sorts, np.arange(games.count), examples)
    if any(entry.tags for entry in entries):
        games["tags"] = Tags.of([entry.tags for entry in entries])[sorts]
    if any(said := [entry.labels for entry in entries]):
        games |= field_columns(GAME_LABELS, said).take(sorts)
    return games.where(is_right[sorts])


def _labelled(games: Batch, fields: dict[str, Texts], roles: aliases.Roles, examples: _Examples) -> Batch:
    """Add each game's own tags, names and pair, and from its example who began and how it ended."""
    players = [_named(fields, roles[side], games.count) for side in aliases.PLAYERS]
    pair = _named(fields, roles["pair"], games.count)
    telling = [fields[name] for role in _TELLING for name in roles[role] if name in fields]
    told, kept = _without_names(telling, *players)
    for each in players if telling else ():  # such a name means nobody where another field repeats it
        kept &= ~each.test(lambda name, _: is_padding(name), None)
    # A format such as .psq states a result in terms of how the game ended.
    endings = [games["verdict"], games["length"] % 2, games["decided_at"] == games["length"]]
    sorts = _sorts(
        [games.pop("sort"), *told, *endings, *(each.codes > 0 for each in (*players, pair))], games.count
    )
    places, entries, is_right = _checked(games, sorts, np.flatnonzero(kept), examples)

    tagged = {
        name: each for name, each in fields.items() if name not in (*roles["size"][:1], *roles["k"][:1])
    }
    tags = Tags.of_columns(tagged) if tagged else cast(Tags, blank(Tags, games.count))
    is_right &= _equal((entry.tags for entry in entries), tags[places].tolist())
    if len(tags.names):
        games["tags"] = tags

    said = [entry.labels or Labels() for entry in entries]
    names = list(zip(*(each[places].tolist() for each in players), strict=True))
    is_swapped = ~_equal((each[:2] for each in said), names)
    is_right &= ~is_swapped | _equal((each[1::-1] for each in said), names)
    is_right &= _equal((each.pair for each in said), pair[places].tolist())
    if any(map(any, said)):
        games |= field_columns(("claimed", "termination", "book"), said).take(sorts) | {"pair": pair}
        both = join_texts(players)
        x, o = np.split(both.codes, 2)
        games["altair_name"] = Texts(np.where(is_swapped[sorts], o, x), both.values)
        games["ezio_name"] = Texts(np.where(is_swapped[sorts], x, o), both.values)
    return games.where(kept & is_right[sorts])


def _checked(
    games: Batch, sorts: Numbers, among: Numbers, examples: _Examples
) -> tuple[Numbers, list[Entry], Kept]:
    """Read an example of each sort. Return their places, their entries, and which agree with the scan."""
    found = examples.read(sorts, among, games["row"])
    places = np.array([place for place, _ in found])
    moves = (entry and list(entry.content.moves) for _, entry in found)
    entries = [entry or Entry(NO_GAME) for _, entry in found]
    return places, entries, _equal(moves, games["moves"][places].tolist())


def _without_names(telling: list[Texts], x: Texts, o: Texts) -> tuple[list[Numbers], Kept]:
    """Return columns that group records by who began and who won, but not by their players' names.

    That keeps the sorts few however many play. A field that repeats a name becomes "X's name" or "O's name".
    The names themselves count only where one may lie within a text, as in `won by Bob`, or where a player
    meets itself. Also returns the rows to keep: not those whose two names differ only in letter case.
    """
    if not telling or not (x.codes.any() or o.codes.any()):
        return [column.codes for column in telling], np.ones(len(x), bool)
    joined = join_texts([x, o, *telling])
    joined = Texts(joined.codes, list(map(str.casefold, joined.values))).distinct()
    x_codes, o_codes, *others = np.split(joined.codes, 2 + len(telling))
    values, last = joined.values, len(joined.values)
    marked = [
        np.where(
            codes == 0, 0, np.where(codes == x_codes, last + 1, np.where(codes == o_codes, last + 2, codes))
        )
        for codes in others
    ]

    def used(*columns: Numbers) -> list[int]:
        return [
            code for code in np.flatnonzero(np.bincount(np.concatenate(columns))).tolist() if 0 < code <= last
        ]

    in_names = set(result_words.words_of("\n".join(values[code - 1] for code in used(x_codes, o_codes))))
    may_name = np.zeros(last + 3, bool)
    for code in used(*marked):
        text = values[code - 1]
        may_name[code] = not (
            result_words.is_notation(text) or in_names.isdisjoint(result_words.words_of(text))
        )
    is_personal = np.any([may_name[codes] for codes in marked], axis=0) | (x_codes == o_codes)
    is_same = np.equal(*np.split(join_texts([x, o]).distinct().codes, 2))
    return [*marked, x_codes * is_personal, o_codes * is_personal], (x_codes != o_codes) | is_same


def _may_show_size(moves: Lists, usual: int | None) -> Kept:
    """The games that could fill a field of another size than the file's, and so prove their own."""
    lengths = moves.lengths()
    are_sectors = np.append(moves.items, 0)[moves.offsets[:-1]] < SQUARES
    found: Kept = are_sectors & (np.sqrt(lengths) % 1 == 0) & (lengths != (usual or 0) ** 2) & (lengths > 4)
    return found


def _sorts(columns: Iterable[Any], count: int) -> Numbers:
    """Number the rows from 0, so that two have the same number if they agree in all these columns."""
    sorts: Numbers = np.zeros(count, np.int64)
    limit = 1
    for each in columns:
        column = each.codes if isinstance(each, Texts) else each
        if (known := int(column.max()) + 1) > int(column.min()) + 1:
            if limit * known > 8 * count:
                distinct, sorts = distinct_keys(sorts, limit)
                limit = len(distinct)
            sorts, limit = sorts.astype(np.int64) * known + column, limit * known
    return distinct_keys(sorts, limit)[1]


def _named(fields: dict[str, Texts], candidates: Sequence[str], count: int) -> Any:
    """One side's names, or the pairs, from the first of the candidates that is among the fields."""
    if not (column := next((fields[name] for name in candidates if name in fields), None)):
        return blank(Texts, count)
    return Texts(np.where(column.equals(labels.UNKNOWN), 0, column.codes), column.values)


def _equal(ones: Iterable[object], others: Iterable[object]) -> Kept:
    return np.array([one == other for one, other in zip(ones, others, strict=True)], bool)
