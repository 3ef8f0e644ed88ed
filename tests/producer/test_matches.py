"""Matches as jobs: their games among the others, the sequential test, and workers with and without a bot."""

import gzip
import json
import os
import random
from collections import Counter

import pytest

from tests.support import bots
from tests.support.servers import eventually
from tictac.analysis.sprt import Sprt
from tictac.engine.stopping import Stop
from tictac.matches import roster
from tictac.matches.settings import MATCH_OPTIONS, Match, MatchOptions
from tictac_db.queue import leases, matches, workers
from tictac_producer import QUEUES, InvalidOption, NotFound, TictacError
from tictac_worker.local import LocalRunner
from tictac_worker.processing import ChunkEnd, WorkerContext, process_chunk
from tictac_worker.tasks import match as task

BOOK = [[sector] for sector in range(1, 10)]
SMALL = {"size": 3, "openings": BOOK, "on_notice": bool}


@pytest.fixture
def site(deploy, database_url, tmp_path, monkeypatch):
    monkeypatch.setenv("TICTAC_BOTS", str(bots.install(tmp_path)))
    return deploy(database_url)


@pytest.fixture
def client(laptop, monkeypatch):
    monkeypatch.setenv("TICTAC_BOTS", str(bots.install(laptop.folder)))
    return laptop.client


def games_of(client, job):
    return [
        (each.game, each.altair_name, each.ezio_name, each.moves, each.claimed) for each in client.games(job)
    ]


def claim(client):
    return leases.claim_next(client._database, str(random.random()), "w", QUEUES, None, roster.can_play)


def computed(client, claimed):
    return task.compute(claimed, *leases.load(client._database, claimed), Stop(), None)


def test_the_games_are_stored_like_any_others(site):
    client = site.client
    job = client.match("chance", "classic", "pbrain-plain", games=40, review=True, **SMALL)
    assert (job.state, job.verdicts, job.reviewed, job.progress) == ("done", 120, 120, 1)
    games = list(client.games(job))
    assert [game.game for game in games] == list(range(1, 121))
    assert set(Counter((game.altair_name, game.ezio_name) for game in games).values()) == {20}
    assert [game.moves[0] for game in games[::6]] == [1 + number % 9 for number in range(20)]
    assert all(game.tags.keys() == {"altair_ms", "ezio_ms"} for game in games)
    paged, after = [], None
    while (page := client.games(job).page(7, after=after)) and (paged.extend(page.records) or page.next):
        after = page.next
    assert paged == games
    assert client.show(job, game=77).moves == games[76].moves
    assert [sum(pair.pentanomial) for pair in client.pairs(job)] == [20] * 3

    copy = client.submit_records([{"size": 3, "moves": game.moves} for game in games], review=True)
    for name in ("verdict", "decided_at", "length", "opening", "termination"):
        assert [getattr(each, name) for each in client.games(copy)] == [getattr(each, name) for each in games]
    in_play = [(each.game, each.move) for each in client.mistakes(copy) if each.move > 1]
    assert [(each.game, each.move) for each in client.mistakes(job)] == in_play != []

    client.delete(job)
    assert client.totals().verdicts == 120
    assert site.sql("SELECT count(*) FROM tictac_matches") == [(0,)]
    with pytest.raises(NotFound, match="job 2 is not a match"):
        client.match_status(copy)


def test_a_gauntlet_is_reviewed_later_by_a_worker_without_its_bots(client, monkeypatch):
    job = client.match("chance", "first", "last", gauntlet=True, games=4, **SMALL)
    assert {(pair.opponent, pair.games) for pair in client.pairs(player="chance")} == {
        ("first", 4),
        ("last", 4),
    }
    assert (job.verdicts, job.name) == (8, "chance and 2 more")
    monkeypatch.delenv("TICTAC_BOTS")
    assert client.review(job).reviewed == 8


