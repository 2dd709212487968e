"""What keeps people informed while a run goes on: metrics, their server and the receivers."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from topictrace.cli.terminal import counted
from topictrace.report import ReportBuilder
from topictrace.report.live import LivePage
from topictrace.runner.feeds import STREAM_WINDOW
from topictrace.settings import RunSettings
from topictrace_connectors.live.board import Board
from topictrace_connectors.metrics import Metrics
from topictrace_connectors.notify.notifier import Notifier
from topictrace_connectors.notify.triage import raised_at
from topictrace_connectors.server import serve
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Listener, Output
from topictrace_core.settings import STEP

_PATIENCE_OF_A_SERVICE = 3.0  # seconds; it will be back for what is left in the outbox
_STALL_MARGIN = 30_000  # beyond the longest that a sound stream's watermark stands still

log = logging.getLogger(__name__)


class OnCall(NamedTuple):
    settings: RunSettings  # with the port that the server got, for the alerts' links
    page: LivePage | None
    listeners: list[Listener]


@contextmanager
def on_call(settings: RunSettings, report: ReportBuilder | None, board: Board) -> Iterator[OnCall]:
    standstill = (settings.window or STREAM_WINDOW) + settings.lateness + settings.kafka.idle
    stalled_after = (standstill + _STALL_MARGIN) / 1000
    metrics = Metrics(stalled_after, is_peer=bool(settings.process_id), board=board)
    page = LivePage(report) if report and settings.listen else None
    listeners: list[Listener] = [page] if page else []  # first, so that a link works when sent
    with ExitStack() as stack:
        if settings.listen:
            pages = page.routes(metrics) if page else {}
            server = serve(settings.listen, metrics, pages, settings.allow_hosts, settings.page_url)
            url = stack.enter_context(server)
            log.info("Listening on %s", url)
            if settings.listen.rpartition(":")[2] == "0":
                settings = replace(settings, listen=urlsplit(url).netloc)
        if not settings.process_id:
            notifier = stack.enter_context(_notifying(settings, metrics))
            listeners.append(lambda output: notifier(_without_backlog(output, board)))
        yield OnCall(settings, page, [*listeners, metrics])


def _without_backlog(output: Output, board: Board) -> Output:
    """What a new run finds in its backlog is written and shown, but pages nobody."""
    if board.began is None or not output.alerts:
        return output
    end = (board.began + STEP) / 1000  # its last posts are weighed at the next step
    return replace(output, alerts=[alert for alert in output.alerts if raised_at(alert) > end])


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
