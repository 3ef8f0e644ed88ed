"""A bot's process: questions with a deadline, a limit on its output, and an end that comes with ours."""

import os
import select
import signal
import socket
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep

from tictac.engine.stopping import Stop
from tictac.matches.referee import Forfeit, Killed, Spoilt
from tictac.rules import Termination

MAX_OUTPUT = 1 << 20  # bytes for one move, on stdout and stderr together
GRACE = 0.1  # seconds by which an answer may be late, as no clock is read at the very moment
STALL = 0.5  # seconds for which the referee may stand still, or a tenth of the time allowed if that is more

# The referee notices its own delays by looking at its clock after each hundredth of the time allowed.
_SHORTEST_SLICE, _LONGEST_SLICE = 0.05, 0.5
_SETTLING = 1.0  # seconds; a bot whose threads go on for longer after its move thinks on the other's time
_ERRORS_KEPT = 600  # bytes
_SECRETS = ("TICTAC_DATABASE_URL", "TICTAC_BROKER_URL", "TICTAC_API_TOKEN", "PGPASSWORD", "CELERY_BROKER_URL")
_STOPPING_SIGNALS = (1, 2, 9, 15)  # SIGHUP, SIGINT, SIGKILL and SIGTERM, some of which Windows cannot name
_GUARD = sys.executable, "-I", "-S", str(Path(__file__).with_name("guard.py"))


class BotProcess:
    """Runs a command under a guard, which ends it with this process. Raises OSError if no process starts."""

    def __init__(self, command: Sequence[str], folder: Path) -> None:
        environment = {name: value for name, value in os.environ.items() if name not in _SECRETS}
        self._lifeline, theirs = socket.socketpair()
        with theirs:
            self._guard = process = subprocess.Popen(
                [*_GUARD, str(theirs.fileno()), *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=folder,
                env={"PYTHONHASHSEED": "0", **environment},  # sets of texts keep one order
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        self._reports = self._lifeline.makefile("rb")
        self._threads = Path("/proc", self._reports.readline().decode().strip(), "task")
        assert process.stdin and process.stdout and process.stderr
        self._input, self._output = process.stdin.fileno(), process.stdout.fileno()
        os.set_blocking(self._input, False)
        self._poll = select.poll()
        for stream in (process.stdout, process.stderr):
            self._poll.register(stream, select.POLLIN)
        self._lines: deque[bytes] = deque()
        self._partial = self._errors = b""
        self._settles = True
        self.stop = Stop()
        self.seconds = 0.0  # that it has taken since the last question, less our own delays

    def ask(self, question: bytes, seconds: float) -> None:
        """Send a question, and allow so long for the lines that answer it."""
        self.seconds, self._allowed, self._received, self._looked_at = 0.0, seconds, 0, monotonic()
        self._slice = min(max(seconds / 100, _SHORTEST_SLICE), _LONGEST_SLICE)
        self.tell(question)

    def tell(self, text: bytes) -> None:
        try:
            os.write(self._input, text)
        except BrokenPipeError:
            pass  # reading finds out how it has ended
        except BlockingIOError:
            raise Forfeit(Termination.CRASH, "does not read its input") from None

    def read_line(self) -> bytes:
        """Raises Forfeit if the bot is late, floods its output or ends, and Spoilt if we stood still."""
        while not self._lines:
            ready = self._poll.poll(1000 * self._slice)
            self._keep_time()
            is_open = self._receive(ready) if ready else self._guard.poll() is None
            if not is_open and not self._lines:
                raise self._crash()
        return self._lines.popleft()

    def settle(self) -> None:
        """Wait until no thread of the bot runs, or waits for a core or the disk, where Linux shows that.

        A bot is never waited for again once it was seen with one thread, or was still busy at the deadline.
        """
        deadline = monotonic() + _SETTLING
        while self._settles:
            states = []
            with suppress(OSError):
                for thread in self._threads.iterdir():
                    states.append((thread / "stat").read_bytes().rpartition(b") ")[2][:1])
            self._settles = len(states) > 1 and monotonic() < deadline
            if not {b"R", b"D"}.intersection(states):
                return
            sleep(0.0005)

    def error_output(self) -> str:
        """Its last lines, as one."""
        lines = self._errors.decode(errors="replace").splitlines()[len(self._errors) == _ERRORS_KEPT :]
        words = " | ".join(line.strip() for line in lines if line.strip(" ^~"))
        return words or self._errors.decode(errors="replace").strip()

    def close(self, *, at_once: bool) -> None:
        if not at_once:
            with suppress(Forfeit, subprocess.TimeoutExpired):
                self.tell(b"END\n")
                self._guard.wait(1)
        with self._guard, self._lifeline, self._reports, suppress(OSError):
            self._lifeline.shutdown(socket.SHUT_WR)
        with suppress(OSError):
            os.killpg(self._guard.pid, signal.SIGKILL)  # in case the guard was killed before it could

    def _keep_time(self) -> None:
        self.stop.check()
        now = monotonic()
        waited, self._looked_at = now - self._looked_at, now
        if waited > STALL and waited > self._allowed / 10:
            raise Spoilt(f"the worker stood still for {waited:.1f} seconds in the middle of a game")
        self.seconds += min(waited, self._slice)
        if self.seconds > self._allowed + GRACE:
            limit = max(self._allowed, 0)
            raise Forfeit(Termination.TIME, f"gave no answer within {limit:.3g} seconds", self.seconds)

    def _receive(self, ready: Sequence[tuple[int, int]]) -> bool:
        """Read from the streams that are ready. False at the end of the bot's output."""
        is_open = True
        for stream, _ in ready:
            data = os.read(stream, 1 << 16)
            self._received += len(data)
            if not data:
                self._poll.unregister(stream)
                is_open &= stream != self._output
            elif stream == self._output:
                *lines, self._partial = (self._partial + data).replace(b"\r", b"\n").split(b"\n")
                self._lines.extend(lines)
            else:
                self._errors = (self._errors + data)[-_ERRORS_KEPT:]
        if self._received > MAX_OUTPUT:
            raise Forfeit(Termination.CRASH, "flooded its output", self.seconds)
        return is_open

    def _crash(self) -> Forfeit:
        status = None
        with suppress(subprocess.TimeoutExpired):
            guards_own = self._guard.wait(1)
            status = int(self._reports.readline() or guards_own)
        self._receive(self._poll.poll(0))
        if status is None:
            how = "closed its output"
        else:
            how = f"exited with status {status}" if status >= 0 else f"died of signal {-status}"
        # A shell or a Java machine that is stopped exits with 128 plus the signal's number.
        from_outside = any(status in (-number, 128 + number) for number in _STOPPING_SIGNALS)
        reason = ": ".join(filter(None, (how, self.error_output())))
        return (Killed if from_outside else Forfeit)(Termination.CRASH, reason, self.seconds)
