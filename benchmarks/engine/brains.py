"""The engine with other constants, as a bot, and a file of bots for the benchmarks that play matches."""

import json
import os
from functools import lru_cache
from pathlib import Path

from tictac import Player, Variant
from tictac.engine.caching import KeptTable
from tictac.engine.search.compiled.shapes import WEIGHTS
from tictac.engine.search.root import analyse
from tictac.engine.search.searcher import Searcher
from tictac.engine.search.tuning import PLAN, TUNING

ALTERED = f"{__name__}:altered"


def altered(position, weights=WEIGHTS, **constants):
    """`search` under a budget in nodes, with some fields of `Tuning` or `NodePlan` changed."""
    plan = PLAN._replace(**{name: constants.pop(name) for name in PLAN._fields if name in constants})
    searcher = Searcher(
        bytes(tile for row in position.board for tile in row),
        position.k,
        Variant(position.variant).rule,
        Player(position.player),
        position.nodes,
        TUNING._replace(**constants),
        plan,
        Path(weights),
        _table(position.game),
    )
    return searcher.sector(analyse(searcher, position.nodes).cell)


@lru_cache(1)
def _table(_game):
    return KeptTable()


def declare(folder, **bots):
    """Write a file of bots from a table for each, and make it that of this process and its children."""

    def spelled(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {spelled(each)}" for key, each in value.items()) + "}"
        return json.dumps(value, default=str)

    file = Path(folder, "bots.toml").absolute()
    file.write_text("".join(f"{name} = {spelled(table)}\n" for name, table in bots.items()))
    os.environ["TICTAC_BOTS"] = str(file)
