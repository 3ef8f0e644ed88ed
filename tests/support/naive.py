"""The rules at their plainest, sharing no code with tictac: the truth that it is tested against."""

import random
from functools import cache


@cache
def winning_lines(size, k):
    lines = []
    for row in range(size):
        for col in range(size):
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                cells = [(row + step * down, col + step * right) for step in range(k)]
                if all(0 <= r < size and 0 <= c < size for r, c in cells):
                    lines.append(frozenset(r * size + c + 1 for r, c in cells))
    return lines


def naive_judge(size, moves, k=None):
    """The verdict and the deciding move: of all the lines that one side holds, the one finished first."""
    taken_at = {sector: move for move, sector in enumerate(moves, 1)}
    finished = [
        max(taken_at[sector] for sector in line)
        for line in winning_lines(size, k or size)
        if line <= taken_at.keys() and len({taken_at[sector] % 2 for sector in line}) == 1
    ]
    if finished:
        return ("Altair" if min(finished) % 2 else "Ezio"), min(finished)
    return ("Stale" if len(moves) == size * size else "Unfinished"), None


@cache
def every_3x3_game():
    """All 255,168, each ending at its win or on a full field."""
    games = []

    def play(moves):
        mine = set(moves[(len(moves) - 1) % 2 :: 2])
        if len(moves) == 9 or (len(moves) > 4 and any(line <= mine for line in winning_lines(3, 3))):
            games.append(moves)
            return
        for sector in range(1, 10):
            if sector not in moves:
                play((*moves, sector))

    play(())
    return games


def random_games(count, seed, sizes=(3, 4, 5)):
    """Pairs of a size and moves. One game in five stops early."""
    chance = random.Random(seed)
    games = []
    for _ in range(count):
        size = chance.choice(sizes)
        length = size * size if chance.random() < 0.8 else chance.randint(2, size * size)
        games.append((size, chance.sample(range(1, size * size + 1), length)))
    return games


def archive_text(games):
    return "".join(f"{size} {' '.join(map(str, moves))}\n" for size, moves in games)
