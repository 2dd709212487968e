"""Makes one stream in Post order out of chunks from any partitions and workers.

`event_time` says when each post is due. What is released depends on what each partition holds,
and not on how they were interleaved.
"""

from collections import deque
from copy import copy

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_connectors.counting import add_counts, add_each, reject_as_late
from topictrace_connectors.event_time import NEVER, Clock, Mark, StreamTime
from topictrace_connectors.feed import Chunk, Receipt
from topictrace_connectors.formats import raw_text
from topictrace_core.batch import NO_POSTS, Batch
from topictrace_core.jit import Array
from topictrace_core.output import Output
from topictrace_core.packing import unpack
from topictrace_core.posts import Post, PostKind, iso_time
from topictrace_dataflow.control import Heartbeat
from topictrace_dataflow.repeats import without_traced
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import Step, timing
from topictrace_dataflow.waiting_room import WaitingRoom

MAX_AHEAD = 50_000  # posts held for partitions that are ahead, before those are paused


class Release(Struct):
    batch: Batch
    watermark: int  # no later release has a post before this
    final: bool = False  # bounded input ended at the watermark,
    deleted: list[str] = field(default_factory=list)  # with notices that are dated after it


class Ordered(Struct):
    releases: list[Release]
    output: Output
    receipt: Receipt


class _State(StreamTime):
    notices: dict[str, list[Post]] = field(default_factory=dict)  # after a partition's watermark
    ends: dict[int, list[str]] = field(default_factory=dict)  # final releases that are yet to come
    held: Batch = NO_POSTS
    traced: Array = field(default_factory=lambda: np.empty(0, np.int64))  # see `repeats`


