"""What people read of a game or a board: in the terminal, as SVG, and in the report."""

import re
from xml.etree import ElementTree

import pytest

from tictac import InvalidOption, InvalidRecord
from tictac_producer import Client
from tictac_producer.cli.views.boards import draw_stored

GAMES = [
    {"size": 3, "moves": [3, 1, 5, 7, 9, 4, 6, 8, 2], "altair": "ash", "ezio": "<elm>"},
    {"size": 15, "k": 5, "moves": [17, 113, 18, 170, 19, 57], "altair": "ash", "ezio": "<elm>"}
    | {"winner": "ash", "termination": "resigned", "book": 2},
    {"size": 15, "k": 5, "moves": [1, 113, 2, 170, 3, 57, 4, 222, 200, 5]},
]
BOARDS = [
    {"board": [[3, 0, 0], [0, 0, 0], [0, 0, 0]], "played": 2},
    {"board": [[3, 3, 3, 0, 0], [5, 5, 5, 0, 0], *[[0] * 5] * 3], "k": 4, "played": 4},
]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    with Client(f"sqlite:///{tmp_path_factory.mktemp('showing')}/a.db", "") as client:
        client.submit_records(GAMES, review=True, nodes=2000)
        client.submit_records(BOARDS)
        yield client


def drawn(record):
    return re.sub(r"\x1b\[\d+m", "", "\n".join(draw_stored(record)))


def captions(record):
    return ElementTree.fromstring(record.to_svg()).find("{*}title").text


def test_both_drawings_tell_the_end_and_each_kind_of_mistake(stored):
    told = {
        1: ["Ezio wins at move 6 with sectors 1 4 7", "? move 2: Ezio's 1 turns a draw into a loss; 5 was"],
        2: ["after 6 moves; Ezio resigns", "? move 6: Ezio's l4 loses by force;", "Altair can force a win"],
        3: ["? move 9: Altair's e14 misses a win with e1", "estimated accuracy: Altair "],
    }
    for number, lines in told.items():
        game = stored.show(1, game=number)
        assert [line for line in lines if line not in drawn(game) or line not in captions(game)] == []


def test_a_large_field_has_coordinates_that_name_its_squares(stored):
    game = stored.show(1, game=2)
    letters, *rows = drawn(game).split("\n\n")[1].splitlines()
    assert (letters.split(), rows[11].split()[0]) == (list("abcdefghijklmno"), "12")
    assert letters[rows[11].index("O4")] == "e"  # sector 170
    assert ">o</text>" in game.to_svg()
    assert ">a</text>" not in stored.show(1).to_svg()


def test_any_position_is_drawn(stored):
    game = stored.show(1)
    field, words = drawn(game.at(2)).split("\n\n")[1:]
    assert field.split() == ["[O2?]", ".", "X1", ".", "!", ".", ".", ".", "."]
    assert words.splitlines()[:3] == [
        "move 2 of 9: Ezio takes 1",
        "? Ezio's 1 turns a draw into a loss; 5 was better",
        "with best play Altair wins",
    ]
    assert [game.at(move).to_svg().count("<circle") for move in range(10)] == list(range(10))
    with pytest.raises(InvalidOption, match="0 to 9"):
        game.at(10)
    with pytest.raises(InvalidOption, match="is a board"):
        stored.show(2).at(1)


def test_a_board_tells_its_grade(stored):
    small, large = (stored.show(2, game=number) for number in (1, 2))
    for text in (drawn(small), captions(small)):
        assert "played: 2, which is a proven mistake" in text
        assert "88% of the legal moves are mistakes" in text
    assert "X plays d1 (row 0, col 3, sector 4): a proven win" in drawn(large)


def headings(report):
    return re.findall("<h[12]>(.*?)<", report)


def test_the_report_has_the_sections_that_its_records_fill(stored):
    games, boards = stored.report(1), stored.report(2)
    assert headings(games) == [
        "Games with --job 1",
        "Verdicts",
        "Standings",
        "Mistakes",
        "Openings",
        "Lengths",
    ]
    assert headings(boards) == ["Boards with --job 2", "Outcomes", "Played moves", "Boards"]
    assert headings(stored.report())[0] == "All stored games and boards"
    assert headings(stored.report(verdict="Ezio"))[-1] == "Lengths"
    assert "l4 loses by force" in games
    assert "<elm>" not in games
    assert re.findall(r"(\d+) moves, (\w+)", games) == [
        ("6", "unfinished"),
        ("9", "ezio"),
        ("10", "unfinished"),
    ]


def test_every_section_of_the_report_keeps_to_the_filters(client):
    client.submit_records([*GAMES[:1], *BOARDS[:1], {"size": 3, "moves": [5, 5]}], review=True)
    assert {"Mistakes", "Boards", "Rejects"} <= set(headings(client.report()))
    assert headings(client.report(length=0))[1:] == ["Rejects"]
    assert headings(client.report(since="2999-01-01"))[1:] == []
    assert headings(client.report(tag=iter(["round=9"])))[1:] == ["Rejects"]


def test_a_filter_that_is_an_iterator_holds_for_each_reviewed_job(client):
    games = [GAMES[0] | {"round": number} for number in (1, 2, 3)]
    jobs = [client.submit_records(games) for _ in range(2)]
    assert [job.reviewed for job in client.review(jobs, tag=iter(["round=2"]))] == [1, 1]


def test_a_reject_that_is_shown_by_default_is_called_the_first_record(laptop):
    laptop.client.submit(laptop.write("a.txt", "3 1 1\n3 1 2\n"))
    with pytest.raises(InvalidRecord, match=r"^the first record of \S*a\.txt in job 1 is a reject"):
        laptop.client.show()
