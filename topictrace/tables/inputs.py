"""The input as it was given, before it is sorted and its repeats are left out."""

from itertools import chain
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

    def __init__(self, *, one_a_record: bool = False) -> None:
        """With `one_a_record`, the first post stands for a record that holds several."""
        self._one_a_record = one_a_record
        self._places: list[np.ndarray] = []
        self._rows: list[list[Row]] = []

    def __call__(self, source: int, page: Page, parsed: Parsed) -> None:
        indexes, rows = list(parsed.indexes), list[Row](parsed.posts)
        indexes += [refusal.index for refusal in parsed.rejected]
        rows += ["rejected"] * len(parsed.rejected)
        skipped = set(range(len(page.lines))).difference(indexes)
        indexes += skipped
        rows += ["skipped"] * len(skipped)
        order = np.argsort(indexes, kind="stable")
        if self._one_a_record:
            order = np.unique(indexes, return_index=True)[1]
        lines = [page.lines[indexes[at]] for at in order.tolist()]
        lines += [line for line, _, _ in page.broken]
        self._places.append(np.array(lines, np.int64) | source << 40)
        self._rows += [[rows[at] for at in order.tolist()], ["rejected"] * len(page.broken)]

    def in_order(self) -> list[Row]:
        """Notices of deletion are skipped rows, and the posts that they name lose their text."""
        heard = [*chain.from_iterable(self._rows)]
        order = np.argsort(np.concatenate(self._places), kind="stable")
        rows = [heard[at] for at in order.tolist()]
        notice = PostKind.DELETION
        deleted = {row.id for row in rows if isinstance(row, Post) and row.kind is notice}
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
