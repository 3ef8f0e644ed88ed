"""Real `tictac` processes that start in milliseconds, as forks of one that has loaded everything.

Importing the libraries and loading the compiled code takes two to four seconds, and the tests start a
thousand processes. A fork has its own folder, environment, streams, process group and exit status.
"""

import atexit
import gc
import json
import os
import pkgutil
import re
import runpy
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ("tictac", "tictac_db", "tictac_worker", "tictac_producer")
LEFT_OUT = re.compile(r"__main__|migrations|arrow|frames")  # scripts, and what would make each fork larger
LIBRARIES = (
    *("psutil", "psycopg", "sqlalchemy.dialects.postgresql", "sqlalchemy.dialects.sqlite", "alembic.command"),
    *("celery.apps.worker", "celery.worker.consumer", "celery.concurrency.prefork", "kombu.transport.redis"),
    *("httpcore", "certifi", "encodings.idna", "anyio._backends._asyncio", "uvicorn.lifespan.on"),
    *("uvicorn.loops.uvloop", "uvicorn.protocols.http.httptools_impl", "celery.events.state"),
)


class Fork:
    """Like subprocess.Popen with `start_new_session`. `command` is Python with a script or `-m module`."""

    def __init__(self, command, cwd, env, streams):
        self.args, self.returncode = list(map(str, command)), None
        self._reports, theirs = socket.socketpair()
        with theirs:
            parent = _parent(env.get("PYTHONPATH", ""))
            socket.send_fds(parent, [b"."], [each.fileno() for each in (theirs, *streams)])
        self._reports.sendall(json.dumps([self.args[1:], str(cwd), env]).encode() + b"\n")
        self.pid = self._report()

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._reports], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            with self._reports:
                self.returncode = self._report()
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _report(self):
        return int(self._reports.recv(10, socket.MSG_WAITALL))


def run(command, cwd, env, input):
    """Like subprocess.run with `capture_output` and `text`."""
    stdin, feeding = _pipe()
    printed, stdout = _pipe()
    said, stderr = _pipe()
    with stdin, stdout, stderr:
        process = Fork(command, cwd, env, (stdin, stdout, stderr))
    with printed, said, ThreadPoolExecutor(2) as readers:
        outputs = readers.map(lambda stream: stream.read(), (printed, said))
        try:
            with suppress(BrokenPipeError), feeding:
                feeding.write(input)
            return subprocess.CompletedProcess(command, process.wait(), *outputs)
        except BaseException:  # the test has timed out
            os.killpg(process.pid, signal.SIGKILL)
            raise


def _pipe():
    reading, writing = os.pipe()
    return open(reading), open(writing, "w")


@cache
def _parent(path):
    """The socket of a process that has loaded the tictac on this PYTHONPATH. It ends with the socket."""
    ours, theirs = socket.socketpair()
    with theirs:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TICTAC_")}
        environment |= {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": path}
        process = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, env=environment)
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


def _load():
    gc.disable()
    for library in LIBRARIES:
        import_module(library)
    for package in PACKAGES:
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
            if not LEFT_OUT.search(module.name):
                import_module(module.name)
    if Path(sys.modules["tictac"].__file__).parents[1] == ROOT:  # and not a release
        import_module("tests.support.rehearsal").rehearse()
    gc.freeze()
    gc.enable()


def _fork_on_request():
    """Returns only in a fork, with its request. The parent reports how each fork ends."""
    running = {}  # for each fork, where to report
    ended, on_end = socket.socketpair()
    on_end.setblocking(False)
    signal.set_wakeup_fd(on_end.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    with socket.socket(fileno=os.dup(0)) as requests, ended, on_end:
        while True:
            if ended in select.select([requests, ended], [], [])[0]:
                ended.recv(4096)
                _report_ends(running)
                continue
            if not (descriptors := socket.recv_fds(requests, 1, 4)[1]):
                os._exit(0)
            reports, *streams = descriptors
            if not (pid := os.fork()):
                break
            running[pid] = reports
            for stream in streams:
                os.close(stream)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.set_wakeup_fd(-1)
    for others in running.values():
        os.close(others)
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    with open(reports, "rb") as file:
        request = json.loads(file.readline())
        os.write(reports, b"%10d" % os.getpid())
    return request


def _report_ends(running):
    for pid in list(running):
        found, status = os.waitpid(pid, os.WNOHANG)
        if found:
            with suppress(OSError), open(running.pop(pid), "wb") as reports:
                reports.write(b"%10d" % os.waitstatus_to_exitcode(status))


def _become(arguments, folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdin, sys.stdout, sys.stderr = (
        open(0, closefd=False),  # noqa: SIM115
        open(1, "w", closefd=False),  # noqa: SIM115
        open(2, "w", buffering=1, closefd=False),  # noqa: SIM115
    )
    is_module = arguments[0] == "-m"
    sys.argv = arguments[is_module:]
    (runpy.run_module if is_module else runpy.run_path)(sys.argv[0], run_name="__main__")


def _exit():
    """The last exit handler. Taking a fork's modules apart would cost more than most commands do."""
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
        if isinstance(status, int):
            os._exit(status)


if __name__ == "__main__":
    status = None
    atexit.register(_exit)
    _load()
    try:
        _become(*_fork_on_request())
    except SystemExit as end:
        status = end.code
        raise
