"""Health, a colleague's query and the server's memory, while 100 slow queries are open. Linux only.

python -m benchmarks.web.crowd [--games N] [--seconds N]
"""

import argparse
import selectors
import socket
import time
from contextlib import ExitStack
from itertools import cycle, islice, product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event, Thread

from benchmarks.web.harness import ended, peak_bytes, serving, wait_until_idle
from benchmarks.web.views import write_league

OPEN = 100
QUERIES = ["/api/players", "/api/games?format=parquet", "/api/games?format=csv&sort=length"]
CALLERS = [1, 20]


def new_token(server, name, role="read"):
    made = server.post("/api/tokens", json={"name": name, "role": role}).raise_for_status()
    return f"Bearer {made.json()['token']}"


def keep_open(server, path, tokens, enough, answered):
    """Read the answers as they come, and ask again for each that ends."""
    with selectors.DefaultSelector() as selector, ExitStack() as connections:

        def ask(token):
            connection = connections.enter_context(
                socket.create_connection(("127.0.0.1", server.base_url.port))
            )
            connection.sendall(f"GET {path} HTTP/1.0\r\nAuthorization: {token}\r\n\r\n".encode())
            selector.register(connection, selectors.EVENT_READ, (token, bytearray()))

        for token in islice(cycle(tokens), OPEN):
            ask(token)
        while not enough.is_set():
            for (connection, _, _, (token, start)), _ in selector.select(0.1):
                start += (piece := connection.recv(1 << 20))[: 12 - len(start)]
                if not piece:
                    answered.append(bytes(start))
                    selector.unregister(connection)
                    connection.close()
                    ask(token)


def timed(server, path):
    started = time.perf_counter()
    server.get(path).raise_for_status()
    return time.perf_counter() - started


def measure(server, path, tokens, seconds):
    wait_until_idle(server)
    health, colleague, answered, enough = [], [], [], Event()
    crowd = Thread(target=keep_open, args=(server, path, tokens, enough, answered))

    def colleague_asks():
        while not enough.wait(1):
            colleague.append(timed(server, "/api/verdicts?limit=10"))

    threads = [crowd, Thread(target=colleague_asks)]
    for thread in threads:
        thread.start()
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        health.append(timed(server, "/healthz"))
        time.sleep(0.1)
    enough.set()
    crowd.join()
    hung_up = time.perf_counter()
    wait_until_idle(server)
    idle = time.perf_counter() - hung_up
    threads[1].join()
    assert set(answered) <= {b"HTTP/1.1 200"}, set(answered)
    print(
        f"{len(tokens):2} callers, {path}: {len(answered)} answered\n"
        f"    /healthz median {median(health):.3f} s, worst {max(health):.3f} s; "
        f"a colleague's page at worst {max(colleague):.2f} s; peak {peak_bytes(server) / 1e6:.0f} MB; "
        f"idle {idle:.1f} s after all hung up",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--games", type=int, default=10_000_000)
    parser.add_argument("--seconds", type=float, default=20, help="for each crowd")
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        write_league(league := Path(folder, "league.csv"), asked.games)
        with serving(folder) as server, league.open("rb") as games:
            job = server.post("/api/jobs?file=league.csv", content=games).json()["job"]
            assert ended(server, job)["verdicts"] == asked.games
            server.headers["Authorization"] = admin = new_token(server, "colleague", "admin")
            tokens = [new_token(server, f"heavy-{number}") for number in range(max(CALLERS))]
        for path, callers in product(QUERIES, CALLERS):
            with serving(folder) as server:
                server.headers["Authorization"] = admin
                measure(server, path, tokens[:callers], asked.seconds)


if __name__ == "__main__":
    main()