def first_decision(test, games):
    """How many games the test needs, from the stored results alone."""
    points = [
        {"Stale": 1, "Altair": 2 * (a == "classic"), "Ezio": 2 * (e == "classic")}[r]
        for _, a, e, _, r in games
    ]
    counts = [0] * 5
    for number in range(0, len(points), 2):
        counts[points[number] + points[number + 1]] += 1
        if abs(test.llr(counts)) >= 2.944:
            return number + 2
    return None


@pytest.mark.parametrize(("bounds", "decision"), [("0,100", "H1"), ("600,700", "H0")])
def test_a_test_stops_at_the_same_pair_in_any_order_of_work(site, bounds, decision):
    client, database = site.client, site.client._database
    whole = games_of(client, client.match("classic", "random", games=300, **SMALL))
    needed = first_decision(Sprt.parse(bounds), whole)
    workers.record_heartbeat(database, workers.Heartbeat("w", QUEUES, 4), roster.builds())
    job = client.match("classic", "random", sprt=bounds, games=20_000, wait=False, **SMALL)
    held, handed, chance = [], 0, random.Random(0)
    while not client.status(job).ended:
        while len(held) < 4 and (claimed := claim(client)):
            held.append(claimed)
            handed += claimed.records
        claimed = held.pop(chance.randrange(len(held)))
        task.store(database, claimed, computed(client, claimed))
    assert games_of(client, job) == whole[:needed]
    assert needed < handed <= needed + 2 * 4 * matches.AHEAD
    ended, state = client.status(job), client.match_status(job)
    assert (ended.state, ended.verdicts, ended.progress, state.played) == ("done", needed, 1, needed)
    [pair] = client.pairs(job, player="classic", sprt=bounds)
    assert (
        (state.decision, state.pentanomial) == (decision, pair.pentanomial) == (pair.sprt, pair.pentanomial)
    )
    assert state.llr == state.llr_path[-1] == pytest.approx(pair.llr, abs=0.001)
    assert state.llr_games == list(range(0, needed + 1, 2))
    assert not any(leases.renew(database, each) for each in held)
    assert site.sql("SELECT count(*) FROM tictac_inputs") == [(0,)]


def test_a_test_waits_for_its_oldest_pair_and_may_end_undecided(client):
    job = client.match("random", "random:seed=1", sprt="0,1", games=40, wait=False, **SMALL)
    oldest = claim(client)
    while claimed := claim(client):
        task.store(client._database, claimed, computed(client, claimed))
    assert client.status(job).verdicts == 2 * (matches.AHEAD - 1)
    assert client.match_status(job).pentanomial == [0] * 5
    leases.release(client._database, oldest.token)
    assert client.wait(job).verdicts == 40
    assert client.match_status(job).decision is None


def test_a_given_opening_is_played_once_unless_more_games_are_asked_for(client):
    job = client.match("first", "last", sprt="0,10", **SMALL)
    assert (job.verdicts, client.match_status(job).decision) == (2 * len(BOOK), None)
    notices = []
    client.match("first", "last", sprt="0,10", games=20, **SMALL | {"on_notice": notices.append})
    assert notices == ["20 games need 10 openings, so the 9 given repeat"]


def test_a_cancelled_match_goes_on_where_it_stopped(client):
    whole = client.match("chance", "random", games=60, **SMALL)
    job = client.match("chance", "random", games=60, wait=False, **SMALL)
    context = WorkerContext(client._database, "w", 600, bool)
    process_chunk(context, QUEUES)
    assert (client.cancel(job).state, client.status(job).verdicts) == ("cancelled", 2)
    matches.top_up(client._database)
    assert process_chunk(context, QUEUES) is ChunkEnd.NO_WORK
    client.retry(job)
    assert games_of(client, client.wait(job)) == games_of(client, whole)


