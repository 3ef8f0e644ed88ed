import csv
import io
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import closing, suppress

import pyarrow.parquet
import pytest

from tests.conftest import slow
from tests.support.deployment import Deployment
from tests.support.naive import archive_text, naive_judge, random_games
from tictac import __version__

HOSTILE = '=SUM(A1)\x1b[2J\x9b[red],"%s".txt'
GAMES = random_games(5000, seed=3, sizes=(3,))


@pytest.fixture(scope="module", params=["database", slow("service")])
def site(request, tmp_path_factory):
    with closing(Deployment(tmp_path_factory.mktemp("output"))) as site:
        if request.param == "service":
            site.go_remote()
        site.client.submit(site.write("many.txt", archive_text(GAMES)))
        site.client.submit(site.write(HOSTILE, "3 3 1 5 7 9 4 6 8 2\n3 5 5\n"), review=True)
        site.client.submit_records(
            [{"board": [[0, 0, 3], [0, 3, 0], [0, 0, 5]], "note": "@risky"}], name="boards"
        )
        yield site


def test_every_format_holds_the_same_records(site):
    expected = site.records("verdicts", "--job", 1)
    assert [(row["verdict"], row["decided_at"]) for row in expected] == [naive_judge(*game) for game in GAMES]
    for ending in ("json", "csv", "parquet"):
        assert site.run("verdicts", "--job", 1, "--output", f"out.{ending}").stdout == ""
    assert json.loads((site.folder / "out.json").read_text()) == expected
    assert pyarrow.parquet.read_table(site.folder / "out.parquet").to_pylist() == expected
    as_text = [{name: str(value or "") for name, value in row.items()} for row in expected]
    assert list(csv.DictReader(io.StringIO((site.folder / "out.csv").read_text()))) == as_text


@pytest.mark.parametrize("command", ["jobs", "moves", "mistakes", "rejects", "stats", "show", "doctor"])
def test_every_kind_of_record_goes_to_parquet_and_csv(site, command):
    expected = site.records(command)
    site.run(command, "--output", "out.parquet")
    written = pyarrow.parquet.read_table(site.folder / "out.parquet")
    header, *rows = csv.reader(io.StringIO(site.run(command, "--format", "csv").stdout))
    assert written.column_names == header == list(expected[0])
    assert written.num_rows == len(rows) == len(expected)


def test_games_give_their_moves_in_every_format(site):
    moves = [moves for _, moves in GAMES]
    assert [row["moves"] for row in site.records("games", "--job", 1)] == moves
    site.run("games", "--job", 1, "--output", "games.parquet")
    assert pyarrow.parquet.read_table(site.folder / "games.parquet")["moves"].to_pylist() == moves
    rows = csv.DictReader(io.StringIO(site.run("games", "--job", 1, "--format", "csv").stdout))
    assert [json.loads(row["moves"]) for row in rows] == moves
    assert site.run("games", "--job", 2).stdout.splitlines()[1].endswith("  3 1 5 7 9 4 6 8 2")
    assert "lines is for `tictac games` only" in site.run("verdicts", "--format", "lines", status=2).stderr


def test_lines_give_the_same_verdicts_when_submitted(laptop):
    games = [
        (3, 3, [5]),
        (15, 5, [1, 16, 2, 17, 3, 18, 4, 19, 5]),
        (4, 3, [1, 5, 2, 6, 3]),
        (4, 4, [1, 5, 2, 6, 3]),
    ]
    laptop.client.submit_records({"size": size, "k": k, "moves": moves} for size, k, moves in games)
    laptop.run("submit", "-", stdin=laptop.run("games", "--format", "lines").stdout)
    found = [(game.size, game.k, game.moves, game.verdict) for game in laptop.client.games(2)]
    assert found == [(size, k, moves, naive_judge(size, moves, k)[0]) for size, k, moves in games]


def test_a_text_file_gets_every_row_and_another_ending_a_warning(site):
    assert site.run("verdicts", "--job", 1, "--output", "all.txt").stderr == ""
    header, *rows = (site.folder / "all.txt").read_text().splitlines()
    assert [int(row.split()[2]) for row in rows] == list(range(1, len(GAMES) + 1))
    assert rows[-1].index(naive_judge(*GAMES[-1])[0]) == header.index("verdict")
    assert "gets JSON Lines, not .tmp" in site.run("rejects", "--output", "out.tmp").stderr
    assert json.loads((site.folder / "out.tmp").read_text())["code"] == "repeated_sector"


@pytest.mark.parametrize("arguments", ["show -o b.png", "games -o b.XLSX", "games --format csv -o b.csv.gz"])
def test_an_ending_that_names_another_format_is_refused(site, arguments):
    assert "names a format that is not written" in site.run(*arguments.split(), status=2).stderr
    assert not list(site.folder.glob("b.*"))


