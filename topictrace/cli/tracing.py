"""A run with everything that watches it: the terminal, the report, metrics and receivers."""

import logging
from contextlib import ExitStack, closing

from topictrace import runner
from topictrace.cli import progress
from topictrace.cli.compiling import announce_compilation
from topictrace.cli.digest import run_digest, warn_of_unused, why_nothing_was_used
from topictrace.cli.tally import Tally
from topictrace.cli.terminal import show
from topictrace.report import ReportBuilder
from topictrace.settings import RunSettings
from topictrace_connectors.live.board import Board
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Listener
from topictrace_core.records import Run

log = logging.getLogger(__name__)


def trace(settings: RunSettings, *, quiet: bool) -> None:
    announce_compilation(in_parallel=settings.method.stories)
    leads = not settings.process_id  # the other processes of a cluster only parse and tag
    if leads and settings.is_stream and not (settings.out or settings.to):
        log.warning("No records will be saved: add --out DIR or --to kafka://HOST:PORT/PREFIX.")
    if leads and settings.is_service:
        sources = " ".join(settings.describe()["sources"])
        log.info("Tracing %s; state is in %s/.", sources, settings.state_folder)
    if "-" in settings.sources and not settings.live:
        log.info("Reading standard input to its end. For a pipe that stays open, add --live.")

    tally, board = Tally(), Board()
    listeners: list[Listener] = [tally]
    report = live = None
    with ExitStack() as stack:
        if leads and (settings.listen or (settings.out and settings.report)):
            report = ReportBuilder(settings.describe(), settings.state_folder, settings.out)
            listeners.append(stack.enter_context(closing(report)))
        if settings.listen or settings.notify.has_receivers:
            from topictrace.cli.on_call import on_call  # most runs on files need none of it

            settings, live, more = stack.enter_context(on_call(settings, report, board))
            listeners += more
        if not leads:
            runner.run(settings, listeners)
            return
        with progress.showing(tally, is_stream=settings.is_stream, quiet=quiet) as view:
            run = runner.run(settings, [*listeners, view], board, report)
        if report and settings.out and settings.report:
            report.write(settings.out)
        if live and run.finished:
            stack.callback(live.finish)
        _conclude(run, tally, settings, quiet=quiet)


def _conclude(run: Run, tally: Tally, settings: RunSettings, *, quiet: bool) -> None:
    if run.finished and not run.counts.accepted:
        raise TopictraceError(why_nothing_was_used(run, tally.first_rejected))
    if quiet:
        warn_of_unused(run, tally.first_rejected)
    else:
        show(run_digest(run, tally, settings))
    if not (run.finished or settings.is_stream or settings.state_folder):
        raise TopictraceError("The run was stopped before the end of its input.")
