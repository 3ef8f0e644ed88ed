"""Whatever happens to files and jobs, submitting the files again leaves each true game stored once."""

import io
import os
import random
from contextlib import suppress

import pytest

from tests.support.logbook import Logbook, interrupted_after
from tictac_producer import InputChanged

SEEDS, STEPS = int(os.environ.get("LEDGER_SEEDS", 2)), 15


class User:
    def __init__(self, client, monkeypatch, chance):
        self.client, self.monkeypatch, self.chance = client, monkeypatch, chance
        self.book = Logbook("runs", chance)

    def submit(self, **options):
        return self.client.submit("runs", replace=self.book.needs_replace, **options)

    def detach(self):
        self.submit(wait=False)

    def cancel(self):
        self.client.cancel(self.submit(wait=False))

    def kill(self):
        with interrupted_after(self.chance.randrange(3), self.monkeypatch):
            self.submit()

    def upload(self):
        """Its origin is not that of the file on disk, so only its content says that they are the same."""
        if not self.book.needs_replace:
            path = self.chance.choice(sorted(self.book.folder.iterdir()))
            if path.suffix == ".zip":  # one-game files are known elsewhere only once most of them are stored
                self.catch_up()
            self.client.submit_stream(io.BytesIO(path.read_bytes()), f"{self.chance.random()}-{path.name}")

    def ask_otherwise(self):
        """The boards are new questions, and the games beside them are not."""
        self.submit(seed=self.chance.randrange(3), wait=self.chance.random() < 0.5)

    def tag(self):
        self.submit(tag={"run": self.chance.random()})

    def forget_to_replace(self):
        with suppress(InputChanged):
            self.client.submit("runs")

    def delete(self):
        self.catch_up()
        self.client.delete(self.chance.choice(list(self.client.jobs())))

    def catch_up(self):
        self.submit()
        self.book.submitted()
        stored = sorted(row.moves for row in self.client.games())
        torn = [log.games[-1][1] for log in self.book.logs if log.torn]
        # A line that is half written may read as a shorter game.
        assert len(stored) <= len(self.book.games) + len(torn)
        assert [moves for moves in stored if all(moves[:4] != each[:4] for each in torn)] == self.book.games


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_game_is_lost_or_doubled(client, monkeypatch, seed):
    user = User(client, monkeypatch, chance := random.Random(seed))
    mishaps = [
        user.detach,
        user.cancel,
        user.kill,
        user.kill,
        user.upload,
        user.ask_otherwise,
        user.ask_otherwise,
        user.tag,
        user.forget_to_replace,
        user.delete,
    ]
    for _ in range(STEPS):
        print(user.book.change())
        for mishap in chance.sample(mishaps, chance.randrange(3)):
            print(" ", mishap.__name__)
            mishap()
        if chance.random() < 0.3:
            user.book.grow()
        user.catch_up()
    user.book.finish_writing()
    user.catch_up()
    assert list(client.rejects()) == []
