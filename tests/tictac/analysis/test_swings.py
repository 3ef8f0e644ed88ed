"""How games swung, against a naive solver."""

from tests.support.naive import archive_text, random_games, winning_lines
from tests.tictac.engine import naive
from tictac.analysis.swings import estimates
from tictac.engine.board import replay
from tictac.engine.stopping import Stop
from tictac_producer import Client

SHARES = {"Altair": 100, "Stale": 50, "Ezio": 0}


def true_verdict(moves):
    """Of a 3×3 position, under perfect play."""
    if any(line <= set(moves[(len(moves) - 1) % 2 :: 2]) for line in winning_lines(3, 3)):
        return "Altair" if len(moves) % 2 else "Ezio"
    tiles = tuple(0 if cell not in moves else (3, 5)[moves.index(cell) % 2] for cell in range(1, 10))
    value = naive.line_value(tiles, 3, (3, 5)[len(moves) % 2]) * (-1) ** len(moves)
    return "Altair" if value > 0 else "Ezio" if value < 0 else "Stale"


def test_each_position_of_a_reviewed_3x3_game_has_its_true_outcome(tmp_path):
    (tmp_path / "a.txt").write_text(archive_text([*random_games(40, seed=5, sizes=(3,)), (3, [5, 1])]))
    with Client(f"sqlite:///{tmp_path}/a.db", "") as client:
        job = client.submit(tmp_path / "a.txt")
        assert client.show(job).outcomes is None
        client.review(job)
        games = [client.show(job, game=number) for number in range(1, 42)]
    for game in games:
        played = game.moves[: game.decided_at]
        truth = [true_verdict(played[:move]) for move in range(len(played) + 1)]
        assert game.outcomes == truth
        assert estimates(replay(3, played), 1000, Stop()) == [SHARES[each] for each in truth]
