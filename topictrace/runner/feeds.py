"""The feed that a run's sources call for."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from topictrace.runner.engine import flow_settings
from topictrace.settings import RunSettings
from topictrace_connectors.event_time import Pacer
from topictrace_connectors.feed import Feed
from topictrace_connectors.files import Backlog, LinePipe, read_posts
from topictrace_connectors.instalments import Instalment, InstalmentFeed, checksum_of
from topictrace_connectors.kafka import KafkaAddress
from topictrace_connectors.live.board import Board
from topictrace_connectors.local_feeds import BacklogFeed, PipeFeed
from topictrace_connectors.options import format_duration, parse_duration
from topictrace_connectors.state import made_with_of
from topictrace_core.errors import TopictraceError

if TYPE_CHECKING:
    from topictrace_connectors.live.source import Source

STREAM_WINDOW = 300_000

log = logging.getLogger(__name__)


class Opened(NamedTuple):
    feed: Feed
    window: int
    source: Any  # what a state folder must have been made from


def open_feed(settings: RunSettings, stack: ExitStack, board: Board) -> Opened:
    window = settings.window or STREAM_WINDOW
    windows = flow_settings(settings, window).windows
    if settings.from_kafka:
        from topictrace_connectors.kafka.reader import KafkaFeed

        address = KafkaAddress.parse(*settings.sources)
        feed = KafkaFeed(
            address, settings.kafka, windows, settings.lateness, until_end=settings.until_end
        )
        stack.enter_context(feed)
        # A cluster's addresses may change, and its id does not.
        return Opened(feed, window, f"{', '.join(address.topics)} on cluster {feed.cluster_id}")
    pace = windows, settings.lateness, settings.kafka.idle
    if settings.from_live_sources:
        from topictrace_connectors.live.feed import LiveFeed

        live = stack.enter_context(closing(LiveFeed(live_sources(settings), board, *pace)))
        return Opened(live, window, " and ".join(live.kinds))  # hosts and feeds may change
    if settings.live:
        pipe = stack.enter_context(closing(PipeFeed(LinePipe(settings.input), Pacer(*pace))))
        return Opened(pipe, window, "a live pipe")
    if settings.state and "-" in settings.sources:
        raise TopictraceError("Standard input cannot be read again, so --state needs --live.")

    backlog = stack.enter_context(read_posts(settings.sources, settings.input))
    opened = Opened(BacklogFeed(backlog), backlog.window, None)
    if settings.state:
        opened = _instalment(settings.sources, backlog, Path(settings.state))
    if settings.window is None:
        log.info("Using %s windows. Set another with --window.", format_duration(opened.window))
    return opened._replace(window=settings.window or opened.window)


def _instalment(sources: Sequence[str], backlog: Backlog, state: Path) -> Opened:
    """A state that was made from files takes more of them, and keeps its name and window."""
    paths = ", ".join(str(Path(source).resolve()) for source in sources)
    given, made_with = Instalment(paths, backlog.size, checksum_of(backlog)), made_with_of(state)
    if first := Instalment.named(str(made_with.get("source"))):
        window = parse_duration(made_with["window"])
        return Opened(InstalmentFeed(backlog, given, first), window, str(first))
    return Opened(InstalmentFeed(backlog, given, given), backlog.window, str(given))


def live_sources(settings: RunSettings) -> "list[Source]":
    from topictrace_connectors.live.opening import open_sources

    return open_sources(
        settings.sources,
        backlog=settings.backlog,
        poll_every=settings.poll_every,
        tokens=settings.mastodon_token,
    )
