"""A Kafka broker for tests and benchmarks, with confluent-kafka as the independent client."""

import ctypes
import json
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import confluent_kafka
from confluent_kafka import Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic, OffsetSpec

_IN_ORDER = {"max.in.flight": 1, "reconnect.backoff.max.ms": 500}


class Broker:
    """Any broker at an address."""

    flags: tuple[str, ...] = ()  # what topictrace needs in order to talk to it

    def __init__(self, address: str) -> None:
        self.address = address
        self._config = {"bootstrap.servers": address, "log_level": 0}
        self._producers: dict[str, Producer] = {}

    @cached_property
    def admin(self) -> AdminClient:
        return AdminClient(self._config | {"reconnect.backoff.max.ms": 500})

    def url(self, topic: str) -> str:
        return f"kafka://{self.address}/{topic}"

    def new_topic(self, partitions: int = 4, **options: Any) -> str:
        topic = f"posts-{uuid.uuid4().hex[:8]}"
        self.create(topic, partitions, **options)
        return topic

    def create(self, topic: str, partitions: int = 4, **options: Any) -> None:
        new = NewTopic(topic, partitions, **options)
        self.admin.create_topics([new])[topic].result(30)
        # A batch that a leader is not ready for is sent again, perhaps after a later one.
        self.until(lambda: self.partitions(topic) and self._is_served(topic, partitions))

    def _is_served(self, topic: str, partitions: int) -> bool:
        ends = {TopicPartition(topic, number): OffsetSpec.latest() for number in range(partitions)}
        answers = self.admin.list_offsets(ends, request_timeout=10).values()
        return not any(answer.exception(30) for answer in answers)

    def delete(self, topic: str) -> None:
        self.admin.delete_topics([topic])[topic].result(30)
        self.until(lambda: not self.partitions(topic))
        self._producers.clear()  # which remember the topic

    def partitions(self, topic: str) -> dict[int, Any]:
        found = self.admin.list_topics(timeout=30).topics.get(topic)
        return found.partitions if found else {}

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError("the broker did not get there")
            time.sleep(0.05)

    def transactional(self, name: str) -> Producer:
        producer = Producer(self._config | {"transactional.id": name})
        producer.init_transactions(60)
        return producer

    def produce(
        self, topic: str, values: Iterable[Any], codec: str = "none", **record: Any
    ) -> None:
        """Send dicts as JSON, and bytes as they are. `record` may give a partition, key or time."""
        if codec not in self._producers:
            self._producers[codec] = Producer(
                self._config | _IN_ORDER | {"compression.type": codec}
            )
        producer, errors = self._producers[codec], []
        for value in values:
            value = json.dumps(value).encode() if isinstance(value, dict) else value
            while len(producer) > 50_000:
                producer.poll(0.01)
            producer.produce(topic, value, on_delivery=lambda e, _: errors.append(e), **record)
        if producer.flush(30) or any(errors):
            raise OSError(f"the broker did not take every message for {topic}")

    def spread(self, topic: str, values: Sequence[Any], partitions: int) -> None:
        """Deal the values out to the first partitions in turn, compressed."""
        for number in range(partitions):
            self.produce(topic, values[number::partitions], "zstd", partition=number)

    def messages(self, topic: str) -> list[Any]:
        """All that the topic holds now, each partition in order."""
        quick = {"enable.partition.eof": True, "fetch.wait.max.ms": 5}
        consumer = Consumer(
            self._config | quick | {"group.id": "reader", "enable.auto.commit": False}
        )
        left = set(consumer.list_topics(topic, 10).topics[topic].partitions)
        consumer.assign([TopicPartition(topic, n, confluent_kafka.OFFSET_BEGINNING) for n in left])
        messages = []
        while left:
            message = consumer.poll(30)
            if message is None:
                raise TimeoutError(f"the broker did not give the end of {topic}")
            if message.error():
                left.discard(message.partition())
            else:
                messages.append(message)
        consumer.close()
        return messages

    def read(self, topic: str) -> list[Any]:
        return [json.loads(message.value()) for message in self.messages(topic)]

    def committed(self, topic: str, group: str = "topictrace") -> int:
        consumer = Consumer(self._config | {"group.id": group})
        partitions = consumer.list_topics(topic, 10).topics[topic].partitions
        found = consumer.committed([TopicPartition(topic, n) for n in partitions], 10)
        consumer.close()
        return sum(max(0, each.offset) for each in found)

    def close(self) -> None:
        self._producers.clear()
        self.__dict__.pop("admin", None)


class MockBroker(Broker):
    """librdkafka's mock cluster: the real protocol on loopback, with 5 MiB kept a partition."""

    flags = ("--kafka", "api_version=2.3")

    def __init__(self) -> None:
        package = Path(confluent_kafka.__file__).parent
        (path,) = [
            *package.parent.glob("confluent_kafka.libs/librdkafka*"),
            *package.glob(".dylibs/librdkafka*"),
        ]
        self._library = ctypes.CDLL(str(path))
        config = self._pointer("conf_new")
        self._library.rd_kafka_conf_set(config, b"log_level", b"0", None, 0)
        self._client = self._pointer("new", 0, config, None, 0)
        self._cluster = self._pointer("mock_cluster_new", self._client, 1)
        super().__init__(
            ctypes.string_at(self._pointer("mock_cluster_bootstraps", self._cluster)).decode()
        )

    def _pointer(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        function = self._library[f"rd_kafka_{name}"]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    def _call(self, name: str, *arguments: Any) -> None:
        self._library[f"rd_kafka_mock_{name}"](self._cluster, *arguments)

    def create(self, topic: str, partitions: int = 4) -> None:
        self._call("topic_create", topic.encode(), partitions, 1)

    def down(self) -> None:
        self._call("broker_set_down", 1)

    def up(self) -> None:
        self._call("broker_set_up", 1)
        self._producers.clear()  # which would wait before they tried again

    def refuse(self, request: int, times: int, error: int) -> None:
        """Answer the next requests of one API key with one of Kafka's error codes."""
        errors = (ctypes.c_int * times)(*[error] * times)
        self._call("push_request_errors_array", request, ctypes.c_size_t(times), errors)

    def set_leader(self, topic: str, partition: int, broker: int) -> None:
        self._call("partition_set_leader", topic.encode(), partition, broker)

    def allow(self, request: int) -> None:
        self._call("clear_request_errors", request)

    def close(self) -> None:
        super().close()
        self._call("cluster_destroy")
        self._library.rd_kafka_destroy(self._client)
