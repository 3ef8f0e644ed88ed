"""`--key`: each key keeps one game, the one that was submitted last."""

import json
import os
import random
import signal
from collections import Counter

import pytest

from tests.support.naive import naive_judge, random_games
from tests.support.servers import eventually
from tictac.engine.caching import uncached
from tictac.engine.stopping import Stop
from tictac.errors import InvalidOption
from tictac_db.models import QUEUES
from tictac_db.queue import leases
from tictac_db.queue.inputs import InputWriter
from tictac_worker.tasks import task_of

WON, LOST, BLUNDERED, ILLEGAL = "1 4 2 5 3", "1 4 2 5 9 6", "1 2 5 9 3 7 4 6 8", "1 1 2"


@pytest.fixture
def site(deploy, database_url, monkeypatch):
    monkeypatch.setenv("TICTAC_CHUNK_RECORDS", "7")
    return deploy(database_url)


def export(site, rows, name="export.csv"):
    return site.write(name, "id,size,moves\n" + "".join(f"{key},3,{moves}\n" for key, moves in rows))


def stored(site):
    return sorted((game.tags["id"], " ".join(map(str, game.moves))) for game in site.client.games())


def some_games(chance, count):
    return [" ".join(map(str, moves)) for _, moves in random_games(count, chance.random(), sizes=[3])]


def work_in_any_order(site, chance):
    """Claim every waiting chunk, and store them shuffled. Some lose their claim first, and are retried."""
    database = site.client._database
    while claims := list(iter(lambda: leases.claim_next(database, str(chance.random()), "w", QUEUES), None)):
        for claim in chance.sample(claims, len(claims)):
            task = task_of(claim.kind)
            computed = task.compute(claim, *leases.load(database, claim), Stop(), uncached)
            if chance.random() < 0.2:
                leases.release(database, claim.token)
                with pytest.raises(leases.ClaimLost):
                    task.store(database, claim, computed)
            else:
                task.store(database, claim, computed)


def check(site, truth):
    assert stored(site) == sorted(truth.items())
    verdicts = Counter(naive_judge(3, list(map(int, moves.split())))[0] for moves in truth.values())
    tallied = list(site.client.stats())
    assert {word: sum(getattr(row, word.lower()) for row in tallied) for word in verdicts} == verdicts
    assert sum(row.games for row in tallied) == site.client.totals().verdicts == len(truth)


@pytest.mark.parametrize("seed", range(3))
def test_exports_that_overlap_are_resorted_and_correct_rows_leave_the_last_of_each_key(site, seed):
    chance, truth, legal_rows = random.Random(seed), {}, Counter()
    versions = {f"g{number}": some_games(chance, 2) for number in range(30)}  # so corrections get undone too
    for _ in range(4):
        for _ in range(3):
            rows = [
                (key, chance.choices([*versions[key], ILLEGAL], [6, 2, 1])[0])
                for key in chance.choices(list(versions), k=chance.randint(5, 25))
            ]
            job = site.client.submit(
                export(site, rows, chance.choice(["a.csv", "b.csv"])), key="id", wait=False
            )
            truth |= (legal := [row for row in rows if row[1] != ILLEGAL])
            legal_rows[job.job] = len(legal)
        work_in_any_order(site, chance)
        check(site, truth)
        assert {job.job: job.verdicts + job.skipped_games for job in site.client.jobs()} == legal_rows
        deleted = chance.choice(list(legal_rows))
        if 0 < len(lost := list(site.client.games(deleted))) < len(truth):
            site.client.delete(deleted)
            del legal_rows[deleted]
            for game in lost:
                del truth[game.tags["id"]]


def test_the_command_reports_what_it_skipped_and_replaced_and_does_not_warn_of_copies(laptop):
    rows = [(str(number), WON) for number in range(12)]
    laptop.client.submit(export(laptop, rows), key="id")
    rows[3] = "3", LOST
    said = laptop.run("submit", export(laptop, [*rows[::-1], ("12", WON)]), "--key", "ID").stderr
    assert "job 2 skipped 11 games: the same key and content are stored in job 1" in said
    assert "job 2 replaced 1 game of job 1" in said
    assert "cop" not in said + laptop.run("stats").stderr
    assert "job 3 skipped 12 games" in laptop.run("submit", export(laptop, rows), "--key", "id").stderr
    check(laptop, dict(rows) | {"12": WON})


