"""Small files of one folder or archive are weighed together."""

import io
import json
import random
import zipfile

import pytest

from tests.support.naive import naive_judge
from tests.tictac.formats import writers
from tests.tictac.formats.support import random_game, read, summary
from tictac.formats.sniff import neighbours
from tictac_producer import Client

LAYOUTS = {
    "one line": lambda size, moves: f"{size} {writers.numbers(moves)}\n",
    "two lines": lambda size, moves: f"{size}\r\n{writers.numbers(moves)}",
    "json": lambda size, moves: json.dumps({"size": size, "moves": moves}),
    "table": lambda size, moves: f"size,moves\n{size},{writers.numbers(moves)}\n",
}


def games(count, seed=1):
    chance = random.Random(seed)
    return [random_game(chance, 3, stop_at_win=True) for _ in range(count)]


def written(game, base, layout="two lines"):
    return LAYOUTS[layout](game[0], [move - 1 + base for move in game[1]])


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("name", ["{}.txt", "run {}/game.txt"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("base", [0, 1])
def test_one_game_files_count_as_their_neighbours_do(base, layout, name):
    truth = games(100)
    assert (
        summary(read(zipped({name.format(at): written(game, base, layout) for at, game in enumerate(truth)})))
        == truth
    )


def test_so_does_a_file_that_comes_long_after_them(monkeypatch):
    monkeypatch.setattr(neighbours, "_WAITING_FILES", 30)
    truth = [*games(30), (3, [2, 5, 3, 4])]
    assert summary(read(zipped({str(at): written(game, 0) for at, game in enumerate(truth)}))) == truth


def test_so_do_files_of_many_games_that_never_play_the_first_sector():
    chance = random.Random(2)
    truth = [[(15, writers.gomoku_game(chance)) for _ in range(12)] for _ in range(3)]
    truth[0] += [(15, [1, 16, 2, 17, 3, 18, 4, 19 + at, 5]) for at in range(3)]
    files = {str(at): "".join(written(game, 0, "one line") for game in each) for at, each in enumerate(truth)}
    assert summary(read(zipped(files), k=5)) == [game for each in truth for game in each]


@pytest.mark.parametrize("name", ["{base}/{at}.txt", "{base}.zip"])
def test_folders_and_archives_may_differ(name):
    truth = games(40)
    files = {base: {at: written(game, base) for at, game in enumerate(truth)} for base in (0, 1)}
    if name.endswith(".zip"):
        members = {
            name.format(base=base): zipped({str(at): each for at, each in files[base].items()})
            for base in files
        }
    else:
        members = {name.format(base=base, at=at): each for base in files for at, each in files[base].items()}
    assert summary(read(zipped(members))) == truth + truth


def test_among_both_bases_a_file_is_read_right_or_refused():
    truth = games(200)
    found = summary(read(zipped({str(at): written(game, at % 2) for at, game in enumerate(truth)})))
    assert [game for game, own in zip(found, truth, strict=True) if game not in (own, "needs_base")] == []
    assert 0 < found.count("needs_base") < 20


def test_a_mistyped_zero_changes_no_other_file():
    truth = games(20)
    files = {str(at): written(game, 1) for at, game in enumerate(truth)} | {"typo": "3\n5 0 3 7"}
    assert summary(read(zipped(files)))[:-1] == truth


def test_one_game_files_that_stop_at_five_ask_for_k():
    chance, small = random.Random(3), games(5)
    files = {f"big {at}": written((15, writers.gomoku_game(chance)), 1) for at in range(20)}
    files |= {f"small {at}": written(game, 1) for at, game in enumerate(small)}
    assert summary(read(zipped(files))) == ["needs_k"] * 20 + small


def test_a_file_that_joins_a_stored_folder_counts_as_the_others_do(tmp_path):
    truth = [*games(30), (3, [2, 4, 5, 7, 3, 6, 8])]
    (folder := tmp_path / "run").mkdir()
    with Client(f"sqlite:///{tmp_path}/games.db", broker="") as client:
        for at, game in enumerate(truth):
            (folder / f"{at:02}.txt").write_text(written(game, 0))
            if at >= 29:
                client.submit(folder)
        stored = [(game.moves, game.verdict) for game in client.games()]
    assert stored == [(moves, naive_judge(size, moves)[0]) for size, moves in truth]


def test_so_do_archives_of_one_game_each():
    truth = games(40)
    members = {f"{at}.zip": zipped({"game.txt": written(game, 0)}) for at, game in enumerate(truth)}
    assert summary(read(zipped(members))) == truth


@pytest.mark.parametrize("size", ["", "3 "])
def test_neighbours_show_whether_the_first_number_is_the_size(size):
    truth = games(60)
    files = {str(at): size + writers.numbers(moves) for at, (_, moves) in enumerate(truth)}
    assert summary(read(zipped(files), size=3)) == truth


def overline_games(count, fouls):
    """In SGF with no rule. At `fouls`, Black makes six in a row and White is said to win."""
    five, six = [1, 31, 2, 33, 3, 35, 4, 37, 5], [1, 31, 2, 33, 3, 35, 5, 37, 6, 39, 4]
    return [
        f"(;GM[4]SZ[15]RE[{'W' if at in fouls else 'B'}+]{writers.sgf_moves(six if at in fouls else five)})\n"
        for at in range(count)
    ]


def test_a_few_fouls_among_many_files_ask_for_the_variant():
    files = dict(enumerate(overline_games(500, range(1, 500, 30))))
    assert set(summary(read(zipped({f"{at}.sgf": each for at, each in files.items()})))) == {"needs_variant"}


def test_so_do_fouls_that_come_late_in_one_file():
    assert summary(read("".join(overline_games(3500, range(3400, 3500))))) == ["needs_variant"]
