"""What people are told about players and openings must be true of the games that they selected."""

from pathlib import Path

import pytest

from tictac_producer import InvalidOption, NotFound

HEADER = "altair,ezio,round,size,moves\n"


def test_distinct_drops_only_the_repeats_of_one_pairing(client):
    Path("a.csv").write_text(HEADER + "a,b,1,3,1 4 2 5 3\n" * 3 + "c,d,1,3,1 4 2 5 3\nb,a,1,3,3 6 2 5 1\n")
    client.submit("a.csv")
    assert client.games(distinct=True).count() == 1
    assert {row.player: row.games for row in client.players(distinct=True)} == {
        "a": 2,
        "b": 2,
        "c": 1,
        "d": 1,
    }
    assert [row.games for row in client.pairs(distinct=True, player="c")] == [1]
    assert "these ratings rest on the games of c alone" in client.players(player="c").notices


def test_groups_of_a_numeric_tag_come_in_numeric_order(client):
    Path("a.csv").write_text(HEADER + "".join(f"a,b,{round},3,1 4 2 5 3\n" for round in (10, 2, 1, 11)))
    client.submit("a.csv")
    assert [row.value for row in client.stats(by="tag:round")] == ["1", "2", "10", "11"]
    assert "Games with --job 1 --disputed --tag round=2<" in client.report(
        1, disputed=True, tags={"round": 2}
    )


def test_a_limit_shortens_the_list_of_openings_but_not_the_drawing(laptop):
    laptop.client.submit(
        laptop.write("a.txt", "3 1 4 2 5 3\n" * 3 + "3 5 1 4 2 6\n" * 2 + "3 9 1 8 2 7\n" * 5)
    )
    assert "in 10 games" in laptop.run("openings", "--limit", 1).stdout
    assert [row["sector"] for row in laptop.records("openings", "--limit", 2)] == [9, 1]


ALTAIR_WINS, EZIO_WINS, DRAW = "1 4 2 5 3", "1 4 2 5 9 6", "5 9 3 7 8 2 4 6 1"


def play(client, *games, **options):
    return client.submit_records(
        [{"altair": one, "ezio": other, "size": 3, "moves": moves} for one, other, moves in games], **options
    )


def test_a_player_has_as_many_distinct_games_in_every_answer(client):
    play(
        client,
        ("a", "b", DRAW),
        ("a", "c", DRAW),
        ("a", "c", DRAW),
        ("c", "a", ALTAIR_WINS),
        ("b", "a", DRAW),
    )
    standings = {row.player: row.games for row in client.players(distinct=True)}
    assert standings == {row.player: row.games for row in client.stats(by="player", distinct=True)}
    assert standings == {name: client.games(player=name, distinct=True).count() for name in "abc"}
    assert standings == {"a": 4, "b": 2, "c": 2}


def test_mistakes_by_player_drop_only_the_repeats_of_one_pairing(client):
    play(client, ("a", "b", ALTAIR_WINS), ("a", "b", ALTAIR_WINS), ("a", "c", ALTAIR_WINS), review=True)
    counted = {row.player: row.mistakes for row in client.mistakes(by="player", distinct=True)}
    assert counted == {name: client.mistakes(player=name, distinct=True).count() for name in counted}
    assert counted["b"] == counted["c"] == client.mistakes(player="c").count() > 0


def test_a_crosstable_has_both_answers_from_one_reading(client):
    play(client, ("a", "b", ALTAIR_WINS), ("b", "c", DRAW), ("c", "a", EZIO_WINS), ("a", "a", DRAW))
    for filters in ({}, {"opponent": "b"}, {"player": "nobody"}):
        found = client.crosstable(sprt="0,10", limit=2, **filters)
        apart = client.players(**filters), client.pairs(sprt="0,10", limit=2, **filters)
        for own, other in zip((found.players, found.pairs), apart, strict=True):
            assert (own, own.total, own.notices) == (other, other.total, other.notices)
    read = []
    found = client.crosstable(anchor="c=100", on_progress=read.append)
    assert (found.players[-1].elo, [row.wins for row in found.pairs], sum(read)) == (100, [1, 1, 0], 4)


def test_repeats_and_illegal_games_get_a_word(client):
    play(client, *[("a", "b", DRAW), ("b", "a", ALTAIR_WINS)] * 6, ("a", "b", "1 1"), ("b", "a", "1 2 10"))
    for found in (client.players(), client.pairs()):
        illegal, repeats = found.notices
        assert illegal.startswith("2 games with an illegal move count for nobody")
        assert repeats.startswith("most games are repeats between a and b (2 distinct in 12)")
    assert not any("repeats" in each for each in client.players(distinct=True).notices)