def test_a_repeated_option_means_all_its_values(site):
    assert [row["job"] for row in site.records("stats", "--job", 2, "--job", 1)] == [1, 2]
    rows = site.records("stats", "--file", HOSTILE, "--file", "many.txt", "--by", "job", "--by", "size")
    assert [(row["job"], row["size"], row["games"]) for row in rows] == [(1, 3, 5000), (2, 3, 1)]
    assert "--size may be given only once" in site.run("games", "--size", 3, "--size", 4, status=2).stderr


def test_an_empty_result_says_why_on_stderr(site):
    assert "no games in any job match --size 9" in site.run("stats", "--size", 9, "--k", 3).stderr
    empty = site.run("mistakes", "--job", 1, "--format", "jsonl")
    assert (empty.stdout, "job 1 was never reviewed" in empty.stderr) == ("", True)


def test_no_records_still_make_a_valid_file(site):
    assert json.loads(site.run("verdicts", "--size", 9, "--format", "json").stdout) == []
    assert site.run("rejects", "--job", 1, "--format", "csv").stdout == "job,file,line,code,reason,option\n"


def test_a_table_shows_a_page_and_counts_the_rest(site):
    assert site.run("verdicts", "--job", 1).stdout.splitlines()[21].startswith("… and 4,980 more")
    assert (
        site.run("verdicts", "--job", 1, "--limit", 30).stdout.splitlines()[31].startswith("… and 4,970 more")
    )


@pytest.mark.parametrize(
    "arguments",
    [["verdicts"], ["rejects"], ["show"], ["stats", "--by", "file"], ["verdicts", "--format", "csv"]],
    ids=" ".join,
)
def test_a_file_name_stays_text_in_a_terminal(site, arguments):
    shown = site.run(*arguments, "--job", 2).stdout
    assert r"=SUM(A1)\x1b[2J\x9b[red]" in shown
    assert not {"\x1b", "\x9b"} & set(shown)


def test_a_file_name_is_exact_in_json_and_no_formula_in_csv(site):
    printed = site.run("verdicts", "--job", 2, "--format", "jsonl").stdout
    assert (json.loads(printed)["file"], printed.isascii()) == (HOSTILE, True)
    for command in ("verdicts", "rejects"):
        [row] = csv.DictReader(io.StringIO(site.run(command, "--job", 2, "--format", "csv").stdout))
        assert row["file"].startswith("'=SUM(A1)")


@pytest.mark.parametrize("command", ["verdicts --format jsonl", "generate --games 900000"])
def test_a_closed_pipe_ends_quietly(site, command):
    pipeline = f"set -o pipefail; '{sys.executable}' -m tictac_producer {command} | head -1"
    done = subprocess.run(["bash", "-c", pipeline], env=site.environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr, len(done.stdout.splitlines())) == (0, "", 1)


def test_show_draws_move_numbers_the_winning_line_and_mistakes(site):
    drawn = site.run("show", "--job", 2).stdout.splitlines()
    assert [row.split() for row in drawn[2:5]] == [
        ["[O2?]", "x9", "X1"],
        ["[O6]", "X3?", "x7"],
        ["[O4]", "o8", "X5?"],
    ]
    assert drawn[6] == "Ezio wins at move 6 with sectors 1 4 7"
    assert "X3" in site.run("show", "--job", 2, "--move", 3).stdout
    assert "O4" not in site.run("show", "--job", 2, "--move", 3).stdout
    assert "--move is for games" in site.run("show", "--job", 3, "--move", 1, status=2).stderr
    assert (
        "is a reject: move 2 repeats sector 5" in site.run("show", "--job", 2, "--game", 2, status=1).stderr
    )


def test_a_stored_board_and_a_direct_move_are_drawn_alike(site):
    direct = site.run("move", "..X/.X./..O").stdout
    assert direct.endswith("[O] .  O\n\nO plays row 2, col 0 (sector 7): a proven draw\n")
    assert site.run("show", "--job", 3).stdout.endswith(direct)
    assert site.run("move", "-", stdin="[[3,3,3],[5,5,0],[0,0,0]]").stdout.endswith("Game Over: X has won\n")


def test_judge_prints_a_word_for_each_game_and_opens_no_database(deploy):
    laptop = deploy()
    many = random_games(9000, seed=4)
    laptop.write("many.txt", archive_text(many))
    judged = laptop.run("judge", "-", "many.txt", stdin="3 5 5\n3 3 1 5 7 9 4\n")
    assert judged.stdout.split() == ["Invalid", "Ezio", *(naive_judge(*game)[0] for game in many)]
    assert judged.stderr == "tictac: stdin, line 1: move 2 repeats sector 5, taken at move 1\n"
    previewed = laptop.run("submit", "-", "--dry-run", stdin="3\n3 1 5 7 9 4\n").stdout
    assert "stdin: layout two-line, size 3, k 3" in previewed
    assert "line 1: size 3, moves 3 1 5 7 9 4: Ezio" in previewed
    assert not (laptop.folder / "tictac.db").exists()


