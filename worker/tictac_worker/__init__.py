"""The worker: `process_chunk`, the Celery app around it, recovery, and the local runner."""

import os
import sys
from typing import Any

from tictac.errors import TictacError
from tictac.runtime.lazy import lazy
from tictac_worker.settings import Settings


def __getattr__(name: str) -> Any:
    """`celery -A tictac_worker worker` looks for `app` here. Nobody else pays for importing Celery."""
    if name != "app":
        raise AttributeError(name)
    try:
        broker = os.environ.get("TICTAC_BROKER_URL") or os.environ.get("CELERY_BROKER_URL")  # set by -b
        create_app = lazy("tictac_worker.celery_app").create_app
        # A worker rides out an outage, where a health check must fail.
        globals()["app"] = create_app(Settings.load(broker=broker), wait="worker" in sys.argv)
    except TictacError as error:
        raise SystemExit(f"tictac: {error}") from None
    return globals()["app"]
