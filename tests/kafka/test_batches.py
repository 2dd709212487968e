"""Which record batches count, and how they are cut into pieces."""

from types import SimpleNamespace

import pytest
from kafka import TopicPartition
from kafka.errors import CorruptRecordError
from kafka.record.default_records import DefaultRecordBatchBuilder
from kafka.record.util import calc_crc32c

from topictrace_connectors.kafka.batches import batches_of, messages_of
from topictrace_connectors.kafka.fetching import Log, Position

PARTITION = TopicPartition("posts", 3)
CONTROL = 0x20


def batch(offset, *values, key=None, producer=-1, flags=0, epoch=0):
    builder = DefaultRecordBatchBuilder(2, 0, producer >= 0, producer, 0, 0, 2**30)
    for number, value in enumerate(values):
        builder.append(number, 1, key, value, [])
    data = builder.build()
    data[:8], data[12:16] = offset.to_bytes(8), epoch.to_bytes(4)
    data[22] |= flags
    data[17:21] = calc_crc32c(bytes(data[21:])).to_bytes(4)
    return bytes(data)


def marker(offset, committed):
    return batch(offset, b"", key=bytes([0, 0, 0, committed]), producer=7, flags=CONTROL)


def test_aborted_transactions_and_markers_are_left_out_even_empty_ones():
    fetched = batch(0, producer=7, flags=CONTROL)  # as compaction leaves a marker
    fetched += batch(1, b"aborted", producer=7) + batch(2, b"another's", producer=8)
    fetched += marker(3, False) + batch(4, b"kept", producer=7) + marker(5, True)
    aborted = [SimpleNamespace(producer_id=7, first_offset=1)]

    batches = [*batches_of(fetched + fetched[:40], aborted)]  # a fetch may end within a batch

    messages = messages_of(batches, PARTITION)
    assert (messages.values, messages.offsets.tolist()) == ([b"another's", b"kept"], [2, 4])
    assert batches[-1].end == 6


def test_a_damaged_batch_is_an_error():
    with pytest.raises(CorruptRecordError, match="offset 9"):
        [*batches_of(batch(9, b"post").replace(b"post", b"past"), [])]


def test_pieces_are_small_and_end_at_a_position_to_resume_from():
    log = Log(PARTITION, Position(0, topic_id=5))
    fetched = batch(0, *[b"x"] * 30) + batch(30, b"x", b"x") + batch(32, b"x", epoch=1)
    for each in batches_of(fetched + batch(33, b"x", epoch=1), []):
        log.add(each)

    pieces = []
    while log.has_more:
        pieces.append(log.take(10))

    assert [len(piece.messages) for piece in pieces] == [10, 10, 10, 2, 2]
    assert [piece.end for piece in pieces[-3:]] == [
        Position(30, 0, 5),
        Position(32, 0, 5),
        Position(34, 1, 5),
    ]
