"""The server's peak memory over a 1 GB upload, which it also judges, and a 10-million-row export. Linux only.

python -m benchmarks.web.memory [--form] [--jsonl]
"""

import argparse
import time
from contextlib import suppress
from itertools import islice
from tempfile import TemporaryDirectory

from benchmarks.web.harness import ended, games, peak_bytes, serving, wait_until_idle

SMALL_GAMES, LARGE_GAMES = 10_000_000, 540_000


class Dropped(Exception):
    pass


def report(server, what, started):
    peak = peak_bytes(server)
    print(f"{what:48} {time.perf_counter() - started:6.1f} s, peak {peak / 1e6:.0f} MB", flush=True)


def upload(server, blocks, as_form):
    headers = {}
    if as_form:
        start = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="games.txt"\r\n\r\n'
        blocks = [start, *blocks, b"\r\n--edge--\r\n"]
        headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    return server.post("/api/jobs", content=iter(blocks), headers=headers).raise_for_status().json()["job"]


def drop_an_upload(server, blocks):
    def breaking_off():
        yield from blocks
        raise Dropped

    with suppress(Dropped):
        server.post("/api/jobs?name=dropped", content=breaking_off())
    newest = server.get("/api/jobs?order=newest").json()["records"][0]
    assert newest["name"] == "dropped"
    state = ended(server, newest["job"])["state"]
    assert state == "failed", state
    print(f"an upload dropped after {sum(map(len, blocks)) / 1e6:.0f} MB shows as {state}")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--form", action="store_true", help="upload a multipart form, not a raw body")
    parser.add_argument("--jsonl", action="store_true", help="export JSON Lines, not CSV")
    asked = parser.parse_args()
    blocks = games(SMALL_GAMES, 3, 100_000) + games(LARGE_GAMES, 20, 2000)
    count, format = SMALL_GAMES + LARGE_GAMES, "jsonl" if asked.jsonl else "csv"
    with TemporaryDirectory() as folder:
        with serving(folder) as server:
            started = time.perf_counter() - server.start_seconds
            wait_until_idle(server)
            report(server, "started, with the engine loaded", started)
            started = time.perf_counter()
            job = upload(server, blocks, asked.form)
            report(server, f"{sum(map(len, blocks)) / 1e9:.2f} GB uploaded", started)
            done = ended(server, job)
            assert (done["state"], done["verdicts"], done["rejects"]) == ("done", count, 0), done
            report(server, f"and its {count:,} games judged", started)
        with serving(folder) as server:
            started = time.perf_counter()
            with server.stream("GET", "/api/verdicts", params={"job": job, "format": format}) as export:
                rows = sum(piece.count(b"\n") for piece in export.iter_raw()) - (format == "csv")
            assert rows == count, rows
            report(server, f"{rows:,} rows of {format} from a new server", started)
            for _ in range(30):
                with server.stream("GET", "/api/verdicts", params={"job": job, "format": format}) as export:
                    sum(map(len, islice(export.iter_raw(), 100)))
            report(server, "and 30 exports that were cut off", started)
            drop_an_upload(server, blocks[:10])


if __name__ == "__main__":
    main()