class Ordering(Step[Chunk | Heartbeat, Ordered]):
    def __init__(self, settings: FlowSettings, snapshot: bytes | None) -> None:
        super().__init__(settings)
        self._state = unpack(snapshot, _State) if snapshot else _State()
        self._windows, self._room = settings.windows, WaitingRoom()
        self._room.add(self._state.held)
        self._state.held = NO_POSTS
        self._receipt = Receipt()
        self._early: dict[int, Chunk] = {}  # Bytewax snapshots only when none is under way
        self._ordered = self._stop = False
        self._processes = frozenset[int]()
        self._lead: dict[str, deque[tuple[int, int]]] = {}  # each chunk's watermark and size

    def process(self, items: list[Chunk | Heartbeat]) -> list[Ordered]:
        for beat in (item for item in items if isinstance(item, Heartbeat)):
            self._stop |= beat.stop
            self._processes |= {beat.process_id}
        chunks = self._in_sequence([item for item in items if isinstance(item, Chunk)])
        if not chunks:
            return []
        output = Output()
        with timing("order", output):
            receipt = self._receipt = copy(self._receipt)
            receipt.stop, receipt.processes = self._stop, self._processes
            for chunk in chunks:
                self._admit(chunk)
                _gather(output, chunk)
            releases = self._release()
            receipt.time, receipt.leads = self._state.copy(), self._leads()
            share = MAX_AHEAD // max(1, len(self._state.clocks))
            receipt.ahead = [name for name, lead in receipt.leads.items() if lead > share]
            if self._state.watermark != NEVER:
                output.vitals.watermark = self._state.watermark
        return [Ordered(releases, output, receipt)]

    def save(self) -> object:
        return replace(self._state, held=self._room.everything())

    def _in_sequence(self, arrived: list[Chunk]) -> list[Chunk]:
        chunks = [chunk for chunk in arrived if chunk.sequence is None]
        self._early.update((c.sequence, c) for c in arrived if c.sequence is not None)
        expected = self._receipt.sequence + 1
        while expected in self._early:
            chunks.append(self._early.pop(expected))
            expected += 1
        return chunks

    def _admit(self, chunk: Chunk) -> None:
        if chunk.sequence is not None:
            self._receipt.sequence = chunk.sequence
        self._ordered |= chunk.ordered
        if chunk.messages or len(chunk.batch):
            self._admit_posts(chunk)
        for mark in self._state.final_marks(self._windows) if chunk.last else chunk.marks:
            self._admit_mark(mark)

    def _admit_mark(self, mark: Mark) -> None:
        state = self._state
        clock = state.clocks.setdefault(mark.partition, Clock())
        if mark.final and mark.watermark >= state.watermark:
            deleted = state.ends.setdefault(mark.watermark, [])
            if mark.watermark > clock.watermark:
                deleted += [notice.id for notice in state.notices.get(mark.partition, ())]
        clock.watermark = max(clock.watermark, mark.watermark)

    def _admit_posts(self, chunk: Chunk) -> None:
        state, name, batch = self._state, chunk.partition, chunk.batch
        clock = state.clocks.setdefault(name, Clock())
        if chunk.messages:
            clock.offset = int(chunk.messages.offsets[-1]) + 1
        if chunk.ordered:
            state.follow(name, batch.posts)
            chunk.output.vitals.newest = None if clock.newest == NEVER else clock.newest
        elif len(batch):
            batch = self._place(chunk)
            dates = (post.created for post in batch.posts if post.kind is not PostKind.DELETION)
            chunk.output.vitals.newest = max(dates, default=None)
        notices = [post for post in batch.posts if post.kind is PostKind.DELETION]
        chunk.output.deleted += [notice.id for notice in notices]
        notices += state.notices.get(name, ())
        state.notices[name] = [notice for notice in notices if notice.time > clock.watermark]
        self._room.add(batch)
        self._lead.setdefault(name, deque()).append((clock.watermark, len(batch)))

    def _place(self, chunk: Chunk) -> Batch:
        batch, now, settings = chunk.batch, chunk.read_at, self.settings
        arrivals = chunk.messages.times[chunk.rows] if chunk.messages else np.full(len(batch), now)
        posts, late, chunk.output.counts.delayed = self._state.place(
            chunk.partition, batch.posts, arrivals, now, settings.lateness, settings.max_delay
        )
        for row in late:
            _reject_as_late(chunk, row)
        batch = replace(batch, posts=posts)
        return batch.take(np.delete(np.arange(len(posts)), late)) if late else batch

    def _release(self) -> list[Release]:
        state = self._state
        least = min((clock.watermark for clock in state.clocks.values()), default=NEVER)
        releases = [
            Release(self._due(end), end, final=True, deleted=state.ends.pop(end))
            for end in sorted(state.ends)
            if end <= least
        ]
        if (step := self._windows.last_step(least)) > state.watermark:
            releases.append(Release(self._due(step), step))
        state.watermark = max(state.watermark, least)
        return releases

    def _due(self, watermark: int) -> Batch:
        batch = self._room.release(watermark, ordered=self._ordered)
        if len(batch) and not self._ordered:
            batch, self._state.traced = without_traced(batch, self._state.traced)
        return batch

    def _leads(self) -> dict[str, int]:
        """The partition that is furthest behind leads by nothing, so it is never paused."""
        for lead in self._lead.values():
            while lead and lead[0][0] <= self._state.watermark:
                lead.popleft()
        return {name: sum(size for _, size in lead) for name, lead in self._lead.items()}


def _reject_as_late(chunk: Chunk, row: int) -> None:
    post = chunk.batch.posts[row]
    date, message = post.time, None
    if messages := chunk.messages:
        index = chunk.rows[row]
        date = min(date, int(messages.times[index]))
        message = messages.origin(index), raw_text(messages.values[index])
    reject_as_late(chunk.output, post, f"the post is dated {iso_time(date)}", message)


def _gather(output: Output, chunk: Chunk) -> None:
    """Add what happened to a chunk on its way to the output that will carry it on."""
    output.rejected += chunk.output.rejected
    output.deleted += chunk.output.deleted
    add_counts(output.counts, chunk.output.counts)
    add_each(output.reasons, chunk.output.reasons)
    add_each(output.vitals.seconds, chunk.output.vitals.seconds)
    dates = output.vitals.newest, chunk.output.vitals.newest
    output.vitals.newest = max((date for date in dates if date is not None), default=None)
    output.vitals.progress = chunk.output.vitals.progress or output.vitals.progress
    output.vitals.closed_at = output.vitals.closed_at or chunk.read_at / 1000 or None
