"""The sources that a list of addresses names."""

import logging
from collections.abc import Sequence
from urllib.parse import urlsplit
from xml.etree import ElementTree

from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.live import jetstream
from topictrace_connectors.live.addresses import BLUESKY, FEEDS, MASTODON, kind_of
from topictrace_connectors.live.mastodon import Mastodon
from topictrace_connectors.live.polling import Newsstand, PolledFeed
from topictrace_connectors.live.source import Source
from topictrace_connectors.options import Secret, is_web_address
from topictrace_core.errors import TopictraceError

_BACKLOG = 1_800_000
_BACKLOG_OF_FEEDS = 86_400_000  # outlets publish too little to make stories of half an hour

log = logging.getLogger(__name__)


def open_sources(
    addresses: Sequence[str], *, backlog: int | None, poll_every: int, tokens: Sequence[Secret]
) -> list[Source]:
    """Nothing is contacted yet."""
    bluesky, mastodon, feeds = (
        [address for address in addresses if kind_of(address) == kind]
        for kind in (BLUESKY, MASTODON, FEEDS)
    )
    if backlog is None:
        backlog = _BACKLOG if bluesky or mastodon else _BACKLOG_OF_FEEDS
    since = wall_clock() - backlog

    sources: list[Source] = []
    if bluesky:
        named = (jetstream.PUBLIC_HOSTS if each == BLUESKY else [each] for each in bluesky)
        sources.append(jetstream.Jetstream([host for hosts in named for host in hosts], since))
    token_of = _tokens_by_server(mastodon, tokens)
    sources += [Mastodon(each, token_of[urlsplit(each).netloc], since) for each in mastodon]
    stand = Newsstand(poll_every, since)
    for each in feeds:
        sources += [PolledFeed(feed, stand) for feed in ([each] if "://" in each else _opml(each))]
    return list({source.name: source for source in sources}.values())


def _tokens_by_server(addresses: list[str], tokens: Sequence[Secret]) -> dict[str, Secret]:
    """No server is ever sent another's token."""
    servers = list(dict.fromkeys(urlsplit(address).netloc for address in addresses))
    is_sound = all(token.reveal().isascii() and token.reveal().isprintable() for token in tokens)
    if servers and not (len(tokens) == len(servers) and is_sound):
        raise TopictraceError(
            "Set TOPICTRACE_MASTODON_TOKEN to a user's access token with the scope read:statuses,"
            f" for {' and then, after a space, for '.join(servers)}."
        )
    return dict(zip(servers, tokens, strict=False))


def _opml(path: str) -> list[str]:
    try:
        outlines = ElementTree.parse(path).iter("outline")
    except OSError as error:
        raise TopictraceError(f"Cannot read {path}: {error.strerror}.") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise TopictraceError(f"{path} is not valid OPML: {error}.") from None
    listed = [address.strip() for each in outlines if (address := each.get("xmlUrl"))]
    if not (addresses := list(filter(is_web_address, listed))):
        raise TopictraceError(f"{path} lists no feed: no outline has an http(s) xmlUrl.")
    if len(addresses) < len(listed):
        log.warning("%d feeds of %s have no http(s) address.", len(listed) - len(addresses), path)
    return addresses
