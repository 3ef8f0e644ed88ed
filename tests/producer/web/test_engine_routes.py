"""Judging, best tiles and single turns."""

import pytest

from tests.producer.web.server import MUST_BLOCK, problem
from tictac import best_move

EMPTY = [[0] * 7] * 7


def test_judge_gives_the_verdict_and_the_winning_line(server):
    assert server.post("/api/judge", json={"size": 3, "moves": [3, 1, 5, 7, 9, 4, 6, 8, 2]}).json() == {
        "size": 3,
        "k": 3,
        "verdict": "Ezio",
        "decided_at": 6,
        "length": 9,
        "opening": 3,
        "winning_line": [1, 4, 7],
        "variant": "freestyle",
        "forbidden": None,
    }
    overline = {"size": 15, "moves": [1, 31, 2, 33, 3, 35, 5, 37, 6, 39, 4], "variant": "renju"}
    lost = server.post("/api/judge", json=overline).json()
    assert (lost["k"], lost["verdict"], lost["forbidden"]) == (5, "Ezio", "overline")


@pytest.mark.parametrize("board", [{"board": "..X/.X./..O"}, {"board": "c1c3b2", "size": 3}])
def test_a_board_may_be_drawn_or_given_as_moves(server, board):
    assert server.post("/api/best-move", json=board).json()["sector"] == 7
    played = server.post("/api/play", json={**board, "player": "O", "row": 2, "col": 0}).json()
    assert played["board"] == [[0, 0, 3], [0, 3, 0], [5, 0, 5]]


def test_a_board_that_is_an_object_keeps_to_the_servers_budget(server):
    assert server.post("/api/best-move", json={"board": {"board": EMPTY, "nodes": 10**11}}).status_code == 422


@pytest.mark.parametrize(
    "options",
    [
        {"k": 4, "nodes": 300},
        {"strategy": "Classic", "seed": 9, "player": 5},
        {"rules": "score", "nodes": 50},
        {"variant": "renju", "all": True, "nodes": 300},
    ],
)
def test_best_move_takes_the_options_of_the_library(server, options):
    answer = server.post("/api/best-move", json={"board": EMPTY, **options}).json()
    assert answer == best_move(EMPTY, **options).as_dict()


def test_a_search_by_the_clock_keeps_to_the_servers_budget(guarded):
    answer = guarded.post("/api/best-move", json={"board": EMPTY, "k": 5, "seconds": 3600}).json()
    assert answer == best_move(EMPTY, k=5, nodes=2000).as_dict()


def test_play_spends_a_line_under_the_score_rules(server):
    turn = {"board": [[3, 3, 0, 0], [5, 5, 0, 0], [0] * 4, [0] * 4], "row": 0, "col": 2, "player": "X"}
    assert server.post("/api/play", json={**turn, "rules": "score"}).json() == {
        "board": [[30, 30, 30, 0], [5, 5, 0, 0], [0] * 4, [0] * 4],
        "lines": [{"player": "X", "sectors": [1, 2, 3]}],
        "x_points": 1,
        "o_points": 0,
        "status": "move",
        "winner": None,
    }


@pytest.mark.parametrize(
    ("route", "body", "code", "field"),
    [
        ("judge", {"size": 3, "moves": [1, 1]}, "repeated_sector", "moves"),
        ("judge", {"size": 3, "moves": [1, "2"]}, "invalid_field", "moves"),
        ("judge", {"size": 3, "moves": [1], "k": 4}, "bad_k", "k"),
        ("judge", {"size": 21, "moves": [1]}, "invalid_field", "size"),
        ("judge", {"moves": [1]}, "missing_field", "size"),
        ("best-move", {"board": MUST_BLOCK, "strategy": "luck"}, "invalid_field", "strategy"),
        ("best-move", {"board": MUST_BLOCK, "node": 5}, "unknown_field", "node"),
        ("best-move", {"board": [[3, 3, 0], [0] * 3, [0] * 3]}, "player_needed", "player"),
        ("best-move", {"board": EMPTY, "nodes": 2001}, "invalid_field", "nodes"),
        ("play", {"board": MUST_BLOCK, "row": 1, "col": 1, "player": "O"}, "not_blank", "row"),
        ("play", {"board": MUST_BLOCK, "row": 1, "col": 0}, "missing_field", "player"),
    ],
)
def test_a_bad_request_names_its_field(guarded, route, body, code, field):
    assert problem(guarded.post(f"/api/{route}", json=body)) == (422, code, field)


def test_the_servers_limit_is_also_the_default_budget(guarded):
    answer = guarded.post("/api/best-move", json={"board": [[0] * 5] * 5, "k": 4}).json()
    assert answer == best_move([[0] * 5] * 5, k=4, nodes=2000).as_dict()


@pytest.mark.parametrize(
    ("moves", "code"),
    [([1, 1], "repeated_sector"), ([10], "sector_out_of_range"), ([1, 4, 2, 5, 3, 6], "too_many_moves")],
)
def test_an_illegal_game_is_neither_replayed_nor_estimated(server, moves, code):
    for route in ("/api/replay", "/api/estimates"):
        assert problem(server.post(route, json={"size": 3, "moves": moves})) == (422, code, "moves")


def test_a_replay_ends_where_playing_each_move_does(server):
    moves, played, lines = [1, 5, 2, 6, 3, 7, 4], {"board": [[0] * 4] * 4}, []
    for turn, sector in enumerate(moves):
        place = {"row": (sector - 1) // 4, "col": (sector - 1) % 4, "player": "XO"[turn % 2]}
        played = server.post("/api/play", json={"board": played["board"], "rules": "score", **place}).json()
        lines += played["lines"]
    replayed = server.post("/api/replay", json={"size": 4, "moves": moves, "rules": "score"}).json()
    assert replayed == {**played, "lines": lines, "forbidden": None, "forbidden_sectors": [], "fouls": []}
    assert (replayed["x_points"], replayed["o_points"]) == (1, 1)
