"""`submit` with no broker, on SQLite."""

import sys
import zipfile

from benchmarks.bench import TICTAC, duckdb, medians, timed
from benchmarks.figures import Figure
from tests.support.naive import archive_text, every_3x3_game

READ_ZIP = "import sys, zipfile\nz = zipfile.ZipFile(sys.argv[1])\nfor member in z.infolist(): z.read(member)"


class Submit:
    """A measurement: one `submit` into a new database. The first one's verdicts are then checked."""

    def __init__(self, bench, path, *options, truth=None, release=False):
        self.bench, self.path, self.options, self.truth = bench, path, options, truth or path
        self.release, self.site = release, None

    def __call__(self):
        is_first, self.site = self.site is None, self.bench.laptop(self.release)
        seconds = timed(TICTAC, "submit", self.path, *self.options, site=self.site)
        if is_first:
            self.bench.check(self.site, self.truth)
        return seconds


def judging(bench, games=20_000_000):
    archive, large = bench.archive(games), bench.archive(200_000, size=20)
    submits = [Submit(bench, archive, release=each) for each in bench.versions]
    load = f"CREATE TABLE games AS FROM read_csv('{archive}', delim=' ', header=false)"
    *seconds, loading = medians(
        *submits, lambda: timed(*duckdb(bench.scratch() / "games.duckdb", load)), rounds=3
    )
    work = "`submit`, 20M 3×3 games"
    yield Figure(work, "the release", *seconds)
    yield Figure(work, "DuckDB only loading the file", seconds[0], loading)
    sizes = bench.stored_bytes(submits[0].site) / games, archive.stat().st_size / games
    yield Figure("a 3×3 game in SQLite", "its line of text", *sizes, unit="B")
    [ours] = medians(Submit(bench, large), rounds=3)
    yield Figure("`submit`, 200k 20×20 games", "plain judge", ours, bench.plain_judge(large)[0])


def many_files(bench):
    games, packed = bench.archive(100_000), bench.scratch() / "games.zip"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, line in enumerate(games.read_text().splitlines(keepends=True)):
            archive.writestr(f"games/{number}.txt", line.replace(" ", "\n", 1))
    seconds = medians(
        Submit(bench, packed, truth=games), lambda: timed(sys.executable, "-c", READ_ZIP, packed), rounds=3
    )
    yield Figure("`submit`, zip of 100,000 files", "`zipfile` reading them", *seconds)


def reviewing(bench):
    archive = bench.scratch() / "all.txt"
    archive.write_text(archive_text((3, moves) for moves in every_3x3_game()))
    reviewed = Submit(bench, archive, "--review")
    seconds = medians(reviewed, Submit(bench, archive), rounds=3)
    # The game starts as a draw, and only mistakes change its value, so they add up to the verdicts.
    sign = "CASE side WHEN 'Altair' THEN 1 ELSE -1 END"
    value = "CASE outcome_{} WHEN 'win' THEN 1 WHEN 'loss' THEN -1 ELSE 0 END".format
    [(balance,)] = reviewed.site.sql(
        f"SELECT sum({sign} * ({value('after')} - {value('before')})) FROM mistakes"
    )
    assert balance == 131_184 - 77_904
    yield Figure("`submit --review`, every 3×3 game", "the same without", *seconds)
