"""Leaves out a delayed post or an edit that has been traced before, as a collector's polls give."""

from zlib import crc32

import numpy as np

from topictrace_connectors.formats import first_version
from topictrace_core.batch import Batch
from topictrace_core.jit import Array

REMEMBERED = 500_000  # posts
_TWEET = "https://x.com/i/web/status/"


def without_traced(batch: Batch, traced: Array) -> tuple[Batch, Array]:
    """The batch less its repeats, and the keys to give as `traced` with the next one.

    Each post is compared with the `REMEMBERED` before it, wherever the batches were cut.
    """
    keys = np.concatenate([traced, _keys(batch)])
    may_repeat = [post.delay > 0 or first_version(post) != post.id for post in batch.posts]
    delayed = len(traced) + np.flatnonzero(may_repeat)
    if len(delayed):
        rows = np.flatnonzero(np.isin(keys, keys[delayed]))
        rows = rows[np.argsort(keys[rows], kind="stable")]
        again = (keys[rows[1:]] == keys[rows[:-1]]) & (np.diff(rows) <= REMEMBERED)
        if len(repeats := np.intersect1d(rows[1:][again], delayed)):
            batch = batch.take(np.delete(np.arange(len(batch)), repeats - len(traced)))
    return batch, keys[-REMEMBERED:]


def _keys(batch: Batch) -> Array:
    """Equal where date, id, group and text are, as for the repeats in a file."""
    dates = np.array([post.created for post in batch.posts], np.int64)
    names = np.array([crc32((post.id + post.group).encode()) for post in batch.posts], np.int64)
    keys: Array = batch.fingerprints ^ dates ^ (names << 31)
    for row, post in enumerate(batch.posts):
        if post.url.startswith(_TWEET):  # each version of a tweet has the key of the first
            name = f"{first_version(post)} {post.group}".encode()
            keys[row] = crc32(name) << 31 ^ crc32(name[::-1])
    return keys
