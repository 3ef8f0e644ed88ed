"""A record with both names and a result, but no moves, is a game. So are two players of one name two."""

import json

import pytest

from tests.tictac.formats.support import read, summary

PLAYED = [1, 16, 2, 17, 3, 18, 4, 19, 5]


def rif(games, players=("Ash", "Birch")):
    listed = "".join(f'<player id="{at}" name="{name}"/>' for at, name in enumerate(players, 1))
    rules = '<rules><rule id="1" name="RIF" category="1"/></rules>'
    return f"<database>{rules}<players>{listed}</players><games>{games}</games></database>"


def table(*rows):
    played = f"15,5,{' '.join(map(str, PLAYED))},Ash,Birch,1-0"
    return "\n".join(["size,k,moves,black,white,result", played, *rows])


def jsonl(**forfeit):
    played = {"size": 15, "k": 5, "moves": PLAYED, "black": "Ash", "white": "Birch", "result": "1-0"}
    return f"{json.dumps(played)}\n{json.dumps({'size': 15, 'k': 5} | forfeit)}\n"


FORFEITS = {
    "rif": rif('<game rule="1" black="1" white="2" bresult="0"><move></move></game>'),
    "rif without an element": rif('<game rule="1" black="1" white="2" bresult="0"/>'),
    "sgf": "(;GM[4]SZ[15]PB[Ash]PW[Birch]RE[W+F])",
    "sgf resigned": "(;GM[4]SZ[15]PB[Ash]PW[Birch];B[resign])",
    "pgn": '[Black "Ash"]\n[White "Birch"]\n[Size "15"]\n[Result "0-1"]\n\n0-1\n',
    "pgn of headers": '[Black "Ash"]\n[White "Birch"]\n[Size "15"]\n[Result "0-1"]\n',
    "psq": "Piskvorky 15x15, 11:11, 0\nAsh\nBirch\n-1\n2,Freestyle\n",
    "table": table("15,5,,Ash,Birch,0-1"),
    "table with a dash": table("15,5,-,Ash,Birch,Birch"),
    "table with n/a": table("15,5,n/a,Ash,Birch,white"),
    "table of squares": "size,k,moves,black,white,result\n15,5,h8 i9,Ash,Birch,1-0\n15,5,,Ash,Birch,0-1",
    "table of pairs": 'size,k,moves,black,white,result\n15,5,"(0,0) (1,1)",a,b,1-0\n15,5,,Ash,Birch,0-1',
    "json": jsonl(moves=[], black="Ash", white="Birch", result="0-1"),
    "json with null": jsonl(moves=None, black="Ash", white="Birch", result="0-1"),
    "json without the key": jsonl(black="Ash", white="Birch", result="0-1", why="forfeit"),
}


@pytest.mark.parametrize("kind", FORFEITS)
def test_a_forfeit_is_a_game_without_moves(kind):
    record = read(FORFEITS[kind])[-1]
    assert (record.game, record.k, record.labels) == ((15, []), 5, ("Ash", "Birch", "Ezio")), record.reason


def test_a_tournament_file_without_moves_was_forfeited_by_the_first_program():
    (record,) = read("Piskvorky 20x20, 7:7, 0\nash.exe\nbirch.exe\n-2\n", "0x1-0(1).psq")
    assert (record.game, record.labels) == ((20, []), ("ash.exe", "birch.exe", "Ezio"))


@pytest.mark.parametrize(
    "text",
    [
        rif('<game rule="1" black="1" bresult="0"/>'),
        rif('<game rule="1" black="1" white="2" bresult=""/>'),
        "(;GM[4]SZ[15]PB[Ash]PW[Birch])",
        "(;GM[4]SZ[15]PB[Ash]RE[B+F])",
        '[Black "Ash"]\n[White "Birch"]\n[Size "15"]\n[Result "*"]\n\n*\n',
        "Piskvorky 15x15, 11:11, 0\nAsh\nBirch\n-1\n",
        table("15,5,,Ash,,0-1"),
        table("15,5,,Ash,Birch,postponed"),
        jsonl(black="Ash", white="Birch", result=None),
        jsonl(moves=9, black="Ash", white="Birch"),
    ],
)
def test_without_both_names_and_a_result_it_is_a_reject(text):
    assert summary(read(text))[-1] == "no_moves"


def test_a_forfeit_has_a_legal_size_and_no_plain_line_is_one():
    assert summary(read(table("21,5,,Ash,Birch,0-1")))[-1] == "bad_size"
    assert summary(read("3 1 4 2 5 3\n3 unplayed\n3 1 4 2 5 3\n"))[1] == "not_a_number"


def test_rif_players_who_share_a_name_get_their_ids():
    games = "".join(
        f'<game rule="1" black="{black}" white="{white}" bresult="1"><move>h8</move></game>'
        for black, white in ((1, 3), (4, 2), (3, 4))
    )
    assert [record.labels[:2] for record in read(rif(games, ("Li Wei", "Ash", "Li Wei ", "Li Wei")))] == [
        ("Li Wei (#1)", "Li Wei (#3)"),
        ("Li Wei (#4)", "Ash"),
        ("Li Wei (#3)", "Li Wei (#4)"),
    ]
