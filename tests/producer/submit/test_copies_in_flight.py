"""A copy counts once even while its original is only on its way into the ledger."""

import gzip
import io
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.naive import archive_text, naive_judge, random_games
from tictac_producer import Client, InputChanged
from tictac_producer.submit import bundles
from tictac_producer.submit.loader import Loader

GAMES = random_games(600, seed=5, sizes=(5,))
PADDING = "# padding\n" * 30_000  # so that a compressed file or a stream is hashed only as it is read
LONG_LOG = archive_text(GAMES) + PADDING


@pytest.fixture
def client(database_url, tmp_path, monkeypatch):
    (tmp_path / "runs").mkdir()
    monkeypatch.chdir(tmp_path)
    with Client(database_url, "") as client:
        yield client


def assert_holds(client, games):
    assert sorted(row.moves for row in client.games()) == sorted(moves for _, moves in games)


@pytest.mark.parametrize("backup", ["0.bak", "z.bak"])
def test_a_backup_is_found_among_logs_with_one_long_header(client, backup):
    header = "# played on the club's server\n" * 20
    for number in range(1, 9):
        Path(f"runs/{number}.txt").write_text(header + archive_text(GAMES[15 * number :][:15]))
    for_first = backup.startswith("z")
    Path("runs", backup).write_text(header + archive_text(GAMES[15 if for_first else 120 :][:12]))
    client.submit("runs")
    assert_holds(client, GAMES[15:135])


def test_a_backup_that_follows_its_long_compressed_log_is_refused(client):
    Path("runs/log.gz").write_bytes(gzip.compress(LONG_LOG.encode()))
    Path("runs/log.old").write_text(archive_text(GAMES[:300]))
    with pytest.raises(InputChanged, match=r"log\.old is an older copy"):
        client.submit("runs")
    assert_holds(client, GAMES)


def test_a_backup_in_the_next_bundle_counts_once(client, monkeypatch):
    monkeypatch.setattr(bundles, "BUNDLE_FILES", 1)
    Path("runs/log").write_text(archive_text(GAMES[:25]))
    Path("runs/log.old").write_text(archive_text(GAMES[:20]))
    with suppress(InputChanged):
        client.submit("runs")
    assert_holds(client, GAMES[:25])


@pytest.mark.parametrize("more", [0, 10])
def test_an_upload_waits_for_a_file_that_another_producer_has_claimed_and_not_read(client, monkeypatch, more):
    Path("log.txt").write_text(LONG_LOG)
    added = random_games(more, seed=6, sizes=(5,))
    upload, may_go_on, uploads = io.BytesIO((LONG_LOG + archive_text(added)).encode()), threading.Event(), []
    load = Loader.load

    def load_once_the_upload_has_asked(*arguments):
        monkeypatch.setattr(Loader, "load", load)
        uploads.append(pool.submit(client.submit_stream, upload, "b", on_notice=lambda _: may_go_on.set()))
        uploads[0].add_done_callback(lambda _: may_go_on.set())
        may_go_on.wait()
        load(*arguments)

    monkeypatch.setattr(Loader, "load", load_once_the_upload_has_asked)
    with ThreadPoolExecutor() as pool:
        client.submit("log.txt")
        uploads[0].result()
    assert_holds(client, GAMES + added)


@pytest.mark.parametrize("cause", ["a copy before it", "a copy after it", "many files"])
def test_a_small_file_is_read_as_its_neighbours_are_wherever_the_loader_pauses(client, monkeypatch, cause):
    """By itself, a game without the sector 0 would be taken to count from 1."""
    lone, others = (5, [2, 7, 3, 8, 4, 9]), GAMES[:30]
    for number, (size, moves) in enumerate([lone, *others] if "after" in cause else [*others, lone]):
        Path(f"runs/{2 * number:03}.txt").write_text(archive_text([(size, [move - 1 for move in moves])]))
    if cause == "many files":
        monkeypatch.setattr(bundles, "BUNDLE_FILES", 30)
        monkeypatch.setattr(bundles, "MOST_IN_FLIGHT", 30)
    else:
        log = "size,moves\n" + "".join(f"5,{' '.join(map(str, moves))}\n" for _, moves in GAMES[100:120])
        for copy in "ab":
            Path(f"runs/{'001' if 'after' in cause else '059'}{copy}.csv").write_text(log)
    client.submit("runs")
    found = [(row.moves, row.verdict) for row in client.games(file="runs/*.txt")]
    assert sorted(found) == sorted((game[1], naive_judge(*game)[0]) for game in [lone, *others])


