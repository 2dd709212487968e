"""The input as it was given, before it is sorted and its repeats are left out."""

from operator import attrgetter
from typing import Literal

import numpy as np

from topictrace_connectors.files import Page
from topictrace_connectors.formats import Parsed
from topictrace_core.posts import Post, PostKind

Status = Literal["accepted", "deleted", "skipped", "rejected"]
Row = Post | Status  # a post, or why a record gave none

NO_TIME = 0  # what the readers give a post without one, where that is allowed


class InputRows:
    """Listens to `read_posts`, and keeps a row for each post and for each record without one."""

    def __init__(self) -> None:
        self._places: list[np.ndarray] = []  # a row's source and line, as one number
        self._rows: list[Row] = []

    def __call__(self, source: int, page: Page, parsed: Parsed) -> None:
        refused = [refusal.index for refusal in parsed.rejected]
        skipped = set(range(len(page.lines))).difference(parsed.indexes, refused)
        indexes = np.array([*parsed.indexes, *refused, *skipped], np.int64)
        rows: list[Row] = [*parsed.posts]
        rows += ["rejected"] * len(refused)
        rows += ["skipped"] * len(skipped)
        order = indexes.argsort(kind="stable")  # one line may hold many records
        lines = np.array(page.lines, np.int64)[indexes[order]]
        broken = np.array([line for line, _, _ in page.broken], np.int64)
        self._places.append(np.concatenate([lines, broken]) | source << 40)
        self._rows += map(rows.__getitem__, order.tolist())
        self._rows += ["rejected"] * len(broken)

    def in_order(self, lines: int | None = None) -> list[Row]:
        """Given the number of `lines` of a single source, exactly one row for each: its first.

        Notices of deletion are skipped rows, and the posts that they name lose their text.
        """
        places = np.concatenate(self._places)
        heard: list[Row] = [*self._rows, "skipped"]
        if lines is None:
            order = places.argsort(kind="stable")
        else:
            order, (present, first) = np.full(lines, -1), np.unique(places, return_index=True)
            order[present - 1] = first
        rows: list[Row] = [*map(heard.__getitem__, order.tolist())]
        notice = PostKind.DELETION
        deleted = {row.id for row in heard if isinstance(row, Post) and row.kind is notice}
        return [_after(row, deleted) for row in rows] if deleted else rows


def _after(row: Row, deleted: set[str]) -> Row:
    if isinstance(row, str) or not row.is_among(deleted):
        return row
    if row.kind is PostKind.DELETION:
        return "skipped"
    return Post(row.time, row.id, "", kind=PostKind.DELETION, group=row.group)


def columns_of(rows: list[Row]) -> dict[str, list[str | None]]:
    """What every table of posts shows of the input."""
    posts = [_NO_POST if isinstance(row, str) else row for row in rows]
    texts = {name: [*map(attrgetter(name), posts)] for name in ("id", "text", "author")}
    notice = PostKind.DELETION
    return {
        "id": [id or None for id in texts["id"]],
        "created_at": _iso_times([*map(attrgetter("time"), posts)]),
        "text": [text or None for text in texts["text"]],
        "author": [author or None for author in texts["author"]],
        "status": [
            row if isinstance(row, str) else "deleted" if row.kind is notice else "accepted"
            for row in rows
        ],
    }


_NO_POST = Post(NO_TIME, "", "")


def _iso_times(times: list[int]) -> list[str | None]:
    """As `iso_time` writes them, but several times faster."""
    written = np.datetime_as_string(np.array(times, "datetime64[ms]")).tolist()
    return [
        None if time == NO_TIME else text.removesuffix(".000") + "Z"
        for time, text in zip(times, written, strict=True)
    ]
