"""The addresses of live sources, and how they are shown."""

import re
from hashlib import blake2b
from ipaddress import ip_address
from urllib.parse import urlsplit

from topictrace_connectors.options import MASK, is_web_address

BLUESKY, MASTODON, FEEDS = "bluesky", "mastodon", "feeds"
_SCHEMES = {"ws": BLUESKY, "wss": BLUESKY, "mastodon": MASTODON, "http": FEEDS, "https": FEEDS}
_TIMELINE = re.compile(r"(/local|/remote|/tags/\w+)?/?")


def kind_of(address: str) -> str | None:
    """
    >>> kind_of("bluesky"), kind_of("desk.opml"), kind_of("posts.csv")
    ('bluesky', 'feeds', None)
    """
    if "://" in address:
        return _SCHEMES.get(address.partition("://")[0])
    if address.lower().endswith(".opml"):
        return FEEDS
    return BLUESKY if address == BLUESKY else None


def check(address: str) -> None:
    """No message quotes the address, whose query may be a key."""
    scheme, separator, rest = address.partition("://")
    if not separator:
        return
    if not is_web_address(f"http://{rest}"):
        raise ValueError(f"a source is not of the form {scheme}://HOST[:PORT]/PATH")
    parts = urlsplit(address)
    if "@" in parts.netloc:
        raise ValueError("a source's address cannot hold a user or a password")
    if scheme == MASTODON and (parts.query or "#" in rest or not _TIMELINE.fullmatch(parts.path)):
        raise ValueError("write mastodon://HOST, alone or with /local, /remote or /tags/NAME")


def masked(address: str) -> str:
    """
    >>> masked("https://example.org/rss?key=1")
    'https://example.org/rss?********'
    """
    return re.sub(r"(://[^?]*\?).+", rf"\1{MASK}", address)


def name_of(address: str) -> str:
    """For logs and metrics. A digest stands for the query, to tell such addresses apart."""
    parts = urlsplit(address)
    query = f"?{blake2b(parts.query.encode(), digest_size=4).hexdigest()}" if parts.query else ""
    return parts.netloc.rpartition("@")[2] + parts.path.rstrip("/") + query


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
