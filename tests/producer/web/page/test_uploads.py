"""Previewing, sending, stopping and repeating uploads."""

import io
import json
import os
import re
import socket
import tarfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.producer.web.page.support import (
    HOSTILE,
    Held,
    button,
    cells,
    choose,
    field,
    link,
    named,
    settled,
    shown_job,
    store,
    visit,
    zipped,
)
from tests.producer.web.server import ALTAIR, ARCHIVE, EZIO, MUST_BLOCK, REPEATED
from tictac.options import Group, options_of

UPLOAD = re.compile(r"api/jobs\?(?!.*dry_run).*file=")
MANY = 16_000  # some chunks
PADDING = f"# {'padding' * 90}\n" * 4000  # more than the server reads at once, or samples


@contextmanager
def half_sent(server, page, path):
    """Begin to upload a file, and go to its job once some games are stored.

    A browser cannot be made to pause in mid-body, so a socket sends all but the last game in its place.
    """
    path.write_text(f"# {path.name}\n" + EZIO * (MANY - 1) + PADDING + EZIO)
    visit(page, server)
    choose(page, path)
    field(page, "Review each game for mistakes").check()
    held = Held(page, UPLOAD)
    button(page, "Store").click()
    request = held.wait().request
    head = (
        f"POST {request.url.removeprefix(server.url)} HTTP/1.1\r\nHost: localhost\r\n"
        f"Idempotency-Key: {request.headers['idempotency-key']}\r\n"
        f"Content-Length: {path.stat().st_size}\r\n\r\n"
    )
    held.holding = False
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode() + path.read_bytes()[: -len(EZIO)])
        page.locator(".transfer").get_by_role("link").click()
        expect(page.locator("tbody tr")).to_have_count(25)
        yield


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            (header := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


def test_the_preview_advises_an_option_and_nothing_is_stored_until_it_is_agreed(server, page):
    name = f"{HOSTILE}.csv"
    visit(page, server)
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
    visit(page, server)
    choose(page, {"unsized.txt": "h8 i9 j10\n"})
    expect(page.locator(".previews")).to_contain_text("Set “Field size” below.")
    expect(page.locator(".options [aria-invalid]")).to_have_accessible_name("Field size")
    for option in options_of(*Group):
        expect(field(page, option.label)).to_be_visible()
    store(page, "Nothing usable")
    assert "“Field size”" in cells(page, "Rejects")[0]


def test_a_file_of_rejects_ends_in_a_warning(server, page):
    visit(page, server)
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
    visit(page, server)
    choose(page, files)
    expect(page.locator(".previews summary strong")).to_have_text(list(files))
    job = store(page)
    link(page, "Jobs").first.click()
    expect(link(page, "a.txt and 1 more")).to_be_visible()
    choose(page, files)
    button(page, f"Open job {job}").click()
    expect(page.locator("td.file")).to_have_text(list(files))

    button(page, "Delete").click()
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_forward()
    button(page, "Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text(f"Job {job} is deleted.")).to_be_visible()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert named(server, "a.txt and 1 more") == []


def test_a_folder_can_be_dropped_on_any_view_and_its_clutter_stays_behind(server, page, tmp_path):
    (tmp_path / "club/.git").mkdir(parents=True)
    for number in range(210):
        (tmp_path / f"club/.git/{number}").write_text("x" * 5000)
    (tmp_path / "club/may").mkdir(parents=True)
    (tmp_path / "club/may/board.json").write_text(json.dumps(MUST_BLOCK))
    visit(page, server, "/play")
    settled(page)
    dragged = {"items": [], "files": [str(tmp_path / "club")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": dragged})
    expect(page.locator(".previews summary strong")).to_have_text(["club/may/board.json"])
    expect(page.locator(".draft")).to_contain_text(f"{len(json.dumps(MUST_BLOCK))} bytes.")
    button(page, "Discard").click()
    choose(page, tmp_path / "club")
    expect(page.locator(".draft")).to_contain_text(f"{len(json.dumps(MUST_BLOCK))} bytes.")
    page.get_by_text("Reading options").click()
    field(page, "Job name").fill("   ")
    store(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("club/may/board.json")
    expect(page.get_by_role("cell", name="club/may/board.json")).to_be_visible()


def test_a_job_whose_name_cannot_be_seen_still_has_a_link(server, page):
    job = server.store(EZIO, name="\N{ZERO WIDTH SPACE}")
    visit(page, server)
    link(page, "Unnamed").click()
    assert shown_job(page) == job


def test_a_double_click_on_the_sample_makes_one_job(server, page):
    visit(page, server)
    button(page, "Try a sample").dblclick()
    expect(page.locator(".heading")).to_contain_text("1,200 reviewed")
    link(page, "Players").click()
    assert cells(page, "Standings")[-1][1] == "Dodo"
    assert len(named(server, "sample-league.csv")) == 1


@pytest.mark.parametrize("way", ["retry", "retry after a reload"])
def test_a_cancelled_upload_ends_with_each_game_once(server, page, tmp_path, way):
    path = tmp_path / f"{way}.txt"
    with half_sent(server, page, path):
        button(page, "Cancel").click()
        expect(page.locator(".transfer")).to_contain_text("was cancelled before all of it had arrived")
    if way == "retry":
        button(page, "Retry").click()
        expect(page.locator(".heading .badge")).to_have_text("Done")
    else:
        page.reload()
        button(page, "Retry").click()
        choose(page, path)
        expect(page.locator(".draft")).to_contain_text("only the rest is stored")
        store(page)
    assert [(job["verdicts"], job["reviewed"]) for job in named(server, path.name)] == [(MANY, MANY)]


def test_an_upload_stays_in_sight_in_other_views_and_says_whether_it_stopped(server, page, tmp_path):
    with half_sent(server, page, tmp_path / "stopped.txt"):
        link(page, "Play").click()
        expect(page.get_by_role("progressbar", name="Uploading stopped.txt")).to_be_visible()
        page.context.set_offline(True)
        button(page, "Stop").click()
        expect(page.locator(".transfer")).to_contain_text("It could not be stopped")
        page.context.set_offline(False)
        button(page, "Stop again").click()
        expect(page.locator(".transfer")).to_contain_text("Stopped. Nothing of it is kept.")
    assert named(server, "stopped.txt") == []


def test_stop_works_once_all_is_sent_and_an_error_outlasts_the_view(server, page):
    visit(page, server)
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


def test_a_file_that_changes_after_it_was_chosen_is_said_to_have(server, page, tmp_path):
    (path := tmp_path / "appended.txt").write_text(ARCHIVE)
    visit(page, server)
    for step in (button(page, "Store").click, lambda: field(page, "Field size").fill("3")):
        choose(page, path, button(page, "Choose files").first)
        page.get_by_text("Reading options").click()
        expect(button(page, "Store")).to_be_enabled()
        path.write_text(path.read_text() + EZIO)
        os.utime(path, (changed := path.stat().st_mtime + 10 + len(path.read_text()), changed))
        step()
        expect(page.get_by_role("alert")).to_contain_text(
            "appended.txt has changed or gone since it was chosen"
        )
    button(page, "Discard").click()


def interleaved_log():
    """Its first 1.2 MB hold no game's last move."""
    moves, note = list(enumerate(ALTAIR.split()[1:8], 1)), "x" * 500
    rows = (f"{game},{turn},3,{sector},{note}\n" for turn, sector in moves for game in range(450))
    return "game,turn,size,sector,note\n" + "".join(rows)


def test_the_start_of_a_large_file_is_not_taken_for_all_of_it(server, page):
    packed = tarred({"inner.zip": zipped([("a.txt", ALTAIR + PADDING)])})
    visit(page, server)
    for name, content in {"nested.tar": packed, "log.csv": interleaved_log()}.items():
        held = Held(page, re.compile("dry_run"), after=1)
        choose(page, {name: content})
        expect(page.locator(".previews")).to_contain_text("Its start alone does not show its records")
        expect(page.locator(".draft")).not_to_contain_text(re.compile("refused|Unfinished|no usable"))
        held.release()
        expect(page.locator(".samples .side").first).to_have_text("Altair")
        button(page, "Discard").click()


@pytest.mark.parametrize("packed", [False, True])
def test_one_file_of_a_drop_gets_options_of_its_own(server, page, packed):
    names = [f"{kind}-{packed}.txt" for kind in ("plain", "short")]
    files = dict.fromkeys(names, "4 1 5 2 6 3\n")
    visit(page, server)
    choose(page, dropped := {"both.zip": zipped(files.items())} if packed else files)
    page.get_by_role("button", name=re.compile(f"Own options for .*{names[1]}")).click()
    rest, own = page.locator(".draft").first, page.locator(".draft").last
    field(own, "In a line to win").fill("3")
    expect(own.locator(".samples .side")).to_have_text(["Altair"])
    expect(rest.locator(".samples .side")).to_have_text(["Unfinished"])
    button(own, "Store").click()
    expect(page.locator(".transfer")).to_contain_text("Stored.")
    store(page)
    stored = server.records("verdicts", file=f"*-{packed}.txt")
    assert [(game["file"].split("/")[-1], game["k"]) for game in stored] == [(names[1], 3), (names[0], 4)]

    link(page, "Jobs").first.click()
    choose(page, dropped)  # each is read as it was before
    expect(page.locator(".draft")).to_have_count(2)
    expect(page.locator(".previews summary")).to_contain_text(["Stored already"] * 2)
    expect(field(own, "In a line to win")).to_have_value("3")
