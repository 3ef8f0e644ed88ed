"""Requests a second of `/api/move` on 3×3, against a route that does nothing in the same server.

The server remembers replies on 3×3, so the first pass through the positions has a ratio of its own.

python -m benchmarks.web.throughput
"""

import json
import random
import selectors
import socket
import sys
import time
from itertools import cycle
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.web.harness import serving, wait_until_idle
from tictac import Status, best_move

CONNECTIONS = 16
ROUNDS, SECONDS_PER_ROUND = 10, 1.5


def serve_with_an_empty_route():
    from tictac_producer import Client
    from tictac_producer.web import server
    from tictac_producer.web.app import create_app
    from tictac_producer.web.policy import Policy

    async def empty():
        return {}

    app = create_app(Client(), Policy())
    app.add_api_route("/empty", empty)
    app.router.routes.insert(0, app.router.routes.pop())  # first, so that it pays nothing for routing
    listener = server.listen("127.0.0.1", 0, beyond_loopback=False)
    print(server.url_of(listener), file=sys.stderr, flush=True)
    server.run(app, listener)


def open_positions():
    """Every position of a 3×3 game that has a move to make, with the library's answer."""
    answers, unseen = {}, [(0,) * 9]
    while unseen:
        if (tiles := unseen.pop()) not in answers:
            answers[tiles] = answer = best_move([tiles[:3], tiles[3:6], tiles[6:]], rules="score")
            if answer.status is Status.MOVE:
                mark = {"X": 3, "O": 5}[answer.player]
                unseen += [(*tiles[:cell], mark, *tiles[cell + 1 :]) for cell in range(9) if not tiles[cell]]
    return {tiles: answer for tiles, answer in answers.items() if answer.status is Status.MOVE}


def move_exchanges():
    """Requests, each with bytes that its answer must hold."""
    exchanges = []
    for tiles, answer in open_positions().items():
        board = json.dumps([tiles[:3], tiles[3:6], tiles[6:]])
        body = json.dumps({"board": board, "player": {"X": 3, "O": 5}[answer.player]})
        head = "POST /api/move HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
        request = f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        exchanges.append((request, b'{"pivot":{"x":%d,"y":%d}' % (answer.col, answer.row)))
    random.Random(0).shuffle(exchanges)
    return exchanges


def load(server, exchanges, seconds=SECONDS_PER_ROUND):
    """Requests a second, and the server's CPU time for each. Plain sockets keep the client cheap."""
    selector = selectors.DefaultSelector()
    expected, received, answered = {}, {}, 0

    def ask(connection):
        if time.perf_counter() - started < seconds and (exchange := next(exchanges, None)):
            request, expected[connection] = exchange
            received[connection] = b""
            connection.sendall(request)
        else:
            selector.unregister(connection)
            connection.close()

    started, cpu_before = time.perf_counter(), sum(server.process.cpu_times()[:2])
    for _ in range(CONNECTIONS):
        connection = socket.create_connection((server.base_url.host, server.base_url.port))
        selector.register(connection, selectors.EVENT_READ)
        ask(connection)
    while selector.get_map():
        for (connection, *_), _ in selector.select():
            received[connection] += (piece := connection.recv(4096))
            assert piece, "the server hung up"
            if (answer := received[connection]).endswith(b"}"):
                assert answer.startswith(b"HTTP/1.1 200") and expected[connection] in answer, answer
                answered += 1
                ask(connection)
    cpu = sum(server.process.cpu_times()[:2]) - cpu_before
    return answered / (time.perf_counter() - started), cpu / answered


def compare(server, name, batches):
    """Each batch of moves takes turns with the empty route."""
    empty = cycle([(b"GET /empty HTTP/1.1\r\nHost: localhost\r\n\r\n", b"\r\n\r\n{}")])
    rounds = [(load(server, empty), load(server, batch)) for batch in batches]
    for route, results in zip(("empty route", name), zip(*rounds, strict=True), strict=True):
        rate, cpu = map(median, zip(*results, strict=True))
        print(f"{route:12} {rate:7,.0f} requests/s {cpu * 1e6:5.0f} µs of server CPU each")
    ratios = [move[0] / bare[0] for bare, move in rounds]
    print(f"ratio: median {median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}")


def main():
    moves = move_exchanges()
    with TemporaryDirectory() as folder, serving(folder, (__spec__.name, "serve")) as server:
        print(f"first answer {server.start_seconds:.1f} s after the start; {len(moves):,} positions in turn")
        wait_until_idle(server)
        compare(server, "first sight", [iter(moves[start::ROUNDS]) for start in range(ROUNDS)])
        compare(server, "remembered", [cycle(moves)] * ROUNDS)


if __name__ == "__main__":
    serve_with_an_empty_route() if sys.argv[1:] == ["serve"] else main()
