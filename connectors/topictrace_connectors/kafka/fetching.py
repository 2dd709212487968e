"""Fetches ahead from every partition, and hands out what has come in small pieces.

The watermark waits for every partition. Given one large batch after another it would move in
leaps, and tagging and tracing would take turns when they could run side by side.
"""

import logging
from collections import defaultdict, deque
from threading import Event
from typing import Any, Literal, NamedTuple
from uuid import UUID

from kafka import TopicPartition
from kafka.errors import LeaderNotAvailableError, OffsetOutOfRangeError
from kafka.protocol.consumer import FetchRequest
from msgspec import Struct
from msgspec.structs import replace

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.feed import CHUNK_SIZE
from topictrace_connectors.kafka.batches import RecordBatch, batches_of, messages_of
from topictrace_connectors.kafka.client import PASSING, TIMEOUT, Cluster, cause_of, check
from topictrace_connectors.kafka.metadata import Leader, Metadata, place_of
from topictrace_connectors.messages import Messages

_AHEAD = 2**19  # bytes of a partition in hand, at which no more are fetched
_FRESH = 2000  # milliseconds for which an answer says where a partition ends
_BACKOFF = 100  # before a partition is fetched again after an error
_REPLICA_LEASE = 30_000  # after which the leader is asked again which replica to read

log = logging.getLogger(__name__)


class Position(Struct, frozen=True):
    """An offset means the same messages only in the same topic, under the same leaders."""

    offset: int
    epoch: int = -1  # of the leader that wrote the message before it
    topic_id: int = 0


class Piece(NamedTuple):
    messages: Messages
    end: Position


class Break(NamedTuple):
    """Why a partition cannot be read on from its position."""

    cause: Literal["new topic", "truncated", "out of range"]
    at: Position | None = None  # where the log was cut


def number_of(topic_id: UUID | None) -> int:
    """63 of the id's bits, which both SQLite and MessagePack can hold."""
    return topic_id.int >> 65 if topic_id else 0