@pytest.mark.parametrize("copy", ["runs/copy", "runs/day/z", "runs/z"])
def test_a_folder_and_its_copy_are_compared_whole_though_a_log_lies_among_their_small_files(client, copy):
    for folder in ("runs/day", copy):
        Path(folder, "games").mkdir(parents=True)
        for number in range(3):
            Path(folder, "games", f"{number}.txt").write_text(archive_text([GAMES[number]]))
        Path(folder, "log.txt").write_text(archive_text(GAMES[3:30]))
    client.submit("runs")
    assert_holds(client, GAMES[:30])


def test_a_renamed_folder_is_compared_whole_though_a_new_long_log_lies_among_its_small_files(client):
    for number in range(12):
        Path(f"runs/{number:02}.txt").write_text(archive_text([GAMES[number]]))
    client.submit("runs")
    Path("runs").rename("moved")
    Path("moved/03.gz").write_bytes(gzip.compress((archive_text(GAMES[12:30]) + PADDING).encode()))
    client.submit("moved")
    assert_holds(client, GAMES[:30])


@pytest.mark.parametrize("backup", [12, 18], ids=["shorter", "equal"])
def test_a_renamed_folder_is_compared_whole_though_a_new_log_must_wait_for_its_backup(client, backup):
    for number in range(12):
        Path(f"runs/{number:02}.txt").write_text(archive_text([GAMES[number]]))
    client.submit("runs")
    Path("runs").rename("moved")
    Path("moved/03.bak").write_text(archive_text(GAMES[12:][:backup]))
    Path("moved/03.log").write_text(archive_text(GAMES[12:30]))
    client.submit("moved")
    assert_holds(client, GAMES[:30])


def test_a_few_equal_small_files_of_another_folder_count_though_a_log_must_wait_for_its_backup(client):
    Path("other").mkdir()
    for number in range(12):
        Path(f"runs/{number:02}.txt").write_text(archive_text([GAMES[number]]))
        Path(f"other/{number:02}.txt").write_text(
            archive_text([GAMES[number if number < 3 else 30 + number]])
        )
    for name in ("03.bak", "03.log"):
        Path("other", name).write_text(archive_text(GAMES[12:30]))
    client.submit("runs")
    client.submit("other")
    assert_holds(client, GAMES[:30] + GAMES[:3] + GAMES[33:42])


def test_a_folder_and_its_copy_are_weighed_by_their_records(client):
    for folder in ("runs/a", "runs/b"):
        Path(folder).mkdir()
        for number in range(4):
            Path(folder, f"{number}.txt").write_text(archive_text(GAMES[3 * number :][:3]))
    client.submit("runs")
    assert_holds(client, GAMES[:12])


def test_a_folder_and_its_copy_are_compared_whole_though_the_copy_has_a_new_long_log(client):
    for folder in ("runs/a", "runs/b"):
        Path(folder).mkdir()
        for number in range(12):
            Path(folder, f"{number:02}.txt").write_text(archive_text([GAMES[number]]))
    Path("runs/b/03.gz").write_bytes(gzip.compress((archive_text(GAMES[12:30]) + PADDING).encode()))
    client.submit("runs")
    assert_holds(client, GAMES[:30])


def test_a_folder_and_its_copy_are_compared_whole_though_each_ends_in_a_long_log(client):
    for folder in ("runs/a", "runs/b"):
        Path(folder).mkdir()
        for number in range(3):
            Path(folder, f"{number}.txt").write_text(archive_text([GAMES[number]]))
        Path(folder, "log.gz").write_bytes(gzip.compress((archive_text(GAMES[3:30]) + PADDING).encode()))
    client.submit("runs")
    assert_holds(client, GAMES[:30])
