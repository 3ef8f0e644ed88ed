"""The worker: `process_chunk`, the Celery app around it, recovery, and the local runner."""

from typing import Any

from tictac.importing import one_import_at_a_time


def __getattr__(name: str) -> Any:
    """`celery -A tictac_worker worker` looks for `app` here. Nobody else pays for importing Celery."""
    if name != "app":
        raise AttributeError(name)
    with one_import_at_a_time:
        from tictac_worker.celery_app import create_app
        from tictac_worker.settings import Settings

    globals()["app"] = create_app(Settings.load())
    return globals()["app"]
