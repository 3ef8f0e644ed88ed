"""One cache of compiled SQL for all the databases of a process.

SQLAlchemy keeps one for each engine, and nearly every test makes an engine of its own.
"""

from functools import partial

from sqlalchemy import create_engine

from tictac_db.connection import engines


class _SharedCache(dict):
    """SQLAlchemy's keys begin with the engine's own dialect object. Here its class stands in for that."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((type(key[0]), *key[1:]), compiled)


def share_compiled_statements():
    engines.create_engine = partial(create_engine, execution_options={"compiled_cache": _SharedCache()})
