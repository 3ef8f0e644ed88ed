"""Five in a row against any engine that speaks the Gomocup protocol, or against ours with other constants.

    python -m benchmarks.engine.match PATH --their-nodes 20000
    python -m benchmarks.engine.match PATH --clock 0/0.5
    python -m benchmarks.engine.match self --nodes 20000 --set history_weight=0 --sprt 0,10

It declares the bots, and passes any other option on to `tictac match`. With `--folder` the games are kept
there, and `tictac wait 1` in that folder resumes the match.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.engine.brains import ALTERED, declare
from tictac_producer import Client

OPENINGS = Path(__file__).parents[3] / "shared" / "truth" / "15x15-openings.txt"


def declare_both(arguments, folder):
    """Return the names of ours and theirs."""
    if arguments.opponent == "self":
        options = {name: int(value) for name, value in (each.split("=") for each in arguments.set)}
        options |= {"weights": arguments.weights.resolve()} if arguments.weights else {}
        declare(folder, altered={"python": ALTERED, "options": options}, unaltered={"python": ALTERED})
        return "altered", "unaltered"
    program, *words = shlex.split(arguments.opponent)
    command = [Path(shutil.which(program) or program).absolute(), *words]
    # Under a budget in nodes, a table that it kept from other games would be all that differs between runs.
    declare(folder, theirs={"command": command, "restart": bool(arguments.their_nodes)})
    return "search", "theirs"


def milliseconds_a_move(games, name):
    spent = moves = 0
    for game in games:
        side = game.ezio_name == name
        spent += int(game.tags["ezio_ms" if side else "altair_ms"])
        moves += sum(number % 2 == side for number in range(game.book or 0, game.length))
    return spent / moves


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("opponent", help="an engine's command, or self")
    parser.add_argument("--their-nodes", type=int, help="a move")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=N", help="to try against self")
    parser.add_argument("--weights", type=Path, help="to try against self")
    parser.add_argument("--folder", type=Path, help="for the database and the file of bots")
    arguments, options = parser.parse_known_args()
    if arguments.opponent != "self" and OPENINGS.exists():  # not those that the engine was tuned on
        options = ["--openings", OPENINGS, "--games", "200", *options]
    with tempfile.TemporaryDirectory() as scratch:
        (folder := arguments.folder or Path(scratch)).mkdir(exist_ok=True)
        ours, theirs = declare_both(arguments, folder)
        theirs += f":nodes={arguments.their_nodes}" * bool(arguments.their_nodes)
        database = f"sqlite:///{folder / 'tictac.db'}"
        tictac = [sys.executable, "-m", "tictac_producer", "--database", database, "--broker", ""]
        if status := subprocess.run([*tictac, "match", ours, theirs, *options]).returncode:
            sys.exit(status)
        with Client(database, "") as client:
            games = list(client.games(next(client.jobs(newest_first=True))))
        print("ms a move:", *(f"{name} {milliseconds_a_move(games, name):.1f}" for name in (ours, theirs)))


if __name__ == "__main__":
    main()
