"""Replace deletes a job only for one that is done and holds games."""

from contextlib import closing

from playwright.sync_api import expect

from tests.producer.web.page.support import button, choose, field, link, store
from tests.producer.web.server import EZIO, Server

FILES = {"replaced.txt": EZIO * 3}


def games_by_job(server):
    return {job["job"]: job["verdicts"] for job in server.records("jobs", limit=1000) if job["name"] in FILES}


def drop_again(page):
    link(page, "Jobs").first.click()
    choose(page, FILES)


def test_an_upload_with_no_usable_game_replaces_nothing(server, page):
    page.goto(server.url)
    choose(page, FILES)
    good = store(page)
    drop_again(page)
    page.get_by_text("Reading options").click()
    field(page, "In a line to win").fill("4")
    expect(page.get_by_text("no usable game or board")).to_be_visible()
    button(page, f"Replace job {good}").click()
    expect(page.locator(".transfer")).to_contain_text(f"Job {good} is kept")
    assert games_by_job(server) == {good: 3, good + 1: 0}

    drop_again(page)
    button(page, f"Replace job {good}").click()
    expect(page.locator(".heading")).to_contain_text(f"Job {good + 2} ·")
    assert games_by_job(server) == {good + 1: 0, good + 2: 3}


def test_a_job_stays_until_its_replacement_is_done(cluster, page):
    def begin_replacing():
        drop_again(page)
        button(page, "Replace job 1").click()
        expect(page.locator(".transfer")).to_contain_text("job 1 is deleted once the new job is done")

    with closing(Server(cluster)) as server:
        page.goto(server.url)
        choose(page, FILES)
        store(page, "Queued")
        cluster.start("worker", "--burst").wait(200)

        begin_replacing()
        server.post("/api/jobs/2/cancel")
        expect(page.locator(".transfer")).to_contain_text("Job 1 is kept")
        button(page, "Dismiss").click()
        assert games_by_job(server) == {1: 3, 2: 0}

        begin_replacing()
        button(page, "Stop").click()
        expect(page.locator(".transfer")).to_contain_text("Stopped.")
        button(page, "Dismiss").click()
        assert games_by_job(server) == {1: 3, 2: 0}

        begin_replacing()
        cluster.start_workers()
        expect(page.locator(".heading")).to_contain_text("Job 4 ·")
        assert games_by_job(server) == {2: 0, 4: 3}
        server.stop()
