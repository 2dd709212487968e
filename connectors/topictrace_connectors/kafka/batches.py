"""Kafka's record batches: which of them count, and the messages in them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from kafka import TopicPartition
from kafka.errors import CorruptRecordError, UnsupportedVersionError
from kafka.record import MemoryRecords

from topictrace_connectors.messages import Messages


class RecordBatch(NamedTuple):
    records: Any  # kafka-python's batch, or none if it holds nothing for a reader
    messages: int
    size: int  # in bytes
    end: int  # the offset after it: compaction may have removed its last records
    epoch: int  # of the leader that wrote it


def batches_of(fetched: bytes, aborted: Sequence[Any]) -> Iterator[RecordBatch]:
    """A producer's batches are void from the first offset of one of its `aborted` transactions
    up to the marker that ends it."""
    to_come = sorted(aborted, key=lambda transaction: -transaction.first_offset)
    void: set[int] = set()
    for batch in MemoryRecords(fetched):
        if batch.magic < 2:
            raise UnsupportedVersionError("the messages are in a format from before Kafka 0.11")
        if not batch.validate_crc():
            raise CorruptRecordError(f"the batch at offset {batch.base_offset} fails its checksum")
        while to_come and to_come[-1].first_offset <= batch.last_offset:
            void.add(to_come.pop().producer_id)
        if batch.is_control_batch and any(marker.abort for marker in batch):
            void.discard(batch.producer_id)
        rest = batch.size_in_bytes, batch.next_offset, batch.leader_epoch
        if batch.is_control_batch or (batch.is_transactional and batch.producer_id in void):
            yield RecordBatch((), 0, *rest)
        else:
            yield RecordBatch(batch, batch.records_count, *rest)


def messages_of(batches: Sequence[RecordBatch], partition: TopicPartition) -> Messages:
    records = [record for batch in batches for record in batch.records]
    return Messages(
        [record.value or None for record in records],
        np.array([record.offset for record in records], np.int64),
        np.array([record.timestamp for record in records], np.int64),
        [record.key for record in records],
        *partition,
    )
