"""Tells the consumer group how far the run has come. Only lag tools read that, so nothing waits."""

import logging
import time
from collections import defaultdict
from typing import Any

from kafka import TopicPartition
from kafka.errors import KafkaError
from kafka.protocol.consumer import OffsetCommitRequest
from kafka.protocol.metadata import CoordinatorType, FindCoordinatorRequest

from topictrace_connectors.kafka.client import PASSING, TIMEOUT, Cluster, cause_of, check

_RETRY_AFTER = 0.5  # seconds
_WARN_AFTER = 10  # a new cluster takes a moment to choose its coordinators

log = logging.getLogger(__name__)


class Commits:
    def __init__(self, cluster: Cluster, group: str) -> None:
        self._cluster, self._group = cluster, group
        self.offsets: dict[TopicPartition, int] = {}  # to be committed
        self._committed = self._sent = self.offsets
        self._pending: Any = None
        self._retry_at = self._failing_since = 0.0
        self._warned = False

    def poll(self) -> None:
        if self._pending and self._pending.is_done:
            self._note(self._pending.exception)
            self._pending = None
        is_due = self.offsets is not self._committed and time.monotonic() >= self._retry_at
        if is_due and not self._pending:
            self._sent = self.offsets
            self._pending = self._cluster.manager.call_soon(self._commit, self._sent)

    def close(self) -> None:
        deadline = time.monotonic() + TIMEOUT
        while self.offsets is not self._committed and not self._warned:
            if time.monotonic() > deadline:
                log.warning("The offsets of the group %s were not committed.", self._group)
                break
            self.poll()
            time.sleep(0.005)

    def _note(self, error: Exception | None) -> None:
        if error is None:
            self._committed, self._failing_since, self._warned = self._sent, 0.0, False
            return
        if not isinstance(error, KafkaError | OSError):
            raise error
        now = time.monotonic()
        self._failing_since = self._failing_since or now
        self._retry_at = now + (_WARN_AFTER if self._warned else _RETRY_AFTER)
        is_lasting = now - self._failing_since > _WARN_AFTER or not isinstance(error, PASSING)
        if is_lasting and not self._warned:
            log.warning("Cannot commit the group's offsets: %s.", cause_of(error))
            self._warned = True

    async def _commit(self, offsets: dict[TopicPartition, int]) -> None:
        manager, shape = self._cluster.manager, OffsetCommitRequest.OffsetCommitRequestTopic
        found = await manager.send(FindCoordinatorRequest(key=self._group, max_version=3))
        # Under a name of its own, it gets a connection of its own, and delays no fetch.
        node = manager.cluster.add_coordinator(found, CoordinatorType.GROUP, self._group)
        topics = defaultdict(list)
        for (topic, number), offset in offsets.items():
            topics[topic].append(
                shape.OffsetCommitRequestPartition(partition_index=number, committed_offset=offset)
            )
        request = OffsetCommitRequest(
            group_id=self._group,
            topics=[shape(name=name, partitions=parts) for name, parts in topics.items()],
            max_version=8,
        )
        for topic in (await manager.send(request, node)).topics:
            for partition in topic.partitions:
                check(partition.error_code, topic.name)
