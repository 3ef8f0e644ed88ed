"""A submitter counts on what others have stored, and changes only its own."""

import io
from datetime import timedelta
from pathlib import Path

import pytest

from tests.producer.test_ledger import GAMES, assert_holds
from tests.support.logbook import interrupted_after
from tests.support.naive import archive_text
from tictac_db.errors import AccessDenied
from tictac_db.ledger.postings import OWN_JOB, NewEntry, News, Reached
from tictac_producer import InputChanged, Role, TictacError
from tictac_producer.errors import InputForbidden
from tictac_producer.submit.checking import check_news
from tictac_producer.submit.ledger.asking import Ledger
from tictac_producer.submit.ledger.rulings import Intent
from tictac_producer.web.access import Caller

CORRECTED = GAMES[1:20]


@pytest.fixture
def ann(client):
    return client.acting_for(Caller(Role.SUBMIT, "ann"))


@pytest.fixture
def bob(client):
    return client.acting_for(Caller(Role.SUBMIT, "bob"))


def submit(who, games, name="log.txt", **options):
    Path(name).write_text(games if isinstance(games, str) else archive_text(games))
    return who.submit(name, **options)


def upload(who, games, name="log.txt", **options):
    return who.submit_stream(io.BytesIO(archive_text(games).encode()), name, **options)


def test_what_another_stored_is_skipped_whatever_the_options_and_only_its_growth_is_added(ann, bob, caplog):
    assert upload(ann, GAMES[:20]).owner == "ann"
    for options in ({}, {"k": 4}, {"review": True, "nodes": 5}):
        job = upload(bob, GAMES[:20], "copy.txt", **options)
        assert (job.job, job.reviewed) == (1, 0)
    assert "skipped copy.txt: already stored in job 1 (from ann) (--again" in caplog.text
    assert "job 1 (from ann), with other options, which only its owner" in caplog.text
    assert "the games in job 1 are not reviewed" in caplog.text
    assert (upload(bob, GAMES[:30]).owner, upload(ann, GAMES[:35]).verdicts) == ("bob", 5)
    assert_holds(ann, GAMES[:35])
    assert {row.k for row in ann.verdicts()} == {5}


def test_a_notice_names_an_owner_once(ann, bob, caplog):
    for who, length in ((ann, 20), (ann, 30), (bob, 30)):
        upload(who, GAMES[:length])
    assert "already stored in jobs 1 and 2 (from ann) (--again" in caplog.text


def test_an_upload_replaces_only_its_own_uploaders(ann, bob):
    upload(ann, GAMES[:20])
    upload(bob, GAMES[20:40], replace=True)
    upload(ann, CORRECTED, replace=True)
    assert_holds(ann, CORRECTED + GAMES[20:40])


@pytest.mark.parametrize("options", [{}, {"replace": True}, {"replace": True, "again": True}])
def test_a_path_that_another_stored_is_superseded_only_by_an_admin(client, ann, bob, options):
    submit(ann, GAMES[:20])
    with pytest.raises(InputForbidden, match=r"job 1 \(from ann\), which needs its owner or the role admin"):
        submit(bob, CORRECTED, **options)
    assert_holds(ann, GAMES[:20])
    submit(client.acting_for(Caller(Role.ADMIN, "root")), CORRECTED, replace=True)
    assert_holds(ann, CORRECTED)


@pytest.mark.parametrize("length", [20, 40])
def test_a_correction_replaces_a_file_that_has_grown_elsewhere(ann, length):
    submit(ann, GAMES[:20])
    upload(ann, GAMES[:40])
    submit(ann, GAMES[1:length], replace=True)
    assert_holds(ann, GAMES[1:40])


def test_a_correction_neither_doubles_nor_removes_what_another_has_added(ann, bob):
    submit(ann, GAMES[:20])
    upload(bob, GAMES[:40])
    with pytest.raises(InputForbidden, match=r"job 2 \(from bob\)"):
        submit(ann, GAMES[1:40], replace=True)
    assert_holds(ann, GAMES[:40])


