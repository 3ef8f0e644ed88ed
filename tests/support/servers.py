"""PostgreSQL and Redis servers of the tests' own, which they may stop, restart and flush."""

import importlib.util
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

import psycopg
import redis

# For a PostgreSQL that never crashes, and has hundreds of databases, each of which autovacuum would visit.
THROWAWAY = ("--fsync=off", "--autovacuum=off", "--wal_level=minimal", "--max_wal_senders=0")


class ServerMissing(Exception):
    pass


def free_port():
    """Below the range that outgoing connections use, so that none takes it while its server restarts."""
    while True:
        port = 10_000 + secrets.randbelow(20_000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
                return port
            except OSError:
                continue


def eventually(condition, what="the condition", seconds=90):
    """Wait for a truthy result. The limit only ends a hang: it is no measure of speed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def _postgres_programs():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: int(path.parts[-3]))
    if not (initdb := debian[-1] if debian else shutil.which("initdb")):
        raise ServerMissing("PostgreSQL's initdb is not installed")
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self, port=None, arguments=("-c", "fsync=off"), user="postgres", password=None):
        self.programs = _postgres_programs()
        self.folder = Path(tempfile.mkdtemp(prefix="tictac-postgres-"))
        self.owner = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        self.port, self.arguments = port or free_port(), arguments
        self.login = f"{user}:{quote(password, safe='')}" if password else user
        self.running = False
        (self.folder / "password").write_text(password or "unused")
        if self.owner:
            shutil.chown(self.folder, self.owner)
        access = ["--auth", "scram-sha-256" if password else "trust", "--pwfile", "password"]
        self._run("initdb", "--no-sync", "-E", "UTF8", "--locale", "C", "-U", user, *access, "data")
        with (self.folder / "data/postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {self.port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n"
            )
        self.start()

    def start(self):
        self._run("pg_ctl", "start", "--wait", "-D", "data", "-l", "log", "-o", " ".join(self.arguments))
        self.running = True

    def stop(self, mode="fast"):
        """The mode `immediate` is a crash: the next start replays the log."""
        self._run("pg_ctl", "stop", "--wait", "-D", "data", "-m", mode)
        self.running = False

    def url(self, database="postgres"):
        return f"postgresql://{self.login}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, name=None, options=""):
        name = name or f"test_{secrets.token_hex(4)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def copy_of(self, template):
        return self.new_database(options=f"TEMPLATE {template}")

    def close(self):
        if self.running:
            self.stop("immediate")
        shutil.rmtree(self.folder)

    def _run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self.owner, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


class Redis:
    """It keeps nothing on disk, so a restart empties it."""

    def __init__(self, port=None, command=None, arguments=()):
        self.port = port or free_port()
        self.command = [*(command or self.usual_command()), *map(str, arguments)]
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis("127.0.0.1", self.port, retry=None)
        self.start()

    def usual_command(self):
        if not shutil.which("redis-server"):
            raise ServerMissing("redis-server is not installed")
        return ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        eventually(self._answers, "Redis to start")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        self.client.close()
        self.stop()

    def _answers(self):
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


class FakeRedis(Redis):
    def __init__(self):
        if not importlib.util.find_spec("lupa"):
            raise ServerMissing("fakeredis needs lupa, for the script that releases Celery's lock")
        super().__init__()

    def usual_command(self):
        server = f"fakeredis.TcpFakeServer(('127.0.0.1', {self.port}))"
        return [sys.executable, "-c", f"import fakeredis; {server}.serve_forever()"]
