"""Which partitions there are, and who leads them."""

import logging
import time
from typing import Any, NamedTuple
from uuid import UUID

from kafka import IsolationLevel, TopicPartition
from kafka.errors import (
    LeaderNotAvailableError,
    TopicAuthorizationFailedError,
    UnknownTopicOrPartitionError,
)
from kafka.protocol.consumer import ListOffsetsRequest
from kafka.protocol.metadata import MetadataRequest

from topictrace_connectors.kafka.client import PASSING, TIMEOUT, Cluster, cause_of, check
from topictrace_core.errors import TopictraceError

_EVERY = 0.5  # seconds

log = logging.getLogger(__name__)


class Leader(NamedTuple):
    node: int  # -1 while there is none
    epoch: int
    topic_id: UUID | None  # brokers before Kafka 2.8 give none


def place_of(partition: TopicPartition) -> str:
    return f"{partition.topic}, partition {partition.partition}"


class Metadata:
    """Keeps itself up to date through `poll`, which never waits."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self.leaders: dict[TopicPartition, Leader] = {}
        self.missing: set[str] = set()  # topics that do not exist
        self.connected = True
        self._former_ids: set[UUID] = set()  # a broker that lags may still tell of them
        self._pending: Any = None
        self._asked_at = self._failing_since = 0.0
        answer = cluster.retrying(lambda: cluster.ask(self._request()))
        self.cluster_id: str | None = answer.cluster_id
        self._take(answer)

    def poll(self) -> None:
        pending, waited = self._pending, time.monotonic() - self._asked_at
        if pending and (pending.is_done or waited > TIMEOUT):
            self._pending = None
            if pending.succeeded():
                self._answered(pending.value)
            else:
                self._failed(pending.exception or TimeoutError(f"no answer in {TIMEOUT:g} s"))
        if not self._pending and waited > _EVERY:
            self._pending, self._asked_at = self._cluster.send(self._request()), time.monotonic()

    def offsets(self, partitions: list[TopicPartition], at: int) -> dict[TopicPartition, int]:
        """Where a time or an `OffsetSpec` is in each partition, or -1. This call does wait."""
        by_node: dict[int, dict[str, list[Any]]] = {}
        for each in partitions:
            if each not in self.leaders or (node := self.leaders[each].node) < 0:
                raise LeaderNotAvailableError(place_of(each))
            asked = ListOffsetsRequest.ListOffsetsTopic.ListOffsetsPartition(
                partition_index=each.partition, timestamp=at
            )
            by_node.setdefault(node, {}).setdefault(each.topic, []).append(asked)
        found = {}
        for node, topics in by_node.items():
            request = ListOffsetsRequest(
                replica_id=-1, isolation_level=self.isolation, topics=list(topics.items())
            )
            for topic in self._cluster.ask(request, node).topics:
                for answer in topic.partitions:
                    each = TopicPartition(topic.name, answer.partition_index)
                    check(answer.error_code, place_of(each))
                    found[each] = answer.offset
        return found

    @property
    def isolation(self) -> Any:
        return IsolationLevel.build_from(self._cluster.config["isolation_level"])

    def _request(self) -> Any:
        names = self._cluster.address.topics
        topics = [MetadataRequest.MetadataRequestTopic(name=name) for name in names]
        return MetadataRequest(topics=topics, allow_auto_topic_creation=False)

    def _answered(self, answer: Any) -> None:
        if not self.connected:
            log.info("%s answers again.", self._cluster.address)
        self.connected, self._failing_since = True, 0.0
        missing = set(self.missing)
        self._take(answer)
        for topic in sorted(self.missing - missing):
            log.warning("The topic %s has been deleted. Waiting for it to be made again.", topic)

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, PASSING):
            raise error
        self._failing_since = self._failing_since or self._asked_at
        if self.connected and time.monotonic() - self._failing_since > TIMEOUT:
            log.warning("%s does not answer (%s).", self._cluster.address, cause_of(error))
            self.connected = False

    def _take(self, answer: Any) -> None:
        for topic in answer.topics:
            if topic.error_code == TopicAuthorizationFailedError.errno:
                address = self._cluster.address
                raise TopictraceError(f"{address} does not let this user read {topic.name}.")
            if topic.error_code == UnknownTopicOrPartitionError.errno:
                self.missing.add(topic.name)
                self.leaders = {p: v for p, v in self.leaders.items() if p.topic != topic.name}
            elif not topic.error_code and topic.topic_id not in self._former_ids:
                self.missing.discard(topic.name)
                self._take_topic(topic)

    def _take_topic(self, topic: Any) -> None:
        for each, known in list(self.leaders.items()):
            if each.topic == topic.name and known.topic_id and known.topic_id != topic.topic_id:
                self._former_ids.add(known.topic_id)
                del self.leaders[each]
        for found in topic.partitions:
            each = TopicPartition(topic.name, found.partition_index)
            self.leaders[each] = Leader(found.leader_id, found.leader_epoch, topic.topic_id)
