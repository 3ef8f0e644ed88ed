"""The page says what each file is to the ledger, and the server replaces a job only with a usable one."""

from contextlib import closing

from playwright.sync_api import expect

from tests.producer.web.page.support import button, choose, field, link, store
from tests.producer.web.server import Server
from tests.support.naive import archive_text, random_games

GAMES = random_games(150, seed=21, sizes=(5,))


def drop(page, name, games):
    link(page, "Jobs").first.click()
    choose(page, {name: archive_text(games)})


def games_by_job(server, name):
    return {job["job"]: job["verdicts"] for job in server.records("jobs", limit=1000) if job["name"] == name}


def test_a_log_is_new_then_grown_then_stored_and_its_job_warns_before_it_is_deleted(server, page):
    page.goto(server.url)
    drop(page, "growing.txt", GAMES[:100])
    expect(page.locator(".previews")).to_contain_text("· New")
    first = store(page)
    drop(page, "growing.txt", GAMES)
    expect(page.locator(".previews")).to_contain_text(f"Grown since job {first}")
    store(page)
    expect(page.locator(".transfer")).to_contain_text("growing.txt has grown: 50 new records")
    drop(page, "renamed.txt", GAMES)
    expect(page.locator(".previews")).to_contain_text("Stored already")
    assert games_by_job(server, "growing.txt") == {first: 100, first + 1: 50}
    page.goto(f"{server.url}/#/jobs/{first}")
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("Later submissions skipped files")


def test_an_upload_with_no_usable_game_replaces_nothing(server, page):
    games = random_games(3, seed=22, sizes=(3,))
    page.goto(server.url)
    drop(page, "spared.txt", games)
    good = store(page)
    drop(page, "spared.txt", games)
    page.get_by_text("Reading options").click()
    field(page, "In a line to win").fill("4")
    expect(page.locator(".previews")).to_contain_text("this reading takes its place")
    store(page, "Nothing usable")
    assert games_by_job(server, "spared.txt") == {good: 3, good + 1: 0}


def test_replace_keeps_the_options_and_outlasts_a_reload(cluster, page):
    with closing(Server(cluster)) as server:
        server.post("/api/jobs?file=log.txt&k=4", content=archive_text(GAMES[:20]))
        page.goto(server.url)
        drop(page, "log.txt", GAMES[1:20])
        expect(field(page, "In a line to win")).to_have_value("4")
        button(page, "Replace the copy in job 1").click()
        expect(page.locator(".heading")).to_contain_text("Job 2 ·")
        page.goto(f"{server.url}/#/jobs/1")
        page.reload()
        cluster.start_workers()
        server.ended(2)
        assert [game["k"] for game in server.records("verdicts")] == [4] * 19
        page.reload()
        expect(page.locator(".heading")).to_contain_text("superseded by job 2")
        server.stop()