class Log:
    """What is known of one partition, and what has come from it and is not yet handed out."""

    def __init__(self, partition: TopicPartition, position: Position) -> None:
        self.partition, self.position = partition, position  # of the next fetch
        self.broken: Break | None = None
        self.end = 0  # the high watermark, which counts open transactions
        self.readable = 0  # and the end without them
        self.asked_at = 0  # for the last answer
        self.steady_since = 0  # it has been answered for without a fault since then
        self.failing_since = self.failed_at = 0
        self.warned = False
        self.replica, self.replica_until = -1, 0  # the one in our rack, if the leader names one
        self._messages = self._bytes = 0  # in the batches
        self._batches: deque[RecordBatch] = deque()
        self._pieces: deque[Piece] = deque()

    @property
    def is_fresh(self) -> bool:
        return bool(self.steady_since) and wall_clock() - self.asked_at < _FRESH

    @property
    def has_more(self) -> bool:
        return bool(self._batches or self._pieces)

    @property
    def is_full(self) -> bool:
        return self._messages >= 2 * CHUNK_SIZE or self._bytes >= _AHEAD

    def add(self, batch: RecordBatch) -> None:
        if batch.end > self.position.offset:
            self._batches.append(batch)
            self._messages, self._bytes = self._messages + batch.messages, self._bytes + batch.size
            self.position = replace(self.position, offset=batch.end, epoch=batch.epoch)

    def take(self, size: int) -> Piece:
        if not self._pieces:
            batches = [self._batches.popleft()]
            count, epoch = batches[0].messages, batches[0].epoch
            while count < size and self._batches and self._batches[0].epoch == epoch:
                batches.append(self._batches.popleft())
                count += batches[-1].messages
            self._messages -= count
            self._bytes -= sum(batch.size for batch in batches)
            messages = messages_of(batches, self.partition)
            parts = max(1, round(count / size))
            bounds = [count * number // parts for number in range(parts + 1)]
            ends = [*messages.offsets[bounds[1:-1]].tolist(), batches[-1].end]
            for start, stop, end in zip(bounds, bounds[1:], ends, strict=False):
                position = replace(self.position, offset=end, epoch=epoch)
                self._pieces.append(Piece(messages.slice(start, stop), position))
        return self._pieces.popleft()


class _Fetch(NamedTuple):
    answer: Any  # a future
    asked: list[tuple[Log, Position, Leader]]
    asked_at: int


class Fetcher:
    """Keeps one fetch under way to each broker. A partition's trouble holds up no other."""

    def __init__(self, cluster: Cluster, metadata: Metadata) -> None:
        self._cluster, self._metadata = cluster, metadata
        self._fetches: dict[int, _Fetch] = {}
        self._answered = Event()

    def poll(self, logs: list[Log], wait: float = 0) -> None:
        """Take in the answers, and ask for more. A full answer favours the first of `logs`."""
        self._answered.wait(wait)
        self._answered.clear()
        self._metadata.poll()
        for node, fetch in list(self._fetches.items()):
            if fetch.answer.is_done:
                self._take(self._fetches.pop(node))
        by_node: dict[int, list[tuple[Log, Position, Leader]]] = defaultdict(list)
        now = wall_clock()
        for each in logs:
            leader = self._metadata.leaders.get(each.partition)
            if leader and self._wants_more(each, leader, now):
                node = each.replica if now < each.replica_until else leader.node
                by_node[node].append((each, each.position, leader))
        for node in by_node.keys() - self._fetches.keys():
            answer = self._cluster.send(self._request(by_node[node]), node)
            answer.add_both(lambda _: self._answered.set())
            self._fetches[node] = _Fetch(answer, by_node[node], now)

    def _wants_more(self, each: Log, leader: Leader, now: int) -> bool:
        if each.broken or each.is_full or now < each.failed_at + _BACKOFF:
            return False
        if not each.position.topic_id:
            each.position = replace(each.position, topic_id=number_of(leader.topic_id))
        elif leader.topic_id and each.position.topic_id != number_of(leader.topic_id):
            each.broken = Break("new topic")
        if leader.node < 0:
            self._fail(each, LeaderNotAvailableError("it has no leader"))
        return not each.broken and leader.node >= 0

    def _request(self, asked: list[tuple[Log, Position, Leader]]) -> Any:
        config, topics = self._cluster.config, defaultdict(list)
        for each, position, leader in asked:
            topics[each.partition.topic, leader.topic_id].append(
                FetchRequest.FetchTopic.FetchPartition(
                    partition=each.partition.partition,
                    current_leader_epoch=leader.epoch,
                    fetch_offset=position.offset,
                    last_fetched_epoch=position.epoch,
                    partition_max_bytes=config["max_partition_fetch_bytes"],
                )
            )
        return FetchRequest(
            max_wait_ms=config["fetch_max_wait_ms"],
            min_bytes=config["fetch_min_bytes"],
            max_bytes=config["fetch_max_bytes"],
            isolation_level=self._metadata.isolation,
            rack_id=config["client_rack"],
            topics=[
                FetchRequest.FetchTopic(topic=name, topic_id=topic_id, partitions=partitions)
                for (name, topic_id), partitions in topics.items()
            ],
            min_version=4,  # the first that knows of transactions
            max_version=13 if all(topic_id for _, topic_id in topics) else 12,  # by id, or by name
        )

    def _take(self, fetch: _Fetch) -> None:
        answer = fetch.answer.value
        found = {
            (topic.topic_id or topic.topic, part.partition_index): part
            for topic in (answer.responses if answer else ())
            for part in topic.partitions
        }
        for each, position, leader in fetch.asked:
            name, number = each.partition
            try:
                if not answer:
                    raise fetch.answer.exception
                check(answer.error_code, place_of(each.partition))
                part = found.get((leader.topic_id, number)) or found.get((name, number))
                if part and each.position == position:  # or another broker has answered since
                    self._take_part(each, part, fetch.asked_at)
            except PASSING as error:
                self._fail(each, error)

    def _take_part(self, each: Log, part: Any, asked_at: int) -> None:
        if part.error_code == OffsetOutOfRangeError.errno:
            if asked_at >= each.replica_until:  # only the leader's word counts
                each.broken = Break("out of range")
            each.replica_until = 0
            return
        check(part.error_code, place_of(each.partition))
        if (cut := part.diverging_epoch) and cut.end_offset >= 0:
            offset = min(cut.end_offset, each.position.offset)
            each.broken = Break("truncated", replace(each.position, offset=offset, epoch=cut.epoch))
            return
        if part.preferred_read_replica >= 0:
            each.replica = part.preferred_read_replica
            each.replica_until = asked_at + _REPLICA_LEASE
        for batch in batches_of(part.records or b"", part.aborted_transactions or ()):
            each.add(batch)
        each.end, each.readable = part.high_watermark, part.last_stable_offset
        if not self._metadata.isolation:
            each.readable = each.end
        if each.warned:
            log.info("%s, can be read again.", place_of(each.partition))
        each.asked_at, each.steady_since = asked_at, each.steady_since or asked_at
        each.failing_since, each.warned = 0, False

    def _fail(self, each: Log, error: Exception) -> None:
        each.failed_at = now = wall_clock()
        each.failing_since = each.failing_since or now
        each.steady_since = each.replica_until = 0
        is_lasting = now - each.failing_since > 2000 * TIMEOUT
        if is_lasting and not each.warned and self._metadata.connected:
            log.warning("Waiting for %s: %s.", place_of(each.partition), cause_of(error))
            each.warned = True
