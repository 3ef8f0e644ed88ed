"""The engine's options and findings, through the queue and the command line."""

import json
import threading

import pytest

from tests.support.servers import eventually
from tictac import best_move
from tictac.engine.squares import square_name
from tictac_producer import QUEUES
from tictac_worker.processing import ChunkEnd, WorkerContext, process_chunk

FOUR = [[3, 3, 0, 0], [5, 5, 0, 0], [0] * 4, [0] * 4]
OPENED = [[3 * (row == col == 7) for col in range(15)] for row in range(15)]
OVERLINE = [
    [3, 3, 3, 0, 3, 3, 0],
    [0] * 7,
    [5, 0, 5, 0, 0, 0, 5],
    [0] * 7,
    [0] * 7,
    [0] * 7,
    [5, 0, 0, 0, 0, 0, 5],
]


def test_a_stored_board_has_what_the_library_answers(client):
    records = [
        {"board": FOUR, "k": 3},
        {"board": [[3, 3, 3], [5, 5, 0], [0, 0, 0]]},
        {"board": FOUR, "rules": "score"},
        *({"board": OVERLINE, "k": 5, "variant": variant} for variant in ("freestyle", "renju", "caro")),
    ]
    for options in ({"all": True}, {}):
        stored = client.moves(client.submit_records(records, nodes=3000, **options))
        for row, record in zip(stored, records, strict=True):
            answer = best_move(**record, nodes=3000, **options).as_dict()
            assert {name: getattr(row, name) for name in answer} == answer
    assert client.moves(1).to_arrow()["best"].to_pylist() == [row.best for row in client.moves(1)]
    assert [row.sector == 4 for row in client.moves(1)][3:] == [True, False, True]


def test_move_grades_every_blank_and_warns_of_the_clock(laptop):
    done = laptop.run("move", "..X/.X./..O", "--all", "--seconds", 1, "--played", "b1")
    assert done.stdout.split()[:9] == ["-", "-", "X", "-", "X", "-", "[O]", "-", "O"]
    assert "best: 7\nplayed: 2, which is a proven mistake" in done.stdout
    assert "another run may answer differently" in done.stderr
    [answer] = laptop.records("move", json.dumps(OVERLINE), "--variant", "renju", "--all", "--nodes", 100)
    assert (answer["k"], answer["variant"], 4 in answer["losing"]) == (5, "renju", True)


def test_show_tells_how_a_large_game_was_lost(laptop):
    laptop.write("a.txt", "15 1 225 2 211 3 15 4 120 61 5 113 218 114 106 115 166 116 112 117 k=5\n")
    laptop.client.submit(laptop.folder / "a.txt", review=True, nodes=20_000)
    game, shown = laptop.client.show(1), laptop.run("show").stdout
    assert "? move 9: Altair's a5 misses a win with e1" in shown
    assert f"Ezio is lost from move {game.lost_at} on: Altair can force a win by move " in shown
    assert f"; {square_name(game.holds_out, 15)} should hold out longer" in shown


def test_a_review_that_finds_nothing_says_so(laptop):
    laptop.write("a.txt", "3 5 9 3 7 8 2 4 6 1\n")
    assert "no mistake" not in laptop.run("submit", "a.txt").stderr + laptop.run("show").stdout
    assert "proved no mistake" in laptop.run("review", 1).stderr
    assert "the review found no mistake" in laptop.run("show").stdout


@pytest.mark.parametrize(
    ("ending", "record"), [("cancel", OPENED), ("delete", {"size": 15, "moves": [113, 114]})]
)
def test_a_search_ends_with_its_job(client, ending, record):
    job, ends = client.submit_records([record], k=5, nodes=10**12, review=True, wait=False), []
    context = WorkerContext(client._database, "worker", 600, bool)
    worker = threading.Thread(target=lambda: ends.append(process_chunk(context, QUEUES)), daemon=True)
    best_move(OPENED, k=5, nodes=1)  # compiling could not be interrupted
    worker.start()
    eventually(lambda: any(queue.running for queue in client.queues()))
    getattr(client, ending)(job)
    worker.join()
    assert ends == [ChunkEnd.ENDED]
