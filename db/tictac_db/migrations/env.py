"""Alembic's entry point. `tictac_db.migrations.upgrade` hands it a connection that already holds the lock."""

from alembic import context

from tictac_db.schema import VERSION_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"], target_metadata=metadata, version_table=VERSION_TABLE
)
with context.begin_transaction():
    context.run_migrations()
