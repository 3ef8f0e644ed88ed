"""Steps that a user takes on the page, and games to take them on."""

import csv
import io
import random
import shlex
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support.servers import eventually
from tictac import judge

WINDOW, PHONE = {"width": 1280, "height": 720}, {"width": 340, "height": 640}

HOSTILE = "<img src=x onerror=alert(1)>"
PLAYERS = ["Ann", "Bo & Co?", HOSTILE, "=Dee #1"]
FIELDS = [(3, 3), (3, 3), (3, 3), (4, 3), (4, 4)]

# Ezio answers none of Altair's threats along row 8.
GOMOKU = '{"size": 15, "k": 5, "moves": [113, 1, 114, 15, 115, 211, 116, 225, 117]}\n'


def league(games=400):
    """Random games between four players, on two sizes of field, one of them with two values of k."""
    rng, text = random.Random(1), io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["altair", "ezio", "size", "k", "round", "moves"])
    for number in range(games):
        size, k = rng.choice(FIELDS)
        moves = rng.sample(range(1, size**2 + 1), size**2)
        moves = moves[: judge(size, moves, k).decided_at]
        rows.writerow([*rng.sample(PLAYERS, 2), size, k, number % 3, " ".join(map(str, moves))])
    return text.getvalue()


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in members:
            archive.writestr(name, text)
    return buffer.getvalue()


def visit(page, server, address="/"):
    page.goto(f"{server.url}/#{address}")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def field(page, label):
    return page.get_by_label(label, exact=True).and_(page.locator("input, select"))


def marks(page):
    return page.locator(".stage .mark")


def tile(page, sector):
    return page.locator(f'.stage [data-sector="{sector}"]')


def choose(page, files, opener=None):
    """`files` is a path, or maps names to texts or bytes."""
    is_folder = isinstance(files, Path) and files.is_dir()
    with page.expect_file_chooser() as chooser:
        (opener or button(page, "Choose a folder" if is_folder else "Choose files")).click()
    if isinstance(files, dict):
        files = [
            {"name": name, "mimeType": "text/plain", "buffer": as_bytes(text)} for name, text in files.items()
        ]
    chooser.value.set_files(files)


def store(page, state="Done"):
    """Store the upload that is being previewed, and return its job's number."""
    button(page, "Store").click()
    expect(page.locator(".heading .badge")).to_have_text(state)
    return shown_job(page)


def named(server, name):
    return [job for job in server.records("jobs", limit=1000) if job["name"] == name]


def shown_job(page):
    return int(page.url.split("/jobs/")[1].split("?")[0])


def settled(page):
    """Wait until the view has all its content."""
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    expect(page.locator(".loading, .total:has-text('Counting')")).to_have_count(0)


def cells(page, table):
    """The texts of a table's rows."""
    found = page.get_by_role("table", name=table, exact=True)
    expect(found).to_be_visible()
    settled(page)
    return found.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def rows_of(page, table, key):
    """A table's rows by their text under the title `key`, each with its texts by title."""
    rows = cells(page, table)
    titles = page.get_by_role("table", name=table, exact=True).locator("thead th").all_text_contents()
    return {row[titles.index(key)]: dict(zip(titles, row, strict=True)) for row in rows}


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_text()


class Held:
    """Keeps the requests whose address fits a pattern waiting, `after` the first few, until `release`."""

    def __init__(self, page, pattern, after=0):
        self.page, self.routes, self.holding, self.free = page, [], True, after
        page.route(pattern, self._meet)

    def _meet(self, route):
        self.free -= 1
        self.routes.append(route) if self.holding and self.free < 0 else route.continue_()

    def wait(self):
        return eventually(lambda: self.page.wait_for_timeout(1) or self.routes, "a request")[-1]

    def release(self):
        self.holding = False
        for route in self.routes:
            route.continue_()


def as_commanded(server, page, name, *more, table=False):
    """The records of the command line that the page shows."""
    words = shlex.split(page.locator(".command code", has_text=f"tictac {name}").inner_text())[1:]
    if table:
        return server.deployment.run(*words, *more).stdout
    return server.deployment.records(*words, *more)