def test_a_file_that_goes_back_to_an_earlier_content_is_a_correction_too(site):
    for moves in (WON, LOST, WON, WON):
        job = site.client.submit(export(site, [("a", moves)]), key="id")
        assert stored(site) == [("a", moves)]
    assert job.job == 3


def test_a_replaced_game_takes_its_review_and_mistakes_with_it(site):
    site.client.submit(export(site, [("a", BLUNDERED), ("b", LOST)]), key="id", review=True)
    of_b = [each for each in site.client.mistakes() if each.game == 2]
    assert 0 < len(of_b) < site.client.status(1).mistakes
    site.client.submit(export(site, [("a", WON)], "fix.csv"), key="id")
    assert list(site.client.mistakes()) == of_b
    first = site.client.status(1)
    assert (first.verdicts, first.reviewed, first.mistakes) == (1, 1, len(of_b))


def test_a_review_that_is_queued_passes_over_a_game_that_is_replaced_meanwhile(site):
    site.client.submit(export(site, [("a", BLUNDERED)]), key="id")
    site.client.review(1, wait=False)
    site.client.submit(export(site, [("a", WON)], "fix.csv"), key="id")
    first = site.client.wait(1)
    assert (first.state, first.reviewed, first.mistakes) == ("done", 0, 0)


def test_a_record_without_a_usable_key_is_a_reject(laptop):
    rows = [("17", WON), ("", WON), ("NaN", WON), ("1.23457E+17", WON), ("17.0", LOST), ("017", WON)]
    laptop.client.submit(export(laptop, rows), laptop.write("plain.txt", f"3 {WON}\n"), key="id")
    assert stored(laptop) == [("017", WON), ("17.0", LOST)]
    rejects = list(laptop.client.rejects())
    assert [(each.line, each.code) for each in rejects] == [(line, "no_key") for line in (3, 4, 5, 1)]
    assert all("'id'" in each.reason for each in rejects)
    laptop.client.submit(export(laptop, rows[:1], "typo.csv"), key="idd")
    assert "give --key one of 'id'" in next(iter(laptop.client.rejects(2))).reason


def test_keys_are_compared_only_among_jobs_with_the_same_key(laptop):
    record = {"id": 1, "meta": {"id": 1}, "size": 3, "moves": [1, 4, 2, 5, 3]}
    for key, kept in (("id", 1), (None, 1), ("meta.id", 1), ("meta.id", 0), ("id", 0)):
        assert laptop.client.submit_records([record], key=key).verdicts == kept


def test_a_change_of_a_name_or_a_tag_is_a_correction_and_a_change_of_format_is_none(laptop):
    record = {"id": 1, "size": 3, "moves": [1, 4, 2, 5, 3], "black": "ash", "white": "bo"}
    laptop.client.submit(laptop.write("a.csv", f"white,black,moves,size,id\nbo,ash,{WON},3,1\n"), key="id")
    for change, counts in (
        ({}, (1, 0)),
        ({"white": "cy"}, (0, 1)),
        ({"white": "cy", "event": "cup"}, (0, 1)),
    ):
        job = laptop.client.submit(laptop.write("a.jsonl", json.dumps(record | change) + "\n"), key="id")
        assert (job.skipped_games, job.replaced_games) == counts


def test_boards_have_keys_of_their_own(laptop):
    laptop.client.submit(export(laptop, [("1", WON)]), key="id")
    for board in ([[0, 0, 3], [0, 3, 0], [0, 0, 5]], *[[[3, 3, 0], [5, 0, 0], [0, 0, 0]]] * 2):
        laptop.client.submit_records([{"id": 1, "board": board}], key="id", strategy="classic")
    assert [(each.job, each.sector) for each in laptop.client.moves()] == [(3, 3)]
    assert stored(laptop) == [("1", WON)]
    with pytest.raises(InvalidOption, match="skip"):
        laptop.client.best_move(board, key="id")


