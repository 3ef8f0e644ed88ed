"""The sending side of the broker. A message carries no data: it only says that a queue has work."""

import threading
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, TypeVar

from celery import Celery
from kombu.exceptions import KombuError
from redis import RedisError

from tictac_db.connection.database import Database
from tictac_db.connection.masking import masked, masked_message
from tictac_db.connection.retries import tried_twice
from tictac_db.queue import installation
from tictac_worker.broker_url import connection_settings
from tictac_worker.errors import BrokerUnavailable

Result = TypeVar("Result")

TASK = "tictac.process_chunk"
ENOUGH_MESSAGES = 32  # a process that one of them wakes goes on until no chunk is left


def celery_settings(address: str, database: Database | None) -> dict[str, Any]:
    """Every key in Redis starts with the identifier of the database, so that one Redis can be shared."""
    url, given, tls = connection_settings(address)
    options: dict[str, Any] = {
        "queue_order_strategy": "priority",
        # Fail within seconds, where the defaults block for as long as a frozen server stays so.
        "socket_timeout": 2,
        "socket_connect_timeout": 2,
        "max_retries": 0,
    }
    if database:
        options["global_keyprefix"] = f"tictac:{installation.identifier(database)}:"
        options["health_check_interval"] = database.silence_seconds  # drops a connection that is silent
    return {
        # These two, unlike `broker_url`, are not overridden by another project's CELERY_BROKER_URL.
        "broker_read_url": url,
        "broker_write_url": url,
        "broker_use_ssl": tls,
        "broker_transport_options": options | given,
        "task_publish_retry": False,
        "task_ignore_result": True,
        "task_serializer": "json",
        "accept_content": ["json"],
    }


class Broker:
    """Without a database, it can only `check`."""

    def __init__(self, address: str, database: Database | None) -> None:
        connection_settings(address)
        self.address, self._unmasked = masked(address), address
        self._settings = partial(celery_settings, address, database)
        self._connection: Any = None
        self._redis: Any = None  # the connection's client: kombu would make one for each command, slowly
        self._lock = threading.Lock()

    def notify(self, queue: str, times: int = 1) -> None:
        """Send one message for each chunk, but none while enough are waiting to wake any idle process."""
        send = partial(self._app.send_task, TASK, [queue], queue=queue, ignore_result=True)
        for _ in range(times):
            if self.messages(queue) >= ENOUGH_MESSAGES:
                return
            self._connected(lambda: send(connection=self._connection))

    def messages(self, queue: str) -> int:
        return int(self._connected(lambda: self._redis.llen(queue)))

    def check(self) -> None:
        """Raise BrokerUnavailable unless Redis answers and takes writes."""
        self._connected(lambda: self._redis.set("tictac.check", "", px=1))

    def close(self) -> None:
        if self._connection is not None:
            self._connection.collect()  # closing politely would wait for a server that is away
            self._connection = self._redis = None

    @cached_property
    def _app(self) -> Celery:
        return Celery("tictac", set_as_current=False, changes=self._settings())

    def _connected(self, action: Callable[[], Result]) -> Result:
        """Run an action that uses `_connection` or `_redis`. Raises BrokerUnavailable."""
        with self._lock:
            return tried_twice(lambda: self._once(action), BrokerUnavailable)

    def _once(self, action: Callable[[], Result]) -> Result:
        try:
            if self._redis is None:
                self._connection = self._app.connection_for_write()
                with self._connection.default_channel.conn_or_acquire() as redis:
                    self._redis = redis
            return action()
        except (KombuError, RedisError, OSError) as error:
            self.close()
            cause = masked_message(str(error), self._unmasked)
            raise BrokerUnavailable(f"cannot reach the broker {self.address}: {cause}") from None
