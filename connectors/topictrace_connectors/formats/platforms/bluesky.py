"""Bluesky: Jetstream's events in both wire formats, and the posts that its web API returns."""

from datetime import UTC, datetime
from typing import Any

from topictrace_connectors.formats.draft import Draft, Record, deletion, dig
from topictrace_connectors.formats.limits import NotAPost
from topictrace_connectors.formats.people import account, distinct

FIELDS = frozenset(["time_us", "record", "$type"])
_POST = "app.bsky.feed.post"
_V2 = "network.bsky.jetstream."
_OTHERS = {"app.bsky.feed.like": "like", "app.bsky.feed.repost": "repost without text"}
_IMPORTED_AFTER = 86_400  # seconds between a post's own date and the server's


def read(record: Record) -> Draft | None:
    if "time_us" in record and "did" in record:
        return _event(record, record.get("commit"), record["time_us"])
    event = record.get("payload", record)
    if str(dig(event, "$type")).startswith(_V2):
        return _event(event, event, event.get("time"))
    if dig(record, "record", "$type") == _POST and "uri" in record:
        post, author = record["record"], dig(record, "author", "handle")
        # A post's author sets createdAt. Bluesky itself sorts by the earlier of these two.
        times = sorted(filter(None, (post.get("createdAt"), record.get("indexedAt"))), key=str)
        return _draft(post, tuple(times) or (None,), str(record["uri"]), author)
    return None


def _event(event: Record, commit: Any, seen: Any) -> Draft:
    did = event.get("did")
    if dig(event, "account", "active") is False:
        return deletion(account(did), seen, snowflake=False)
    if dig(commit, "collection") != _POST:
        raise NotAPost(_OTHERS.get(str(dig(commit, "collection")), "other Bluesky event"))
    uri = f"at://{did}/{_POST}/{commit.get('rkey')}"
    if commit.get("operation") == "delete":
        return deletion(uri, seen, snowflake=False)
    if commit.get("operation") == "update":
        raise NotAPost("edit")
    post = commit.get("record")
    post = post if isinstance(post, dict) else {}
    if _is_imported(post.get("createdAt"), seen):
        raise NotAPost("imported post")
    # The server's clock comes first: the author's may be wrong by years.
    return _draft(post, (seen, post.get("createdAt")), uri, did)


def _is_imported(created: Any, seen: Any) -> bool:
    """An archive from elsewhere arrives all at once, and would pass for a burst of news."""
    try:
        return _seconds(seen) - _seconds(created) > _IMPORTED_AFTER
    except (TypeError, ValueError, OverflowError):
        return False


def _seconds(time: Any) -> float:
    if isinstance(time, int):
        return time / 1e6
    moment = datetime.fromisoformat(time)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _draft(post: Record, times: tuple[Any, ...], uri: str, author: Any) -> Draft:
    did, _, key = uri.removeprefix("at://").partition(f"/{_POST}/")
    url = f"https://bsky.app/profile/{did}/post/{key}"
    owner = distinct(account(did))
    return Draft(post, times, uri, _text(post), author, url, snowflake=False, removed_with=owner)


def _text(post: Record) -> Any:
    """With the title of its link card, which is often all that says what a post is about."""
    text = post.get("text")
    if embed := post.get("embed"):
        title = dig(dig(embed, "media") or embed, "external", "title")  # `media` is beside a quote
        if isinstance(text, str) and isinstance(title, str) and title.strip() not in text:
            return f"{text}\n\n{title}".strip()
    return text
