"""Uploads with a `key`."""


def test_an_upload_skips_and_replaces_games_by_their_key(server):
    head, key = "uploaded_id,size,moves\n", "uploaded_id"
    first = server.store(head + "a,3,1 4 2 5 3\nb,3,1 4 2 5 3\n", key=key, again=False)
    second = server.ended(server.store(head + "b,3,1 4 2 5 9 6\na,3,1 4 2 5 3\n", key=key, again=False))
    assert (second["verdicts"], second["skipped_games"], second["replaced_games"]) == (1, 1, 1)
    assert [game["tags"] for game in server.records("verdicts", job=first)] == [{key: "a"}]


def test_a_blank_key_is_refused(server):
    answer = server.post("/api/jobs", content="3 1 4 2 5 3\n", params={"key": " "})
    assert answer.is_client_error
    assert "must name a column" in answer.text
