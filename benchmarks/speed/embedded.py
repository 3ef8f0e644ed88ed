"""`submit` with no broker, on SQLite."""

import sys
import zipfile

from benchmarks.bench import BASELINES, TICTAC, medians, timed
from benchmarks.figures import Figure
from tests.support.naive import archive_text, every_3x3_game

READ_ZIP = "import sys, zipfile\nz = zipfile.ZipFile(sys.argv[1])\nfor member in z.infolist(): z.read(member)"


class Submit:
    """A measurement: one `submit` into a new database, whose verdicts are then checked."""

    def __init__(self, bench, path, *options, truth=None):
        self.bench, self.path, self.options, self.truth = bench, path, options, truth or path

    def __call__(self):
        self.site = self.bench.laptop()
        seconds = timed(TICTAC, "submit", self.path, *self.options, site=self.site)
        self.bench.check(self.site, self.truth)
        return seconds


def judging(bench):
    games = 2_000_000
    small, large = bench.archive(games), bench.archive(200_000, size=20)
    submit = Submit(bench, small)

    def executemany():
        return timed(sys.executable, BASELINES / "executemany.py", bench.scratch() / "bare.db", games)

    def plain_judge():
        return timed(sys.executable, BASELINES / "plain_judge.py", small)

    ours, theirs, plain = medians(submit, executemany, plain_judge, rounds=5)
    yield Figure("`submit`, 2M 3×3 games", "bare `executemany`", ours, theirs, at_most=1.5)
    yield Figure("`submit`, 2M 3×3 games", "plain judge", ours, plain, faster=2.5)
    stored = sum(file.stat().st_size for file in submit.site.folder.glob("tictac.db*"))
    sizes = stored / games, small.stat().st_size / games
    yield Figure("SQLite size of a 3×3 game", "its line of text", *sizes, at_most=2.5, unit="B")
    [ours] = medians(Submit(bench, large), rounds=3)
    yield Figure("`submit`, 200k 20×20 games", "plain judge", ours, bench.plain_judge(large)[0], faster=8)


def many_files(bench):
    games, packed = bench.archive(100_000), bench.scratch() / "games.zip"
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, line in enumerate(games.read_text().splitlines(keepends=True)):
            archive.writestr(f"games/{number}.txt", line.replace(" ", "\n", 1))
    seconds = medians(
        Submit(bench, packed, truth=games), lambda: timed(sys.executable, "-c", READ_ZIP, packed), rounds=3
    )
    yield Figure("`submit`, zip of 100,000 files", "`zipfile` reading them", *seconds, at_most=3)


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
    yield Figure("`submit --review`, every 3×3 game", "the same without", *seconds, at_most=5)
