"""Records to Kafka, with every delivery checked."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import msgspec
from kafka.errors import KafkaError, KafkaTimeoutError

from topictrace_connectors.kafka import client
from topictrace_connectors.kafka.options import KafkaAddress, KafkaOptions
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output
from topictrace_core.records import Event

Message = tuple[str, bytes | None, bytes]  # topic, key, value

_MOST_BYTES = 1_000_000  # of a record: a broker takes 1 MiB unless it is told otherwise
_SHORTENED = 1000  # characters


def _topic_of(event: Event) -> str:
    """The topic that lives through the transition, or else the first that it concerns."""
    lasting = (topic for topic in event.sources if topic in event.targets)
    return next(lasting, None) or (event.sources or event.targets)[0]


# Records with one key stay in order, so each kind is keyed by the topic that it is about.
_KEYS: dict[str, Callable[[Any], str]] = {
    "topics": lambda topic: topic.topic,
    "events": _topic_of,
    "alerts": lambda alert: alert.topics[0],
    "summaries": lambda summary: summary.group or "summary",
    "assignments": lambda assignment: assignment.post,
    "rejected": lambda rejected: f"{rejected.origin.topic}/{rejected.origin.partition}",
}


def _encoded(record: object) -> bytes:
    """Very long posts can make a record that the broker would refuse, now and at every restart."""
    encoded = msgspec.json.encode(record)
    if len(encoded) > _MOST_BYTES:
        return msgspec.json.encode(_with_short_texts(msgspec.to_builtins(record)))
    return encoded


def _with_short_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_short_texts(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_with_short_texts(inner) for inner in value]
    if isinstance(value, str) and len(value) > _SHORTENED:
        return value[: _SHORTENED - 1] + "…"
    return value


class KafkaWriter:
    def __init__(self, address: KafkaAddress, options: KafkaOptions) -> None:
        self._address, self._options = address, options
        self._name = address.topic

    def __enter__(self) -> Self:
        self._producer = client.producer(self._address, self._options)
        return self

    def __exit__(self, *_: object) -> None:
        self._producer.close(timeout=1)

    def prepare(self, *, assignments: bool) -> None:
        """Fail at the start, and not at the first alert, if a topic cannot be had."""
        topics = [f"{self._name}.{kind}" for kind in _KEYS if assignments or kind != "assignments"]
        with ThreadPoolExecutor(len(topics)) as threads:  # one after another, each waits 0.1 s
            list(threads.map(self._look_up, topics))

    def _look_up(self, topic: str) -> None:
        try:
            self._producer.partitions_for(topic)
        except KafkaTimeoutError:
            missing = LookupError("it does not exist, and the broker does not create it")
            raise self._refused(topic, missing) from None
        except KafkaError as error:
            raise self._refused(topic, error) from error

    def write(self, output: Output, waiting: Callable[[], None] = lambda: None) -> None:
        self.send(self._messages(output), waiting)

    def _messages(self, output: Output) -> Iterator[Message]:
        for kind, key in _KEYS.items():
            for record in getattr(output, kind):
                yield f"{self._name}.{kind}", key(record).encode(), _encoded(record)

    def send(self, messages: Iterable[Message], waiting: Callable[[], None] = lambda: None) -> None:
        """Return once the broker has them all, calling `waiting` now and then if it is slow."""
        deliveries = []
        for topic, key, value in messages:
            try:
                deliveries.append((topic, self._producer.send(topic, value, key)))
            except KafkaError as error:
                raise self._refused(topic, error) from error
        for topic, delivery in deliveries:
            while not delivery.is_done:
                try:
                    self._producer.flush(client.TIMEOUT)
                except KafkaTimeoutError:
                    waiting()
            if delivery.failed():
                raise self._refused(topic, delivery.exception)

    def _refused(self, topic: str, error: BaseException) -> TopictraceError:
        cause = client.cause_of(error)
        return TopictraceError(f"Cannot write to the topic {topic} of {self._address}: {cause}.")
