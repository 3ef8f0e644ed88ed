"""The ledger's rules, by every way in: each game counts once, and none is deleted unasked."""

import gzip
import io
import json
import random
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.conftest import slow
from tests.support.logbook import BOARD, interrupted_after, mixed
from tests.support.naive import archive_text, random_games
from tictac_producer import Client, InputChanged
from tictac_producer.files import hashing
from tictac_producer.files.dry_run import sampled_preview
from tictac_producer.files.unpacking import walk
from tictac_producer.submit import bundles
from tictac_producer.submit.ledger import offers

GAMES = random_games(400, seed=11, sizes=(5,))


@pytest.fixture
def client(client, monkeypatch):
    """With larger chunks than the other tests have."""
    monkeypatch.setenv("TICTAC_CHUNK_RECORDS", "60")
    with Client(client._settings.database) as roomy:
        yield roomy


@pytest.fixture(params=["path", slow("stream"), slow("large stream")])
def send(request, client, monkeypatch):
    """Submits one file. A large stream is hashed only as it is read."""
    if request.param == "large stream":
        monkeypatch.setattr(offers, "IN_MEMORY_BYTES", 2048)
        monkeypatch.setattr(walk, "_FIRST_READ_BYTES", 512)

    def send(name, content, **options):
        content = content if isinstance(content, bytes) else archive_text(content).encode()
        if request.param == "path":
            Path(name).write_bytes(content)
            return client.submit(name, **options)
        return client.submit_stream(io.BytesIO(content), name, **options)

    return send


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, games in files.items():
            archive.writestr(name, archive_text(games))
    return packed.getvalue()


def one_each(games, pattern="{}.txt"):
    return {pattern.format(number): [game] for number, game in enumerate(games)}


def write(files, folder="runs"):
    for name, games in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(archive_text(games))


def assert_holds(client, games):
    assert sorted(row.moves for row in client.games()) == sorted(moves for _, moves in games)


def test_a_log_grows_and_is_copied_and_compressed(client, send, caplog):
    send("a.txt", GAMES[:100])
    assert send("a.txt", GAMES[:150]).verdicts == 50
    assert send("a.txt.gz", gzip.compress(archive_text(GAMES[:150]).encode())).job == 2
    assert "skipped a.txt.gz: already stored in jobs 1 and 2" in caplog.text
    assert send("b.txt", GAMES[:160]).verdicts == 10
    assert_holds(client, GAMES[:160])


@pytest.mark.parametrize("pattern", ["{}.txt", "run{}/game.txt"])
def test_an_archive_is_copied_and_packed_again_with_one_more(client, send, pattern):
    send("night.zip", zipped(one_each(GAMES[:30], pattern)))
    send("copy.zip", zipped(one_each(GAMES[:30], pattern)))
    assert send("night.zip", zipped(one_each(GAMES[:31], pattern))).files == 1
    assert send("other.zip", zipped(one_each(GAMES[:32], pattern))).files == 1
    assert_holds(client, GAMES[:32])


@pytest.mark.parametrize("then", ["nothing", "delete", "replace", "cancel", "other rules", "fewer excluded"])
def test_an_unchanged_archive_is_not_unpacked_while_all_of_it_is_stored(client, monkeypatch, caplog, then):
    monkeypatch.setattr(hashing, "SMALL_BYTES", 0)
    write({"a.txt": GAMES[:20]})
    client.submit("runs")
    Path("all.zip").write_bytes(zipped({"a.txt": GAMES[:20], "b.txt": GAMES[20:40], "c.txt": GAMES[40:60]}))
    options, games = {"exclude": "c.txt"}, GAMES[:40]
    client.submit("all.zip", wait=then != "cancel", **options)
    with monkeypatch.context() as patch:
        patch.delattr(walk._Walk, "zip")
        assert client.submit("all.zip", wait=False, tag="run=2", **options).job == 2
    assert "skipped all.zip/a.txt and 1 more: already stored in jobs 1 and 2" in caplog.text
    if then == "replace":
        write({"a.txt": GAMES[100:120] + GAMES[:10]})
        client.submit("runs", replace=True)
        games = GAMES[20:40] + GAMES[100:120] + GAMES[:10]
    elif then in ("delete", "cancel"):
        getattr(client, then)(1 if then == "delete" else 2)
    elif then != "nothing":
        options, games = (options | {"k": 4}, games) if then == "other rules" else ({}, GAMES[:60])
    with pytest.raises(InputChanged, match="older copy") if then == "replace" else nullcontext():
        client.submit("all.zip", **options)
    assert_holds(client, games)
    assert {row.k for row in client.verdicts()} == {options.get("k", 5)}


