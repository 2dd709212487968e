"""Keeps deleted posts out of what is yet to be shown or sent."""

from collections import OrderedDict
from collections.abc import Container
from typing import TypeVar

from msgspec.structs import replace

from topictrace_core.output import surviving
from topictrace_core.records import Alert, Topic

REMEMBERED = 20_000

Quoting = TypeVar("Quoting", Alert, Topic)


def without(record: Quoting, deleted: Container[str]) -> Quoting:
    """The record, less any examples and headline that came from deleted posts."""
    if any(id in deleted for id in record.headline_from):
        record = replace(record, headline="", headline_from=[])
    kept = surviving(record.examples, deleted)
    return record if len(kept) == len(record.examples) else replace(record, examples=kept)


class Deletions(OrderedDict[str, None]):
    """The latest ids, since a notice is heard at once and a record only after the lateness."""

    def note(self, ids: list[str]) -> None:
        while len(self) > REMEMBERED:
            self.popitem(last=False)
        self.update(dict.fromkeys(ids))
