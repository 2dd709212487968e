"""Messages become posts, and posts get their terms. This step keeps nothing and runs anywhere."""

import logging
from collections.abc import Callable

from msgspec.structs import replace

from topictrace_connectors.counting import add_counts, add_each
from topictrace_connectors.feed import Chunk
from topictrace_connectors.formats import Parsed, PostParser
from topictrace_connectors.messages import Messages
from topictrace_core.records import Origin, Rejected
from topictrace_core.terms import load_tagger
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import timing

log = logging.getLogger(__name__)


class Tagging:
    def __init__(self, settings: FlowSettings) -> None:
        self.settings = settings
        self.parser = PostParser(settings.input)
        self._tagger = load_tagger(settings.tagger, settings.method.stop_words)
        self._group_by = settings.input.group_by
        self._has_logged_fields = False

    def __call__(self, chunk: Chunk) -> Chunk:
        if messages := chunk.messages:
            with timing("parse", chunk.output):
                times, groups = messages.times.tolist(), self._groups(messages)
                parsed = self.parser.parse(messages.values, times, groups)
                if parsed.taken and not self._has_logged_fields:
                    self._has_logged_fields = True
                    log.info("%s", parsed.fields_taken())
                parsed.rejected = [
                    replace(each, reason=messages.unreadable.get(each.index, each.reason))
                    for each in parsed.rejected
                ]
                take_posts(chunk, parsed, messages.origin)
        if chunk.posts:
            with timing("tag", chunk.output):
                chunk.batch, chunk.posts = self._tagger.extract(chunk.posts), []
        return chunk

    def _groups(self, messages: Messages) -> list[str] | None:
        """The groups that come from a Kafka record rather than from a field of its value."""
        if messages.topic and self._group_by == "topic":
            return [messages.topic] * len(messages)
        if messages.topic and self._group_by == "key":
            return [(key or b"")[:200].decode(errors="backslashreplace") for key in messages.keys]
        return None


def take_posts(chunk: Chunk, parsed: Parsed, origin: Callable[[int], Origin]) -> None:
    chunk.posts, chunk.rows = parsed.posts, parsed.indexes
    chunk.output.rejected += [
        Rejected(refusal.reason, origin(refusal.index), refusal.raw) for refusal in parsed.rejected
    ]
    add_counts(chunk.output.counts, parsed.counts())
    add_each(chunk.output.reasons, parsed.reasons())
