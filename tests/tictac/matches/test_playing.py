"""Games between real bots' processes, with no database."""

import json
import os
import signal
import threading
import time

import psutil
import pytest

from tests.support import bots
from tests.support.servers import eventually
from tictac import TictacError, best_move, judge
from tictac.engine.stopping import Stop, Stopped
from tictac.matches import arena, process, stable
from tictac.matches.host import board_after
from tictac.matches.openings import draw_opening
from tictac.matches.playing import play_pairs
from tictac.matches.referee import CannotStart
from tictac.matches.schedule import pairs_of
from tictac.matches.settings import Match
from tictac.records import GAMES


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TICTAC_BOTS", str(bots.install(tmp_path)))
    yield tmp_path
    stable.dismiss_all()
    eventually(lambda: not bots.alive(tmp_path), "the bots to end", seconds=10)


def play(*names, book=((5,),), pairs=range(1), stop=None, **options):
    match = Match.of(names, **{"size": 3} | options)
    games = play_pairs(match, pairs_of(match, pairs, book), stop or Stop()).games
    columns = {
        name: list(map(field.decode, games[name].tolist())) if field.words else games[name].tolist()
        for name, field in GAMES.fields.items()
        if name in games
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


@pytest.mark.parametrize(
    ("variant", "size", "k"), [("freestyle", 3, 3), ("exact", 6, 3), ("caro", 6, 4), ("renju", 8, 5)]
)
def test_the_referee_ends_games_where_the_judge_does(variant, size, k):
    games = play("random", "random:seed=1", book=[()], pairs=range(150), size=size, k=k, variant=variant)
    for game in games:
        judged = judge(size, game["moves"], k, variant)
        assert (game["verdict"], game["decided_at"] or None) == (judged.verdict, judged.decided_at)
        assert game["claimed"] == judged.verdict != "Unfinished"
        assert judged.decided_at in (None, len(game["moves"]))
        ending = "forbidden" if judged.forbidden else "line" if judged.decided_at else "full"
        assert game["termination"] == ending
    assert {"line", "forbidden" if variant == "renju" else "line"} <= {game["termination"] for game in games}
    assert len({tuple(game["moves"]) for game in games}) > 280


def test_a_pair_is_one_opening_from_both_sides_and_a_process_serves_many(folder):
    games = play("first", "pbrain-plain", book=[(5,), (9, 8)], pairs=range(2))
    games += play("first", "pbrain-plain", book=[(5,), (9, 8)], pairs=range(2, 3))
    assert [game["altair_name"] for game in games] == ["first", "pbrain-plain"] * 3
    assert [(game["pair"], game["book"]) for game in games[1:5]] == [("1", 1), ("2", 2), ("2", 2), ("3", 1)]
    assert [game["moves"] for game in games[::2]] == [game["moves"] for game in games[1::2]]
    assert games[0]["moves"] == [5, 1, 2, 3, 4, 6, 7, 8, 9]
    assert len(bots.started(folder)) == 2


def test_what_a_program_is_told(folder):
    play("pbrain-plain", "last", book=[(), (7, 2, 13)], pairs=range(2), size=5, variant="exact", draw_after=4)
    heard = (folder / "heard-plain").read_text().split("START 5\n")[1:]
    settings = "rule 1", "timeout_turn 35000", "timeout_match 0", "time_left 2147483647", "max_node 500000"
    told = "".join(f"INFO {each}\n" for each in settings)
    assert heard[0] == f"{told}BEGIN\nTURN 4,4\n"
    assert heard[3] == f"{told}BOARD\n1,1,2\n1,0,1\n2,2,2\nDONE\n"


def test_a_clock_runs_down_for_both_kinds_of_bot(folder):
    play("pbrain-plain", "chatty", clock="50/20")
    heard = (folder / "heard-plain").read_text().split("START")[1].splitlines()
    assert {"INFO timeout_turn 20000", "INFO timeout_match 50000"} < set(heard)
    left = [int(line.split()[-1]) for line in heard if "time_left" in line]
    assert left == sorted(left, reverse=True)
    assert 40_000 < left[-1] < 50_000
    seen = json.loads((folder / "seen.json").read_text())
    assert (seen["seconds"], seen["nodes"]) == (20, None)
    assert 40 < seen["seconds_left"] < 50
    assert seen["board"] == [[5, 3, 5], [3, 3, 5], [3, 5, 0]]
    assert [seen[name] for name in ("player", "size", "k", "variant")] == ["X", 3, 3, "freestyle"]


@pytest.mark.parametrize(
    "name", ["chatty", "pbrain-chatty", "pbrain-once", "pbrain-suggesting", "pbrain-threaded"]
)
def test_odd_manners_cost_nothing(name, monkeypatch):
    monkeypatch.setattr(process, "_SETTLING", 60)  # however busy this machine is
    monkeypatch.setattr(arena, "_cores", threading.Semaphore(0))  # as an arena's process would not see that
    assert [game["moves"] for game in play(name, "first")] == [[5, 1, 2, 3, 4, 6, 7, 8, 9]] * 2


@pytest.mark.parametrize(
    ("name", "termination", "fault"),
    [
        ("late", "time", "gave no answer within 0.05 seconds"),
        ("raising", "crash", "ValueError: no idea [2J"),
        ("suicidal", "crash", "died of signal 9"),
        ("deserting", "crash", "exited with status 3"),
        ("flooding", "crash", "flooded its output"),
        ("taken", "illegal", "played sector 5, which is taken"),
        ("outside", "illegal", "played sector 0, which is off the field"),
        ("wordy", "illegal", "returned (1, 2), which is no sector"),
        ("pbrain-late", "time", "gave no answer within 0.05 seconds"),
        ("pbrain-exiting", "crash", "exited with status 1: out of ideas"),
        ("pbrain-erring", "crash", "said ERROR no such rule"),
        ("pbrain-flooding", "crash", "flooded its output"),
        ("pbrain-taken", "illegal", "played sector 5, which is taken"),
        ("pbrain-outside", "illegal", "answered '3,0', which is off the field"),
        ("pbrain-wordy", "illegal", "answered 'the middle', which is no move"),
    ],
)
def test_a_bad_bot_forfeits_and_the_match_goes_on(name, termination, fault):
    waits = termination == "time" or name == "pbrain-wordy"
    games = play(name, "random", clock="0/0.05" if waits else "0/30")
    assert [(game["claimed"], game["length"]) for game in games] == [("Ezio", 2), ("Altair", 1)]
    for game in games:
        assert (game["verdict"], game["termination"]) == ("Unfinished", termination)
        assert fault in game["tags"]["fault"]


def test_a_game_that_lasts_too_long_is_drawn():
    for game in play("first", "last", draw_after=4):
        assert [game[name] for name in ("length", "claimed", "termination")] == [4, "Stale", "adjudicated"]


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ('python = "absent:play"', "ModuleNotFoundError: No module named 'absent'"),
        ('python = "testbots:absent"', "has no attribute 'absent'"),
        ('command = ["./absent"]', "absent: No such file or directory"),
        ('command = ["sh", "-c", "echo no weights >&2; exit 3"]', "it exited with status 3: no weights"),
        ('command = ["sh", "-c", "echo ERROR too small; sleep 600"]', "it said ERROR too small"),
    ],
)
def test_a_bot_that_cannot_start_says_why(folder, table, reason):
    bots.install(folder, f"[broken]\n{table}")
    with pytest.raises(CannotStart, match=r"^the bot broken cannot start") as failure:
        play("first", "broken")
    assert str(failure.value).endswith(reason)


