"""The engine against other people's answers: an independent solver's, and published results."""

import json
import random
from collections import Counter
from pathlib import Path

import pytest

from tictac import best_move
from tictac.engine.answer import answer_board
from tictac.engine.board import play
from tictac.engine.board_state import BoardState

SHARED = Path(__file__).parents[4] / "shared"
SAMPLES = Path(__file__).parent / "truth"
SOLVED_SETS = ["3x3", "4x4k3", "4x4k4", "5x5k4", "5x5k5"]


def solved(name):
    """The full set where it is at hand, or else the sample."""
    for folder in (SHARED / "truth", SAMPLES):
        if (path := folder / f"{name}.jsonl").exists():
            return [json.loads(line) for line in path.read_text().splitlines()]
    pytest.skip(f"the shared test data lacks {name}")


def public_lines(name):
    if not (path := SHARED / "public" / name).exists():
        pytest.skip(f"the shared test data lacks {name}")
    return path.read_text().splitlines()


@pytest.mark.parametrize("name", SOLVED_SETS)
def test_the_default_budget_solves_every_position(name):
    for each in solved(name):
        answer = best_move(each["board"], each["player"], k=each["k"])
        assert answer.outcome == each["outcome"], each
        assert answer.sector in each["best"], each


@pytest.mark.parametrize("name", SOLVED_SETS)
def test_grading_gives_exactly_the_best_sectors(name):
    rng = random.Random(name)
    for each in solved(name):
        tiles = [tile for row in each["board"] for tile in row]
        blanks = [sector for sector, tile in enumerate(tiles, 1) if not tile]
        played = rng.choice(blanks)
        answer = answer_board(BoardState(each["board"], each["player"], each["k"]), played=played, all=True)
        assert answer.best == sorted(each["best"]), each
        assert sorted((answer.winning or []) + (answer.drawing or []) + (answer.losing or [])) == blanks, each
        assert answer.grade == ("best" if played in each["best"] else "mistake"), each
        assert answer.difficulty == pytest.approx(1 - len(each["best"]) / len(blanks), abs=1e-4), each
        assert answer.distance % 2 == {"win": 1, "loss": 0, "draw": len(blanks) % 2}[each["outcome"]], each


@pytest.mark.parametrize("nodes", [1, 2, 7, 40, 300, 2000])
@pytest.mark.parametrize("name", SOLVED_SETS[1:])
def test_a_small_budget_states_the_right_outcome_or_none(name, nodes):
    proofs = 0
    for each in solved(name):
        answer = best_move(each["board"], each["player"], k=each["k"], nodes=nodes)
        assert each["board"][answer.row][answer.col] == 0
        if answer.outcome is not None:
            assert answer.outcome == each["outcome"], each
            assert answer.sector in each["best"], each
            proofs += 1
    assert proofs


def test_forced_wins_on_15x15_are_proven_and_won_as_soon_as_promised():
    for each in solved("15x15k5-vcf"):
        board, attacker = each["board"], each["player"]
        for turn in range(2 * each["depth"] - 1):
            player = attacker if turn % 2 == 0 else {"X": "O", "O": "X"}[attacker]
            answer = best_move(board, player, k=5, nodes=None if turn == 0 else 100_000)
            assert answer.outcome == ("win" if player == attacker else "loss"), each
            played = play(board, answer.row, answer.col, player, k=5)
            board = played.board
            if played.winner:
                break
        assert played.winner == attacker, each


@pytest.mark.parametrize(
    ("size", "k", "outcome"),
    [
        (3, 3, "draw"),
        (4, 3, "win"),
        (4, 4, "draw"),
        (5, 4, "draw"),
        (6, 4, "win"),
        (5, 5, "draw"),
        (6, 5, "draw"),
    ],
)
def test_empty_boards_come_out_as_published(size, k, outcome):
    assert best_move([[0] * size] * size, k=k).outcome == outcome


def test_the_uci_endgames_are_all_finished():
    winners = Counter()
    for line in public_lines("uci-endgame/tic-tac-toe.data"):
        *letters, label = line.split(",")
        tiles = [{"x": 3, "o": 5, "b": 0}[letter] for letter in letters]
        answer = best_move([tiles[:3], tiles[3:6], tiles[6:]])
        assert (answer.winner == "X") == (label == "positive")
        winners[answer.status, answer.winner] += 1
    assert winners == {("game_over", "X"): 626, ("game_over", "O"): 316, ("draw", None): 16}


def test_a_teaching_set_flags_every_chosen_tile_as_optimal():
    for line in public_lines("optimal-moves/tictac_multi.txt"):
        numbers = [int(float(number)) for number in line.split()]
        tiles = [{1: 3, -1: 5, 0: 0}[number] for number in numbers[:9]]
        answer = best_move([tiles[:3], tiles[3:6], tiles[6:]], "O")
        assert numbers[8 + answer.sector] == 1, line
