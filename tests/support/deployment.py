"""A tictac installation as a user has it: real commands and worker processes on one database."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import psutil
import psycopg

from tests.support import forking
from tests.support.servers import eventually
from tictac_db.queue.installation import identifier
from tictac_producer import Client

TICTAC = (sys.executable, "-m", "tictac_producer")
TOKEN = "open-sesame"


class Deployment:
    """`settings` are environment variables without their TICTAC_ prefix."""

    forks = False  # whether its processes come from `forking.py`, as in most tests but in no benchmark
    rigged = (sys.executable, Path(__file__).with_name("rigged.py"))

    def __init__(self, folder, database=None, broker=None, **settings):
        self.folder = Path(folder)
        self.database = database or f"sqlite:///{self.folder / 'tictac.db'}"
        self.broker = broker
        settings = {"DATABASE_URL": self.database, "BROKER_URL": broker or "", **settings}
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("TICTAC_")
        }
        self.environment |= {f"TICTAC_{name}": str(value) for name, value in settings.items()}
        self.client = self.direct = Client(self.database, broker or "")
        self.processes = []

    def go_remote(self, *flags):
        """Start the service. From here on, `client` and the commands work through it, as an admin."""
        self.environment["TICTAC_API_TOKEN"] = TOKEN
        self.service = self.start("serve", "--port", 0, *flags)

        def address():
            assert self.service.poll() is None, self.service.log()
            return re.search(r"serving on (\S+)", self.service.log())

        self.server = self.environment["TICTAC_SERVER"] = eventually(address, "the service to start")[1]
        self.client = Client(server=self.server, token=TOKEN)
        return self

    def run(self, *arguments, status=0, stdin="", **options):
        """Run a command to its end. It must exit with `status`, and never with a traceback."""
        command = [*TICTAC, *map(str, arguments)]
        given = {"cwd": self.folder, "env": self.environment, "input": stdin}
        if self.forks and not options:
            done = forking.run(command, **given)
        else:
            done = subprocess.run(command, capture_output=True, text=True, **given, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    def records(self, *arguments, **options):
        lines = self.run(*arguments, "--format", "jsonl", **options).stdout.split("\n")
        return [json.loads(line) for line in lines if line]

    def start(self, *arguments, program=None, stdin=None):
        """Start a command that obeys `rig`, in a process group of its own."""
        log = self.folder / f"process-{len(self.processes)}.log"
        command = [*(program or self.rigged), *map(str, arguments)]
        given = {"cwd": self.folder, "env": self.environment}
        with open(os.devnull) as nothing, log.open("wb") as output:
            if self.forks and command[0] == sys.executable and command[1] != "-c" and not stdin:
                process = forking.Fork(command, streams=(nothing, output, output), **given)
            else:
                streams = {"stdin": stdin or nothing, "stdout": output, "stderr": output}
                process = subprocess.Popen(command, start_new_session=True, **streams, **given)
        process.log = log.read_text
        self.processes.append(process)
        return process

    def start_script(self, code):
        return self.start(program=(sys.executable, self.write("script.py", code)))

    def start_workers(self, count=1, *arguments, concurrency=1):
        """Returns once they have all announced themselves."""
        if not self.forks:
            _compile_once()
        known = self.live_workers()
        workers = [self.start("worker", "--concurrency", concurrency, *arguments) for _ in range(count)]

        def announced():
            assert all(worker.poll() is None for worker in workers), workers[0].log()
            return len(self.live_workers() - known) >= count

        eventually(announced, "the workers to start", seconds=200)
        return workers

    def live_workers(self):
        return {worker.worker for worker in self.direct.workers()}

    def queue_key(self, queue):
        """The key of a queue in Redis."""
        return f"tictac:{identifier(self.direct._database)}:{queue}"

    def rig(self, **behaviour):
        """See `rigged.py`. It takes effect in running processes too."""
        draft = self.folder / "rig.draft"
        draft.write_text(json.dumps(behaviour))
        draft.replace(self.folder / "rig.json")

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def sql(self, statement):
        """Straight from the driver, as a user's own program would."""
        if self.database.startswith("sqlite"):
            connection = sqlite3.connect(
                self.database.removeprefix("sqlite:///"), timeout=60, isolation_level=None
            )
        else:
            connection = psycopg.connect(self.database, autocommit=True)
        with closing(connection):
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def close(self):
        for process in self.processes:
            if process.poll() is None:
                signal_group(process, signal.SIGKILL)
            process.wait()
        self.client.close()
        self.direct.close()


@cache
def _compile_once():
    """Or else every test's workers would begin to compile, and none would last until it is done."""
    subprocess.run([sys.executable, "-m", "tictac_worker.warming"], check=True, capture_output=True)


def signal_group(process, number):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, number)


def pool_of(worker):
    return [
        child for child in psutil.Process(worker.pid).children() if child.status() != psutil.STATUS_ZOMBIE
    ]