def test_a_program_cannot_be_told_another_k():
    with pytest.raises(CannotStart, match="five in a row, and k is 4; start a new match with --k 5"):
        play("first", "pbrain-plain", size=9, k=4)


@pytest.mark.parametrize("variable", ["TICTAC_DATABASE_URL", "PGPASSWORD", "CELERY_BROKER_URL"])
def test_a_bot_gets_its_options_but_no_password(folder, monkeypatch, variable):
    monkeypatch.setenv(variable, "secret")
    tables = '[second]\npython = "testbots:first"\noptions = {skipping = 1}\nrestart = true\n'
    bots.install(folder, tables + f'[curious]\ncommand = ["sh", "-c", "echo ${variable}: >&2"]')
    assert play("second", "random")[1]["moves"][:2] == [5, 2]
    assert len(bots.started(folder)) == 2
    with pytest.raises(CannotStart, match=r"status 0: :$"):
        play("curious", "random")


def while_it_waits(folder, disturb):
    def run():
        eventually(lambda: list(folder.glob("waits-*")))
        disturb()
        (folder / "hold").unlink()

    (folder / "hold").touch()
    threading.Thread(target=run, daemon=True).start()


def test_a_game_is_played_again_if_the_worker_stood_still(folder, monkeypatch):
    undisturbed = play("waiting", "random", clock="0/30")
    while_it_waits(folder, lambda: monkeypatch.setattr(process, "monotonic", lambda: time.monotonic() + 60))
    again = play("waiting", "random", clock="0/30")
    assert [game["moves"] for game in again] == [game["moves"] for game in undisturbed]
    assert len(bots.started(folder)) == 2