def test_who_has_the_rest_of_a_file_brings_back_its_deleted_start(ann, bob):
    upload(ann, GAMES[:20])
    upload(bob, GAMES[:30])
    ann.delete(1)
    upload(bob, GAMES[:35])
    assert_holds(ann, GAMES[:35])


def test_a_file_goes_on_after_another_has_read_its_start_anew(ann, bob):
    upload(ann, GAMES[:20])
    upload(bob, GAMES[:30])
    upload(ann, GAMES[:20], k=3)
    for length in (30, 30, 35):
        upload(bob, GAMES[:length])
    assert sorted(row.k for row in ann.verdicts()) == [3] * ann.status(3).verdicts + [5] * 15
    assert len(list(ann.jobs())) == 5


@pytest.fixture
def move_to(monkeypatch):
    return lambda host: monkeypatch.setattr("socket.gethostname", lambda: host)


@pytest.mark.parametrize("is_copy", [False, True])
def test_a_tokens_path_is_one_origin_under_any_host_name(ann, move_to, caplog, is_copy):
    if is_copy:
        upload(ann, GAMES[:20])
    for host, games in (("run1", GAMES[:20]), ("run2", GAMES[20:40])):
        move_to(host)
        submit(ann, games)
    move_to("run3")
    with pytest.raises(InputChanged, match="--replace supersedes"):
        submit(ann, CORRECTED)
    submit(ann, CORRECTED, replace=True)
    assert "nothing to replace" not in caplog.text
    assert_holds(ann, CORRECTED + GAMES[20:40])


def test_a_tokens_machines_each_have_their_own_short_log_at_one_path(ann, move_to):
    for length in (2, 4):
        for host, games in (("one", GAMES), ("two", GAMES[20:])):
            move_to(host)
            submit(ann, games[:length])
    assert_holds(ann, GAMES[:4] + GAMES[20:24])


@pytest.mark.parametrize("again", [False, True])
@pytest.mark.parametrize(("name", "host"), [("ann", "two"), ("root", "one")])
def test_an_unrelated_file_of_another_owner_or_machine_stays(ann, move_to, caplog, name, host, again):
    move_to("one")
    submit(ann, GAMES[:20])
    move_to(host)
    submit(ann.acting_for(Caller(Role.ADMIN, name)), GAMES[20:40], replace=True, again=again)
    assert "--replace found nothing to replace" in caplog.text
    assert_holds(ann, GAMES[:40])


def test_anothers_half_written_game_stays_and_the_whole_one_is_stored(ann, bob, caplog):
    text = archive_text(GAMES[:20])
    submit(ann, text + "5 1 2")
    submit(bob, text + "5 1 2 3\n")
    assert "keeps a last record that was half written" in caplog.text
    assert_holds(ann, [*GAMES[:20], (5, [1, 2]), (5, [1, 2, 3])])


def test_anothers_interrupted_job_is_not_adopted_and_each_game_counts_once(ann, bob, monkeypatch):
    for who in (ann, bob):
        with interrupted_after(1, monkeypatch):
            submit(who, GAMES[:30])
    submit(ann, GAMES[:30])
    submit(bob, GAMES[:30])
    assert [(job.owner, job.verdicts) for job in ann.jobs()] == [("ann", 7), ("bob", 7), ("ann", 16)]
    assert {job.state for job in ann.jobs()} == {"done"}
    assert_holds(ann, GAMES[:30])


def test_anothers_cancelled_job_is_neither_revived_nor_taken_for_stored(ann, bob):
    ann.cancel(upload(ann, GAMES[:20], wait=False))
    with pytest.raises(InputChanged, match="job 1"):
        upload(bob, GAMES[:20])
    assert ann.status(1).state == "cancelled"


def test_retention_passes_over_the_jobs_that_one_may_not_delete(client, ann, bob):
    for at, who in enumerate((ann, bob, client, ann)):
        upload(who, GAMES[at : at + 1])
    for who, jobs in ((ann, [1, 4]), (client, [1, 2, 3, 4])):
        assert [job.job for job in who.jobs_older_than(timedelta(hours=-1))] == jobs


