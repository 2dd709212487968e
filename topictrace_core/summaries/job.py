"""All that one summary is made from."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from topictrace_core.batch import Batch
from topictrace_core.jit import Array

if TYPE_CHECKING:
    from topictrace_core.closing import WindowPart

NO_LIMIT = 2**63 - 1


class SummaryJob(Struct, frozen=True):
    """The posts of `start` to `end` whose fingerprints are at most `limit`.

    Fingerprints are hashes, so a limit on them is a fair sample that does not depend on how
    the posts arrived, and that takes or leaves a text together with all its copies.
    """

    start: int
    end: int
    posts: int  # in those windows, retained or not
    batch: Batch
    counts: Array  # int64 a retained post: itself, and the copies that were folded into it
    topic_of: list[str | None]  # one a retained post
    limit: int = NO_LIMIT
    group: str = ""

    @property
    def sampled(self) -> bool:
        return self.limit != NO_LIMIT

    @staticmethod
    def of_batch(batch: Batch) -> "SummaryJob":
        """A job of untraced posts. It spans the whole seconds from the first post to the last."""
        times = [post.time for post in batch.posts] or [0]
        start, end = min(times) // 1000 * 1000, max(times) // 1000 * 1000 + 1000
        size = len(batch)
        return SummaryJob(start, end, size, batch, np.ones(size, np.int64), [None] * size)

    @staticmethod
    def of_window(closed: "WindowPart") -> "SummaryJob":
        stats, size = closed.stats, len(closed.batch)
        counts = np.ones(size, np.int64)
        return SummaryJob(
            stats.start, stats.end, size, closed.batch, counts, closed.topic_of, group=stats.group
        )

    @staticmethod
    def join(jobs: Sequence["SummaryJob"]) -> "SummaryJob":
        """Consecutive jobs as one. Later ones hold no post above the first one's limit."""
        return replace(
            jobs[0],
            end=jobs[-1].end,
            posts=sum(job.posts for job in jobs),
            batch=Batch.join([job.batch for job in jobs]),
            counts=np.concatenate([job.counts for job in jobs]),
            topic_of=list(chain.from_iterable(job.topic_of for job in jobs)),
        )

    def up_to(self, limit: int) -> "SummaryJob":
        rows = np.flatnonzero(self.batch.fingerprints <= limit)
        return replace(self._take(rows), limit=limit)

    def capped(self, cap: int) -> "SummaryJob":
        """The first post of each text, for the `cap` texts with the smallest fingerprints."""
        fingerprints, first, text_of = np.unique(
            self.batch.fingerprints, return_index=True, return_inverse=True
        )
        counts = np.zeros_like(self.counts)
        np.add.at(counts, first[text_of], self.counts)
        limit = int(fingerprints[cap - 1]) if len(fingerprints) > cap else self.limit
        return replace(self, counts=counts, limit=limit)._take(np.sort(first[:cap]))

    def without(self, deleted: list[str]) -> "SummaryJob":
        if not deleted:
            return self
        gone = set(deleted)
        return self._take(np.flatnonzero([not post.is_among(gone) for post in self.batch.posts]))

    def _take(self, rows: Array) -> "SummaryJob":
        if len(rows) == len(self.batch):
            return self
        topic_of = [self.topic_of[row] for row in rows.tolist()]
        return replace(
            self, batch=self.batch.take(rows), counts=self.counts[rows], topic_of=topic_of
        )
