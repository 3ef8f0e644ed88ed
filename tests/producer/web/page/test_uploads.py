"""Previewing, sending, stopping and repeating uploads."""

import json
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.producer.web.page.support import (
    HOSTILE,
    Held,
    button,
    cells,
    choose,
    field,
    league,
    link,
    settled,
    store,
    tile,
)
from tests.producer.web.server import ARCHIVE, EZIO, MUST_BLOCK, REPEATED, Server
from tictac.options import Group, options_of

UPLOAD = re.compile(r"api/jobs\?(?!.*dry_run).*file=")
MANY = 16_000


def named(server, name):
    return [job for job in server.records("jobs", limit=1000) if job["name"] == name]


def throttle(page, bytes_a_second):
    page.devtools = getattr(page, "devtools", None) or page.context.new_cdp_session(page)
    page.devtools.send("Network.enable")
    conditions = {
        "offline": False,
        "latency": 0,
        "downloadThroughput": -1,
        "uploadThroughput": bytes_a_second,
    }
    page.devtools.send("Network.emulateNetworkConditions", conditions)


def begin_slowly(server, page, path):
    """Start to send a large file, and go to its job once some games are stored."""
    path.write_text(f"# {path.name}\n" + EZIO * (MANY - 1) + f"# {'padding' * 140}\n" * 30_000 + EZIO)
    page.goto(server.url)
    choose(page, path)
    expect(page.get_by_text("only the start was read")).to_be_visible()
    field(page, "Review each game for mistakes").check()
    throttle(page, 1_000_000)
    button(page, "Store").click()
    page.locator(".transfer").get_by_role("link").click()
    expect(page.locator("tbody tr")).to_have_count(25)


def test_the_preview_advises_an_option_and_nothing_is_stored_until_it_is_agreed(server, page):
    name = f"{HOSTILE}.csv"
    page.goto(server.url)
    choose(page, {name: "a,b,c,d,e,f,g,h,i\np,p,z,q,q,z,z,z,z\nq,p,z,q,p,z,z,z,z\n"})
    expect(page.locator(".previews")).to_contain_text(re.compile("“(Tile symbols|Layout)”"))
    expect(page.get_by_role("alert")).to_contain_text("no usable game or board")
    field(page, "Layout").select_option("cells")
    field(page, "Tile symbols").fill("p,q")
    expect(page.get_by_role("alert")).to_contain_text("“Tile symbols” must")
    expect(button(page, "Store")).to_be_disabled()
    field(page, "Tile symbols").fill("p,q,z")
    expect(page.locator(".thumbnail").first.locator(".mark")).to_have_count(4)
    assert named(server, name) == []
    job = store(page)
    assert [board["tiles"][0] for board in server.records("moves", job=job)] == [[3, 3, 0], [5, 3, 0]]
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator("main img")).to_have_count(0)


def test_every_option_of_an_upload_has_a_field_and_a_reject_leads_to_its_own(server, page):
    page.goto(server.url)
    choose(page, {"unsized.txt": "h8 i9 j10\n"})
    expect(page.locator(".previews")).to_contain_text("Set “Field size” below.")
    expect(page.locator(".options [aria-invalid]")).to_have_accessible_name("Field size")
    for option in options_of(*Group):
        expect(field(page, option.label)).to_be_visible()
    store(page, "Nothing usable")
    assert "“Field size”" in cells(page, "Rejects")[0]


def test_a_file_of_rejects_ends_in_a_warning(server, page):
    page.goto(server.url)
    files = {"bad.txt": REPEATED + "3 2 2 5 6\n3 99 1 2 3\n"}
    choose(page, files)
    expect(page.get_by_role("alert")).to_contain_text("no usable game")
    store(page, "Nothing usable")
    expect(page.get_by_role("alert")).to_contain_text("Every record was refused")
    assert cells(page, "Rejects")
    link(page, "Jobs").first.click()
    choose(page, files)
    expect(page.locator(".draft")).to_contain_text("holds this already")


