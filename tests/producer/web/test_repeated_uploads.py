"""What an upload that meets the ledger answers. `test_counting_once` has the rules themselves, by curl."""

from tests.producer.test_ledger import GAMES
from tests.producer.web.server import problem
from tests.support.naive import archive_text


def test_one_that_is_unusable_or_not_strictly_right_fails(server):
    def put(path, content):
        return server.put(f"/api/uploads/{path}", content=content)

    for _ in range(2):
        assert problem(put("unusable.txt", "3 1 1\n3 2 2\n"))[:2] == (422, "nothing_usable")
    assert problem(put("flawed.txt?strict=true", "3 1 1\n3 1 4 2 5 3\n"))[:2] == (422, "not_strict")
    assert put("flawless.txt?strict=true", "3 1 4 2 5 3\n").json()["state"] == "done"


def test_a_changed_copy_is_refused_and_of_anothers_file_forbidden(guarded):
    amy, ben = (guarded.new_token(name, "submit") for name in ("amy", "ben"))

    def put(who, games, **options):
        return guarded.put(
            "/api/uploads/shared.txt", content=archive_text(games), headers=who, params=options
        )

    stored = put(amy, GAMES[:20]).json()
    assert (stored["owner"], put(ben, GAMES[:20]).json()["job"]) == ("amy", stored["job"])
    assert problem(put(amy, GAMES[1:20]))[:2] == (409, "changed")
    forbidden = put(ben, GAMES[1:20], replace=True)
    assert (*problem(forbidden)[:2], forbidden.json()["role"]) == (403, "forbidden", "admin")
    assert "skipped files" in guarded.delete(f"/api/jobs/{stored['job']}").headers["Tictac-Notices"]


def test_deleting_a_job_says_who_left_out_games_for_its_keys(server):
    rows = "deleted_id,size,moves\na,3,1 4 2 5 3\n"
    first = server.store(rows, key="deleted_id", again=False)
    second = server.store(rows + "b,3,1 2\n", key="deleted_id", again=False)
    told = server.delete(f"/api/jobs/{first}").headers["Tictac-Notices"]
    assert f"job {second} left out 1 game because job {first} held their keys" in told
