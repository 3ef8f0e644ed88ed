"""What people do with their files, by the command, the service and curl: each game counts once."""

import gzip
import io
import json
import shutil
import subprocess
import zipfile
from itertools import islice

import pytest

from tests.conftest import unavailable
from tests.producer.test_ledger import one_each, zipped
from tests.support.deployment import TOKEN
from tests.support.naive import archive_text, random_games

pytestmark = pytest.mark.slow


class User:
    """Every game that it plays is to be stored once, until it takes one back."""

    def __init__(self, site, way):
        self.site, self._send = site, self._curl if way == "curl" else self._command
        self._unplayed, self.games = iter(random_games(1500, seed=21, sizes=(5,))), []

    def play(self, count):
        self.games += (games := list(islice(self._unplayed, count)))
        return games

    def write(self, name, content):
        (path := self.site.folder / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else archive_text(content).encode())

    def submit(self, name, content=None, *, refused=False, detach=False, **options):
        """Return what it is told."""
        if content:
            self.write(name, content)
        told = self._send(name, options, refused, detach)
        if not (detach or refused):
            for job in list(self.site.client.jobs()):
                assert self.site.client.wait(job).state == "done"
            stored = sorted(row.moves for row in self.site.client.games())
            assert stored == sorted(moves for _, moves in self.games), name
        return told

    def _command(self, name, options, refused, detach):
        flags = [f"--{flag}" if value is True else f"--{flag}={value}" for flag, value in options.items()]
        return self.site.run("submit", name, *flags, *["--detach"] * detach, status=int(refused)).stderr

    def _curl(self, name, options, refused, _):
        """A folder goes as the page sends it: in an archive that only carries its files."""
        if (path := self.site.folder / name).is_dir():
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
                for file in sorted(path.iterdir()):
                    archive.write(file, f"{name}/{file.name}")
            options = {**options, "loose": True}
        query = "&".join(f"{flag}={value}" for flag, value in options.items())
        command = ["curl", "-s", "--fail-with-body", "--noproxy", "*", "--oauth2-bearer", TOKEN, "-T", "-"]
        sent = subprocess.run(
            [*command, f"{self.site.server}/api/uploads/{name}?{query}"],
            input=packed.getvalue() if path.is_dir() else path.read_bytes(),
            capture_output=True,
        )
        assert bool(sent.returncode) == refused, sent.stdout
        answer = json.loads(sent.stdout)
        return "\n".join([*answer["notices"], answer.get("message", "")])


def table(games):
    return "".join(["size,moves\n", *(f"{n},{' '.join(map(str, moves))}\n" for n, moves in games)]).encode()


@pytest.mark.parametrize("way", ["command", "remote command", "curl"])
def test_each_game_counts_once(deploy, database_url, way):
    if way == "curl" and not shutil.which("curl"):
        unavailable("curl is not installed")
    site = deploy(database_url)
    user = User(site if way == "command" else site.go_remote(), way)

    user.submit("log.txt", log := user.play(100))
    told = user.submit("log.txt", log + user.play(50))
    assert "log.txt has grown: 50 new records; job 1 holds the first 100" in told

    user.submit("night.zip", zipped(one_each(night := user.play(30))))
    assert "and 29 more: already stored in job 3" in user.submit("copy.zip", zipped(one_each(night)))
    user.submit("night.zip", zipped(one_each(night + user.play(1))))
    user.submit("a.csv", rows := table(user.play(20)))
    assert "skipped a.csv.gz: already stored in job 5" in user.submit("a.csv.gz", gzip.compress(rows))

    for name, games in {**one_each(user.play(12)), "all.txt": user.play(20)}.items():
        user.write(f"folder/{name}", games)
    user.submit("folder")
    (site.folder / "folder").rename(site.folder / "renamed")
    user.submit("renamed")

    for folder, options in (("rotating", {}), ("replaced", {"replace": True})):
        nights = []
        for _ in range(3):
            nights.insert(0, user.play(100))
            for age, games in enumerate(nights):
                user.write(f"{folder}/log{f'.{age}' * bool(age)}", games)
            user.submit(folder, **options)

    def corrected(games):
        user.games.remove(games[3])
        return [*games[:3], *user.play(1), *games[4:]]

    user.submit("b.txt", games := user.play(100))
    assert "--replace supersedes" in (told := user.submit("b.txt", corrected(games), refused=True))
    assert ("replace=true" in told) == (way == "curl")
    user.submit("b.txt", replace=True)
    user.submit("b.txt", k=4)
    user.submit("b.txt", k=4, review=True, nodes=1)
    *_, job = site.client.jobs()
    assert (job.reviewed, site.client.verdicts(k=4).count()) == (100, 100)

    user.submit("c.txt", games := user.play(10))
    user.submit("c.txt", games := corrected(games), replace=True, detach=True)
    user.submit("c.txt", games + user.play(5))