def test_generate_is_seeded_and_legal(deploy):
    laptop = deploy()
    first, again, other = (
        laptop.run("generate", "--games", 30, "--size", 11, "--seed", s).stdout for s in (1, 1, 2)
    )
    assert first == again != other
    games = [list(map(int, line.split())) for line in first.splitlines()]
    assert [(size, sorted(moves)) for size, *moves in games] == [(11, list(range(1, 122)))] * 30
    assert laptop.run("--version").stdout == f"tictac {__version__}\n"


def test_a_terminal_gets_a_progress_bar(laptop):
    ours, theirs = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "tictac_producer",
        "submit",
        laptop.write("many.txt", archive_text(GAMES)),
    ]
    with subprocess.Popen(
        command, env=laptop.environment | {"TERM": "xterm"}, stdout=subprocess.PIPE, stderr=theirs
    ):
        os.close(theirs)
        screen = b""
        with suppress(OSError):  # the other end has closed
            while block := os.read(ours, 4096):
                screen += block
    os.close(ours)
    assert "5,000 stored" in screen.decode()


# `judge` reads into batches as workers do, and those are NumPy's.
@pytest.mark.parametrize(("arguments", "needed"), [(["--help"], set()), (["judge", "-"], {"numpy"})])
def test_quick_commands_import_nothing_heavy(deploy, new_interpreters, arguments, needed):
    laptop = deploy()
    laptop.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = {
        line.rpartition("|")[2].strip() for line in laptop.run(*arguments, stdin="3 5\n").stderr.splitlines()
    }
    assert "typer" in imported
    assert imported & {"numpy", "numba", "sqlalchemy", "celery", "fastapi"} == needed


def test_jobs_says_how_many_older_ones_are_left_out(site):
    *_, newest, more = site.run("jobs", "--limit", 1).stdout.splitlines()
    everything = site.records("jobs")
    assert newest.split()[0] == str(everything[-1]["job"])
    assert more.startswith(f"… and {len(everything) - 1} more, older")


def test_tables_name_squares_above_4x4_and_records_keep_sectors(laptop):
    game = {"size": 15, "k": 5, "moves": [113, 1, 114, 2, 115, 3, 116, 4, 225, 5]}
    board = [[3, 3, 0, 0, 0], [5, 5, 0, 0, 0], *[[0] * 5] * 3]
    laptop.client.submit_records([game, {"board": board, "k": 3, "played": 25}], review=True, nodes=2000)

    def cells(*arguments):
        header, *_, last = laptop.run(*arguments).stdout.splitlines()
        return dict(zip(re.split(" {2,}", header.strip()), re.split(" {2,}", last.strip()), strict=True))

    assert cells("games").items() >= {"opening": "h8", "moves": "h8 a1 i8 b1 j8 c1 k8 d1 o15 e1"}.items()
    assert cells("mistakes", "--move", 9)["played"] == "o15"
    assert cells("mistakes", "--move", 9, "--boards")["better"] in ("g8", "l8")
    assert cells("moves").items() >= {"sector": "c1", "played": "e5"}.items()
    assert cells("stats", "--by", "size", "--by", "opening")["opening"] == "h8"
    assert laptop.records("games")[0]["moves"] == game["moves"]


def test_aliases_and_a_review_of_several_jobs(laptop):
    for name in ("ann", "Ann"):
        laptop.client.submit_records([{"size": 3, "moves": [1, 4, 2, 5, 3], "altair": name, "ezio": "bob"}])
    laptop.run("alias", "Ann", "ann")
    assert [(row["old"], row["new"]) for row in laptop.records("alias", "--list")] == [("Ann", "ann")]
    standings = laptop.records("players", "--anchor", "bob=100")
    assert ([row["games"] for row in standings], standings[1]["elo"]) == ([2, 2], 100)
    assert "wins-draws-losses" in laptop.run("pairs", "--sprt", "0,10").stdout
    laptop.run("alias", "--remove", "Ann")
    assert laptop.run("pairs", "--limit", 1).stdout.splitlines()[2].startswith("… and 1 more")
    laptop.run("alias", "Ann", status=2)
    assert [(job["job"], job["reviewed"]) for job in laptop.records("review", 2, 1)] == [(2, 1), (1, 1)]
    assert [len(laptop.records("jobs", "--since", day)) for day in ("2001-01-01", "2999-01-01")] == [2, 0]
