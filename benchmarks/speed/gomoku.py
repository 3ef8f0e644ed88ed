"""`submit` of 15×15 games with names and results, in the formats that gomoku players keep."""

import json
import os
import random
import time
import zipfile
from collections import Counter
from functools import cache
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


def submitting(bench, kind):
    name, write, options = FORMATS[kind]
    games = _games()
    path, truth = write(bench.scratch(), games), Counter(game.verdict for game in games)
    os.sync()
    seconds, peaks = zip(
        *(_embedded(bench, each, path, options, truth) for each in bench.versions), strict=True
    )
    yield Figure(f"{name}, embedded", "the release", *seconds)
    yield Figure("its peak memory", "the release", *peaks, unit="MB")
    seconds, *parts = np.transpose([_clustered(bench, each, path, options, truth) for each in bench.versions])
    yield Figure(f"{name}, two workers", "the release", *seconds)
    for part, each in zip(("producer's", "workers'", "server's"), parts, strict=True):
        yield Figure(f"the {part} processor time for a game", "the release", *(1e6 * each / GAMES), unit="µs")


def memory(bench):
    """Both files are long enough to fill every buffer, so only what grows with the games can differ."""
    name, write, options = FORMATS["sgf"]
    short, long = write(bench.scratch(), _games()), bench.scratch() / "long.sgf"
    long.write_bytes(short.read_bytes() * 5)
    truth = Counter(game.verdict for game in _games())
    peaks = (
        _embedded(bench, False, path, options, {word: copies * count for word, count in truth.items()})[1]
        for path, copies in ((long, 5), (short, 1))
    )
    yield Figure(f"peak memory, {5 * GAMES:,} games of {name}", f"{GAMES:,} games", *peaks, unit="MB")


def _embedded(bench, release, path, options, truth):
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
    assert dict(counts) == truth


@cache
def _games():
    chance, games = random.Random(1), []
    played = [writers.gomoku_game(chance) for _ in range(PLAYED)]
    verdicts = [naive_judge(writers.SIZE, moves, 5)[0] for moves in played]
    for number in range(GAMES):
        shift, at = chance.randint(-3, 3) * writers.SIZE + chance.randint(-3, 3), number % PLAYED
        moves = [move + shift for move in played[at]]
        games.append(Game(number + 1, *chance.sample(range(PLAYERS), 2), moves, verdicts[at]))
    return games


def _text(name, records, above=(), below=()):
    def write(folder, games):
        (folder / name).write_text("\n".join([*above, *map(records, games), *below, ""]))
        return folder / name

    return write


def _squares(game):
    return f"{''.join(writers.squares(game.moves))} {SCORES[game.verdict]}"


def _row(game):
    """Rounds of 500 games have a blank line between them."""
    cells = game.number, f"player{game.black}", f"player{game.white}", 15, 5, " ".join(map(str, game.moves))
    return ",".join(map(str, (*cells, SCORES[game.verdict]))) + "\n" * (game.number % 500 == 0)


def _pairs(game):
    names = {"black": f"player{game.black}", "white": f"player{game.white}", "result": SCORES[game.verdict]}
    return json.dumps({**names, "size": 15, "k": 5, "moves": writers.places(game.moves)})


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
    "sgf": ("SGF", _text("games.sgf", _sgf), ()),
    "squares": ("`h8i9…`", _text("games.txt", _squares), ("--size", "15", "--k", "5")),
    "rif": ("RIF", _text("games.rif", _rif, RIF_LISTS, ["</games></database>"]), ()),
    "rounds": ("CSV with blank lines", _text("games.csv", _row, ["id,black,white,size,k,moves,result"]), ()),
    "pairs": ("JSON Lines of rows and columns", _text("games.jsonl", _pairs), ("--base", "0")),
    "psq": ("a zip of `.psq`", _zip_of_psq, ()),
}