def test_a_corrected_file_is_refused_then_replaced_and_grows_meanwhile(client, send):
    send("log.txt", GAMES[:100])
    corrected = [*GAMES[:3], GAMES[-1], *GAMES[4:100]]
    with pytest.raises(InputChanged):
        send("log.txt", corrected)
    assert_holds(client, GAMES[:100])
    send("log.txt", corrected, replace=True, wait=False)
    send("log.txt", corrected + GAMES[100:105])
    assert_holds(client, corrected + GAMES[100:105])
    assert [job.superseded_by for job in client.jobs()] == [3, 3, None]


@pytest.mark.parametrize("stored", [[125], [150], [100, 200, 400]])
def test_a_shorter_copy_from_elsewhere_is_refused(client, send, stored):
    for length in stored:
        send("log.txt", GAMES[:length])
    with pytest.raises(InputChanged, match=r"old\.txt is an older copy"):
        send("old.txt", GAMES[:120])
    assert_holds(client, GAMES[: stored[-1]])


def test_runs_of_bots_that_begin_alike_or_repeat_a_few_games_all_count(client):
    runs = [GAMES[:150], GAMES[:119] + GAMES[-1:], GAMES[200:202] * 75, GAMES[200:202] * 60]
    for number, games in enumerate(runs):
        write({"log.txt": games}, f"run{number}")
        client.submit(f"run{number}")
    assert client.verdicts().count() == sum(map(len, runs))


def test_a_copy_of_superseded_content_is_refused_but_its_own_origin_may_go_back(client, send):
    for first in range(3):
        send("log.txt", GAMES[first:100], replace=True)
    for length, replace in ((100, False), (120, True)):
        with pytest.raises(InputChanged, match=r"old\.txt is an older copy .* in job 3"):
            send("old.txt", GAMES[:length], replace=replace)
    assert_holds(client, GAMES[2:100])
    send("log.txt", GAMES[:100], replace=True)
    assert_holds(client, GAMES[:100])
    client.delete(4)
    assert send("old.txt", GAMES[1:100]).verdicts == 99


def test_other_rules_supersede_and_a_review_is_added_in_place(client, send):
    send("log.txt", GAMES[:60])
    send("log.txt", GAMES[:60], k=4)
    assert [row.k for row in client.verdicts()] == [4] * 60
    job = send("log.txt", GAMES[:60], k=4, review=True, nodes=5)
    assert (job.job, job.reviewed) == (2, 60)
    assert send("log.txt", GAMES[:60], k=4, seed=3).job == 2
    assert_holds(client, GAMES[:60])


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("bundle_files", [1, 1000])
def test_rotating_logs_count_once(client, monkeypatch, replace, bundle_files):
    monkeypatch.setattr(bundles, "BUNDLE_FILES", 2 * bundle_files)
    nights = []
    for night in range(3):
        nights.insert(0, GAMES[100 * night :][:100])
        # Each night's log has gone on a little before it was rotated.
        write(
            {f"log{f'.{age}' * bool(age)}": games[: 100 if age else 90] for age, games in enumerate(nights)}
        )
        client.submit("runs", replace=replace)
    assert_holds(client, GAMES[:290])


def test_the_rest_of_a_submission_is_stored_beside_a_changed_file(client):
    write({"a.txt": GAMES[:20]})
    client.submit("runs")
    write({"a.txt": GAMES[1:20], "b.txt": GAMES[20:30]})
    with pytest.raises(InputChanged) as raised:
        client.submit("runs")
    assert raised.value.job.verdicts == 10
    assert_holds(client, GAMES[:30])


def test_a_file_is_followed_to_each_place_that_it_was_seen_at(client):
    write({"a.txt": GAMES[:20], "b.txt": GAMES[:20]})
    client.submit("runs")
    for name in ("a.txt", "b.txt"):
        write({name: GAMES[1:20]})
        with pytest.raises(InputChanged):
            client.submit(f"runs/{name}")
    assert_holds(client, GAMES[:20])


