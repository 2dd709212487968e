"""Passes live sources' messages on to Kafka, as they came."""

import logging
import time
from contextlib import ExitStack, closing
from pathlib import Path

from topictrace.runner.engine import stop_on_signal
from topictrace.runner.feeds import live_sources
from topictrace.settings import RunSettings
from topictrace_connectors.counting import add_counts
from topictrace_connectors.event_time import wall_clock
from topictrace_connectors.formats import PostParser
from topictrace_connectors.journal_file import JournalFile
from topictrace_connectors.kafka import KafkaAddress
from topictrace_connectors.kafka.writer import KafkaWriter
from topictrace_connectors.live import notebook
from topictrace_connectors.live.board import Board
from topictrace_connectors.live.collector import Collector
from topictrace_connectors.state import open_state
from topictrace_core.records import Counts
from topictrace_dataflow.control import Control

_REST = 0.05  # seconds

log = logging.getLogger(__name__)


def forward(settings: RunSettings, to: str) -> Counts:
    """Until SIGTERM or SIGINT. A place is saved once the broker has all that is before it.

    What a run would skip is not sent, so private posts stay out of the topic. What it would
    reject is sent, for that run to record.
    """
    address, parser = KafkaAddress.parse(to), PostParser(settings.input)
    collector, control, counts = Collector(live_sources(settings), Board()), Control(), Counts()
    with ExitStack() as stack:
        journal = None
        if settings.state:
            folder = Path(settings.state)
            stack.enter_context(open_state(folder, {"source": f"a replay to {address.topic}"}))
            journal = stack.enter_context(closing(JournalFile(folder, notebook.NOTES)))
            notebook.resume(journal, collector.sources)
        writer = stack.enter_context(KafkaWriter(address, settings.kafka))
        stack.enter_context(closing(collector)).start()
        stack.enter_context(stop_on_signal(control))
        while not control.stopping:
            if not (taken := collector.take()):
                time.sleep(_REST)
                continue
            messages = [message for _, news in taken for message in news.messages]
            parsed = parser.parse(messages, [wall_clock()] * len(messages))
            keys = {each.index: b"" for each in parsed.rejected}
            keys.update(zip(parsed.indexes, (p.id.encode() for p in parsed.posts), strict=True))
            writer.send(
                ((address.topic, keys[row] or None, messages[row]) for row in sorted(keys)),
                lambda: log.warning("The broker does not answer."),
            )
            add_counts(counts, parsed.counts())
            if journal:
                with journal.writing() as database:
                    for source, news in taken:
                        notebook.write(database, source, news)
    return counts
