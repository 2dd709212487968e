"""What keeps people informed while a run goes on: metrics, their server and the receivers."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from topictrace.cli.terminal import counted
from topictrace.runner.feeds import STREAM_WINDOW
from topictrace.settings import RunSettings
from topictrace_connectors.metrics import Metrics
from topictrace_connectors.notify.notifier import Notifier
from topictrace_connectors.server import Page, serve
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Listener

_PATIENCE_OF_A_SERVICE = 3.0  # seconds; it will be back for what is left in the outbox
_STALL_MARGIN = 30_000  # beyond the longest that a sound stream's watermark stands still

log = logging.getLogger(__name__)


@contextmanager
def on_call(settings: RunSettings, pages: Mapping[str, Page]) -> Iterator[list[Listener]]:
    standstill = (settings.window or STREAM_WINDOW) + settings.lateness + settings.kafka.idle
    metrics = Metrics((standstill + _STALL_MARGIN) / 1000, is_peer=bool(settings.process_id))
    with ExitStack() as stack:
        if settings.listen:
            url = stack.enter_context(serve(settings.listen, metrics, pages, settings.allow_hosts))
            log.info("Listening on %s", url)
        if settings.process_id:
            yield [metrics]
        else:
            yield [stack.enter_context(_notifying(settings, metrics)), metrics]


@contextmanager
def _notifying(settings: RunSettings, metrics: Metrics) -> Iterator[Notifier]:
    options, folder = settings.notify, settings.state_folder
    is_service = folder and settings.is_stream and not settings.until_end
    notifier = Notifier(options, folder, metrics, settings.lateness)
    try:
        yield notifier
    finally:
        left = notifier.close(_PATIENCE_OF_A_SERVICE if is_service else options.timeout / 1000)
        undelivered = f"{counted(left, 'alert')} could not be delivered"
        if left and folder:
            log.warning("%s yet. The next run with this state tries again.", undelivered)
    if left and not folder:
        raise TopictraceError(f"{undelivered}. With --state DIR, the next run would try again.")