def test_a_renamed_folder_is_known_and_is_not_sniffed(client, monkeypatch):
    write(one_each(GAMES[:12]) | {"log.txt": GAMES[12:40]})
    client.submit("runs")
    shutil.move("runs", "moved")
    monkeypatch.delattr(walk, "sniff_text")
    for _ in range(2):
        assert client.submit("moved").job == 1


def test_copies_within_one_submission_count_once(client):
    write(one_each(GAMES[:12], "day/{}.txt") | {"short.txt": GAMES[20:40], "tall.txt": GAMES[20:50]})
    Path("runs/day.zip").write_bytes(zipped(one_each(GAMES[:12])))
    client.submit("runs")
    assert_holds(client, GAMES[:12] + GAMES[20:50])


def test_equal_one_game_files_that_are_separate_simulations_all_count(client):
    chance, expected = random.Random(0), []
    for folder in ("monday", "tuesday"):
        games = chance.choices(GAMES[:5], k=40)
        write(one_each(games), folder)
        client.submit(folder)
        expected += games
    for _ in range(2):
        client.submit_stream(io.BytesIO(archive_text(GAMES[:1]).encode()))
    assert_holds(client, expected + GAMES[:1] * 2)


def test_a_name_that_has_lost_its_folders_makes_no_copy_of_a_game_that_is_equal_by_chance(client, tmp_path):
    chance, expected = random.Random(0), []
    for day in ("monday", "tuesday"):
        games = chance.choices(GAMES[:3], k=40)
        write(one_each(games, "out/{}.txt") | {"game.txt": GAMES[5:6]}, day)
        for path in ("out", "game.txt", "game.txt"):
            client.submit(tmp_path / day / path)
        expected += games + GAMES[5:6]
    assert_holds(client, expected)


@pytest.mark.parametrize(("before", "after"), [(2, 2), (12, 40)])
def test_a_folder_that_has_moved_is_known_by_its_absolute_path_too(client, tmp_path, before, after):
    for home, count in (("old", before), ("new", after)):
        write(one_each(GAMES[:count], "out/{}.txt"), home)
        client.submit(tmp_path / home / "out")
    assert_holds(client, GAMES[:after])


def test_a_backup_counts_once_beside_the_log_that_has_gone_on(client):
    for backup, end in ((20, 30), (50, 60)):
        write({"log.txt": GAMES[:end], "log.txt.bak": GAMES[:backup]})
        client.submit("runs")
        assert_holds(client, GAMES[:end])


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("wrap", [list, lambda games: {"games": games}], ids=["bare", "wrapped"])
def test_a_json_array_grows_before_its_bracket(client, send, wrap, indent):
    def array(games):
        return json.dumps(wrap([{"size": n, "moves": moves} for n, moves in games]), indent=indent).encode()

    for name, count in (("a.json", 20), ("a.json", 30), ("b.json", 35)):
        send(name, array(GAMES[:count]))
    assert [job.verdicts for job in client.jobs()] == [20, 10, 5]
    with pytest.raises(InputChanged):
        send("b.json", array([*GAMES[:34], (5, [*GAMES[34][1][:-1]]), *GAMES[35:40]]))
    assert_holds(client, GAMES[:35])


def test_a_last_game_that_gets_more_moves_is_a_change_and_no_growth(client):
    for moves, expectation in (([1, 2], nullcontext()), ([1, 2, 3], pytest.raises(InputChanged))):
        Path("a.jsonl").write_text(mixed([*GAMES[:12], (5, moves)]))
        with expectation:
            client.submit("a.jsonl")
    assert_holds(client, [*GAMES[:12], (5, [1, 2])])


def test_a_reading_that_loses_games_says_so_and_can_be_undone(client, caplog):
    Path("a.txt").write_text(archive_text([(3, [1, 4, 2, 5, 3])] * 19 + GAMES[:1]))
    client.submit("a.txt")
    client.submit("a.txt", k=3)
    assert "loses" not in caplog.text
    client.submit("a.txt", k=5, wait=False)
    assert "a.txt loses 19 or more of its 20 games and boards by these options" in caplog.text
    assert "submit it as it was in job 2" in caplog.text
    client.submit("a.txt", k=3)
    assert client.verdicts().count() == 20


