"""What becomes of a partition whose log no longer goes on from where the run had got to."""

import logging

from kafka import OffsetSpec

from topictrace_connectors.counting import reject
from topictrace_connectors.event_time import FOREVER
from topictrace_connectors.feed import Chunk
from topictrace_connectors.kafka.cursor import Cursor
from topictrace_connectors.kafka.fetching import Position, number_of
from topictrace_connectors.kafka.journal import Journal
from topictrace_connectors.kafka.metadata import Metadata, place_of
from topictrace_core.errors import TopictraceError
from topictrace_core.records import Origin, Rejected

log = logging.getLogger(__name__)


def mend(
    cursor: Cursor, metadata: Metadata, journal: Journal, *, skip_expired: bool
) -> tuple[Cursor, list[Chunk]]:
    """The cursor to go on with, and chunks that put the break on record."""
    partition, place, broken = cursor.partition, place_of(cursor.partition), cursor.log.broken
    assert broken
    first = metadata.offsets([partition], OffsetSpec.EARLIEST)[partition]
    if broken.cause == "out of range":
        gap = _expired(cursor, first, skip_expired)
        return cursor, [_record(cursor, gap), *cursor.skip_to(first)]
    if position := broken.at:
        reason = f"log truncated: {place}, was cut back from offset {cursor.offset}"
    else:
        position = Position(first, topic_id=number_of(metadata.leaders[partition].topic_id))
        reason = f"topic made anew: {place}, had been read to offset {cursor.offset}"
    journal.forget_before({cursor.name: FOREVER})  # its offsets now mean other messages
    record = _record(cursor, f"{reason}, and is read again from {position.offset}")
    return Cursor(cursor.name, position, journal), [record]


def _expired(cursor: Cursor, first: int, skip: bool) -> str:
    place = place_of(cursor.partition)
    if first <= cursor.offset:
        raise TopictraceError(
            f"{place}, ends before offset {cursor.offset}, where this run had got to."
            " If the topic was made anew, start afresh with a new --state folder."
        )
    gap = f"offsets {cursor.offset} to {first - 1} of {place},"
    if not skip:
        raise TopictraceError(
            f"Messages have expired unread: {gap} are gone."
            " To go on without them and record the gap, run again with --skip-expired."
        )
    return f"expired: {gap} were gone before they were read"


def _record(cursor: Cursor, reason: str) -> Chunk:
    log.warning("%s.", reason[0].upper() + reason[1:])
    chunk, (topic, number) = Chunk(), cursor.partition
    chunk.output.counts.read = 1
    origin = Origin(topic=topic, partition=number, offset=cursor.offset)
    reject(chunk.output, Rejected(reason, origin, ""))
    return chunk
