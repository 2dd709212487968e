"""The ordering step and the pacer, on a clock of their own. Times are in seconds after `ZERO`."""

from collections import defaultdict
from zlib import crc32

import numpy as np

from topictrace_connectors.counting import add_counts
from topictrace_connectors.event_time import NEVER, Mark, Pacer
from topictrace_connectors.feed import Chunk
from topictrace_connectors.messages import Messages
from topictrace_core.batch import Batch
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Counts
from topictrace_dataflow import FlowSettings
from topictrace_dataflow.ordering import Ordering

ZERO = 1_800_000_000
DAY = 86_400
YEAR = 365 * DAY
IDLE = 10
SETTINGS = FlowSettings()  # the defaults: windows of 300 s, and a lateness of 20 s


def ms(second):
    return round(1000 * (ZERO + second))


def seconds(time):
    return time / 1000 - ZERO


def at(second, id=None, kind=PostKind.ORIGINAL):
    return Post(ms(second), str(id or second), f"text {id or second}", kind=kind)


def chunk(partition, *posts, arrived=10 * YEAR, offset=0, **fields):
    """Each post has one term, whose key shows which text it belongs to."""
    posts = [each if isinstance(each, Post) else at(each) for each in posts]
    size = len(posts)
    keys = np.array([crc32(post.text.encode()) for post in posts], np.int64)
    spans = np.zeros((size, 2), np.int32)
    batch = Batch(posts, keys, np.arange(size + 1), keys, np.ones(size, np.uint8), spans)
    arrivals = np.array([*map(ms, np.broadcast_to(arrived, size).tolist())])
    messages = Messages([b"{}"] * size, offset + np.arange(size), arrivals)
    read_at = int(arrivals.max())
    return Chunk(partition, messages, batch=batch, rows=[*range(size)], read_at=read_at, **fields)


class Timeline:
    def __init__(self, *partitions):
        self.partitions, self.now = partitions, 0
        self.step = Ordering(SETTINGS, None)
        self.pacer = Pacer(SETTINGS.windows, SETTINGS.lateness, 1000 * IDLE, lambda: ms(self.now))
        self.released, self.watermarks, self.rejected, self.counts = [], [], [], Counts()
        self.released_at = {}  # by id
        self.logs = {name: [] for name in partitions}  # (arrival, post), and the marks between
        self._ends = defaultdict(dict)  # by second
        self.give(Chunk(marks=[Mark(name, NEVER) for name in partitions]))

    @property
    def watermark(self):
        return seconds(self.receipt.time.watermark)

    def give(self, *chunks):
        for ordered in self.step.process(list(chunks)):
            add_counts(self.counts, ordered.output.counts)
            self.rejected += ordered.output.rejected
            self.receipt = ordered.receipt
            self.pacer.note(self.receipt.time)
            for release in ordered.releases:
                posts = release.batch.posts
                assert release.batch.keys.tolist() == [crc32(p.text.encode()) for p in posts]
                since = self.watermarks[-1] if self.watermarks else NEVER
                assert all(since <= post.time < release.watermark for post in posts)
                self.released += posts
                self.released_at |= {post.id: self.now for post in posts}
                self.watermarks.append(release.watermark)
        return [seconds(post.time) for post in self.released]

    def play(self, arrivals, until, unread=()):
        """Go through the seconds. `arrivals` are (second, partition, post), in that order."""
        due = defaultdict(lambda: defaultdict(list))
        for second, name, post in arrivals:
            due[int(np.ceil(second))][name].append(post)
        while self.now < until:
            ends = self._ends[self.now] = dict(self._ends[self.now - 1])
            for name, posts in due.pop(self.now, {}).items():
                self.give(chunk(name, *posts, arrived=self.now, offset=ends.get(name, 0)))
                self.logs[name] += [(self.now, post) for post in posts]
                ends[name] = ends.get(name, 0) + len(posts)
            empty = {name: ms(0) for name in self.partitions if name not in unread}
            if marks := self.pacer.marks(empty, self._ends[self.now - IDLE]):
                self.give(Chunk(marks=marks))
                for mark in marks:
                    self.logs[mark.partition].append(mark)
            self.now += 1
        return self

    def finish(self):
        self.give(Chunk(last=True))
        return self
