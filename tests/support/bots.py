"""Bots for matches, good and bad. `install` puts this file and a bots.toml for it in a folder.

Run as a program, it speaks the Gomocup protocol, and misbehaves as its argument says.
Each process leaves its id in the folder `started`. While a file `hold` exists, `waiting` and `stuck` wait.
"""

import hashlib
import json
import os
import queue
import random
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

FUNCTIONS = (
    "first last chance waiting stuck deserting chatty late raising taken outside wordy flooding suicidal"
)
PROGRAMS = "plain chatty late exiting taken outside wordy erring flooding once suggesting threaded"


def install(folder, more=""):
    shutil.copy(__file__, folder / "testbots.py")
    (folder / "started").mkdir(exist_ok=True)
    tables = [f'[{name}]\npython = "testbots:{name}"' for name in FUNCTIONS.split()]
    for name in PROGRAMS.split():
        tables.append(f"[pbrain-{name}]\ncommand = {json.dumps([sys.executable, '-S', 'testbots.py', name])}")
    (folder / "bots.toml").write_text("\n".join([*tables, more]))
    return folder / "bots.toml"


def started(folder):
    return [int(path.name) for path in (folder / "started").iterdir()]


def alive(folder):
    """The processes that run in the folder for a bot, whatever has become of their worker."""
    import psutil  # which the bots themselves cannot import

    found = psutil.process_iter(["cwd"])
    in_folder = {each.pid for each in found if each.info["cwd"] == str(folder)}  # a zombie has no folder
    return in_folder.intersection(started(folder))


def first(position, skipping=0):
    return position.blanks[min(skipping, len(position.blanks) - 1)]


def last(position):
    return position.blanks[-1]


def chance(position):
    return random.choice(position.blanks)


def waiting(position):
    """It takes no time of its own, so it can be late only through its worker."""
    if Path("hold").exists():
        Path(f"waits-{os.getpid()}").touch()
    while Path("hold").exists():
        time.sleep(0.01)
    return chance(position)


def stuck(position):
    """With a child and a daemon, and none will ever look at its input again."""
    child = subprocess.Popen(["sleep", "600"])
    Path(f"started/{child.pid}").touch()
    _start_daemon()
    return waiting(position)


def deserting(position):
    _start_daemon()
    os._exit(3)


def _start_daemon():
    """It is in a session of its own, and its parent has ended. Only on Linux can such a one be found."""
    script = "sleep 600 & : > started/$!"
    subprocess.run(["sh", "-c", script], start_new_session=sys.platform == "linux", check=True)


def chatty(position):
    print("OK\n1")
    Path("seen.json").write_text(
        json.dumps(vars(position) | {"board": position.board, "player": position.player})
    )
    position.moves.clear()
    sys.stdin.read()
    return [tile for row in position.board for tile in row].index(0) + 1


def late(position):
    time.sleep(600)


def raising(position):
    raise ValueError("no idea\x1b[2J")


def taken(position):
    return position.moves[0]


def outside(position):
    return 0


def wordy(position):
    return 1, 2


def flooding(position):
    while True:
        print("x" * 1000)


def suicidal(position):
    os.kill(os.getpid(), 9)


def _answer(manner, size, stones):
    x, y = next((x, y) for y in range(size) for x in range(size) if (x, y) not in stones)
    if manner == "exiting":
        sys.exit("out of ideas")
    if manner == "late":
        time.sleep(600)
    while manner == "flooding":
        print("MESSAGE", "x" * 1000)
    stones.add((x, y))
    return {
        "chatty": f"MESSAGE 9,9\r\nDEBUG x\r\n\r\nthinking\r\n{x} , {y}\r",
        "suggesting": f"SUGGEST {x},{y}",
        "taken": "1,1",
        "outside": f"{size},0",
        "wordy": "the middle",
        "erring": "ERROR no such rule",
    }.get(manner, f"{x},{y}")


def _think(questions, busy):
    """Like an engine's search thread, it has a little to do after its move, and is deaf until then."""
    while True:
        print(_answer("plain", *questions.get()), flush=True)
        hashlib.pbkdf2_hmac("sha256", b"", b"", 20_000)  # milliseconds of work without the GIL
        busy.clear()


def _speak(manner):
    size, stones = 0, set()
    if manner == "threaded":
        questions, busy = queue.Queue(), threading.Event()
        threading.Thread(target=_think, args=(questions, busy), daemon=True).start()
    with Path(f"heard-{manner}").open("a", buffering=1) as heard:
        for line in sys.stdin:
            heard.write(line)
            if manner == "threaded" and busy.is_set():
                continue
            command, *numbers = line.replace(",", " ").split()
            if command == "END" or (command == "START" and size and manner == "once"):
                return
            if command == "START":
                size, stones = int(numbers[0]), set()
                print("OK", flush=True)
            elif command.isdigit():
                stones.add((int(command), int(numbers[0])))
            elif command == "PLAY":
                print(",".join(numbers), flush=True)
            elif command != "INFO" and command != "BOARD":
                stones.update([tuple(map(int, numbers))] if numbers else [])
                if manner == "threaded":
                    busy.set()
                    questions.put((size, stones))
                else:
                    print(_answer(manner, size, stones), flush=True)


if __name__ in ("__main__", "testbots"):
    Path(f"started/{os.getpid()}").touch()
if __name__ == "__main__":
    _speak(sys.argv[1])
