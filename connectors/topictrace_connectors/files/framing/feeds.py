"""An RSS or Atom document that has been saved as a file."""

import re
from collections.abc import Iterator

from topictrace_connectors.files.framing.page import Page
from topictrace_connectors.files.opening import Text
from topictrace_core.errors import TopictraceError

_FEED = re.compile(r"\s*+(?:<[?!][^>]*+>\s*+)*+<(?:rss|feed|rdf:RDF)[\s>]")


def feed_pages(text: Text, encoding: str) -> Iterator[Page] | None:
    """A saved feed's items, numbered as if they were lines, or None if the file is no feed."""
    if not _FEED.match(text.head):
        return None
    from topictrace_connectors.live.items import read_items  # which loads network libraries

    items = read_items("".join(text.blocks).encode(encoding, "surrogateescape"), text.name)
    if items is None:
        raise TopictraceError(f"{text.name} starts like RSS or Atom, but cannot be read as such.")
    return iter([Page([item.post for item in items], list(range(1, len(items) + 1)))])
