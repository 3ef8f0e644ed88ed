"""The bots that this process keeps ready between chunks of a match, so that each starts only once."""

import threading
from collections.abc import Hashable

from tictac.matches.referee import Bot

IDLE_SECONDS = 10.0

_idle: dict[Bot, tuple[Hashable, threading.Timer]] = {}
_lock = threading.Lock()


def borrow(key: Hashable) -> Bot | None:
    """Take an idle bot that was kept under this key, if there is one."""
    with _lock:
        bot = next((each for each, (its_key, _) in _idle.items() if its_key == key), None)
        if bot:
            _idle.pop(bot)[1].cancel()
    return bot


def keep(key: Hashable, bot: Bot) -> None:
    """It is closed unless it is borrowed soon."""
    timer = threading.Timer(IDLE_SECONDS, _dismiss, [bot])
    timer.daemon = True
    with _lock:
        _idle[bot] = key, timer
    timer.start()


def dismiss_all() -> None:
    for bot in list(_idle):
        _dismiss(bot)


def _dismiss(bot: Bot) -> None:
    with _lock:
        kept = _idle.pop(bot, None)
    if kept:
        kept[1].cancel()
        bot.close(at_once=False)
