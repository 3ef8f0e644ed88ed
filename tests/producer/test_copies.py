"""Each game counts once: a file that has grown is continued, and one that has changed can be replaced."""

import gzip
import json
import random
from pathlib import Path

import pytest

from tests.support.naive import archive_text, naive_judge, random_games
from tictac_db.ledger import replacement
from tictac_producer import InputChanged, ResultsChanged

GAMES = random_games(150, seed=7, sizes=(4,))
OTHERS = random_games(20, seed=8, sizes=(4,))
SPELLINGS = {
    "log.txt": archive_text,
    "log.jsonl": lambda games: "".join(f"{json.dumps({'size': n, 'moves': m})}\n" for n, m in games),
    "log.csv": lambda games: (
        "size,moves\n" + archive_text(games).replace("\n4 ", "\n4,").replace(" ", ",", 1)
    ),
}


def write(games, name="log.txt"):
    Path(name).write_text(SPELLINGS.get(name, archive_text)(games))


def stored(client, **filters):
    return [(row.game, row.verdict, row.moves) for row in client.games(**filters)]


def truth(games):
    return [(number, naive_judge(*game)[0], game[1]) for number, game in enumerate(games, 1)]


def assert_holds(client, games):
    """By every way of counting."""
    assert stored(client) == truth(games)
    assert list(client.rejects()) == []
    assert sum(row.games for row in client.stats(by="opening")) == client.games().count() == len(games)
    with client._database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM verdicts").scalar() == len(games)


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_log_that_has_grown_adds_only_its_new_games(client, caplog, name):
    write(GAMES[:100], name)
    client.submit(name)
    write(GAMES, name)
    job = client.submit(name)
    assert (job.job, job.verdicts) == (2, 50)
    assert f"{name} has grown: 50 new records; job 1 holds the first 100" in caplog.text
    assert_holds(client, GAMES)
    assert client.submit(name).job == 2
    assert client.show(file=name, game=3).moves == GAMES[2][1]
    assert "both copies" not in caplog.text


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize("seed", range(2))
def test_a_log_may_be_submitted_at_any_byte_and_in_any_state(client, name, seed):
    """Its last line is half written, and the earlier jobs are done, waiting or cancelled."""
    chance, text = random.Random(seed), SPELLINGS[name](GAMES[:40])
    for end in [*sorted(chance.sample(range(len(text) // 4, len(text)), 6)), len(text) - 1, len(text)]:
        Path(name).write_text(text[:end])
        job = client.submit(name, wait=end == len(text) or chance.random() < 0.5)
        if chance.random() < 0.2 and end < len(text):
            client.cancel(job.job)
    assert_holds(client, GAMES[:40])


def test_the_mistakes_of_a_half_written_game_go_with_it(client):
    Path("log.txt").write_text("3 5 9 3 7 8 2 4 6 1\n3 3 1 5")
    client.submit("log.txt", review=True)
    Path("log.txt").write_text("3 5 9 3 7 8 2 4 6 1\n3 3 1 5 7 9 4\n")
    client.submit("log.txt", review=True)
    assert [(row.job, row.game, row.move) for row in client.mistakes()] == [(2, 2, 2), (2, 2, 3), (2, 2, 5)]


def test_a_compressed_log_that_was_appended_to_has_grown(client):
    for games in (GAMES[:10], GAMES[10:30]):
        with gzip.open("log.txt.gz", "at") as file:
            file.write(archive_text(games))
        client.submit("log.txt.gz")
    assert_holds(client, GAMES[:30])


def test_a_log_that_grows_after_an_interruption_is_stored_once(client, interrupt):
    write(GAMES[:100])
    interrupt(3, "log.txt")
    write(GAMES)
    client.submit("log.txt")
    assert_holds(client, GAMES)
    assert {job.state for job in client.jobs()} == {"done"}


@pytest.mark.parametrize("deleted", [1, 2, 3])
def test_what_went_with_a_deleted_part_is_stored_again(client, deleted):
    for count in (10, 20, 30):
        write(GAMES[:count])
        client.submit("log.txt")
    client.delete(deleted)
    client.submit("log.txt")
    assert_holds(client, GAMES[:30])


@pytest.mark.parametrize("games", [GAMES[:10], GAMES[20:60], [*GAMES[:15], OTHERS[0], *GAMES[16:30]]])
def test_a_changed_file_stored_again_is_a_second_copy_until_it_replaces_the_first(client, games):
    write(GAMES[:30])
    client.submit("log.txt")
    write(games)
    with pytest.raises(InputChanged, match=r"log\.txt has changed .* job 1.*--replace.*--key.*--again"):
        client.submit("log.txt")
    assert_holds(client, GAMES[:30])
    client.submit("log.txt", again=True)
    assert client.verdicts(2).warnings() == client.verdicts(file="other.txt").warnings() == []
    [warning] = client.verdicts().warnings()
    assert warning.startswith("log.txt is stored in both job 1 and job 2")
    assert client.submit("log.txt", replace=True).job == 2
    assert_holds(client, games)
    assert client.verdicts().warnings() == []
    assert [job.superseded_by for job in client.jobs()] == [2, None]


def test_a_replacement_is_unseen_until_it_is_whole_and_spares_other_files(client, interrupt, monkeypatch):
    write(GAMES[:10], "runs/a.txt")
    write(GAMES[10:20], "runs/b.txt")
    client.submit("runs")
    before = stored(client)
    write(OTHERS, "runs/a.txt")
    interrupt(1, "runs", replace=True)
    with monkeypatch.context() as patch:
        patch.setattr(replacement, "carry_out", lambda database: None)
        client.submit("runs", replace=True, wait=False)
        with pytest.raises(TimeoutError):
            client.wait(2, timeout=1)
        assert stored(client) == before
    assert client.wait(2).state == "done"
    assert stored(client, file="runs/a.txt") == truth(OTHERS)
    assert stored(client, job=1) == truth(GAMES[10:20])
    assert [(job.files, job.verdicts) for job in client.jobs()] == [(1, 10), (1, 20)]


def test_a_replacement_that_is_deleted_leaves_the_older_copy(client):
    write(GAMES[:10])
    client.submit("log.txt")
    write(OTHERS)
    client.delete(client.submit("log.txt", replace=True, wait=False).job)
    assert_holds(client, GAMES[:10])


def test_a_file_of_the_same_name_from_another_folder_is_never_replaced(client, monkeypatch):
    write(GAMES[:10])
    client.submit("log.txt")
    monkeypatch.chdir("runs")
    write(OTHERS)
    client.submit("log.txt", replace=True)
    assert stored(client) == truth(GAMES[:10]) + truth(OTHERS)


def test_a_listing_that_a_replacement_overtakes_says_so(client):
    write(GAMES)
    client.submit("log.txt")
    reading = iter(client.games())
    next(reading)
    write(OTHERS)
    client.submit("log.txt", replace=True)
    with pytest.raises(ResultsChanged):
        list(reading)


@pytest.mark.parametrize(("content", "options"), [("", {}), (archive_text(OTHERS), {"k": 5})])
def test_a_file_with_nothing_usable_replaces_nothing(client, caplog, content, options):
    write(GAMES[:10])
    client.submit("log.txt")
    Path("log.txt").write_text(content)
    assert client.submit("log.txt", replace=True, **options).state == "done"
    assert stored(client) == truth(GAMES[:10])
    assert "log.txt has no game or board in job 2, so its older copy stays" in caplog.text


def test_a_namesake_that_starts_alike_has_not_grown(client, tmp_path):
    write(GAMES[:1])
    write(GAMES[:5], "runs/log.txt")
    for path in ("log.txt", "runs/log.txt"):
        client.submit(tmp_path / path)
    assert stored(client) == truth(GAMES[:1]) + truth(GAMES[:5])


def test_a_grown_file_keeps_its_name_and_shows_its_first_new_game(client, tmp_path):
    write(GAMES[:10], "runs/log.txt")
    client.submit("runs/log.txt")
    write(GAMES[:15], "runs/log.txt")
    client.submit(tmp_path / "runs/log.txt")
    assert stored(client, file="runs/log.txt") == truth(GAMES[:15])
    assert client.show(2).game == 11


def test_a_replacement_that_grows_before_it_is_done_comes_into_sight_whole(client):
    write(OTHERS)
    client.submit("log.txt")
    for count in (100, 105):
        write(GAMES[:count])
        client.submit("log.txt", replace=True, wait=False)
    client.wait(3)
    assert_holds(client, GAMES[:105])


def test_added_lines_that_change_how_the_others_read_take_no_stored_game_away(client):
    Path("log.txt").write_text("3 1 4 2 5 3\n" * 10)
    client.submit("log.txt")
    Path("log.txt").write_text("3 1 4 2 5 3\n" * 10 + "3 0 3 1 4 2\n" * 300)
    with pytest.raises(InputChanged):
        client.submit("log.txt")
    assert stored(client, job=1) == truth([(3, [1, 4, 2, 5, 3])] * 10)


def test_a_listing_whose_chunk_loses_a_half_written_game_says_so(client):
    Path("runs/a.txt").write_text("3 1 4 2 5 3\n3 1 4")
    write(GAMES, "runs/b.txt")
    client.submit("runs")
    reading = iter(client.games(file="runs/b.txt"))
    next(reading)
    Path("runs/a.txt").write_text("3 1 4 2 5 3\n" * 2)
    client.submit("runs")
    with pytest.raises(ResultsChanged):
        list(reading)
