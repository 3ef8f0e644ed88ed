"""A user's folder of logs, with all that happens to such files, and a model of the games that are in them."""

import gzip
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.naive import archive_text


@dataclass(eq=False)
class Log:
    games: list
    paths: list = field(default_factory=list)  # the first is the one that is written to
    corrected: bool = False  # since it was last submitted
    torn: int = 0  # how many bytes of its last line are still missing


class Logbook:
    """No two of its games are equal, so a game that is stored twice shows."""

    def __init__(self, folder, chance):
        self.folder, self.chance = Path(folder), chance
        self.folder.mkdir(exist_ok=True)
        self.logs, self.singles, self.names = [], [], 0
        self.changes = [self.begin, self.grow, self.half_write, self.correct]
        self.changes += [self.copy, self.rename, self.rotate, self.repack]
        self.begin()

    @property
    def games(self):
        """The moves of every game that is written to its end."""
        whole = [game for log in self.logs for game in log.games[: -1 if log.torn else None]]
        return sorted(moves for _, moves in whole + self.singles)

    @property
    def needs_replace(self):
        return any(log.corrected for log in self.logs)

    def submitted(self):
        for log in self.logs:
            log.corrected = False

    def change(self):
        change = self.chance.choice(self.changes)
        change()
        return change.__name__

    def begin(self):
        self.logs.append(log := Log(self._play(10, 30), [self._new_path()]))
        self._write(log)

    def grow(self, torn=0):
        log = self._alone()
        log.games += self._play(2, 20)
        log.torn = torn
        self._write(log)

    def half_write(self):
        self.grow(torn=self.chance.randrange(3, 12))

    def finish_writing(self):
        for log in self.logs:
            if log.torn:
                log.torn = 0
                self._write(log)

    def correct(self):
        log = self._alone()
        log.games[self.chance.randrange(len(log.games) - 1)] = self._play(1, 1)[0]
        log.corrected = True
        self._write(log)

    def copy(self):
        if not (log := self.chance.choice(self.logs)).corrected and not log.torn:
            log.paths.append(self._new_path(self.chance.choice(["txt", "gz"])))
            self._write(log)

    def rename(self):
        """A file that is both corrected and renamed between two submissions cannot be known."""
        if not (log := self.chance.choice(self.logs)).corrected:
            log.paths[0] = log.paths[0].rename(self._new_path())
            return log
        return None

    def rotate(self):
        before = {log: log.paths[0] for log in self.logs}
        if log := self.rename():
            self.logs.append(fresh := Log(self._play(10, 30), [before[log]]))
            self._write(fresh)

    def repack(self):
        """The one-game files so far and a few more, in an archive that may have a new name."""
        self.singles += self._play(1, 3) if self.singles else self._play(12, 15)
        for old in self.folder.glob("*.zip"):
            old.unlink()
        with zipfile.ZipFile(self.folder / f"singles{self.chance.randrange(3)}.zip", "w") as archive:
            for number, game in enumerate(self.singles):
                archive.writestr(f"{number}.txt", archive_text([game]))

    def _alone(self):
        """A log that is about to be written to. Its copies would be out of date, and go."""
        log = self.chance.choice(self.logs)
        while log.paths[1:]:
            log.paths.pop().unlink()
        return log

    def _play(self, least, most):
        return [(9, self.chance.sample(range(1, 82), 8)) for _ in range(self.chance.randint(least, most))]

    def _new_path(self, suffix="txt"):
        self.names += 1
        return self.folder / f"{self.chance.randrange(100):02}-{self.names}.{suffix}"

    def _write(self, log):
        content = archive_text(log.games).encode()[: -log.torn or None]
        for path in log.paths:
            path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