def test_a_bot_that_cannot_start_fails_the_job_until_it_is_mended(site):
    bots.install(site.folder, '[mine]\npython = "mine:play"')
    site.write("mine.py", "import numpi")
    job = site.client.match("mine", "random", games=20, **SMALL)
    assert (job.state, job.verdicts, site.client.totals().failed_attempts) == ("failed", 0, 0)
    cause = "mine.py, line 1: ModuleNotFoundError: No module named 'numpi'"
    assert job.error == f"the bot mine cannot start: it exited with status 1: {cause}"
    site.write("mine.py", "def play(position): return position.blanks[0]")
    assert site.client.wait(site.client.retry(job)).verdicts == 20


def test_two_builds_never_mix(site):
    client, file = site.client, site.folder / "testbots.py"
    job = client.match("first", "random", games=20, wait=False, **SMALL)
    old, early, source = roster.builds()["first"], claim(client), file.read_text()
    with_old = computed(client, early)
    file.write_text(f"{source}\nfirst = last")
    late = claim(client)
    with_new = computed(client, late)
    task.store(client._database, early, with_old)
    with pytest.raises(leases.ClaimLost):
        task.store(client._database, late, with_new)
    assert claim(client) is None
    new = roster.builds()["first"]
    with pytest.raises(
        TictacError, match=f"first has changed .* from build {old} to {new} .*; undo the change"
    ):
        client.wait(job)
    file.write_text(source)
    assert (client.wait(job).verdicts, client.match_status(job).builds[0]) == (20, old)
    assert games_of(client, job) == games_of(client, client.match("first", "random", games=20, **SMALL))


def test_the_builds_of_a_match_are_all_those_of_one_worker(site):
    client, file = site.client, site.folder / "testbots.py"
    job = client.match("random", "first", "last", gauntlet=True, games=2, wait=False, **SMALL)
    early, late, source = claim(client), claim(client), file.read_text()
    against_first = computed(client, early)
    file.write_text(f"{source}\n# another build of both")
    against_last = computed(client, late)
    task.store(client._database, early, against_first)
    with pytest.raises(leases.ClaimLost):
        task.store(client._database, late, against_last)
    file.write_text(source)
    assert client.wait(job).verdicts == 4


def test_a_bots_error_output_stays_text_in_a_programs_own_log(client, laptop, caplog):
    bots.install(laptop.folder, "[loud]\n" + r"""command = ["sh", "-c", 'printf "\033[2Jboom" >&2']""")
    client.match("loud", "random", wait=False, **SMALL)
    client.work(burst=True)
    assert any(r"\x1b[2Jboom" in message for message in caplog.messages)


def test_matches_that_no_worker_can_play_hold_nothing_up(client, caplog, monkeypatch):
    monkeypatch.setattr(leases, "JOBS_TRIED_PER_CLAIM", 2)
    for _ in range(3):
        client.match("absent", "random", wait=False)
    assert "job 1 waits, as no worker has the bot absent" in caplog.text
    assert client.match_status(1).waiting_for == "no worker has the bot absent"
    [check] = [each for each in client.doctor() if each.check == "bots"]
    assert (check.ok, check.finding) == (False, "job 1 waits, as no worker has the bot absent (and 2 more)")
    other = client.submit_records([{"size": 3, "moves": [1]}], wait=False)
    client.work(burst=True)
    assert [job.state for job in client.jobs()] == ["queued"] * 3 + ["done"]
    assert client.status(other).verdicts == 1


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        ("random", {}, "bots must be from 2 to 64, not 1"),
        ("random random", {}, "such as random:seed=1"),
        ("random ../x", {}, "bots must be names"),
        ("random search:depth=3", {}, "take nodes=N and seed=N"),
        ("random search:nodes=0", {}, "nodes must be a whole number from 1"),
        ("random absent", {}, "no worker has that bot"),
        ("random classic", {"games": 3}, "games must be even"),
        ("random classic search", {"games": 500_000}, "at most 1,000,000"),
        ("random classic search", {"sprt": "0,5"}, "compares two bots"),
        ("random classic", {"sprt": "5,0"}, "the lower first"),
        ("random classic", {"clock": "0/0"}, "such as 180/30"),
        ("random classic", {"clock": "nan"}, "such as 180/30"),
        ("random classic", {"clock": "1", "nodes": 5}, "cannot go with --nodes"),
        ("random classic", {"size": 4, "k": 5}, "k must be at most the size"),
        ("random classic", {"size": 4, "variant": "renju"}, "renju needs k = 5"),
        ("random classic", {"size": 3, "openings": [[1], [1, 1]]}, "in opening 2 move 2 repeats sector 1"),
        ("random classic", {"size": 3, "openings": [[1, 4, 2, 5, 3]]}, "the game is over"),
        ("random classic", {"openings": []}, "at least one"),
        ("random classic", {"depth": 3}, "depth is not an option of a match"),
    ],
)
def test_a_match_that_makes_no_sense_is_refused(client, names, options, message):
    with pytest.raises(InvalidOption, match=message):
        client.match(*names.split(), **options)
    assert list(client.jobs()) == []


