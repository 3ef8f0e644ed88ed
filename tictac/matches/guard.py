"""The parent of a bot's process, which leaves nothing of it behind: python guard.py LIFELINE COMMAND…

LIFELINE is the descriptor of a socket to the referee. On it the guard writes two lines: the id of the bot's
process, and in the end its exit status. The bot is killed when the socket closes, as it does if the referee
dies. However the bot ends, its descendants are killed then. On Linux that includes those that have left its
process group. This file imports nothing of tictac, so that it starts quickly.
"""

import ctypes
import os
import signal
import sys
import threading
from contextlib import suppress

_SET_PDEATHSIG, _SET_CHILD_SUBREAPER = 1, 36  # Linux's options of prctl


def main(lifeline: int, command: list[str]) -> None:
    os.set_inheritable(lifeline, False)
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # those for the group are the bot's
    _prctl(_SET_CHILD_SUBREAPER, 1)  # orphans among its descendants become its children
    bot = os.fork() or _become(command)
    os.closerange(0, 3)  # so that the pipes close with the bot
    threading.Thread(target=_kill_when_closed, args=(lifeline, bot), daemon=True).start()
    _report(lifeline, bot)
    while (ended := os.wait())[0] != bot:
        pass
    while killed := list(filter(_kill, _children())):
        for child in killed:
            os.waitpid(child, 0)  # after which its own children are ours
    _report(lifeline, os.waitstatus_to_exitcode(ended[1]))
    os.killpg(0, signal.SIGKILL)


def _become(command: list[str]) -> int:
    """Replace this process by the bot, with its signals as a shell would leave them."""
    _prctl(_SET_PDEATHSIG, signal.SIGKILL)  # in case the guard is killed too
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    try:
        os.execvp(command[0], command)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value))


def _report(lifeline: int, number: int) -> None:
    with suppress(OSError):  # the referee has gone
        os.write(lifeline, b"%d\n" % number)


def _kill_when_closed(lifeline: int, bot: int) -> None:
    with suppress(OSError):
        os.read(lifeline, 1)
    _kill(bot)


def _kill(process: int) -> bool:
    """False if it has gone, or has become another user's."""
    with suppress(OSError):
        os.kill(process, signal.SIGKILL)
        return True
    return False


def _children() -> list[int]:
    """Those of this process, where /proc shows them."""
    found = []
    with suppress(OSError):
        os.waitpid(-1, os.WNOHANG)  # which raises if there is none, as mostly
        for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208, as pathlib is slow to import
            with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:  # noqa: PTH123
                if int(file.read().rpartition(b") ")[2].split()[1]) == os.getpid():
                    found.append(int(name))
    return found


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
