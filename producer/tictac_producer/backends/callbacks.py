"""How a backend tells its caller of what happens on the way."""

from collections.abc import Callable
from typing import NamedTuple

from tictac_db.models import Job

OnProgress = Callable[[Job], None] | None
OnNotice = Callable[[str], None]


class Listener(NamedTuple):
    """How the caller of a submission wants to be answered."""

    wait: bool
    on_progress: OnProgress
    on_notice: OnNotice
    probes: bool = False  # it must learn that nothing is usable, even without waiting