def test_a_tag_goes_only_to_what_is_new_and_another_way_with_illegal_moves_reads_anew(client):
    for night in (1, 2, 3):
        write({"log.txt": GAMES[: 20 * min(night, 2)], f"{night}.txt": GAMES[100 + night :][:1]})
        client.submit("runs", tag={"run": night})
    assert [client.verdicts(tag=f"run={night}").count() for night in (1, 2, 3)] == [21, 21, 1]
    Path("cheat.txt").write_text(archive_text(GAMES[200:212]) + "5 1 2 2\n")
    assert [client.submit("cheat.txt", illegal=way).verdicts for way in (None, "forfeit")] == [12, 13]
    assert client.verdicts(file="cheat.txt").count() == 13


def test_with_a_key_another_tag_changes_no_game_and_a_dry_run_shows_who_has_none(client):
    rows = [f"g{at},5,{' '.join(map(str, moves))}\n" for at, (_, moves) in enumerate(GAMES[:12])]
    for night, order in enumerate((rows[:10], rows[::-1])):
        Path("a.csv").write_text("".join(["id,size,moves\n", *order]))
        job = client.submit("a.csv", key="id", tag={"run": night})
    assert (job.verdicts, job.skipped_games, job.replaced_games) == (2, 10, 0)
    Path("b.csv").write_text(f"id,size,moves\n{rows[0]},5,1 2 3\n{rows[1]}")
    [samples] = [sampled_preview(*each).samples for each in client.preview("b.csv", key="id")]
    assert ["which is its key" in (each.reason or "") for each in samples] == [False, True, False]


@pytest.mark.parametrize("adopter", [None, "other"])
def test_a_retry_with_its_key_spares_what_another_submission_has_added(client, monkeypatch, adopter):
    monkeypatch.setattr(bundles, "BUNDLE_FILES", 2)
    first = zipped({"a.txt": GAMES[:100], "b.txt": GAMES[100:200]})
    second = zipped({"a.txt": GAMES[:100], "b.txt": GAMES[100:200], "c.txt": GAMES[200:400]})
    for content, key, chunks in ((first, "mine", 1), (second, adopter, 4)):
        with interrupted_after(chunks, monkeypatch):
            client.submit_stream(io.BytesIO(content), "all.zip", idempotency_key=key)
    added = client.wait(1).verdicts
    assert added > 200
    client.submit_stream(io.BytesIO(first), "all.zip", idempotency_key="mine")
    client.submit_stream(io.BytesIO(first), "all.zip", idempotency_key=adopter or "mine")
    assert_holds(client, GAMES[:added])


def test_a_log_of_repetitive_games_that_starts_afresh_is_a_new_file(client):
    chance = random.Random(0)
    nights = [chance.choices(GAMES[:8], k=100) for _ in range(3)]
    for games in nights:
        write({"log.txt": games})
        client.submit("runs")
    assert client.verdicts().count() == 300


def test_stdin_is_known_by_its_content_and_replaces_only_what_it_corrects(client):
    def pipe(games, **options):
        return client.submit_stream(io.BytesIO(archive_text(games).encode()), **options)

    pipe(GAMES[:20])
    pipe(GAMES[:20])
    pipe(GAMES[20:40], replace=True)
    pipe(GAMES[21:40], replace=True)
    assert_holds(client, GAMES[:20] + GAMES[21:40])


def test_boards_with_other_engine_options_are_new_questions_and_their_games_count_once(client):
    game = json.dumps({"size": 3, "moves": [1, 4, 2, 5, 3]}) + "\n"
    Path("mixed.jsonl").write_text(game + BOARD + game + BOARD)
    for strategy in ("search", "classic", "classic"):
        client.submit("mixed.jsonl", strategy=strategy)
    assert [(job.verdicts, job.moves) for job in client.jobs()] == [(2, 2), (0, 2)]
    assert [row.board for row in client.moves(2)] == [2, 4]


@pytest.mark.parametrize("then", ["replace", "delete", "reread", "grow", "upload"])
def test_asking_boards_again_leaves_the_games_beside_them_counted_once(client, then):
    games = GAMES[: 30 if then in ("grow", "upload") else 20]
    Path("m.jsonl").write_text(mixed(games[:20]))
    client.submit("m.jsonl")
    Path("m.jsonl").write_text(mixed(games))
    client.submit("m.jsonl", seed=5)
    if then == "delete":
        client.delete(1)
    if then in ("reread", "upload"):
        client.submit_stream(io.BytesIO(mixed(games).encode()), "m.jsonl", k=5 if then == "reread" else None)
    else:
        client.submit("m.jsonl", seed=None if then == "grow" else 5, replace=then == "replace")
    assert_holds(client, games)