def test_a_bot_that_is_killed_once_does_not_lose(folder):
    while_it_waits(folder, lambda: os.kill(bots.started(folder)[0], signal.SIGTERM))
    assert {game["termination"] for game in play("waiting", "random")} <= {"line", "full"}
    assert len(bots.started(folder)) == 2


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 15)", "os._exit(128 + 15)"])
def test_each_bot_may_be_stopped_once_in_a_game_however_it_then_ends(folder, ending):
    (folder / "stopped.py").write_text(
        "import os\n"
        "def play(position, mark):\n"
        "    if not os.path.exists(mark):\n"
        "        os.mkdir(mark)\n"
        f"        {ending}\n"
        "    return position.blanks[0]\n"
    )
    tables = (f'[{name}]\npython = "stopped:play"\noptions = {{mark = "{name}"}}\n' for name in "ab")
    bots.install(folder, "".join(tables))
    assert [game["termination"] for game in play("a", "b")] == ["full", "full"]
    assert (folder / "a").exists() and (folder / "b").exists()


@pytest.mark.parametrize("opponent", ["random", "first"])  # refereed in this thread, and in an arena
def test_a_stop_ends_the_bots_and_their_children(folder, opponent):
    stop = Stop()
    while_it_waits(folder, stop.set)
    with pytest.raises(Stopped):
        play("stuck", opponent, stop=stop)
    assert len(bots.started(folder)) >= 3  # which the fixture finds ended


def test_a_bots_children_end_with_it_but_not_with_its_opponent(folder):
    games = play("stuck", "deserting", book=[()], draw_after=2)
    assert [(game["claimed"], game["length"]) for game in games] == [("Altair", 1), ("Ezio", 0)]
    assert (len(bots.started(folder)), len(bots.alive(folder))) == (3 + 2 * 2, 3)


def test_a_referee_that_dies_leaves_no_bot(folder):
    def kill_the_arena():
        [waiting] = folder.glob("waits-*")
        psutil.Process(int(waiting.name.removeprefix("waits-"))).parents()[1].kill()

    while_it_waits(folder, kill_the_arena)
    with pytest.raises(TictacError, match="the referee's process died"):
        play("stuck", "first")


def test_search_keeps_to_a_clock_and_does_not_lose_to_chance():
    games = play("search", "random", size=9, book=[(41,)], clock="0/0.05")
    assert [game["verdict"] for game in games] == ["Altair", "Ezio"]


def test_drawn_openings_are_level_and_follow_from_the_seed():
    match = Match.of(["random", "classic"])
    openings = [draw_opening(match, number) for number in range(8)]
    assert len(set(openings)) == 8
    for opening in openings:
        assert 40 <= best_move(board_after(15, opening), k=5, nodes=10_000).estimate <= 60
    assert draw_opening(Match.of(["search", "classic"], games=2), 3) == openings[3]
    assert draw_opening(Match.of(["random", "classic"], seed=1), 3) not in openings
    for size, k in ((3, 3), (4, 3), (5, 5)):
        opening = draw_opening(Match.of(["random", "classic"], size=size, k=k), 0)
        assert judge(size, opening, k).verdict == "Unfinished"
