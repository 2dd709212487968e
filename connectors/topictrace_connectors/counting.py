"""Adding up what a run has read and written."""

from collections.abc import Mapping
from typing import TypeVar

from topictrace_connectors.formats import raw_text
from topictrace_core.output import Output
from topictrace_core.posts import Post, iso_time
from topictrace_core.records import Counts, Origin, Rejected

Number = TypeVar("Number", int, float)


def add_counts(total: Counts, more: Counts) -> None:
    for name in Counts.__struct_fields__:
        setattr(total, name, getattr(total, name) + getattr(more, name))


def add_each(total: dict[str, Number], more: Mapping[str, Number]) -> None:
    for name, amount in more.items():
        total[name] = total.get(name, 0) + amount


def reject(output: Output, rejected: Rejected, *, late: bool = False) -> None:
    """Record something that has been counted as read, and not as anything else."""
    output.rejected.append(rejected)
    output.counts.late += late
    output.counts.rejected += not late
    add_each(output.reasons, {rejected.reason.partition(":")[0]: 1})


def reject_as_late(
    output: Output, post: Post, why: str, message: tuple[Origin, str] | None = None
) -> None:
    """Take back a post that was accepted. `message` is its origin and raw text, if still known."""
    fields = {"id": post.id, "created_at": iso_time(post.time), "text": post.text}
    origin, raw = message or (Origin(), raw_text(fields))
    output.counts.accepted -= 1
    reject(output, Rejected(f"late: {why}", origin, raw), late=True)
