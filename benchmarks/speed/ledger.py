"""What the ledger costs: a first submission, and an unchanged folder again as the ledger grows."""

import sys

from benchmarks.bench import medians, timed
from benchmarks.figures import Figure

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


def submitting_again(bench, files=FILES):
    folder, archive = bench.scratch(), bench.archive(files)
    for number, line in enumerate(archive.read_text().splitlines(keepends=True)):
        (folder / f"{number}.txt").write_text(line)

    def submit(site, *paths):
        return timed(sys.executable, "-m", "tictac_producer", "submit", *paths, site=site)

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
