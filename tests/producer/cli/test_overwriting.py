"""No output destroys an input or a database, and a failure leaves the old output whole."""

import os
import signal
import stat
import subprocess
import sys

import pytest

from tests.support.servers import eventually
from tictac_producer.cli import atomic

GAME = "3 1 4 2 5 3\n"
TICTAC = sys.executable, "-m", "tictac_producer"


@pytest.mark.parametrize(
    "command",
    [
        "judge runs/g.txt -o runs/g.txt",
        "judge runs/g.txt --dry-run -o ./runs/../runs/g.txt",
        "judge hard.txt -o soft.txt",
        "submit runs/g.txt -o soft.txt",
        "submit runs -o hard.txt",
        "move runs/g.txt -o runs/g.txt",
        "judge -o runs/g.txt",
        "submit - -o runs/g.txt",
    ],
)
def test_an_input_is_not_overwritten(laptop, command):
    file = laptop.write("runs/g.txt", GAME)
    (laptop.folder / "soft.txt").symlink_to(file)
    (laptop.folder / "hard.txt").hardlink_to(file)
    with file.open() as stdin:
        done = subprocess.run(
            [*TICTAC, *command.split()], cwd=laptop.folder, stdin=stdin, capture_output=True, text=True
        )
    assert (done.returncode, "--output would overwrite the input" in done.stderr) == (2, True)
    assert file.read_text() == GAME
    assert sorted(os.listdir(laptop.folder)) == ["hard.txt", "runs", "soft.txt"]


@pytest.mark.parametrize("output", ["tictac.db", "tictac.db-wal"])
def test_a_database_is_not_overwritten_even_before_it_exists(laptop, output):
    assert "overwrite the database" in laptop.run("submit", "-", "-o", output, stdin=GAME, status=2).stderr
    laptop.client.migrate()
    assert "overwrite the database" in laptop.run("judge", "-o", output, stdin=GAME, status=2).stderr


def test_an_output_may_lie_in_a_folder_where_it_is_passed_over(laptop):
    laptop.write("g.txt", GAME)
    output = laptop.write("out.csv", "old")
    laptop.run("judge", ".", "--include", "*.txt", "-o", "out.csv")
    assert "Altair" in output.read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_leaves_the_old_output(laptop, number):
    output = laptop.write("out/old.csv", "old")
    process = laptop.start("judge", "-o", output, program=TICTAC, stdin=subprocess.PIPE)
    with process.stdin:
        eventually(lambda: len(os.listdir(output.parent)) == 2, "the output to be begun")
        process.send_signal(number)
        assert process.wait() != 0
    assert (output.read_text(), os.listdir(output.parent)) == ("old", ["old.csv"])


def test_links_and_modes_are_kept(tmp_path):
    file, link, new, plain = (tmp_path / name for name in ("file", "link", "new", "plain"))
    file.touch()
    file.chmod(0o640)
    link.symlink_to("file")
    plain.touch()
    for path in (link, new):
        with atomic.writing(path) as opened:
            opened.write(b"new")
    assert (link.is_symlink(), file.read_text(), stat.S_IMODE(file.stat().st_mode)) == (True, "new", 0o640)
    assert new.stat().st_mode == plain.stat().st_mode


def test_stdout_may_be_named_whether_it_is_a_pipe_or_a_file(laptop):
    arguments = "judge", laptop.write("g.txt", GAME), "--format", "csv", "-o", "/dev/stdout"
    piped = laptop.run(*arguments).stdout
    log = laptop.write("log", "earlier\n")
    with log.open("a") as stdout:
        subprocess.run([*TICTAC, *arguments], stdout=stdout, check=True)
    assert "Altair" in piped
    assert log.read_text() == f"earlier\n{piped}"