def test_several_files_become_one_job_which_is_known_again_and_can_be_deleted(server, page):
    files = dict.fromkeys(["a.txt", "é" * 60 + ".txt"], EZIO)
    page.goto(server.url)
    choose(page, files)
    expect(page.locator(".previews summary strong")).to_have_text([f"2 files/{name}" for name in files])
    job = store(page)
    link(page, "Jobs").first.click()
    choose(page, files)
    button(page, f"Open job {job}").click()
    expect(page.locator("td.file")).to_have_text([f"2 files/{name}" for name in files])

    button(page, "Delete").click()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_forward()
    button(page, "Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text(f"Job {job} is deleted.")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert named(server, "2 files") == []


def test_a_folder_can_be_dropped_on_any_view(server, page, tmp_path):
    (tmp_path / "club/may").mkdir(parents=True)
    (tmp_path / "club/may/board.json").write_text(json.dumps(MUST_BLOCK))
    page.goto(f"{server.url}/#/play")
    settled(page)
    dragged = {"items": [], "files": [str(tmp_path / "club")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": dragged})
    store(page)
    expect(page.get_by_role("cell", name="club/may/board.json")).to_be_visible()


def test_a_double_click_on_the_sample_makes_one_job(server, page):
    page.goto(server.url)
    button(page, "Try a sample").dblclick()
    expect(page.locator(".heading")).to_contain_text("1,200 reviewed")
    link(page, "Players").click()
    assert cells(page, "Standings")[-1][1] == "Dodo"
    assert len(named(server, "sample-league.csv")) == 1


@pytest.mark.parametrize("way", ["retry", "drop", "retry after a reload"])
def test_a_cancelled_upload_ends_with_each_game_once(server, page, tmp_path, way):
    path = tmp_path / f"{way}.txt"
    begin_slowly(server, page, path)
    button(page, "Cancel").click()
    expect(page.locator(".transfer")).to_contain_text("was cancelled before all of it had arrived")
    throttle(page, -1)
    if way == "retry":
        button(page, "Retry").click()
        expect(page.locator(".heading .badge")).to_have_text("Done")
    else:
        if way == "drop":
            link(page, "Jobs").first.click()
        else:
            page.reload()
            button(page, "Retry").click()
        choose(page, path)
        expect(page.locator(".draft")).to_contain_text("only the rest is stored")
        store(page)
    assert [(job["verdicts"], job["reviewed"]) for job in named(server, path.name)] == [(MANY, MANY)]


def test_an_upload_stays_in_sight_in_other_views_and_stops(server, page, tmp_path):
    begin_slowly(server, page, tmp_path / "stopped.txt")
    link(page, "Play").click()
    expect(page.get_by_role("progressbar", name="Uploading stopped.txt")).to_be_visible()
    button(page, "Stop").click()
    expect(page.locator(".transfer")).to_contain_text("Stopped. Nothing of it is kept.")
    assert named(server, "stopped.txt") == []


def test_stop_works_once_all_is_sent_and_an_error_outlasts_the_view(server, page):
    page.goto(server.url)
    choose(page, {"late.txt": ARCHIVE})
    held = Held(page, UPLOAD)
    button(page, "Store").click()
    link(page, "Play").click()
    held.wait().abort()
    expect(page.get_by_role("alert")).to_contain_text("the server did not answer")

    held.routes.clear()
    button(page, "Send again").click()
    route = held.wait()
    button(page, "Stop").click()
    headers = {"Idempotency-Key": route.request.headers["idempotency-key"]}
    server.post("/api/jobs?file=late.txt", content=ARCHIVE, headers=headers)  # it had all arrived
    expect(page.locator(".transfer")).to_contain_text("Stopped.")
    assert named(server, "late.txt") == []


def test_the_whole_job_on_postgresql_and_celery(cluster, page):
    with closing(Server(cluster)) as server:
        page.goto(server.url)
        expect(page.get_by_text("No worker is alive")).to_be_visible()
        choose(page, {"league.csv": league()})
        store(page, "Queued")
        button(page, "Cancel").click()
        button(page, "Retry").click()
        cluster.start_workers()
        button(page, "Review").click()
        button(page, "Start the review").click()
        expect(page.locator(".heading")).to_contain_text("400 reviewed")
        field(page, "File").fill("ague")
        link(page, "Players").click()
        assert [row[1:3] for row in cells(page, "Standings")] == [
            [each.player, str(each.games)] for each in cluster.client.players()
        ]
        link(page, "Openings").click()
        page.get_by_role("combobox", name="Field").select_option("3×3")
        tile(page, 5).click()
        expect(page.locator(".total")).to_have_text(
            f"{cluster.client.games(size=3, opening=5).count()} games"
        )
        settled(page)
        page.get_by_role("link", name=re.compile(r"^Game \d")).first.click()
        expect(page.locator(".review")).to_contain_text("The review found")
        server.stop()
