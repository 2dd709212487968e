"""The model's state, as arrays of records that compiled loops change in place.

Records refer to each other by row number, or by NONE.
"""

from typing import Any, NamedTuple

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE

Record = Any  # one row of a table
FORGOTTEN = -2  # in place of the story of a post, once that story is dropped
EMERGE, SURGE, SPLIT = 1, 2, 3  # what a story may have to report
UNSURE = 0.8  # the grade of a story that has risen but is not to page anybody: medium
LISTED = 8  # texts and stories that a term leads to, which bounds the work for each post

FEED = np.dtype(
    [
        ("terms", "i8"),  # the rows of each table that are in use
        ("posts", "i8"),
        ("uses", "i8"),
        ("stories", "i8"),
        ("births", "i8"),  # ever
        ("next", "i8"),  # the first post that has not been traced yet
        ("oldest", "i8"),  # the first post that is still in the pool
        ("time", "i8"),  # of the latest post
        ("clock", "i8"),  # the texts so far, which leaves out copies
        ("age", "f8"),  # in half-lives of a story's share
        ("recent", "f8"),  # texts, faded by age
        ("scale", "f8"),  # how many times more it takes to matter than in a small feed
        ("texts", "f8"),  # N: the texts in the background,
        ("languages", "f8", 256),  # those of each language,
        ("span", "f8"),  # and the time that they cover
        ("faded", "i8"),  # the time at which the background last faded
        ("taken", "i8"),  # the first post that a story has taken in this window
        ("nodes", "i8"),  # of the graphs that were clustered in this window
        ("edges", "i8"),
        ("reporting", "?"),  # whether any story has something to report
    ],
    align=True,
)
TERM = np.dtype(
    [
        ("frequency", "f8"),  # document frequency: the background's texts that hold it
        ("weight", "f8"),  # κ, summed over those texts
        ("language_share", "f8"),  # their language's share of the feed, likewise
        ("retry", "f4"),  # the frequency from which a rise that was no news is tested again
        ("count", "f4"),  # scratch, zero between calls
        ("kinds", "i4"),
        ("waiting", "i4", LISTED),  # the latest texts with it that went to the pool
        ("stories", "i4", LISTED),  # the stories with it whose profiles are the freshest,
        ("gains", "f4", LISTED),  # and its gain for each
    ],
    align=True,
)
POST = np.dtype(
    [
        ("time", "i8"),
        ("clock", "i8"),  # the feed's, when the post came
        ("age", "f8"),
        ("start", "i8"),  # of its uses
        ("stop", "i8"),
        ("wording", "i8"),
        ("original", "i8"),  # the first post with that wording, which stands for its copies
        ("story", "i8"),
        ("previous", "i8"),  # the text that its story took before it
        ("beyond", "i4"),  # if a split or merge cut that link: rows back to the earlier text
        ("copies", "i4"),
        ("language", "u1"),
        ("deleted", "?"),
        ("written", "?"),  # whether its assignment is
    ],
    align=True,
)
USE = np.dtype([("term", "i4"), ("span", "i4", 2), ("kinds", "i4")])  # of a term by a post
STORY = np.dtype(
    [
        ("number", "i8"),  # among all births, so it outlasts the story's row
        ("time", "i8"),  # of its latest post
        ("clock", "i8"),
        ("recent", "f8"),  # texts, faded as of `age`
        ("age", "f8"),
        ("usual_gain", "f8"),  # E: the mean gain of its own texts
        ("texts", "i8"),  # ever
        ("latest", "i8"),  # the post that it took last
        ("pending", "i8"),  # texts that are not in its profile yet
        ("size", "f8"),  # n: the texts that are, faded
        ("entries", "i8"),  # of its profile
        ("searched", "i8"),  # its texts when it last searched the pool,
        ("examined", "i8"),  # when it was last tested for a split,
        ("weighed", "i8"),  # for a rise,
        ("scanned", "i8"),  # and for a development
        ("host", "i8"),  # the story that it merged into
        ("parent", "i8"),  # the number of the story that it split from
        ("grade", "f8"),  # the most that it has had as news, which is strong from 1
        ("repeats", "f8"),  # its texts by authors who had already written one, as far as is known
        ("language", "i8"),  # of most of its texts, by a running majority vote
        ("language_lead", "i8"),
        ("due", "?"),  # for a test at the end of this step
        ("known", "?"),  # it has emerged strongly, or has split from one that had
        ("relative", "i8"),  # the number of the known story that it was last found related to
        ("told", "?"),  # the alert rules are done with its emergence
        ("base_time", "i8"),  # the start of the burst that people last heard of
        ("base_clock", "i8"),
        ("base_texts", "i8"),
        ("level_texts", "f8"),  # the stretch from there that a surge is measured against
        ("level_others", "f8"),
        ("level_span", "f8"),
        ("report", "i8"),  # EMERGE, SURGE, SPLIT or 0
        ("developing", "?"),  # a term has risen in it, which may be an update
        ("updates", "f8"),  # those that it has had, faded as of the time `updated`
        ("updated", "i8"),
        ("reported", "i8"),  # its texts at its last report
        ("burst", "i8"),  # its latest texts that make up the reported rise
        ("rise", "f8"),
        ("strength", "f8"),  # the report's grade, before its sources are counted
    ],
    align=True,
)
ENTRY = np.dtype([("term", "i4"), ("count", "f4"), ("gain", "f4")])  # of a story's profile


class Tables(NamedTuple):
    parameters: Record
    feed: Record
    terms: Array
    posts: Array
    uses: Array
    stories: Array
    entries: Array  # `sample_size` for each story
    originals: Array  # for each wording, the latest post that was an original
    found: Array  # scratch: a list of rows,
    gains: Array  # and a sum for each, which is zero between calls


@kernel
def survivor(stories: Array, story: int) -> int:
    """The story itself, or the one that it has merged into."""
    while story >= 0 and stories[story].host != NONE:
        story = stories[story].host
    return story


@kernel
def is_news(story: Record) -> bool:
    """Whether it has ever risen enough to alert, whatever has kept it quiet."""
    return bool(story.known or story.grade >= UNSURE)


@kernel
def is_prominent(tables: Tables, number: int) -> bool:
    """Whether a story is much of the feed, as in a feed about one subject."""
    return bool(
        tables.stories[number].recent > tables.parameters.notable_share * tables.feed.recent
    )


@kernel
def is_over(story: Record, feed: Record, parameters: Record) -> bool:
    """Any story ends after the horizon. Until it is known, each of its texts earns it a fiftieth
    of the pool in silence, which bounds the number of stories however fast the feed is."""
    outwaited = feed.clock - story.clock > story.texts * parameters.pool_size // 50
    return bool(feed.time - story.time > parameters.horizon or (outwaited and not story.known))


@kernel
def latest_texts(posts: Array, story: Record, oldest: int, most: int) -> Array:
    """The rows of up to `most` of a story's texts, newest first."""
    rows, size, row = np.empty(most, np.int64), 0, story.latest
    while row >= oldest and size < most:
        if not posts[row].deleted:
            place = size  # by insertion: only texts that came from the pool are out of order
            while place and rows[place - 1] < row:
                rows[place] = rows[place - 1]
                place -= 1
            rows[place], size = row, size + 1
        row = posts[row].previous
    return rows[:size]