def test_games_that_went_with_a_deleted_job_are_named_and_come_back_with_their_corrections(site, caplog):
    nights = [[("a", WON), ("b", WON)], [("b", WON), ("c", WON)], [("c", LOST)]]
    paths = [export(site, rows, f"{night}.csv") for night, rows in enumerate(nights)]
    for path in paths:
        site.client.submit(path, key="id")
    site.client.delete(1)
    assert "job 2 left out 1 game because job 1 held" in caplog.text
    assert site.sql("SELECT count(*) FROM tictac_keys") == [(1,)]
    assert [site.client.submit(*paths[1:], key="id").job for _ in range(2)] == [4, 4]
    assert stored(site) == [("b", WON), ("c", LOST)]


def test_replace_drops_the_rows_that_a_file_has_lost_and_no_others(site):
    site.client.submit(export(site, [("a", WON), ("b", WON), ("c", WON)]), key="id")
    path = export(site, [("b", WON), ("c", LOST)])
    site.client.delete(site.client.submit(path, key="id", replace=True, wait=False))
    site.client.submit(path, key="id", replace=True, wait=False)
    assert stored(site) == [("a", WON), ("b", WON), ("c", WON)]
    site.client.wait(3)
    assert stored(site) == [("b", WON), ("c", LOST)]
    site.client.submit(export(site, [("a", WON), ("b", WON)], "more.csv"), key="id")
    assert stored(site) == [("a", WON), ("b", WON), ("c", LOST)]


def test_no_game_is_skipped_for_a_file_that_is_about_to_be_superseded(site):
    site.client.submit(export(site, [("a", WON), ("b", WON)]), key="id")
    site.client.submit(export(site, [("b", LOST)]), key="id", replace=True, wait=False)
    site.client.submit(export(site, [("a", WON)], "more.csv"), key="id")
    site.client.wait(2)
    assert stored(site) == [("a", WON), ("b", LOST)]


def test_a_half_written_row_is_completed(site):
    site.client.submit(site.write("log.csv", f"id,size,moves\na,3,{WON}\nb,3,1 4 2"), key="id")
    site.client.submit(export(site, [("a", WON), ("b", WON)], "log.csv"), key="id")
    assert stored(site) == [("a", WON), ("b", WON)]


def test_a_chunk_that_is_large_enough_to_be_judged_at_once_is_compared_too(laptop):
    job = laptop.client.submit(
        export(laptop, [(number % 9000, BLUNDERED) for number in range(12_000)]), key="id"
    )
    assert (job.verdicts, job.skipped_games) == (9000, 3000)


def test_celery_workers_that_race_and_freeze_leave_the_last_of_each_key(cluster):
    chance, truth = random.Random(0), {}
    cluster.environment["TICTAC_CHUNK_RECORDS"] = "40"
    for night in range(3):
        rows = list(zip(map(str, chance.choices(range(150), k=200)), some_games(chance, 200), strict=True))
        cluster.run("submit", export(cluster, rows, f"{night}.csv"), "--key", "id", "--detach")
        truth |= rows
    cluster.rig(freeze_in_copy=True)
    cluster.start_workers(1)
    frozen = cluster.folder / "frozen"
    eventually(lambda: frozen.exists() and frozen.read_text(), "a worker to freeze")
    cluster.start_workers(1, concurrency=2)
    assert [cluster.client.wait(job, timeout=90).state for job in (1, 2, 3)] == ["done"] * 3
    os.killpg(int(frozen.read_text()), signal.SIGKILL)
    check(cluster, truth)


def test_a_submission_that_is_resumed_keeps_its_place_and_a_file_added_to_it_comes_last(site, monkeypatch):
    first, append = export(site, [(str(number), WON) for number in range(30)]), InputWriter.append

    def append_once(writer, chunk, *rest):
        if chunk.number > 1:
            raise KeyboardInterrupt
        append(writer, chunk, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(InputWriter, "append", append_once)
        site.client.submit(first, key="id")
    site.client.submit(export(site, [("0", LOST), ("20", LOST), ("21", LOST)], "fix.csv"), key="id")
    site.client.submit(first, export(site, [("21", BLUNDERED)], "last.csv"), key="id")
    check(site, {str(number): WON for number in range(30)} | {"0": LOST, "20": LOST, "21": BLUNDERED})
