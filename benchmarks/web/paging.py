"""The first and the last page of 5 million verdicts.

python -m benchmarks.web.paging
"""

import time
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.web.harness import ended, games, serving, wait_until_idle

GAMES, PAGE, REPEATS = 5_000_000, 100, 200


def main():
    with TemporaryDirectory() as folder, serving(folder) as server:
        job = server.post("/api/jobs", content=iter(games(GAMES, 3, 100_000))).json()["job"]
        assert ended(server, job)["verdicts"] == GAMES
        wait_until_idle(server)

        def page(**more):
            return server.get("/api/verdicts", params={"job": job, "limit": PAGE, **more}).json()

        # A cursor ends in the number of its game, which saves walking through 50,000 pages.
        stem = page()["next"].rpartition("-")[0]
        pages = {"first": ({}, 0)}
        for name, skipped in (("middle", GAMES // 2), ("last", GAMES - PAGE)):
            pages[name] = {"after": f"{stem}-{skipped}"}, skipped
        seconds = {name: [] for name in pages}
        for _ in range(REPEATS):
            for name, (place, skipped) in pages.items():
                started = time.perf_counter()
                found = page(**place)
                seconds[name].append(time.perf_counter() - started)
                assert [each["game"] - skipped for each in found["records"]] == list(range(1, PAGE + 1))
                assert (found["next"] is None) == (name == "last")
    for name, times in seconds.items():
        ratio = median(times) / median(seconds["first"])
        print(f"{name:6} page of {PAGE}: {median(times) * 1000:5.2f} ms, {ratio:.2f} times the first")


if __name__ == "__main__":
    main()
