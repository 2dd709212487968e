"""The items of an RSS or Atom document, as plain posts."""

import calendar
import io
import re
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from topictrace_connectors.live.source import key_of
from topictrace_core.posts import iso_time

_SUMMARY = 400  # characters: some feeds carry whole articles, and the method is for short posts
_INLINE = frozenset(["a", "b", "i", "em", "strong", "span", "u", "sub", "sup"])


class Item(NamedTuple):
    key: bytes
    time: int | None
    post: dict[str, str]


def read_items(document: bytes, address: str, content_type: str = "") -> list[Item] | None:
    """None if it is not a feed. `address` is where it came from."""
    import feedparser

    headers = {"content-type": content_type} if content_type else {}
    try:
        # A stream, since feedparser would take anything else for a path or an address to fetch.
        parsed = feedparser.parse(
            io.BytesIO(document),
            response_headers=headers,
            sanitize_html=False,
            resolve_relative_uris=False,
        )
        if not parsed.get("version"):
            return None
        return [_item(entry, parsed.feed, address) for entry in parsed.entries]
    except Exception:  # on broken markup, its lenient parser can raise nearly anything
        return None


def _item(entry: Any, feed: Any, address: str) -> Item:
    title, link, guid = _text(entry, "title"), entry.get("link", ""), entry.get("id", "")
    summary = _text(entry, "summary").removeprefix(title).strip()
    if len(summary) > _SUMMARY:
        summary = summary[:_SUMMARY].rsplit(" ", 1)[0] + "…"
    # An id that is a URI is the same in each feed that has the item. Any other is that feed's own.
    name = guid or link or title + summary
    key = key_of(name if re.match(r"[a-z]+:\S+$", name) else f"{address} {name}")
    dates = [entry[name] for name in ("published_parsed", "updated_parsed") if name in entry]
    time = next((1000 * calendar.timegm(date) for date in dates if date), None)
    outlet = _text(entry.get("source", {}), "title") or _text(feed, "title")
    post = {
        "id": f"item-{key.hex()}",
        "created_at": "" if time is None else iso_time(time),
        "text": f"{title}\n\n{summary}".strip(),
        "author": outlet or urlsplit(address).hostname or "",
        "url": _absolute(link, address),
        "lang": entry.get("title_detail", {}).get("language") or feed.get("language", ""),
    }
    return Item(key, time, {name: value for name, value in post.items() if value})


def _absolute(link: str, address: str) -> str:
    """Without the feed's query or password, which a relative link would inherit."""
    try:
        return link and urljoin(re.sub(r"(?<=//)[^/]*@|\?.*", "", address), link)
    except ValueError:
        return ""


def _text(element: Any, name: str) -> str:
    text = element.get(name, "")
    if element.get(f"{name}_detail", {}).get("type") != "text/plain":
        reader = _Words()
        reader.feed(text)
        reader.close()
        text = "".join(reader.pieces)
    return " ".join(text.encode(errors="replace").decode().split())


class _Words(HTMLParser):
    """A feed's HTML is whatever its outlet wrote, scripts and all."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_code = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._is_code = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self._is_code = False
        self.pieces.append("" if tag in _INLINE else " ")

    def handle_data(self, data: str) -> None:
        self.pieces.append("" if self._is_code else data)
