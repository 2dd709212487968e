"""Starts Bytewax on a flow, and turns the ways in which it fails into plain errors."""

import ctypes
import gc
import logging
import platform
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from bytewax._bytewax import cluster_main, run_main
from bytewax.dataflow import Dataflow
from bytewax.recovery import RecoveryConfig

from topictrace.settings import RunSettings
from topictrace_core.errors import TopictraceError
from topictrace_dataflow import FlowSettings
from topictrace_dataflow.control import Control

_NO_SNAPSHOTS = timedelta(days=3650)
_MALLOC_OPTIONS = {-3: 2**17, -8: 1}  # M_MMAP_THRESHOLD and M_ARENA_MAX
_STOPPING = "Finishing what has been read. A second Ctrl-C or SIGTERM quits at once."

log = logging.getLogger(__name__)


def flow_settings(settings: RunSettings, window: int) -> FlowSettings:
    return FlowSettings(
        window=window,
        calendar=settings.calendar,
        lateness=settings.lateness,
        max_delay=settings.max_delay,
        tagger=settings.tagger,
        method=settings.method,
        alerts=settings.alerts,
        summaries=settings.summaries if settings.summarize else None,
        input=settings.input,
        max_groups=settings.max_groups,
        assignments=settings.assignments,
        quotes=bool(settings.listen or (settings.out and settings.report)),
        snapshots=settings.state_folder is not None,
    )


def execute(
    flow: Dataflow,
    control: Control,
    *,
    state: Path | None = None,
    snapshot_every: int = 0,
    addresses: Sequence[str] = (),
    process_id: int = 0,
) -> None:
    options: dict[str, Any] = {"epoch_interval": _NO_SNAPSHOTS}
    if state:
        options["epoch_interval"] = timedelta(milliseconds=snapshot_every)
        options["recovery_config"] = RecoveryConfig(state)  # type: ignore[no-untyped-call]
    try:
        if control.workers == 1:
            run_main(flow, **options)  # type: ignore[no-untyped-call]
        else:
            _join_cluster(control, flow, list(addresses), process_id, **options)
    except BaseException as error:  # a panic in Rust is no Exception
        control.failure = control.failure or _plain(error, control, state)
    if control.failure:
        raise control.failure


def _join_cluster(control: Control, *arguments: Any, **options: Any) -> None:
    """Bytewax heeds no signal while it waits for the other processes, so it gets a thread."""
    outcome: Future[None] = Future()

    def main() -> None:
        try:
            cluster_main(*arguments, **options)  # type: ignore[no-untyped-call]
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=main, name="bytewax", daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(2)
        if control.stopping and not control.started:
            thread.join(2)
            if not control.started:
                raise TopictraceError("Stopped while waiting for the other processes.")
    outcome.result()


def _plain(error: BaseException, control: Control, state: Path | None) -> BaseException:
    text = " ".join(str(error).split())
    if state and "SqliteFailure" in text:
        return TopictraceError(f"Cannot save the state in {state}: {text}.")
    if control.workers > 1 and not control.started:
        cause = error.__cause__ or text
        return TopictraceError(f"Cannot join the other processes: {cause}.")
    if control.workers > 1 and not isinstance(error, KeyboardInterrupt):
        advice = " Start them all again, and the run goes on from its last snapshot." * bool(state)
        return TopictraceError(f"Another of the run's processes failed or was cut off.{advice}")
    return error


@contextmanager
def stop_on_signal(control: Control) -> Iterator[None]:
    """The first SIGTERM or SIGINT drains the flow. A second ends the process at once."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = signal.SIGTERM, signal.SIGINT

    def stop(*_: object) -> None:
        control.stopping = True
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        # On a thread, since this handler may have interrupted a write to the same terminal.
        threading.Thread(target=log.info, args=[_STOPPING]).start()

    before = [signal.signal(number, stop) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, before, strict=True):
            signal.signal(number, handler)


@contextmanager
def fail_with_any_thread(control: Control) -> Iterator[None]:
    """A thread that dies, ours or a library's, would leave the run waiting for it in silence.

    Threads that were there before are the caller's own business.
    """
    before, others = threading.excepthook, set(threading.enumerate())

    def fail(death: threading.ExceptHookArgs) -> None:
        before(death)
        if death.thread and death.thread not in others:
            problem = f"The thread {death.thread.name!r} died of {death.exc_type.__name__}."
            control.failure = control.failure or TopictraceError(problem)

    threading.excepthook = fail
    try:
        yield
    finally:
        threading.excepthook = before


def return_freed_memory() -> None:
    """glibc keeps freed blocks for each thread, and ever larger ones unless it is given a limit.

    A busy stream's snapshots would leave it with some 150 MB of them.
    """
    if platform.libc_ver()[0] == "glibc":
        for option in _MALLOC_OPTIONS.items():
            ctypes.CDLL(None).mallopt(*option)


@contextmanager
def cheap_collections() -> Iterator[None]:
    """Spare the garbage collector all that was loaded before the flow, and let it run often.

    It does not count posts, so a small cycle that holds a chunk would otherwise be left for long.
    """
    before = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(2000, 10, 10)
    try:
        yield
    finally:
        gc.set_threshold(*before)
        gc.unfreeze()
