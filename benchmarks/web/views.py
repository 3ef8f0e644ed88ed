"""How soon each view of the page has content, with 10 million stored games and with 10,000.

python -m benchmarks.web.views
"""

import io
import random
import shutil
import time
from contextlib import ExitStack
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.web.harness import ended, serving, wait_until_idle
from tictac.generating import random_archive

FEW, MANY, ROUNDS = 10_000, 10_000_000, 3
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# For each view: its address, and what counts as its first content.
VIEWS = {
    "jobs": ("/", "tbody tr"),
    "games": ("/jobs/1", "tbody tr"),
    "filtered games": ("/jobs/1?player=bot-3&verdict=Ezio", "tbody tr"),
    "all jobs": ("/explore", "tbody tr"),
    "players": ("/jobs/1?tab=players", ".heading h1"),
    "openings": ("/jobs/1?tab=openings&moves=5-1", "tbody tr"),
    "a game": ("/jobs/1/games/9000", ".chips"),
}


def league(games):
    """A table of 3×3 games between twenty players. Its rows repeat, which saves making them."""
    rng, rows = random.Random(1), io.StringIO()
    for line in b"".join(random_archive(FEW, 3, seed=1)).decode().splitlines():
        altair, ezio = rng.sample(range(20), 2)
        rows.write(f"bot-{altair},bot-{ezio},3,{line[2:]}\n")
    return iter([b"altair,ezio,size,moves\n", *[rows.getvalue().encode()] * (games // FEW)])


def visit(page, server, address, first):
    """The seconds until the first content, and until all of it."""
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(f"{server.base_url}/#{address}", wait_until="commit")
    page.wait_for_function("first => document.querySelector(first)", arg=first)
    shown = time.perf_counter() - started
    page.wait_for_function(
        "() => !document.querySelector('.loading') && !/Counting/.test(document.body.textContent)"
    )
    return shown, time.perf_counter() - started


def main():
    with ExitStack() as stack:
        servers = {}
        for games in (FEW, MANY):
            servers[games] = server = stack.enter_context(serving(stack.enter_context(TemporaryDirectory())))
            job = server.post("/api/jobs", content=league(games)).json()["job"]
            assert ended(server, job)["verdicts"] == games
            wait_until_idle(server)
        chromium = stack.enter_context(sync_playwright()).chromium
        page = chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page(bypass_csp=True)
        page.set_default_timeout(600_000)
        for name, view in VIEWS.items():
            rounds = [[visit(page, server, *view) for server in servers.values()] for _ in range(ROUNDS + 1)][
                1:
            ]
            (few, few_whole), (many, many_whole) = (
                [median(times) for times in zip(*visits, strict=True)] for visits in zip(*rounds, strict=True)
            )
            print(
                f"{name:15} first content {few:.2f} s and {many:.2f} s, {many / few:.2f} times; "
                f"all of it {few_whole:.2f} s and {many_whole:.2f} s"
            )


if __name__ == "__main__":
    main()