def test_an_alias_counts_in_every_query_and_view(client, deploy, database_url):
    play(client, ("Bob", "ann", ALTAIR_WINS), ("ann", "bob", EZIO_WINS), ("ann", "robert", DRAW), review=True)
    before = list(client.games())
    client.alias("Bob", "bob")
    assert client.alias("bob", "robert").new == "robert"
    assert [(each.old, each.new) for each in client.aliases()] == [("Bob", "robert"), ("bob", "robert")]
    assert next((row.player, row.games, row.elo) for row in client.players(anchor="Bob=50")) == (
        "robert",
        3,
        50,
    )
    assert [(row.player, row.wins) for row in client.pairs(player="bob")] == [("robert", 2)]
    assert client.games(player="Bob", result="win").count() == 2
    assert client.mistakes(player="ann", opponent="bob").count() == client.mistakes(player="ann").count() > 0
    assert {row.player for row in client.mistakes()} == {"ann", "robert"}
    site = deploy(database_url)
    assert sorted(site.sql("SELECT altair_name FROM verdicts")) == [("ann",), ("ann",), ("robert",)]
    assert sorted(site.sql("SELECT DISTINCT player FROM mistakes")) == [("ann",), ("robert",)]
    with pytest.raises(InvalidOption, match="another player"):
        client.alias("robert", "Bob")
    for old in ("Bob", "bob"):
        client.remove_alias(old)
    assert list(client.games()) == before
    with pytest.raises(NotFound):
        client.remove_alias("bob")


def test_results_and_tags_that_differ(client):
    play(client, ("a", "b", ALTAIR_WINS), ("b", "a", ALTAIR_WINS), ("b", "a", EZIO_WINS), ("a", "b", DRAW))
    play(client, ("a", "c", "1 2"), tag={"run": 7, "ezio": "x"})
    numbers = {
        word: [row.game for row in client.games(player="a", result=word)] for word in ("win", "draw", "loss")
    }
    assert numbers == {"win": [1, 3], "draw": [4], "loss": [2]}
    with pytest.raises(InvalidOption, match="needs the player"):
        client.games(result="win")
    assert [row.tags for row in client.games(tag="run=7")] == [{"altair": "a", "ezio": "x", "run": "7"}]
    assert [client.games(tag=text).count() for text in ("run != 7", "run!=8", "altair!=a")] == [4, 5, 2]
    assert [row.games for row in client.stats(by="size", tag="run!=7")] == [4]


def test_a_name_that_matches_nothing_gets_the_nearest(client):
    Path("run1.csv").write_text(HEADER + "greedy,random,1,3,1 4 2 5 3\n")
    client.submit("run1.csv")
    for filters, hint in [
        ({"player": "Greedy "}, "; did you mean --player greedy?"),
        ({"opponent": "ranodm"}, "; did you mean --opponent random?"),
        ({"file": "*RUN1*"}, "; did you mean --file run1.csv?"),
        ({"player": "nobody"}, "match --player nobody"),
    ]:
        assert client.games(**filters).explain_empty()[0].endswith(hint)


def test_mistakes_become_boards_that_submit_reads(client):
    play(client, ("a", "b", ALTAIR_WINS), ("b", "a", EZIO_WINS), review=True)
    boards = list(client.mistakes(boards=True))
    assert (boards[0].board, boards[0].player, boards[0].played, boards[0].made_by) == (
        [[3, 0, 0], [0, 0, 0], [0, 0, 0]],
        "O",
        4,
        "b",
    )
    assert [(each.game, each.at_move) for each in boards] == [
        (row.game, row.move) for row in client.mistakes()
    ]
    job = client.submit_records([each.as_dict() for each in boards])
    assert [(row.tiles, row.player, row.outcome) for row in client.moves(job)] == [
        (board.board, board.player, row.outcome_before)
        for board, row in zip(boards, client.mistakes(), strict=True)
    ]


def test_a_named_opponent_is_the_opponent_of_each_pair(client):
    play(client, ("old", "new", ALTAIR_WINS), ("new", "old", DRAW))
    [row] = client.pairs(opponent="old", sprt="0,10")
    assert (row.player, row.opponent, row.llr < 0) == ("new", "old", True)


def test_results_without_moves_are_no_repeats(client):
    results = "a,b,3,1 4 2 5 3,1-0\n" + "a,b,3,,1-0\na,b,3,,0-1\nb,a,3,,1-0\n" * 4
    Path("a.csv").write_text("black,white,size,moves,result\n" + results)
    client.submit("a.csv")
    assert not any("repeats" in each for each in client.players().notices)
    assert [row.games for row in client.players(distinct=True)] == [13, 13]


def test_an_accuracy_of_zero_is_shown(laptop):
    laptop.client.submit_records([{"board": "X../.../...", "played": 2}])
    names, cells = map(str.split, laptop.run("accuracy").stdout.splitlines())
    assert dict(zip(names, cells, strict=True)).items() >= {"best": "0", "accuracy": "0%"}.items()


def test_a_table_of_counts_shows_its_groups_and_its_zeros(laptop):
    laptop.client.submit_records([{"board": "XX./OO./...", "played": 3}, {"size": 3, "moves": DRAW}])
    for command, wanted in {
        "stats --by variant --by termination": {"variant": "freestyle", "termination": "full"},
        "accuracy": {"best": "1", "mistakes": "0"},
    }.items():
        names, cells = map(str.split, laptop.run(*command.split()).stdout.splitlines())
        assert dict(zip(names, cells, strict=True)).items() >= wanted.items()


def test_accuracy_owns_up_to_open_and_missing_moves(client):
    won, calm = "h8 a1 i8 a3 j8 a5 k8 a7", "h8 i9"
    played = [(won, "l8")] * 5 + [(calm, "j8")] * 15 + [(calm, None)]
    client.submit_records([{"board": board, "played": move} for board, move in played], nodes=100)
    [row] = found = client.accuracy()
    assert (row.best, row.open, row.accuracy, row.accuracy_low, row.accuracy_high) == (5, 15, 1, 0.1119, 1)
    assert found.notices == ["left out 1 board without a `played` move"]
