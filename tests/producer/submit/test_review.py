"""Reviewing later gives what reviewing at once gives, whatever happens on the way."""

import signal
from pathlib import Path

import pytest

from tests.support.deployment import signal_group
from tests.support.naive import archive_text, random_games
from tests.support.servers import eventually
from tictac import best_move, judge
from tictac_db.results import search_cache
from tictac_producer import QUEUES, JobNotReady
from tictac_worker import computing
from tictac_worker.processing import ChunkEnd, WorkerContext, process_chunk

GAMES = archive_text(random_games(60, seed=2, sizes=(3, 4, 5))) + "3 1 1\n"


def mistakes(client, job, **filters):
    return [each.as_dict() | {"job": 0} for each in client.mistakes(job, **filters)]


def stories(client, job):
    shown = (client.show(job, game=game.game) for game in client.games(job))
    return [(each.lost_at, each.holds_out, each.continuation, each.missed_wins) for each in shown]


def test_a_large_game_gets_the_same_story_at_once_and_later(client):
    # Altair overlooks his five at move 9, and Ezio blocks it. Then Ezio ignores the centre.
    moves = "1 225 2 211 3 15 4 120 61 5 113 218 114 106 115 166 116 112 117"
    rules = ("variant=freestyle", "variant=caro", "variant=renju")
    Path("a.txt").write_text("3 1 2 5 3 9\n" * 5 + "".join(f"15 {moves} k=5 {rule}\n" for rule in rules))
    at_once, later = (
        client.submit("a.txt", review=True, again=True, nodes=20_000),
        client.submit("a.txt", again=True),
    )
    assert {game.lost_at for game in client.games(later)} == {None}
    client.review(later, nodes=20_000)
    assert stories(client, later) == stories(client, at_once)
    assert [game.lost_at for game in client.games(later)][:5] == [2] * 5
    for game in (client.show(later, game=number) for number in (6, 7, 8)):
        assert (9, "Altair", 61) in [(each.move, each.side, each.played) for each in game.missed_wins]
        assert judge(15, game.moves[: game.lost_at] + game.continuation, 5, game.variant).verdict == "Altair"


def test_it_gives_the_rows_of_submit_with_review(anywhere):
    path, client = anywhere.write("later.txt", GAMES), anywhere.client
    at_once, later = client.submit(path, review=True, again=True, k=3, nodes=300), client.submit(path, k=3)
    [job] = anywhere.records("review", later.job, "--nodes", 300)
    assert (job["job"], job["state"], job["mistakes"]) == (later.job, "done", at_once.mistakes)
    assert mistakes(client, later) == mistakes(client, at_once) != []
    lost_at = "SELECT lost_at FROM verdicts WHERE job = {} ORDER BY game"
    assert anywhere.sql(lost_at.format(later.job)) == anywhere.sql(lost_at.format(at_once.job))
    assert anywhere.sql(f"SELECT count(*) FROM mistakes WHERE job = {later.job}") == [(at_once.mistakes,)]


def test_a_larger_budget_replaces_and_a_smaller_one_changes_nothing(client, caplog):
    Path("a.txt").write_text(GAMES)
    small, large = (
        mistakes(client, client.submit("a.txt", again=True, k=4, review=True, nodes=nodes))
        for nodes in (1, 3000)
    )
    job = client.submit("a.txt", again=True, k=4)
    client.review(job, nodes=1, verdict="Altair")
    assert mistakes(client, job) == mistakes(client, 1, verdict="Altair")
    client.review(job, nodes=1)
    assert mistakes(client, job) == small != large
    client.review(job, nodes=2, wait=False)
    assert client.review(job, nodes=3000).mistakes == len(large)
    client.review(job, nodes=5)
    assert mistakes(client, job) == large
    assert "have a review already" in caplog.text
    assert [game.game for game in client.games(job).page(9, client.games(job).page(2).next).records] == [
        game.game for game in client.games(job)
    ][2:11]


def test_it_is_cancelled_and_retried_like_any_job(client):
    Path("a.txt").write_text(GAMES)
    job = client.submit("a.txt", wait=False)
    with pytest.raises(JobNotReady):
        client.review(job)
    assert client.review(client.wait(job), nodes=50, wait=False).state == "running"
    queued = client.queues()[1].waiting
    client.review(job, nodes=50, wait=False)
    assert client.queues()[1].waiting == queued > 1
    assert (client.cancel(job).state, client.status(job).mistakes) == ("cancelled", 0)
    client.wait(client.retry(job))
    assert (
        mistakes(client, job)
        == mistakes(client, client.submit("a.txt", again=True, review=True, nodes=50))
        != []
    )


def test_a_new_review_drops_a_cancelled_one(client):
    Path("a.txt").write_text(GAMES)
    job = client.submit("a.txt")
    client.cancel(client.review(job, nodes=5_000_000, wait=False))
    game = client.mistakes(client.submit("a.txt", again=True, review=True, nodes=50)).page(1).records[0].game
    assert (client.review(job, game=game, nodes=50).state, client.status(job).progress) == ("done", 1)
    assert {each.game for each in client.mistakes(job)} == {game}


def test_a_game_that_goes_while_it_waits_for_review_gets_no_mistakes(client):
    Path("a.txt").write_text("3 1 2 5 3 9\n3 1 2 5")
    client.review(client.submit("a.txt"), wait=False)
    Path("a.txt").write_text("3 1 2 5 3 9\n" * 2)
    client.submit("a.txt")
    assert {each.game for each in client.mistakes(client.wait(1))} == {1}


def test_a_worker_is_killed_on_the_way(cluster, workload):
    cluster.start_workers()
    cluster.run(*workload.submit[:2], "--nodes", 200)
    cluster.rig(sleep=0.3)
    cluster.run("review", 1, "--nodes", 200, "--detach")
    eventually(lambda: cluster.client.status(1).mistakes and cluster.client.queues()[1].running)
    signal_group(cluster.processes[0], signal.SIGKILL)
    assert cluster.client.status(1).state == "running"
    cluster.rig()
    cluster.start_workers()
    cluster.client.wait(1, timeout=120)
    workload.check(cluster)


def test_identical_boards_are_searched_once_in_a_job(client, monkeypatch):
    searched, search = [], computing.answer_board
    monkeypatch.setattr(search_cache, "WORTH_SHARING", -1)
    monkeypatch.setattr(
        computing, "answer_board", lambda state, **how: searched.append(state) or search(state, **how)
    )
    boards = [[[3 * (cell == row * 7 + col) for col in range(7)] for row in range(7)] for cell in (0, 24)]
    job = client.submit_records(boards * 20, k=4, nodes=2000, wait=False)
    context = WorkerContext(client._database, "worker", 600, bool)
    while process_chunk(context, QUEUES) is not ChunkEnd.NO_WORK:
        pass
    assert len(searched) == 2
    assert [row.sector for row in client.moves(job)] == [
        best_move(board, k=4, nodes=2000).sector for board in boards
    ] * 20