@pytest.mark.parametrize(
    ("name", "content", "given", "size"),
    [
        ("offsets.txt", b"\xef\xbb\xbf-2,-2, -1,-2\r\n0,0\r\n", 5, 5),
        ("sized.txt", b"5 1 2\n5 13\n", None, 5),
        ("commas.txt", b"5,1,2\n5,13\n", None, 5),
        ("classic.txt", b"5\n1 2\n5\n13\n", None, 5),
        ("classic.txt", b"5\n1 2\n5\n13\n", 5, 5),
        ("games.csv.gz", gzip.compress(b"size,moves\n5,1 2\n5,13\n"), None, 5),
        ("games.sgf", b"(;SZ[5];B[aa];W[ba])(;SZ[5];B[cc])", None, 5),
        ("stones.sgf", b"(;GM[4]SZ[15];B[aa];W[ba])(;GM[4]SZ[15]AB[ma])", 15, 15),
        ("games.jsonl", b'{"moves": [1, 2]}\n{"moves": [13]}', None, 15),
        ("squares.txt", b"a1b1\nm1\n", None, 15),
    ],
)
def test_openings_come_from_any_file(client, tmp_path, name, content, given, size):
    (tmp_path / name).write_bytes(content)
    job = client.match("random", "random:seed=1", openings=tmp_path / name, size=given, games=4)
    starts = [(game.size, game.moves[: game.book]) for game in client.games(job)]
    assert starts == [(size, [1, 2])] * 2 + [(size, [13])] * 2


def test_openings_come_from_a_pipe(client):
    reader, writer = os.pipe()
    with open(reader, "rb"), open(writer, "wb") as pipe:
        pipe.write(b"(;SZ[5];B[aa];W[ba])")
        pipe.close()
        job = client.match("random", "random:seed=1", openings=f"/dev/fd/{reader}")
    assert [(game.size, game.moves[: game.book]) for game in client.games(job)] == [(5, [1, 2])] * 2


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"", "book.txt: .*empty"),
        (b"1 2\n3 3\n", "book.txt, line 2: move 2 repeats"),
        (b"(;SZ[5];B[aa])\n(;SZ[5];B[aa];W[aa])", "book.txt, line 2: move 2 repeats"),
    ],
)
def test_a_bad_file_of_openings_is_named(client, tmp_path, content, problem):
    (tmp_path / "book.txt").write_bytes(content)
    with pytest.raises(InvalidOption, match=f"^openings cannot be read: {problem}"):
        client.match("random", "classic", openings=tmp_path / "book.txt")


