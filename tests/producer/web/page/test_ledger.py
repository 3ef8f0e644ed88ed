"""Each game counts once, however the page brings it, also with PostgreSQL and Celery."""

import gzip
import re

import pytest
from playwright.sync_api import expect

from tests.conftest import start
from tests.producer.web.conftest import serving
from tests.producer.web.page.support import (
    button,
    cells,
    choose,
    field,
    league,
    link,
    named,
    store,
    tile,
    visit,
    zipped,
)
from tests.support.naive import archive_text, random_games
from tests.support.servers import Redis


def text(count, seed):
    return archive_text(random_games(count, seed, sizes=(5,)))


def lines(content, *span):
    return "".join(content.splitlines(keepends=True)[slice(*span)])


def drop(page, files):
    link(page, "Jobs").first.click()
    choose(page, files)


@pytest.fixture(scope="module")
def clustered(tmp_path_factory, postgres):
    """A server on PostgreSQL and Redis. The first test starts its worker."""
    with start(Redis) as redis:
        where = {"database": postgres.new_database(), "broker": redis.url}
        with serving(tmp_path_factory.mktemp("clustered"), **where) as server:
            yield server


def test_jobs_wait_for_a_worker_and_replace_outlasts_a_reload(clustered, page):
    site, log = clustered.deployment, text(20, seed=20)
    clustered.post("/api/jobs?file=kept.txt&k=4", content=log)
    visit(page, clustered)
    expect(page.get_by_text("No worker is alive")).to_be_visible()
    drop(page, {"kept.txt": lines(log, 1, 20)})
    expect(field(page, "In a line to win")).to_have_value("4")
    button(page, "Replace the copy in job 1").click()
    expect(page.locator(".heading")).to_contain_text("Job 2 ·")
    page.reload()
    drop(page, {"league.csv": league(100)})
    store(page, "Queued")
    button(page, "Cancel").click()
    button(page, "Retry").click()

    site.start_workers()
    button(page, "Review").click()
    button(page, "Start the review").click()
    expect(page.locator(".heading")).to_contain_text("100 reviewed")
    field(page, "File").fill("ague")
    link(page, "Players").click()
    assert [row[1:3] for row in cells(page, "Standings")] == [
        [each.player, str(each.games)] for each in site.client.players()
    ]
    link(page, "Openings").click()
    page.get_by_role("combobox", name="Field").select_option("3×3")
    tile(page, 5).click()
    expect(page.locator(".total")).to_have_text(f"{site.client.games(size=3, opening=5).count()} games")
    page.get_by_role("link", name=re.compile(r"^Game \d")).first.click()
    expect(page.locator(".review")).to_contain_text("The review found")

    clustered.ended(2)
    assert [game["k"] for game in clustered.records("verdicts", file="kept.txt")] == [4] * 19
    visit(page, clustered, "/jobs/1")
    expect(page.locator(".heading")).to_contain_text("superseded by job 2")


class Archivist:
    """Brings files to a server again and again, and counts their games."""

    def __init__(self, server, page):
        self.server, self.page = server, page

    def begin(self, name, content):
        self.first = self.server.store(content, file=name, again=False)

    def bring(self, files, says, press="Store", **options):
        """The preview must say this of the files. Returns how many games there are since `begin`."""
        draft = self.page.locator(".draft")
        drop(self.page, files)
        draft.locator(".options").evaluate("(details, open) => details.open ||= open", bool(options))
        for label, value in options.items():
            field(draft, label).check() if value is True else field(draft, label).fill(value)
        expect(draft.locator(".previews")).to_contain_text(says)
        expect(draft.locator("[aria-busy=true]")).to_have_count(0)
        replace = draft.get_by_role("button", name="Replace")
        assert replace.count() == (press == "Replace")
        (replace if press == "Replace" else button(draft, press)).click()
        self.page.wait_for_url(re.compile(r"/jobs/\d"))
        jobs = [job["job"] for job in self.server.records("jobs", after=self.first - 1)]
        self.server.ended(jobs[-1])
        return self.server.read("/api/verdicts", job=jobs, count=True, limit=1)["total"]


@pytest.mark.parametrize("which", ["server", "clustered"])
def test_each_game_counts_once_however_it_comes_again(request, page, tmp_path, which):
    server = request.getfixturevalue(which)
    if server.deployment.broker and not server.deployment.live_workers():
        server.deployment.start_workers()
    visit(page, server)
    user = Archivist(server, page)

    user.begin("growing.txt", lines(log := text(150, seed=21), 100))
    assert user.bring({"growing.txt": log}, f"Grown since job {user.first}") == 150
    expect(page.locator(".transfer")).to_contain_text("growing.txt has grown: 50 new records")
    assert user.bring({"growing.txt.gz": gzip.compress(log.encode())}, "Stored already") == 150
    visit(page, server, f"/jobs/{user.first}")
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("Later submissions skipped files")
    button(page, "Keep it").click()

    members = [(f"{night}.txt", text(100, seed=30 + night)) for night in range(4)]
    user.begin("night.zip", zipped(members[:3]))
    assert user.bring({"copy.zip": zipped(members[:3])}, "Stored already") == 300
    assert user.bring({"night.zip": zipped(members)}, "New") == 400

    nights, folder = [text(100, seed=40 + night) for night in range(3)], tmp_path / "logs"
    folder.mkdir()
    user.begin("logs/app.log", nights[0])
    for night in (1, 2):  # nothing has changed, so Replace is not offered
        for age, content in enumerate(nights[night::-1]):
            (folder / f"app.log{f'.{age}' if age else ''}").write_text(content)
        assert user.bring(folder, "Stored already") == 100 * (night + 1)
    assert user.bring(folder.rename(tmp_path / "renamed"), "Stored already") == 300

    log, other = text(15, seed=50), text(1, seed=51)
    user.begin("mended.txt", lines(log, 10))
    log = lines(log, 4) + other + lines(log, 5, 15)
    assert user.bring({"mended.txt": lines(log, 10)}, "Changed since", "Replace") == 10
    assert user.bring({"mended.txt": log}, "Grown since") == 15
    assert user.bring({"mended.txt": log}, "takes its place", **{"In a line to win": "4"}) == 15
    assert (
        user.bring(
            {"mended.txt": log}, "Stored", **{"Review each game for mistakes": True, "Search budget": "200"}
        )
        == 15
    )
    assert sum(job["reviewed"] for job in named(server, "mended.txt")) == 15


def test_an_upload_with_no_usable_game_replaces_nothing(server, page):
    games = archive_text(random_games(3, seed=22, sizes=(3,)))
    server.store(games, file="spared.txt", again=False)
    visit(page, server)
    choose(page, {"spared.txt": games})
    page.get_by_text("Reading options").click()
    field(page, "In a line to win").fill("4")
    expect(page.locator(".previews")).to_contain_text("this reading takes its place")
    store(page, "Nothing usable")
    assert [job["verdicts"] for job in named(server, "spared.txt")] == [3, 0]
