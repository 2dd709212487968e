"""Bluesky: Jetstream's events in both wire formats, and the posts that its web API returns."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from topictrace_connectors.formats.containers import Deletion, dig
from topictrace_connectors.formats.fields import Record
from topictrace_connectors.formats.ids import account
from topictrace_connectors.formats.limits import NotAPost

FIELDS = frozenset(["time_us", "record", "$type"])
_POST = "app.bsky.feed.post"
_OTHERS = {"app.bsky.feed.like": "like", "app.bsky.feed.repost": "repost without text"}
_IMPORTED_AFTER = 86_400  # seconds between a post's own date and the server's


def read(record: Record) -> Record | Deletion | None:
    if "time_us" in record and "did" in record:
        return _event(record, record.get("commit"), record["time_us"])
    event = record.get("payload", record)
    if str(dig(event, "$type")).startswith("network.bsky.jetstream."):
        return _event(event, event, event.get("time"))
    if dig(record, "record", "$type") == _POST and "uri" in record:
        post, author = record["record"], dig(record, "author", "handle")
        # A post's author sets createdAt. Bluesky itself sorts by the earlier of these two.
        times = filter(None, (post.get("createdAt"), record.get("indexedAt")))
        return _flat(post, min(times, key=str, default=None), str(record["uri"]), author)
    return None


def _event(event: Record, commit: Any, seen: Any) -> Record | Deletion:
    did = event.get("did")
    if "account" in event and dig(event, "account", "active") is False:
        return Deletion(seen, (account(did),))
    if (collection := dig(commit, "collection")) != _POST:
        raise NotAPost(_OTHERS.get(str(collection), "other Bluesky event"))
    uri = f"at://{did}/{_POST}/{commit.get('rkey')}"
    if commit.get("operation") == "delete":
        return Deletion(seen, (uri,))
    if commit.get("operation") == "update":
        raise NotAPost("edit")
    post = commit["record"] if isinstance(commit.get("record"), dict) else {}
    # An archive from elsewhere arrives all at once, and would pass for a burst of news.
    with suppress(TypeError, ValueError, OverflowError):
        if _seconds(seen) - _seconds(post.get("createdAt")) > _IMPORTED_AFTER:
            raise NotAPost("imported post")
    return _flat(post, seen, uri, None)


def _seconds(time: Any) -> float:
    if isinstance(time, int):
        return time / 1e6
    moment = datetime.fromisoformat(time)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _flat(post: Record, time: Any, uri: str, handle: Any) -> Record:
    """As `exports` has it. The title of a link card is often all that says what a post is about."""
    text, (did, _, key) = post.get("text"), uri.removeprefix("at://").partition(f"/{_POST}/")
    if embed := post.get("embed"):
        title = dig(dig(embed, "media") or embed, "external", "title")  # `media` is beside a quote
        if isinstance(text, str) and isinstance(title, str) and title.strip() not in text:
            text = f"{text}\n\n{title}".strip()
    url = f"https://bsky.app/profile/{did}/post/{key}"
    return dict(record=post, text=text, server_time=time, uri=uri, did=did, handle=handle, url=url)  # noqa: C408
