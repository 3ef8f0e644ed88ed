"""Records that keep the attempts which were turned down among their moves, with a field that flags them."""

import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations

from tictac.formats.inference.conventions import trial
from tictac.formats.items import BrokenInput, Game, Item, Written, shown
from tictac.formats.majority import nearly_all
from tictac.formats.notation import aliases
from tictac.formats.notation.fields import FAULT, Fields
from tictac.formats.notation.tokens import as_text
from tictac.options import Options
from tictac.rules import Illegal

_FLAGS_TRIED = 10
_MOST_VALUES = 5
_LONGEST_VALUE = 40
_OF_A_MOVE = ("turn", "sector", "row", "col", "side")


def check_attempts(
    moves: Sequence[Fields], read: Callable[[Options], Iterable[Item]], options: Options
) -> None:
    """Raise BrokenInput if `--only` would mend the illegal games of a sample, and change no other.

    `moves` are the fields of every move, and `read` reads the sample under some options.
    """
    if options.only or options.illegal == Illegal.FORFEIT or not moves:
        return
    plain = _games(read, options)
    if all(grade for grade, _ in plain):
        return
    for name, values in _filters(moves, options):
        only = tuple(f"{name}={value}" for value in values)
        games = _games(read, replace(options, only=only))
        if len(games) != len(plain):
            continue
        changed = [
            (old, new) for (old, before), (new, after) in zip(plain, games, strict=True) if before != after
        ]
        if nearly_all(new and not old for old, new in changed):
            advice = " ".join(f"--only {shlex.quote(each)}" for each in only)
            problem = f"{shown(name)} seems to flag attempts that were turned down"
            raise BrokenInput(
                "unknown_layout", f"{problem}; to read the moves that were played, give {advice}"
            )


def _games(read: Callable[[Options], Iterable[Item]], options: Options) -> list[tuple[int, object]]:
    """Each record's grade, and its moves or its fault."""
    records = [item for item in read(options) if isinstance(item, Written)]
    contents = (record.moves if isinstance(record, Game) else record[1:-1] for record in records)
    return [(play.grade, content) for play, content in zip(trial(records, options), contents, strict=True)]


def _filters(moves: Sequence[Fields], options: Options) -> Iterator[tuple[str, Sequence[str]]]:
    """Yield the values of `--only` worth trying: a field that may be a flag, and some of its values."""
    present = tuple(name for name in dict.fromkeys(chain(*moves)) if name != FAULT)
    roles = aliases.roles_of(present, options.column)
    taken = {name for field in _OF_A_MOVE for name in roles[field]}
    moves = [move for move in moves if any(name in move for name in (*roles["sector"], *roles["row"]))]
    flags = []
    for name in present[:100]:
        counts = Counter(as_text(move[name]).strip().lower() for move in moves if name in move)
        if 0 < counts.total() < len(moves):  # `--only` lets through a move that lacks the field
            counts["true" if "false" in counts else "false"] += len(moves) - counts.total()
        is_short = all(len(text) <= _LONGEST_VALUE and text.isprintable() for text in (name, *counts))
        can_be_named = bool(name.strip()) and "=" not in name
        if 1 < len(counts) <= _MOST_VALUES and is_short and can_be_named and name not in taken:
            flags.append((name, [value for value, _ in counts.most_common()]))
    for name, values in sorted(flags, key=lambda flag: len(flag[1]))[:_FLAGS_TRIED]:
        for count in range(len(values) - 1, 0, -1):
            yield from ((name, kept) for kept in combinations(values, count))
