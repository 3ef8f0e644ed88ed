"""What a submission skips, adopts and stores."""

import os
import random
import shutil

import pytest

from tests.support.naive import archive_text, naive_judge, random_games
from tictac_producer import InputError, JobTakenAway


def write(name, count, seed=0):
    games = random_games(count, seed)
    with open(name, "w") as file:
        file.write(archive_text(games))
    return [(name, game, naive_judge(*played)[0]) for game, played in enumerate(games, 1)]


def stored(client, job=None):
    return [(row.file, row.game, row.verdict) for row in client.verdicts(job)]


def test_a_folder_submitted_again_adds_only_what_is_new(client, caplog):
    old = write("runs/a.txt", 9) + write("runs/b.txt", 9)  # the same content under two names counts twice
    first = client.submit("runs")
    assert client.submit("runs") == first
    assert "skipped runs/a.txt and 1 more: already stored in job 1" in caplog.text
    new = write("runs/c.txt", 3, seed=1)
    second = client.submit("runs")
    assert (stored(client, first.job), stored(client, second.job), second.files) == (old, new, 1)


def test_a_file_is_known_however_its_path_is_typed(client, tmp_path):
    write("runs/a.txt", 2)
    spellings = [
        ["runs"],
        ["./runs/"],
        [tmp_path / "runs"],
        [tmp_path / "runs/a.txt"],
        ["runs", "runs/a.txt"],
    ]
    assert {client.submit(*paths).job for paths in spellings} == {1}
    assert client.status(1).verdicts == 2


def test_other_content_other_options_or_again_store_it_anew(client):
    write("a.txt", 2)
    jobs = [client.submit("a.txt"), client.submit("a.txt", k=3), client.submit("a.txt", again=True)]
    write("a.txt", 3, seed=1)
    assert [(job.job, job.verdicts) for job in (*jobs, client.submit("a.txt"))] == [
        (1, 2),
        (2, 2),
        (3, 2),
        (4, 3),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_interruptions_ends_with_everything_stored_once(client, interrupt, seed):
    chance = random.Random(seed)
    counts = chance.sample([0, 0, 1, 1, 2, 6, 7, 14, 20, 33], 10)
    expected = [row for index, count in enumerate(counts) for row in write(f"runs/{index}.txt", count, index)]
    for _ in range(4):
        interrupt(chance.randrange(3), "runs", again=seed == 0)
        assert client.status(1).state == "failed"
    job = client.submit("runs", again=seed == 0)
    assert (job.job, job.state, job.files, job.verdicts) == (1, "done", 10, len(expected))
    assert stored(client) == expected


def test_an_interrupted_archive_goes_on_inside_its_member(client, interrupt):
    rows = [row for name in "abc" for row in write(f"runs/{name}.txt", 10, ord(name))]
    shutil.make_archive("packed", "gztar", ".", "runs")
    interrupt(2, "packed.tar.gz")
    assert client.submit("packed.tar.gz").files == 3
    assert stored(client) == [(f"packed.tar.gz/{name}", game, verdict) for name, game, verdict in rows]


def test_an_adopted_job_takes_new_files_and_lets_go_of_missing_ones(client, interrupt, caplog):
    expected = write("runs/a.txt", 30)
    write("runs/b.txt", 5, seed=1)
    interrupt(1, "runs")
    os.remove("runs/b.txt")
    expected += write("runs/c.txt", 5, seed=2)
    assert (client.submit("runs").job, stored(client)) == (1, expected)
    assert "left out runs/b.txt" in caplog.text


def test_a_job_whose_half_read_file_is_gone_stays_failed_and_keeps_its_whole_files(client, interrupt):
    whole = write("runs/a.txt", 7)
    write("runs/b.txt", 30, seed=1)
    unread = write("runs/c.txt", 3, seed=2)
    interrupt(2, "runs")
    other = write("runs/b.txt", 4, seed=3)
    assert stored(client, client.submit("runs").job) == other + unread
    assert (client.status(1).state, stored(client, 1)[:7]) == ("failed", whole)
    assert client.submit("runs").job == 2


@pytest.mark.parametrize("action", ["cancel", "delete"])
def test_a_job_taken_away_stops_its_producer_and_can_be_submitted_again(client, action):
    expected = write("a.txt", 200)
    with pytest.raises(JobTakenAway, match=action):
        client.submit("a.txt", wait=False, on_progress=lambda job: getattr(client, action)(job.job))
    assert client.submit("a.txt").state == "done"
    assert stored(client) == expected


def test_a_folder_walk_skips_the_database_and_loops_and_rejects_a_broken_link(client, tmp_path):
    expected = write("runs/a.txt", 2)
    client.migrate()
    (tmp_path / "runs/loop").symlink_to(tmp_path)
    (tmp_path / "runs/broken").symlink_to("nowhere")
    (tmp_path / "runs/.DS_Store").write_text("clutter")
    client.submit(".")
    assert stored(client) == expected
    assert [(row.file, row.line, row.code) for row in client.rejects()] == [
        ("runs/broken", None, "unreadable")
    ]


def test_a_missing_path_or_an_empty_folder_makes_no_job(client):
    write("a.txt", 1)
    with pytest.raises(InputError, match=r"cannot read b\.txt: No such file"):
        client.submit("a.txt", "b.txt")
    with pytest.raises(InputError, match="no file to read in runs"):
        client.submit("runs")
    assert list(client.jobs()) == []
