"""How soon each view of the page has content, and all of it, beside the last release.

python -m benchmarks.web.views [GAMES]
"""

import io
import random
import shutil
import sys
import time
from contextlib import ExitStack
from statistics import median

import psutil
from playwright.sync_api import sync_playwright

from benchmarks.bench import Bench
from tests.producer.web.conftest import CHROMIUMS, QUIET
from tests.producer.web.server import Server
from tictac.generating import random_archive

DISTINCT, GAMES, ROUNDS = 10_000, 10_000_000, 3

# For each view: its address, what counts as its first content, and what both versions must show alike.
VIEWS = {
    "jobs": ("/", "tbody tr", "tbody a"),
    "games": ("/jobs/1", "tbody tr", ".total"),
    "filtered games": ("/jobs/1?player=bot-3&verdict=Ezio", "tbody tr", ".total, .heat .warm"),
    "all jobs": ("/explore", "tbody tr", ".total"),
    "players": ("/jobs/1?tab=players", ".heading h1", ".crosstable td a"),
    "openings": ("/jobs/1?tab=openings&moves=5-1", "tbody tr", ".total"),
    "a game": ("/jobs/1/games/9000", ".chips", ".headline"),
}
COMPLETE = "() => !document.querySelector('.loading') && !/Counting/.test(document.body.textContent)"


def write_league(path, games):
    """A table of 3×3 games between twenty players. Its rows repeat, which saves making them."""
    rng, rows = random.Random(1), io.StringIO()
    for line in b"".join(random_archive(DISTINCT, 3, seed=1)).decode().splitlines():
        altair, ezio = rng.sample(range(20), 2)
        rows.write(f"bot-{altair},bot-{ezio},3,{line[2:]}\n")
    with path.open("w") as file:
        file.writelines(["altair,ezio,size,moves\n", *[rows.getvalue()] * (games // DISTINCT)])


def visit(page, server, address, first, compared):
    """The seconds until the first content and until all of it, and the texts that are compared."""
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(f"{server.url}/#{address}", wait_until="commit")
    page.wait_for_function("first => document.querySelector(first)", arg=first)
    shown = time.perf_counter() - started
    page.wait_for_function(COMPLETE)
    return shown, time.perf_counter() - started, sorted(page.locator(compared).all_text_contents())


def main(games=GAMES):
    with Bench() as bench, ExitStack() as stack:
        write_league(league := bench.folder / "league.csv", games)
        servers = []
        for release in (False, True):
            site = bench.laptop(release)
            site.run("submit", league)
            servers.append(server := Server(site))
            stack.callback(server.stop)
            assert server.read("/api/jobs/1")["verdicts"] == games
            while psutil.Process(server.process.pid).cpu_percent(0.5) > 5:  # it loads the engine
                pass
        chromium = next(filter(None, map(shutil.which, CHROMIUMS)))
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium, args=QUIET)
        page = browser.new_page(bypass_csp=True)
        page.set_default_timeout(600_000)
        print(f"{games:,} games: medians of {ROUNDS} visits, now and in the release")
        for name, view in VIEWS.items():
            _, *rounds = ([visit(page, server, *view) for server in servers] for _ in range(ROUNDS + 1))
            assert all(now[2] and now[2] == then[2] for now, then in rounds), f"the versions differ in {name}"
            first, first_then, whole, whole_then = (
                median(each[version][part] for each in rounds) for part in (0, 1) for version in (0, 1)
            )
            print(
                f"{name:15} first content {first:.2f} s and {first_then:.2f} s; "
                f"all of it {whole:.2f} s and {whole_then:.2f} s, {whole / whole_then:.2f} times"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
