"""The opening explorer: what was played next in a position, and how those games ended."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from tictac.analysis import boards, positions
from tictac.analysis.first_moves import Opening
from tictac.engine.answer import answer_board
from tictac.engine.board_state import BoardState
from tictac.engine.budget import reverse
from tictac.judging.single import judge
from tictac.records.batches import Batch, Lists
from tictac.records.summaries import OpeningRecord
from tictac.rules import Outcome, Player, Variant, Verdict

NODES_FOR_ALL = 300_000  # shared among the moves of one field


def explore(batches: Iterable[Batch], position: Opening) -> list[OpeningRecord]:
    """The next moves, the most played first. Games of different size, k or variant are kept apart."""
    counts: dict[int, np.ndarray] = defaultdict(lambda: np.zeros((512, len(Verdict)), np.int64))
    for games in batches:
        rows, sectors = positions.next_moves(games, position)
        rules = positions.pack_rules(games)
        kinds = [int(rules[0])] if rules.min() == rules.max() else np.unique(rules).tolist()
        cells = sectors * len(Verdict) + games["verdict"][rows]
        for each in kinds:
            own = cells if len(kinds) == 1 else cells[rules[rows] == each]
            counts[each] += np.bincount(own, minlength=counts[each].size).reshape(-1, len(Verdict))
    found = []
    for rules_code, table in sorted(counts.items(), key=lambda each: (-each[1].sum(), each[0])):
        size, k, code = positions.unpack_rules(rules_code)
        variant, totals, before = list(Variant)[code], table.sum(axis=1), position.sectors(size) or []
        played = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)].tolist()
        for sector in played:
            outcome = _outcome(size, k, variant, [*before, sector], NODES_FOR_ALL // max(len(played), 10))
            altair, ezio, stale, unfinished = table[sector].tolist()
            games_played = altair + ezio + stale + unfinished
            found.append(
                OpeningRecord(
                    sector, games_played, altair, ezio, stale, unfinished, outcome, size, k, variant
                )
            )
    return found


def _outcome(size: int, k: int, variant: Variant, moves: Sequence[int], nodes: int) -> Outcome | None:
    """For whoever made the last move, if the judge or a short search proves it."""
    game = judge(size, moves, k, variant)
    if game.decided_at == len(moves):
        return Outcome.WIN if (game.verdict is Verdict.ALTAIR) == len(moves) % 2 else Outcome.LOSS
    if game.verdict is Verdict.STALE:
        return Outcome.DRAW
    # Nobody has a threat before the field holds k - 2 of one side.
    if size > 4 and len(moves) < 2 * (k - 2) - 1:
        return None
    [tiles] = boards.after(np.array([size]), Lists.of([moves]))
    state = BoardState(tiles, list(Player)[len(moves) % 2], k, variant=variant, nodes=nodes)
    return reverse(answer_board(state).outcome)
