"""Plays a file into Kafka, as its posts once came."""

import time
from collections.abc import Iterator

import msgspec

from topictrace.settings import RunSettings
from topictrace_connectors.files import read_posts
from topictrace_connectors.kafka import KafkaAddress
from topictrace_core.posts import Post, PostKind, iso_time
from topictrace_core.records import Counts

_TICK = 0.02  # seconds: posts that are due within this are sent together


def replay(
    file: str,
    to: str,
    *,
    speed: float = 60.0,
    settings: RunSettings | None = None,
    retime: bool = False,
) -> Counts:
    """Send a file's posts in order, `speed` times as fast as they were posted; 0 is flat out.

    With `retime`, each post is dated with the moment at which it is sent.
    """
    from topictrace_connectors.kafka.writer import KafkaWriter

    settings = settings or RunSettings()
    address = KafkaAddress.parse(to)
    writer = KafkaWriter(address, settings.kafka)
    with read_posts([file], settings.input) as backlog, writer:
        posts = (post for chunk in backlog.chunks() for post in chunk.posts)
        for due in _paced(posts, speed):
            now = int(1000 * time.time())
            writer.send(
                (
                    address.topic,
                    post.id.encode(),
                    _message(post, now if retime else post.time, settings),
                )
                for post in due
            )
        return backlog.counts


def _paced(posts: Iterator[Post], speed: float) -> Iterator[list[Post]]:
    started, first = time.monotonic(), None
    due: list[Post] = []
    for post in posts:
        first = post.time if first is None else first
        moment = started + (post.time - first) / 1000 / speed if speed else 0.0
        if moment > time.monotonic() + _TICK or len(due) == 2048:
            yield due
            due = []
            time.sleep(max(0.0, moment - time.monotonic()))
        due.append(post)
    yield due


def _message(post: Post, time: int, settings: RunSettings) -> bytes:
    """The plainest JSON that reads as the same post, whatever form the file had."""
    if post.kind is PostKind.DELETION:
        notice = {"status": {"id_str": post.id}, "timestamp_ms": str(time)}
        return msgspec.json.encode({"delete": notice})
    optional = {
        settings.input.group_by: post.group,
        "author": post.author,
        "url": post.url,
        "is_repost": post.kind is PostKind.REPOST,
        "reposted_author": post.credited,
        "removed_with": post.removed_with,
    }
    fields = {name: value for name, value in optional.items() if value}
    text = post.text.replace("&", "&amp;")  # since the reader decodes entities
    return msgspec.json.encode({"id": post.id, "created_at": iso_time(time), "text": text} | fields)
