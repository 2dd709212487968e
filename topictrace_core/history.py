"""What a group that begins late is told of the stream so far, to tell news from its first post."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from topictrace_core.batch import NO_POSTS, Batch
from topictrace_core.posts import Post
from topictrace_core.stories.parameters import Parameters
from topictrace_core.windows import Windows

_POSTS = int(Parameters().recent_texts)
_BLANK = Post(0, "", "")


class StreamHistory(Struct, frozen=True):
    latest: Batch = NO_POSTS  # the terms of the latest posts, without the posts themselves
    started: int | None = None  # the time of the first post,
    time: int = 0  # and of the last
    windows: int = 0  # with posts, before that of the last

    def then(self, batch: Batch, windows: Windows) -> "StreamHistory":
        """The history once these posts have followed."""
        if not len(batch):
            return self
        times = np.array([post.time for post in batch.posts])
        started = int(times[0]) if self.started is None else self.started
        time, count = max(self.time, started), self.windows
        while (row := times.searchsorted(windows.end_of(time))) < len(times):
            time, count = int(times[row]), count + 1
        both = Batch.join([self.latest, batch.slice(max(0, len(batch) - _POSTS), len(batch))])
        latest = both.slice(max(0, len(both) - _POSTS), len(both))
        return StreamHistory(
            replace(latest, posts=[_BLANK] * len(latest)), started, int(times[-1]), count
        )
