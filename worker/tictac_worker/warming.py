"""Compiling or loading all compiled code ahead of use. An image's build runs this as a module."""

from tictac.engine import warm_up as warm_up_engine
from tictac.judging.batch import judge_games
from tictac.judging.text import WORTH_COMPILING
from tictac.segments import Games


def warm_up() -> None:
    game = b"3 1\n"
    count = WORTH_COMPILING // len(game) + 1
    judge_games([Games(1, range(count), game * count)])
    warm_up_engine()


if __name__ == "__main__":
    warm_up()
