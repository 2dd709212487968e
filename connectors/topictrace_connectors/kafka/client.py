"""Connections to a cluster, through kafka-python, and its errors put into words.

Reading uses the library's connection manager and protocol classes. Its `KafkaConsumer` cannot
resume from a leader epoch, shows neither topic ids nor open transactions, and fails on the empty
control batches that compaction leaves.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from kafka import KafkaConsumer, KafkaProducer
from kafka.errors import (
    KafkaConnectionError,
    KafkaError,
    KafkaTimeoutError,
    NodeNotReadyError,
    RetriableError,
    SaslAuthenticationFailedError,
    UnknownBrokerIdError,
    for_code,
)
from kafka.net import KafkaConnectionManager, NetworkSelector

from topictrace_connectors.kafka.config import config_for
from topictrace_connectors.kafka.options import KafkaAddress, KafkaOptions
from topictrace_core.errors import TopictraceError

T = TypeVar("T")

# Errors that a later try may not meet. A token or a password that was taken before may be again.
PASSING = RetriableError, UnknownBrokerIdError, SaslAuthenticationFailedError, OSError
TIMEOUT = 3.0  # seconds without an answer, after which a broker counts as down


class Cluster:
    """Sends requests from any thread. The library's own thread carries them."""

    def __init__(self, address: KafkaAddress, options: KafkaOptions) -> None:
        self.address = address
        self.config = config_for(KafkaConsumer, address, options)
        self._network = NetworkSelector(**self.config)
        self.manager = KafkaConnectionManager(self._network, **self.config)
        self._network.start()
        try:
            with explained(f"Cannot connect to {address}"):
                self._bootstrap()
        except BaseException:
            self.close()
            raise

    def _bootstrap(self) -> None:
        try:
            self.manager.bootstrap(self.config["bootstrap_timeout_ms"])
        except KafkaTimeoutError:
            self.manager.run(self._connect_once)
            raise

    async def _connect_once(self) -> None:
        """Bootstrapping ends in a bare timeout. One connection raises the cause itself."""
        node = self.manager.cluster.bootstrap_brokers()[0].node_id
        self.manager.reset_backoff(node)
        try:
            await self.manager.get_connection(node, 1000 * TIMEOUT, refresh_metadata_on_err=False)
        except KafkaConnectionError as error:
            # The library drops a broker's last answer if the connection closes right after it.
            if self.config["sasl_mechanism"] and "disconnected" in str(error):
                raise ConnectionError(
                    "it hung up, as a broker does on invalid credentials"
                ) from error
            raise

    def send(self, request: Any, node: int | None = None) -> Any:
        """A future of the answer."""
        return self.manager.call_soon(self.manager.send, request, node)

    def ask(self, request: Any, node: int | None = None) -> Any:
        return self.manager.run(self.manager.wait_for, self.send(request, node), 1000 * TIMEOUT)

    def retrying(self, attempt: Callable[[], T]) -> T:
        """For the start of a run, which waits no longer for an answer than for a connection."""
        deadline = time.monotonic() + self.config["bootstrap_timeout_ms"] / 1000
        while True:
            try:
                return attempt()
            except PASSING:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def close(self) -> None:
        self._network.stop()
        self.manager.close()
        self._network.close()


def producer(address: KafkaAddress, options: KafkaOptions) -> Any:
    with closing(Cluster(address, options)), explained(f"Cannot connect to {address}"):
        return KafkaProducer(**config_for(KafkaProducer, address, options))


def check(error_code: int, place: str) -> None:
    if error_code:
        raise for_code(error_code)(place)


@contextmanager
def explained(what: str) -> Iterator[None]:
    try:
        yield
    except (KafkaError, OSError, ValueError) as error:
        raise TopictraceError(f"{what}: {cause_of(error)}.") from error


def cause_of(error: BaseException) -> str:
    if isinstance(error, NodeNotReadyError):  # the library's word for a wait between attempts
        return "no connection can be made"
    return " ".join((str(error) or type(error).__name__).split()).rstrip(".")
