"""`pbrain-tictac`, as a tournament manager meets it."""

import subprocess
import sys

import pytest

from tictac import judge
from tictac_producer import pbrain
from tictac_producer.pbrain import Brain, Refused


def tell(brain, line):
    command, _, argument = line.partition(" ")
    reply = brain.answer(command, argument)
    return reply and reply.splitlines()[-1]


def started(*lines, stones=()):
    brain = Brain(iter([*stones, "DONE"]))
    assert tell(brain, "START 15") == "OK"
    assert [tell(brain, f"INFO {line}") for line in ("max_node 1000", *lines)] == [None] * (len(lines) + 1)
    return brain


def test_a_session_over_pipes():
    four = [f"{x},3,1\r\n{2 * x},9,2" for x in range(4)]
    lines = ["BEGIN", "START 4", "start 15", "", "INFO folder C:\\é", "INFO timeout_turn 0", "ABOUT", "HELLO"]
    lines += ["TURN 15,0", "TURN a", "BOARD", *four, "DONE", "TURN 9,9", "TAKEBACK 4,3", "TAKEBACK 4,3"]
    lines += ["RECTSTART 15,20", "RESTART", "BEGIN", "INFO rule 16", "TURN 0,0", "END", "ABOUT"]
    command = [sys.executable, "-m", pbrain.__name__]
    done = subprocess.run(command, input="\r\n".join(lines), capture_output=True, text=True, check=True)
    replies = [line.split()[0] for line in done.stdout.splitlines() if not line.startswith("MESSAGE")]
    assert " ".join(replies) == (
        'ERROR ERROR OK name="tictac", UNKNOWN ERROR ERROR 4,3 ERROR OK ERROR ERROR OK 7,7 ERROR'
    )


@pytest.mark.parametrize(("rule", "variant"), [(0, "freestyle"), (1, "exact"), (4, "renju"), (8, "caro")])
def test_two_brains_play_a_legal_game(rule, variant):
    brains, moves = [started(f"rule {rule}", f"max_node {nodes}") for nodes in (5000, 100)], []
    command = "BEGIN"
    while not moves or judge(15, moves, 5, variant).verdict == "Unfinished":
        x, y = map(int, tell(brains[len(moves) % 2], command).split(","))
        moves.append(15 * y + x + 1)
        command = f"TURN {x},{y}"
    assert judge(15, moves, 5, variant).forbidden is None


@pytest.mark.parametrize(
    ("rule", "second", "overline_wins"),
    [
        (0, False, True),
        (1, True, False),
        (4, False, False),
        (4, True, True),
        (8, False, True),
        (9, False, False),
    ],
)
def test_the_rule_code_and_the_colour_decide_whether_an_overline_wins(rule, second, overline_wins):
    stones = [f"{x},0,1" for x in (0, 1, 2, 4, 5)] + [f"{2 * x},{14 - x % 2},2" for x in range(5 + second)]
    assert (tell(started(f"rule {rule}", stones=stones), "BOARD") == "3,0") == overline_wins


@pytest.mark.parametrize(
    ("info", "least", "most"),
    [
        (["timeout_turn 1000"], 0.5, 0.95),
        (["timeout_turn 0"], 0, 0.01),
        (["timeout_turn 30000", "timeout_match 10000"], 0.2, 1),
        (["timeout_turn 30000", "timeout_match 180000", "time_left 200"], 0, 0.01),
    ],
)
def test_a_move_is_given_less_than_either_clock_allows(monkeypatch, info, least, most):
    brain, given, budget = started(*info), [], pbrain.Budget
    monkeypatch.setattr(pbrain, "Budget", lambda *limits: given.append(limits[1]) or budget(*limits))
    tell(brain, "BEGIN")
    assert least < given[0] < most


@pytest.mark.parametrize(("rule", "wins"), [(1, True), (8, False), (9, False)])
def test_a_five_between_two_stones_wins_under_neither_kind_of_caro(rule, wins):
    stones = [f"{x},0,1" for x in (1, 2, 4, 5)] + ["0,0,2", "6,0,2", "0,14,2", "14,14,2"]
    assert (tell(started(f"rule {rule}", stones=stones), "BOARD") == "3,0") == wins


def test_play_goes_on_after_an_overline_under_rule_9():
    stones = [f"{x},0,2" for x in range(6)] + [f"{2 * x},14,1" for x in range(5)]
    assert "," in tell(started("rule 9", stones=stones), "BOARD")
    with pytest.raises(Refused, match="over"):
        tell(started("rule 8", stones=stones), "BOARD")


def test_a_stone_on_another_is_refused():
    brain = started()
    with pytest.raises(Refused, match="not a blank"):
        tell(brain, f"TURN {tell(brain, 'BEGIN')}")
