"""What the ledger costs, for a folder and for a zip, and what it costs to submit through the service."""

import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

from benchmarks.bench import medians, timed
from benchmarks.figures import Figure
from benchmarks.speed.remote import PEAK

FILES = 100_000
# Nine more entries for each, under other origins and marks, as submitting so many would take minutes.
MORE_JOBS = """
    INSERT INTO tictac_jobs (name, options, created_at, served_at, input_complete, cancelled, files, chunks,
        lease_until, machine)
    SELECT name, options, created_at, 0, true, false, 0, 0, 0, machine FROM tictac_jobs, tictac_numbers
    WHERE id = 1 LIMIT 9"""
MORE_ENTRIES = """
    INSERT INTO tictac_sources (job, number, name, sha256, path_digest, size, reader, mark, records)
    SELECT j.id, number, s.name, randomblob(32), randomblob(16), size, reader, -abs(random() / 256), 1
    FROM tictac_jobs j CROSS JOIN tictac_sources s WHERE s.job = 1 AND j.id > 1"""


def submit(site, *paths):
    return timed(sys.executable, "-m", "tictac_producer", "submit", *paths, site=site)


def submitting_again(bench, files=FILES):
    folder, archive = bench.scratch(), bench.archive(files)
    for number, line in enumerate(archive.read_text().splitlines(keepends=True)):
        (folder / f"{number}.txt").write_text(line)

    ours, theirs = bench.laptop(), bench.laptop(release=True)
    yield Figure(
        f"a folder of {files:,} files, SQLite", "7bb9b2d", submit(ours, folder), submit(theirs, folder)
    )
    again = medians(lambda: submit(ours, folder), lambda: submit(theirs, folder), rounds=2)
    yield Figure("the same folder again", "7bb9b2d", *again)

    ours.sql(MORE_JOBS)
    ours.sql(MORE_ENTRIES)
    assert ours.sql("SELECT count(*) FROM tictac_sources") == [(10 * files,)]
    [grown] = medians(lambda: submit(ours, folder), rounds=2)
    yield Figure(f"again, with {10 * files:,} files in the ledger", f"with {files:,}", grown, again[0])
    bench.check(ours, archive)
    assert ours.client.verdicts().count() == files


def submitting_a_zip(bench, files=FILES, rounds=3):
    archive, packed = bench.archive(files), bench.scratch() / "games.zip"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as members:
        for number, line in enumerate(archive.read_text().splitlines(keepends=True)):
            members.writestr(f"games/{number}.txt", line)
    sites = {}

    def first(release):
        sites[release] = bench.laptop(release)
        return submit(sites[release], packed)

    seconds = medians(partial(first, False), partial(first, True), rounds=rounds)
    yield Figure(f"a zip of {files:,} files, SQLite", "7bb9b2d", *seconds)
    again = medians(*(partial(submit, site, packed) for site in sites.values()), rounds=rounds)
    yield Figure("the same zip again", "7bb9b2d", *again)
    bench.check(sites[False], archive)
    assert sites[False].client.verdicts().count() == files


def submitting_remotely(bench, games=2_000_000, rounds=3):
    """The service is up and has judged a little before the clock starts. The command is timed whole."""
    peaks = {}

    def measure(deploy, count, is_remote):
        site, archive = deploy(), bench.archive(count)
        if site.broker:
            site.start_workers(2)
        if is_remote:
            site.go_remote()
        job = site.client.submit(bench.archive(20_000)).job + 1
        command = [sys.executable, "-c", PEAK, "-m", "tictac_producer", "submit", archive]
        started = time.perf_counter()
        peak = subprocess.check_output(command, cwd=site.folder, env=site.environment).split()[-1]
        seconds = time.perf_counter() - started
        if is_remote:
            status = Path(f"/proc/{site.service.pid}/status").read_text()
            peaks[count] = float(peak), int(status.partition("VmHWM:")[2].split()[0]) / 1e3
        bench.check(site, archive, job)
        site.close()
        return seconds

    for database, deploy in bench.databases():
        seconds = medians(*(partial(measure, deploy, games, way) for way in (True, False)), rounds=rounds)
        yield Figure(f"`submit` of {games:,} games through the service, {database}", "direct", *seconds)
        measure(deploy, 3 * games, True)
        for who, *peak in zip(("client", "service"), peaks[3 * games], peaks[games], strict=True):
            yield Figure(f"the {who}'s peak memory for {3 * games:,}", f"for {games:,}", *peak, unit="MB")
