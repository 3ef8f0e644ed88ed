"""An embedded `submit` judges large chunks itself, and writes only their results."""

import random

import pytest

from tests.support.naive import naive_judge
from tictac_db.queue.inputs import InputWriter
from tictac_producer import Client
from tictac_producer.backends.database import intake

GAMES = [random.Random(seed).sample(range(1, 10), 9) for seed in range(1000)]


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "WORTH_JUDGING_HERE", 0)
    monkeypatch.setenv("TICTAC_CHUNK_RECORDS", "100")
    with Client(f"sqlite:///{tmp_path}/games.db", broker="") as client:
        yield client


@pytest.fixture
def archive(tmp_path):
    lines = [f"3 {' '.join(map(str, moves))}\n" for moves in GAMES]
    (path := tmp_path / "games.txt").write_text("".join([*lines, "3 1 1\n"]))
    return path


def check(client, job):
    assert (job.job, job.state, job.verdicts, job.rejects) == (1, "done", 1000, 1)
    assert [each.verdict for each in client.verdicts()] == [naive_judge(3, moves)[0] for moves in GAMES]


def test_no_input_is_written(client, archive, monkeypatch):
    monkeypatch.delattr(InputWriter, "append")
    check(client, client.submit(archive))


def test_an_interrupted_run_goes_on_where_it_stopped(client, archive, monkeypatch):
    append_done = InputWriter.append_done

    def interrupted(writer, chunk, *rest):
        if chunk.number > 3:
            raise KeyboardInterrupt
        append_done(writer, chunk, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(InputWriter, "append_done", interrupted)
        client.submit(archive)
    assert client.status(1).verdicts == 300
    check(client, client.submit(archive))


def test_a_chunk_that_fails_here_goes_through_the_queue(client, archive, monkeypatch):
    monkeypatch.setattr(intake, "batching", None)
    check(client, client.submit(archive))
