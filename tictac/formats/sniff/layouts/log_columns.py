"""Recognising a log with one move a row, and finding its columns and its order of play."""

from collections import defaultdict
from functools import partial
from itertools import pairwise

from tictac.formats.inference.conventions import trial
from tictac.formats.inference.planning import plan_by_content, plan_by_names, size_roles
from tictac.formats.inference.samples import RowSample
from tictac.formats.items import BrokenInput, shown
from tictac.formats.majority import most, nearly_all
from tictac.formats.notation import aliases
from tictac.formats.notation.fields import GAME_KINDS, Fields, Plan, Row
from tictac.formats.notation.labels import side_of
from tictac.formats.notation.moves import try_moves
from tictac.formats.notation.tokens import is_index, whole
from tictac.formats.plays import COMPLETE, LEGAL
from tictac.formats.readers.move_logs import GameName, Log, as_moment, field_text, name_of_game, read_log
from tictac.formats.sniff.layouts.attempts import check_attempts
from tictac.rules import MAX_SIZE

_STAMPS = 1e9, 5e12  # dates as seconds or milliseconds since 1970
_CLOCKS = ("id", "rowid", "timestamp", "ts", "createdat", "playedat", *aliases.FIELDS["turn"])


def plan_or_log(sample: RowSample) -> Plan | Log | None:
    """Find whether each row is a game, a board, or one move of a log. None if it is none of these."""
    plan = plan_by_names(sample)
    if plan and (plan.kind in GAME_KINDS or "board" in sample.given or sample.options.layout == "cells"):
        return plan
    in_games = "game" in sample.given or any(
        aliases.key(name) not in aliases.VAGUE for name in sample.roles["game"]
    )
    return (_find_log(sample) if in_games or not plan else None) or plan or plan_by_content(sample)


def _find_log(sample: RowSample) -> Log | None:
    """Find the columns of a log, if the rows are one. Raises BrokenInput if their order is in doubt."""
    roles, given = sample.roles, sample.given
    game = roles["game"] if "game" in given else [n for n in roles["game"] if _names_games(sample, n)][:1]
    groups, latest = defaultdict[GameName, list[Fields]](list), ("",) * len(game)
    for row in sample.rows:
        groups[latest := name_of_game(row, game, latest)].append(row)

    def by_game(name: str) -> list[list[str]]:
        return [[field_text(row, name) for row in rows if name in row] or [""] for rows in groups.values()]

    def holding(role: str) -> list[str]:
        return [name for name in roles[role] if name not in game and sample.mostly(name, _is_move)][:1]

    pair = [] if "sector" in given else holding("row") + holding("col")
    if not (place := pair if len(pair) == 2 else holding("sector")):
        return None
    others = [name for name in sample.names if name not in (*game, *place)]
    turns = (name for name in roles["turn"] if name in others)
    turn = next((name for name in turns if "turn" in given or most(map(_are_turns, by_game(name)))), None)
    if not game and turn is None and (len(sample.rows) > MAX_SIZE**2 or set(roles["board"]) - {*place}):
        return None
    if len(place) == 1 and "sector" not in given:
        rivals = {name: by_game(name) for name in others if name != turn and "move" in name.lower()}
        _check_place(place[0], by_game(place[0]), rivals)

    def taking_turns(role: str) -> list[str]:
        names = (name for name in roles[role] if name in others and name != turn)
        return [name for name in names if most(len(set(each)) == 2 for each in by_game(name) if each[1:])]

    def holds_sides(name: str) -> bool:
        return sample.mostly(name, lambda value: side_of(str(value)) or whole(value) in (-1, 0, 1, 2))

    # With both a mark and a name, the mark tells the side: a player may meet itself.
    side = min(taking_turns("side"), key=lambda name: not holds_sides(name), default=None)
    mover = next((name for name in taking_turns("mover") if "mover" in given or not holds_sides(name)), None)
    counts = (
        [sorted(2 if (n := whole(text)) is None else n for text in texts) for texts in by_game(turn)]
        if turn
        else [[2]]
    )
    first = min(map(min, counts))
    starts_anew = first < 2 and most(numbers[0] == first for numbers in counts) and not sample.options.only
    # Some logs count a move of each side as one turn.
    is_doubled = (
        game and turn and most(any(a == b for a, b in pairwise(texts[:3])) for texts in by_game(turn))
    )
    plan = Plan("moves", [], size_roles(sample))
    results = [name for name in (*roles["claimed"], *roles["termination"]) if name in others]
    log = Log(
        game, turn, place, side, results, plan, first if starts_anew and not is_doubled else None, mover=mover
    )
    rows, unnumbered = [Row(0, row) for row in sample.rows], log._replace(first_turn=None)
    check_attempts(sample.rows, partial(read_log, rows, unnumbered), sample.options)
    if "turn" in given or (turn and not is_doubled):
        return log
    falling = next((name for name in others if _falls(name, by_game(name))), None)
    return _in_its_direction(log, sample, falling)


