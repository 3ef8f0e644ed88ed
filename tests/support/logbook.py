"""A user's folder of logs, with all that happens to such files, and a model of the games that are in them."""

import gzip
import json
import zipfile
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.support.naive import archive_text
from tictac_db.queue.inputs import InputWriter

BOARD = json.dumps({"board": [[0, 0, 3], [0, 3, 0], [0, 0, 5]]}) + "\n"


def mixed(games):
    """JSON Lines with a board before the games."""
    return BOARD + "".join(json.dumps({"size": size, "moves": moves}) + "\n" for size, moves in games)


@contextmanager
def interrupted_after(chunks, monkeypatch):
    """A submission in the block gets Ctrl-C once so many further chunks are stored."""
    append, left = InputWriter.append, iter(range(chunks))

    def append_some(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        append(*arguments)

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(InputWriter, "append", append_some)
        yield


@dataclass(eq=False)
class Log:
    games: list
    paths: list = field(default_factory=list)  # the first is the one that is written to
    spell: Callable = archive_text
    corrected: bool = False  # since it was last submitted
    torn: int = 0  # how many bytes of its last line are still missing


class Logbook:
    """No two of its games are equal, so a game that is stored twice shows."""

    def __init__(self, folder, chance):
        self.folder, self.chance = Path(folder), chance
        self.folder.mkdir(exist_ok=True)
        self.logs, self.singles, self.names = [], [], 0
        self.changes = [self.begin, self.begin_mixed, self.grow, self.half_write, self.correct]
        self.changes += [self.copy, self.write_over_a_copy, self.rename, self.rotate, self.repack]
        self._deck, self._overwritten = [], False
        self.begin()

    @property
    def games(self):
        """The moves of every game that is written to its end."""
        whole = [game for log in self.logs for game in log.games[: -1 if log.torn else None]]
        return sorted(moves for _, moves in whole + self.singles)

    @property
    def needs_replace(self):
        return self._overwritten or any(log.corrected for log in self.logs)

    def submitted(self):
        self._overwritten = False
        for log in self.logs:
            log.corrected = False

    def change(self):
        """Make one, and return its name. Each kind comes once before any comes again."""
        self._deck = self._deck or self.chance.sample(self.changes, len(self.changes))
        (change := self._deck.pop())()
        return change.__name__

    def begin(self, spell=archive_text):
        self.logs.append(log := Log(self._play(10, 30), [self._new_path()], spell))
        self._write(log)

    def begin_mixed(self):
        self.begin(mixed)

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
        """Return the log that is copied."""
        self.finish_writing()
        log = self.chance.choice([log for log in self.logs if not log.corrected])
        log.paths.append(self._new_path(self.chance.choice(["txt", "gz"])))
        self._write(log)
        return log

    def write_over_a_copy(self):
        """Other games take the place of a copy. `--replace` must spare the log that it was made from."""
        log = next((log for log in self.logs if log.paths[1:]), None) or self.copy()
        self.logs.append(fresh := Log(self._play(10, 30), [log.paths.pop()]))
        self._write(fresh)
        self._overwritten = True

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
        content = log.spell(log.games).encode()[: -log.torn or None]
        for path in log.paths:
            path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
