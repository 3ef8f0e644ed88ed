"""What goes wrong is said in one line, with the right exit status and no password."""

import socket

import pytest

from tests.support.servers import free_port

GAME = "3 3 1 5 7 9 4 6 8 2\n"


def one_line(done):
    [line] = done.stderr.splitlines()
    assert done.stdout == ""
    return line


def test_a_missing_path(laptop):
    line = one_line(laptop.run("submit", "nowhere.txt", status=1))
    assert line == "tictac: cannot read nowhere.txt: No such file or directory"


@pytest.mark.parametrize(
    ("flag", "address", "words"),
    [
        ("--database", "postgres://ann:s3cret@127.0.0.1:{port}/games", "cannot reach the database"),
        ("--database", "postgresql://ann:x@s3cret@127.0.0.1:{port}/games", "%40"),
        ("--database", "mysql://ann:s3cret@127.0.0.1:{port}/games", "write sqlite:///FILE or postgresql://"),
        ("--database", "sqlite:///no/such/folder.db", "unable to open"),
        ("--server", "http://127.0.0.1:{port}", "cannot reach the server"),
        ("--broker", "redis://:s3cret@127.0.0.1:{port}/0", "cannot reach the broker"),
        ("--broker", "redis://:s3cret/x@127.0.0.1:{port}/0", "percent-encoded"),
    ],
)
def test_an_unusable_server(laptop, flag, address, words):
    line = one_line(laptop.run("submit", "-", flag, address.format(port=free_port()), stdin=GAME, status=1))
    assert words in line
    assert "s3cret" not in line
    assert list(laptop.client.jobs()) == []


@pytest.mark.parametrize(("flag", "scheme"), [("--database", "postgresql"), ("--broker", "redis")])
def test_a_server_that_never_answers(laptop, flag, scheme):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}/0"
        assert "cannot reach" in one_line(
            laptop.run("submit", "-", flag, address, stdin=GAME, status=1, timeout=60)
        )


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["alias", "ann", "ann"], "NEW"),
        (["review", 10**23], "JOB"),
        (["match", "random"], "BOTS"),
        (["token", "create", "a b", "--role", "read"], "NAME"),
        (["token", "create", "ann", "--role", "king"], "--role"),
    ],
)
def test_a_bad_value_is_called_a_flag_only_if_it_is_one(laptop, command, name):
    assert one_line(laptop.run(*command, status=2)).startswith(f"tictac: {name} must ")


def test_the_database_is_never_the_output(laptop):
    laptop.run("submit", "-", stdin=GAME)
    assert "would overwrite the database" in laptop.run("verdicts", "-o", "tictac.db", status=2).stderr
    assert laptop.client.verdicts().count() == 1


def test_doctor_names_each_fault_and_its_fix(laptop):
    nobody = f"127.0.0.1:{free_port()}"
    checks = laptop.records(
        "doctor", "--database", f"postgresql://{nobody}/x", "--broker", f"redis://{nobody}", status=1
    )
    assert [(check["check"], check["ok"], bool(check["fix"])) for check in checks] == [
        ("database", False, True),
        ("broker", False, True),
    ]
    assert {check["ok"] for check in laptop.records("doctor")} == {True}


def test_files_that_count_from_0_like_their_neighbours_get_a_warning(laptop):
    laptop.write("runs/a.txt", "3 5 8 1 0 3 4 6 2 7\n")
    laptop.write("runs/b.txt", "3 3 1 4 2 5\n")
    for command in ("submit", "judge"):
        warning = laptop.run(command, "runs").stderr
        assert "runs/a.txt and 1 more: read as counting sectors from 0" in warning
        assert "counting" not in laptop.run(command, "runs", "--base", 0).stderr
    assert laptop.run("judge", "runs/b.txt").stdout.split() == ["Unfinished"]
    assert laptop.run("judge", "runs").stdout.split()[1] == "Altair"


@pytest.mark.parametrize("command", ["submit", "judge"])
def test_a_file_that_cannot_be_opened_fails_the_command_and_a_note_does_not(laptop, command):
    (folder := laptop.folder / "runs").mkdir()
    (folder / "a.txt").write_text("3 1 4 2 5 3\n")
    (folder / "README.md").write_text("Games of last week\n")
    laptop.run(command, "runs", status=0)
    (folder / "gone.txt").symlink_to("nowhere")
    assert "gone.txt" in laptop.run(command, "runs", status=1).stderr