def _check_place(name: str, games: list[list[str]], rivals: dict[str, list[list[str]]]) -> None:
    """Raise BrokenInput if a column only numbers the moves, or if another holds the replies to them."""
    if games[1:] and nearly_all(is_index(list(map(whole, moves))) and moves[4:] for moves in games):
        raise BrokenInput(
            "unknown_layout", f"{shown(name)} seems to number the moves; give --column sector=NAME"
        )
    for rival, replies in rivals.items():
        if nearly_all(map(_are_replies, games, replies)):
            both = f"{shown(name)} and {shown(rival)} both seem to hold moves"
            raise BrokenInput(
                "unknown_layout", f"{both}; give each its own row, or give --column sector=NAME"
            )


def _in_its_direction(log: Log, sample: RowSample, falling: str | None) -> Log:
    """The log as it is, or newest first if only that makes its games stop at their wins."""

    def is_proven(reading: Log) -> bool:
        games = read_log((Row(0, row) for row in sample.rows), reading, sample.options)
        won = [play for play in trial(games, sample.options) if play.grade > LEGAL and not play.is_full]
        return len(won) >= (2 if falling else 5) and nearly_all(play.grade == COMPLETE for play in won)

    if is_proven(log):
        return log
    if is_proven(turned := log._replace(newest_first=True)):
        return turned
    if falling:
        advice = "say which column orders the moves with --column turn=NAME"
        raise BrokenInput("unknown_layout", f"{shown(falling)} does not rise from move to move; {advice}")
    return log


def _names_games(sample: RowSample, name: str) -> bool:
    """Whether a column tells games apart. One with a vague name, such as `id`, must repeat its values."""
    values = list(map(str, sample.values(name)))
    return aliases.key(name) not in aliases.VAGUE or 0 < 2 * len(set(values)) <= len(sample.rows)


def _is_move(value: object) -> bool:
    return len(try_moves(value).numbers) in (1, 2, 3) or (len(str(value)) == 1 and str(value).isalpha())


def _are_turns(texts: list[str]) -> bool:
    return most(whole(text) is not None for text in texts) and len(set(texts)) >= min(len(texts), 4) - 1


def _are_replies(moves: list[str], others: list[str]) -> bool:
    """Whether a game's other column holds different numbers, and none of its moves."""
    replies = [text for text in others if whole(text) is not None]
    return len(set(replies)) == len(replies) > 1 and set(moves).isdisjoint(replies)


def _falls(name: str, games: list[list[str]]) -> bool:
    """Whether a time or a row's id falls from move to move."""
    moments = [[moment for text in texts if (moment := as_moment(text)) is not None] for texts in games]
    falls = [later < earlier for each in moments for earlier, later in pairwise(each) if later != earlier]
    if all(_STAMPS[0] < moment < _STAMPS[1] for each in moments for moment in each):
        return any(falls)
    if aliases.key(name) in _CLOCKS:
        return most(falls)
    return ":" in games[0][0] and bool(falls) and nearly_all(falls)  # or it is the time that a move took