@pytest.mark.parametrize("size", [None, 5])
@pytest.mark.parametrize("opening", ["a1 a1\n", "5 1 2 6 3 11 4 16 9 21\n", "5\n1 2 6 3 11 4 16 9 21\n"])
def test_too_many_openings_are_refused_before_any_is_judged(client, tmp_path, monkeypatch, opening, size):
    monkeypatch.setattr("tictac.options.MAX_OPENINGS", 3)
    (tmp_path / "book.txt").write_text(opening * 4)
    with pytest.raises(InvalidOption, match=r"^openings must be at most 3$"):
        client.match("random", "classic", openings=tmp_path / "book.txt", size=size)


def test_gomocups_own_openings(client, shared):
    file = shared / "public/gomocup-openings/openings.txt"
    job = client.match("random", "random:seed=1", openings=file, size=20, games=6)
    assert [(game.book, game.opening) for game in client.games(job)][::2] == [(5, 29), (4, 43), (5, 22)]
    with pytest.raises(InvalidOption, match=r"openings\.txt, line 1: "):
        client.match("random", "classic", openings=file)


def test_the_typed_options_are_those_declared():
    assert list(MatchOptions.__annotations__) == list(MATCH_OPTIONS)
    assert set(Match.__annotations__) == {"bots", *MATCH_OPTIONS}


def test_the_commands(client, laptop):
    done = laptop.run("match", "classic", "random", "--size", 3, "--sprt", "0,200")
    assert "H1 after" in done.stdout
    assert "the lead of classic is above 0 Elo" in done.stdout
    assert laptop.run("wait", 1).stdout == laptop.run("status", 1).stdout == done.stdout
    done = laptop.run("match", "raising", "random", "classic", "--size", 3, "--games", 2, "--format", "json")
    assert json.loads(done.stdout)["verdicts"] == 6
    assert (
        "4 forfeits (`tictac verdicts --job 2 --termination crash`); in game 1, raising exited" in done.stderr
    )
    assert laptop.records("match", "first", "last", "--detach")[0]["state"] == "queued"
    assert "BOTS name absent, but" in laptop.run("match", "first", "absent", status=2).stderr
    assert {"search", "first", "pbrain-plain"} < {row["bot"] for row in laptop.records("bots")}
    laptop.write("bots.toml", "[oops")
    assert "bots.toml: Expected ']'" in laptop.run("bots", status=1).stderr
    assert "bots.toml: Expected ']'" in laptop.run("match", "first", "random", status=1).stderr
    assert laptop.records("match", "classic", "random", "--size", 3, "--games", 2)[0]["verdicts"] == 2


def test_a_failed_job_gives_its_error_once(client, laptop):
    done = laptop.run("match", "pbrain-plain", "random", "--size", 7, "--games", 2, status=1)
    assert (done.stdout + done.stderr).count("k is 7; start a new match with --k 5") == 1
    assert "--k 5" in laptop.run("status", 1).stdout


def test_doctor_tells_of_a_bot_that_was_edited(client, laptop):
    client.match("first", "random", wait=False, **SMALL)
    process_chunk(WorkerContext(client._database, "w", 600, bool), QUEUES)
    assert "bots" not in [each.check for each in client.doctor()]
    laptop.write("testbots.py", "# edited")
    [check] = [each for each in client.doctor() if each.check == "bots"]
    assert check.finding.startswith("job 1 waits, as the bot first has changed since the match began")
    assert check.fix.startswith("Undo the change")


def test_many_workers_end_a_test_together(site):
    """Each stores as soon as it can, so that the chunk which decides meets others on their way."""
    client, options = site.client, {"sprt": "0,100", "games": 20_000, "wait": False, **SMALL}
    expected = games_of(client, client.wait(client.match("classic", "random", **options)))
    with LocalRunner(client._database, client._settings, concurrency=8):
        played = [client.match("classic", "random", **options) for _ in range(4)]
        eventually(lambda: all(client.status(job).ended for job in played))
    assert [games_of(client, job) for job in played] == [expected] * 4
    assert client.totals().failed_attempts == 0
    if "postgresql" in site.database:
        assert site.sql("SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()") == [(0,)]
