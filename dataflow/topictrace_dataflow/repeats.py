"""Leaves out a delayed post that has been traced before, as when a collector's polls overlap."""

from zlib import crc32

import numpy as np

from topictrace_core.batch import Batch
from topictrace_core.jit import Array

REMEMBERED = 500_000  # posts


def without_traced(batch: Batch, traced: Array) -> tuple[Batch, Array]:
    """The batch less its repeats, and the keys to give as `traced` with the next one.

    Each post is compared with the `REMEMBERED` before it, wherever the batches were cut.
    """
    keys = np.concatenate([traced, _keys(batch)])
    delayed = len(traced) + np.flatnonzero([post.delay for post in batch.posts])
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
    return keys