@pytest.mark.parametrize("first", ["half written", "interrupted"])
def test_a_file_grows_from_its_last_part_though_that_had_other_engine_options(client, monkeypatch, first):
    Path("m.jsonl").write_text(mixed(GAMES[:100])[: -5 if first == "half written" else None])
    with interrupted_after(9 if first == "half written" else 1, monkeypatch):
        client.submit("m.jsonl")
    client.submit("m.jsonl", seed=5)
    Path("m.jsonl").write_text(mixed(GAMES[:110]))
    client.submit("m.jsonl")
    assert_holds(client, GAMES[:110])
    assert (client.moves().count(), client.rejects().count()) == (2, 0)


def test_replacing_a_copy_leaves_the_file_that_it_was_copied_from(client, send):
    send("night1.txt", GAMES[:20])
    send("latest.txt", GAMES[:20])
    send("latest.txt", GAMES[20:40], replace=True)
    assert_holds(client, GAMES[:40])


def test_slices_of_a_table_do_not_replace_each_other(client, send):
    rows = [f"{'ABC'[at % 3]},5,{' '.join(map(str, moves))}\n" for at, (_, moves) in enumerate(GAMES[:30])]
    table = "".join(["event,size,moves\n", *rows]).encode()
    for only in (["event=A"], ["event=B", "event=C"], ["event=A"]):
        send("a.csv", table, only=only)
    assert_holds(client, GAMES[:30])
    send("a.csv", table)
    assert_holds(client, GAMES[:30])


def test_a_file_that_was_sorted_anew_has_changed(client, send):
    send("a.txt", GAMES[:40])
    with pytest.raises(InputChanged):
        send("a.txt", sorted(GAMES[:40]))
    assert_holds(client, GAMES[:40])


def test_only_the_files_given_are_reviewed(client):
    write({"a.txt": GAMES[:3], "b.txt": GAMES[3:5]})
    client.submit("runs")
    assert client.submit("runs/b.txt", review=True, nodes=5).reviewed == 2


def test_a_file_that_was_passed_over_is_not_taken_as_stored(client):
    Path("all.zip").write_bytes(zipped({"a.txt": GAMES[:20], "b.txt": GAMES[20:40]}))
    client.submit("all.zip", exclude="b.txt")
    client.submit("all.zip")
    assert_holds(client, GAMES[:40])


def test_producers_that_bring_the_same_files_at_once_store_them_once(client):
    write({f"{number}.txt": GAMES[100 * number :][:100] for number in range(4)})
    orders = [[f"runs/{number}.txt" for number in order] for order in ("0123", "3210", "2031")]
    client.migrate()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda paths: client.submit(*paths), orders))
    assert_holds(client, GAMES)


def test_a_dry_run_says_what_each_file_is_and_changes_nothing(client):
    write({"changed": GAMES[:20], "grown": GAMES[20:40], "stored": GAMES[40:60]})
    client.submit("runs")
    write({"changed": GAMES[1:20], "grown": GAMES[20:40] + GAMES[60:70], "new": GAMES[70:90]})
    found = {file.name: (known.standing, known.jobs) for file, known in client.preview("runs")}
    assert found == {
        f"runs/{word}": (word, [1] * (word != "new")) for word in ("changed", "grown", "new", "stored")
    }
    assert_holds(client, GAMES[:60])


def test_deleting_a_job_says_if_it_was_relied_on(client):
    write({"a.txt": GAMES[:20]})
    client.submit("runs")
    write({"b.txt": GAMES[20:40]})
    client.submit("runs")
    notices = {1: [], 2: []}
    for job, told in notices.items():
        client.delete(job, on_notice=told.append)
    assert notices[2] == []
    assert "later submissions skipped files because job 1 held them" in notices[1][0]


def test_the_command_reports_each_of_these(laptop):
    laptop.write("log.txt", archive_text(GAMES[:20]))
    assert "status: new" in laptop.run("submit", "log.txt", "--dry-run").stdout
    assert not list(laptop.folder.glob("*.db"))
    laptop.run("submit", "log.txt")
    laptop.write("log.txt", archive_text(GAMES[1:20]))
    assert "status: changed (job 1)" in laptop.run("submit", "log.txt", "--dry-run").stdout
    assert "--replace supersedes" in laptop.run("submit", "log.txt", status=1).stderr
    laptop.run("submit", "log.txt", "--replace")
    assert "superseded by job 2" in laptop.run("wait", 1).stdout
