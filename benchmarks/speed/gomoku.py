"""`submit` of 15×15 games with names and results, in the formats that gomoku players keep."""

import os
import random
import time
import zipfile
from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.bench import processor_seconds
from benchmarks.figures import Figure
from benchmarks.speed.reading import usage
from tests.support.naive import naive_judge
from tests.tictac.formats import writers

GAMES = 200_000
PLAYERS = 1000
PLAYED = 5000  # games, which are then shifted about the field
SCORES = {"Altair": "1-0", "Ezio": "0-1", "Unfinished": "1/2-1/2"}


class Game(NamedTuple):
    number: int
    black: int
    white: int
    moves: list
    verdict: str  # an Unfinished game was agreed drawn


def formats(bench):
    games = list(_games(GAMES))
    truth = Counter(game.verdict for game in games)
    for name, (write, options) in FORMATS.items():
        path, tenth = write(bench.scratch(), games), write(bench.scratch(), games[: GAMES // 10])
        os.sync()
        (seconds, memory), (released, _) = (
            _embedded(bench, each, path, options, truth) for each in (False, True)
        )
        yield Figure(f"{name}, embedded", "the release", seconds, released)
        yield Figure(
            "its peak memory",
            "a tenth of the games",
            memory,
            _embedded(bench, False, tenth, options)[1],
            unit="MB",
        )
        ours, theirs = (_clustered(bench, each, path, options, truth) for each in (False, True))
        yield Figure(f"{name}, two workers", "the release", ours[0], theirs[0])
        for part, *each in zip(("producer's", "workers'", "server's"), ours[1:], theirs[1:], strict=True):
            yield Figure(
                f"the {part} processor time for a game",
                "the release",
                *(1e6 * np.array(each) / GAMES),
                unit="µs",
            )


def _embedded(bench, release, path, options, truth=None):
    """The seconds that it takes, and the megabytes."""
    site, started = bench.laptop(release), time.perf_counter()
    memory = usage(site, path, *options).ru_maxrss / 1024
    seconds = time.perf_counter() - started
    _check(site, truth)
    return seconds, memory


def _clustered(bench, release, path, options, truth):
    """The seconds that it takes, and the processor seconds of the producer, the workers and PostgreSQL."""
    site = bench.cluster(release)
    workers = site.start_workers(2)
    site.run("submit", bench.archive(200_000))  # until the workers have loaded their code

    def others():
        return np.array([sum(processor_seconds(each.pid) for each in workers), bench.server_seconds()])

    before, started = others(), time.perf_counter()
    producer = sum(usage(site, path, *options)[:2])
    measured = time.perf_counter() - started, producer, *(others() - before)
    site.close()
    _check(site, truth)
    return measured


def _check(site, truth):
    counts = site.sql("SELECT verdict, count(*) FROM verdicts WHERE size = 15 GROUP BY verdict")
    assert truth is None or dict(counts) == truth


def _games(count):
    chance = random.Random(1)
    played = [writers.gomoku_game(chance) for _ in range(PLAYED)]
    verdicts = [naive_judge(writers.SIZE, moves, 5)[0] for moves in played]
    for number in range(count):
        shift, at = chance.randint(-3, 3) * writers.SIZE + chance.randint(-3, 3), number % PLAYED
        yield Game(
            number + 1, *chance.sample(range(PLAYERS), 2), [move + shift for move in played[at]], verdicts[at]
        )


def _text(name, records, above=(), below=()):
    def write(folder, games):
        (folder / name).write_text("\n".join([*above, *map(records, games), *below, ""]))
        return folder / name

    return write


def _squares(game):
    return f"{''.join(writers.squares(game.moves))} {SCORES[game.verdict]}"


def _sgf(game):
    result = {"Altair": "B+", "Ezio": "W+"}.get(game.verdict, "0")
    root = f"FF[4]GM[4]SZ[15]GN[{game.number}]PB[player{game.black}]PW[player{game.white}]RE[{result}]"
    return f"(;{root}{writers.sgf_moves(game.moves)})"


def _rif(game):
    result = {"Altair": "1", "Ezio": "0"}.get(game.verdict, "0.5")
    attributes = f'id="{game.number}" rule="1" black="{game.black}" white="{game.white}" bresult="{result}"'
    return f"<game {attributes}>\n<move>{' '.join(writers.squares(game.moves))}</move>\n</game>"


def _zip_of_psq(folder, games):
    with zipfile.ZipFile(folder / "games.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for game in games:
            result = {"Altair": 1, "Ezio": 2}.get(game.verdict, 0)
            moves = [
                f"{x + 1},{y + 1},{(7 * x + y) * game.number % 5000}" for y, x in writers.places(game.moves)
            ]
            ending = [f"player{game.black}", f"player{game.white}", "-1", f"{result},Freestyle1", ""]
            name = f"Freestyle1/{game.number}_{game.black}_{game.white}_{result}.psq"
            archive.writestr(name, "\r\n".join(["Piskvorky 15x15, 11:11, 0", *moves, *ending]))
    return folder / "games.zip"


RIF_LISTS = (
    '<database><rules><rule id="1" name="Freestyle gomoku" category="3"/></rules><players>',
    *(f'<player id="{number}" name="player{number}"/>' for number in range(PLAYERS)),
    "</players><games>",
)
FORMATS = {
    "SGF": (_text("games.sgf", _sgf), ()),
    "`h8i9…`": (_text("games.txt", _squares), ("--size", "15", "--k", "5")),
    "RIF": (_text("games.rif", _rif, RIF_LISTS, ["</games></database>"]), ()),
    "a zip of `.psq`": (_zip_of_psq, ()),
}
