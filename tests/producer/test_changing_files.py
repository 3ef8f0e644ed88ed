"""What counts as stored is the bytes that were read, whatever happens to a file during its submission."""

import builtins
import io
import os
import zipfile
from pathlib import Path

import pyarrow
import pytest
from pyarrow import parquet

from tests.support.naive import archive_text, random_games
from tictac.formats.sniff import neighbours
from tictac_db.errors import DatabaseUnavailable
from tictac_db.queue.inputs import InputWriter
from tictac_producer import InputError
from tictac_producer.files import hashing
from tictac_producer.files.sources import Source
from tictac_producer.submit.loader import Loader

GAMES = random_games(60, seed=1, sizes=(4,))
OTHERS = random_games(60, seed=2, sizes=(4,))
FIRST, LAST = random_games(5, seed=3, sizes=(4,)), random_games(5, seed=4, sizes=(4,))
LOG = Path("runs/log.txt")


def stored(client):
    return sorted(row.moves for row in client.games())


def truth(*files):
    return sorted(moves for games in files for _, moves in games)


def overwrite(games):
    with LOG.open("r+") as file:
        file.write(archive_text(games))
        file.truncate()


def rename_over(games):
    Path("new").write_text(archive_text(games))
    os.replace("new", LOG)


@pytest.fixture
def once(monkeypatch):
    """Does something just before the first call of a `Loader` method, or for "load", once the log is hashed.

    Every file counts as large. A small one is read in one go, so it is stored as it was hashed.
    """
    monkeypatch.setattr(hashing, "SMALL_BYTES", 0)
    monkeypatch.setattr(neighbours, "_WAITING_FILES", 1)

    def once(method, action):
        owner, name = (Source, "members") if method == "load" else (Loader, method)
        original = getattr(owner, name)

        def interrupted(its, *arguments):
            found = original(its, *arguments) if method == "load" else None
            if not found or its.name == str(LOG):
                monkeypatch.setattr(owner, name, original)
                action()
            return found or original(its, *arguments)

        monkeypatch.setattr(owner, name, interrupted)

    return once


@pytest.fixture
def locked(monkeypatch):
    """The names of the files that cannot be opened. Permissions would not stop root."""
    names, real_open = set(), open

    def guarded(path, *arguments, **options):
        if Path(str(path)).name in names:
            raise PermissionError(13, "Permission denied")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(builtins, "open", guarded)
    return names


@pytest.mark.parametrize(
    ("moment", "change", "games"),
    [
        ("load", overwrite, GAMES[:20]),
        ("load", rename_over, OTHERS),
        ("_send", overwrite, GAMES[:20]),
        ("_send", overwrite, [GAMES[1], GAMES[0], *GAMES[2:]]),
        ("_send", rename_over, OTHERS),
    ],
)
def test_a_rewritten_file_is_left_out_and_then_stored_once(client, once, moment, change, games):
    for name, content in (("a", FIRST), ("log", GAMES), ("z", LAST)):
        Path(f"runs/{name}.txt").write_text(archive_text(content))
    once(moment, lambda: change(games))
    with pytest.raises(InputError, match=r"runs/log\.txt: it changed .* not stored"):
        client.submit("runs")
    assert client.status(1).state == "failed"
    client.submit("runs")
    assert stored(client) == truth(FIRST, games, LAST)
    assert {job.state for job in client.jobs()} == {"done"}
    assert sum(job.files for job in client.jobs()) == 3
    assert client.games().warnings() == list(client.rejects()) == []


def test_a_withdrawal_whose_answer_is_lost_takes_the_file_off_the_count_once(client, once, monkeypatch):
    withdraw = InputWriter.withdraw

    def unanswered(*arguments):
        monkeypatch.setattr(InputWriter, "withdraw", withdraw)
        withdraw(*arguments)
        raise DatabaseUnavailable("the connection broke")

    monkeypatch.setattr(InputWriter, "withdraw", unanswered)
    Path("runs/a.txt").write_text(archive_text(FIRST))
    LOG.write_text(archive_text(GAMES))
    once("_send", lambda: overwrite(GAMES[:20]))
    with pytest.raises(InputError):
        client.submit("runs")
    assert client.status(1).files == 1


def test_a_file_that_is_cut_short_and_restored_is_not_skipped(client, once):
    LOG.write_text(archive_text(GAMES))
    once("_send", lambda: overwrite(GAMES[:20]))
    with pytest.raises(InputError):
        client.submit(LOG)
    overwrite(GAMES)
    assert client.submit(LOG).state == "done"
    assert stored(client) == truth(GAMES)


def test_a_grown_log_whose_new_part_is_rewritten_keeps_its_old_part(client, once):
    LOG.write_text(archive_text(FIRST))
    client.submit(LOG)
    overwrite(FIRST + GAMES)
    once("_send", lambda: overwrite(FIRST + OTHERS))
    with pytest.raises(InputError):
        client.submit(LOG)
    assert stored(client) == truth(FIRST)
    client.submit(LOG)
    assert stored(client) == truth(FIRST, OTHERS)


@pytest.mark.parametrize("moment", ["load", "_send"])
def test_a_log_may_grow_while_it_is_read(client, once, caplog, moment):
    text = archive_text(GAMES)
    LOG.write_text(text[: len(text) // 2])
    once(moment, lambda: LOG.write_text(text))
    assert client.submit(LOG).state == "done"
    assert "runs/log.txt grew while it was read" in caplog.text
    client.submit(LOG)
    assert stored(client) == truth(GAMES)


@pytest.mark.parametrize("during", ["hashing", "reading", "both"])
def test_a_file_that_was_unreadable_is_stored_the_next_time(client, once, locked, during):
    LOG.write_text(archive_text(GAMES))
    locked.update([] if during == "reading" else [LOG.name])
    once("load", locked.clear if during == "hashing" else lambda: locked.add(LOG.name))
    if during != "reading":
        assert client.submit("runs").rejects == 1
    else:
        with pytest.raises(InputError, match=r"cannot read runs/log\.txt"):
            client.submit("runs")
    locked.clear()
    assert client.submit("runs") == client.submit("runs")
    assert stored(client) == truth(GAMES)
    assert client.games().warnings() == list(client.rejects()) == []


@pytest.mark.parametrize("kind", ["zip", "parquet"])
def test_a_change_inside_a_container_is_not_taken_for_damage(client, once, kind):
    packed, noise = io.BytesIO(), os.urandom(8 * hashing.BLOCK_BYTES).hex()
    if kind == "zip":
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr("log.txt", f"# {noise[:1000]}\n" * 500 + archive_text(FIRST))
    else:
        notes = [noise[at::5][:60_000] for at in range(5)]
        table = pyarrow.table({"size": [4] * 5, "moves": [moves for _, moves in FIRST], "note": notes})
        parquet.write_table(table, packed, compression="none")
    content = packed.getvalue()
    middle = len(content) // 2
    LOG.write_bytes(content)
    once("load", lambda: LOG.write_bytes(content[:middle] + b"\0" + content[middle + 1 :]))
    with pytest.raises(InputError, match="it changed"):
        client.submit(LOG)
    assert stored(client) == list(client.rejects()) == []


def test_a_file_that_is_passed_over_may_change(client, once):
    Path("runs/a.txt").write_text(archive_text(FIRST))
    LOG.write_text("running")
    once("load", lambda: LOG.write_text("stopped"))
    assert client.submit("runs", exclude=["log.txt"]).verdicts == len(FIRST)
