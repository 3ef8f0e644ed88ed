"""Sharing a few places for heavy work among callers, so that no caller can keep the others waiting."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from tictac_producer.web.problems import Refusal

MOST_WAITING = 100  # of one caller


class Turns:
    """The places for one kind of work, and the callers who wait for them.

    A caller gets a further place only while it has fewer than are free. So one caller takes at most half of
    them, a second half of the rest, and a newcomer nearly always finds one. A place that falls free goes to
    whoever has fewest, and among those to each in rotation.
    """

    def __init__(self, work: str, places: int) -> None:
        self.work, self.places = work, places
        self._held: Counter[str] = Counter()
        self._waiting: dict[str, list[asyncio.Future[None]]] = {}  # in the order of rotation

    @property
    def working(self) -> int:
        return self._held.total()

    @property
    def waiting(self) -> int:
        return sum(map(len, self._waiting.values()))

    def is_in_the_way(self, caller: str) -> bool:
        """Whether this caller's places hold up its own further requests, or a caller who has no place."""
        return any(each == caller or not self._held[each] for each in self._waiting)

    @contextmanager
    def queued(self, caller: str) -> Iterator[asyncio.Future[None]]:
        """Give a future that is done once the caller has a place. Leaving frees it, or ends the wait."""
        queue = self._waiting.setdefault(caller, [])
        if len(queue) >= MOST_WAITING:
            message = f"{MOST_WAITING} of your {self.work} are waiting already: send fewer at a time"
            raise Refusal(429, "busy", None, message)
        turn = asyncio.get_running_loop().create_future()
        queue.append(turn)
        self._hand_out()
        try:
            yield turn
        finally:
            if turn.done():
                self._held -= Counter([caller])
            else:
                queue.remove(turn)
                if not queue:
                    del self._waiting[caller]
            self._hand_out()

    def _hand_out(self) -> None:
        while self._waiting:
            caller = min(self._waiting, key=self._held.__getitem__)
            if self._held[caller] >= self.places - self.working:
                return
            queue = self._waiting.pop(caller)
            queue.pop(0).set_result(None)
            self._held[caller] += 1
            if queue:
                self._waiting[caller] = queue