def test_an_idempotency_key_is_each_owners_own(ann, bob, monkeypatch):
    with interrupted_after(1, monkeypatch):
        upload(ann, GAMES[:20], idempotency_key="nightly")
    for _ in range(2):
        assert upload(bob, GAMES[20:40], idempotency_key="nightly").job == 2
    assert ann.wait(1).verdicts == 7


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
@pytest.mark.parametrize("role", [Role.SUBMIT, Role.ADMIN])
def test_a_key_displaces_anothers_game_only_for_an_admin(client, ann, role, order):
    client.create_token("bob", role)
    bob, head = client.acting_for(Caller(role, "bob")), "id,size,moves\na,3,1 2\n"
    submit(ann, head + "b,3,1 3\n", "first.csv", key="id", wait=False)
    submit(bob, head + "b,3,1 4\n", "second.csv", key="id", wait=False)
    for job in order:
        client.wait(job)
    assert sorted(row.moves for row in client.games()) == [[1, 2], *[[1, 3]] * (role != "admin"), [1, 4]]
    assert any("both count" in notice for notice in client.overlaps(2)) == (role != "admin")


def test_a_keyed_game_that_two_owners_correct_alike_counts_once(ann, bob):
    for who, name, moves in ((ann, "a.csv", "1 2"), (bob, "b.csv", "1 3"), (ann, "c.csv", "1 3")):
        submit(who, f"id,size,moves\na,3,{moves}\n", name, key="id")
    assert [row.moves for row in ann.games()] == [[1, 3]]


@pytest.mark.parametrize(
    ("forged", "is_refused"),
    [
        ({"replacements": [((OWN_JOB, 1), (1, 1), False)]}, True),
        ({"replacements": [((1, 1), (OWN_JOB, 1), False)]}, True),
        ({"cuts": [((1, 1), 0)]}, False),
        ({"skips": [(2, 1)]}, True),
        ({"adoptable": [1, 2, 3]}, False),
    ],
)
def test_a_posting_that_the_rules_would_not_make_harms_nobody(ann, bob, monkeypatch, forged, is_refused):
    upload(ann, GAMES[:20])
    ann.cancel(upload(ann, GAMES[20:40], "cancelled.txt", wait=False))
    with interrupted_after(1, monkeypatch):
        upload(ann, GAMES[40:60], "interrupted.txt", wait=False)
    before, posting = list(ann.jobs()), Ledger._posting
    monkeypatch.setattr(Ledger, "_posting", lambda *arguments: posting(*arguments)._replace(**forged))
    if is_refused:
        with pytest.raises((AccessDenied, LookupError)):
            upload(bob, GAMES[60:80])
    else:
        assert upload(bob, GAMES[60:80]).job == 4
    assert [(job.state, job.verdicts) for job in ann.jobs()][:3] == [
        (job.state, job.verdicts) for job in before
    ]
    assert ann.verdicts().count() == 20 + 20 * (not is_refused)


@pytest.mark.parametrize(
    "faulty",
    [
        {"adoptable": [2**70]},
        {"entries": [NewEntry("a.txt", None, None, None, 2**70, None, 0, False)]},
        {"entries": [NewEntry("\ud800", None, None, None, None, None, 0, False)]},
        {"sightings": [(b"origin", "a.txt", (9, 1))]},
    ],
)
def test_a_posting_that_does_not_fit_the_ledger_is_refused(ann, monkeypatch, faulty):
    posting = Ledger._posting
    monkeypatch.setattr(Ledger, "_posting", lambda *arguments: posting(*arguments)._replace(**faulty))
    with pytest.raises(TictacError, match=r"refuses a (number|name)|there is no job 9"):
        upload(ann, GAMES[:20])
    assert list(ann.jobs()) == []


def test_a_file_needs_an_entry():
    reached = Reached({}, files=0, chunks=0, entries=1, last=(0, 0), is_complete=False, received_bytes=0)
    check_news(News([(1, 1, "a.txt")], []), reached)
    with pytest.raises(TictacError, match="a file without an entry"):
        check_news(News([(1, 2, "a.txt")], []), reached)


def test_a_job_keeps_its_options_as_they_were_checked(ann, bob, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Intent, "given", {"key": None, "only": None})
        upload(bob, GAMES[:20])
    assert upload(ann, GAMES[:20], key="id").job == 1
