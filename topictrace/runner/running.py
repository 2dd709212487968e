"""One run, from its settings to its totals."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from topictrace.runner.cluster import LocalPeers, addresses_of, await_name
from topictrace.runner.engine import (
    cheap_collections,
    execute,
    fail_with_any_thread,
    flow_settings,
    return_freed_memory,
    stop_on_signal,
)
from topictrace.runner.feeds import STREAM_WINDOW, Opened, open_feed
from topictrace.runner.peer import run_peer
from topictrace.settings import RunSettings
from topictrace_connectors.feed import CHUNK_SIZE
from topictrace_connectors.files import Backlog
from topictrace_connectors.folder import FORMAT, OutFolder
from topictrace_connectors.kafka import KafkaAddress
from topictrace_connectors.live.board import Board
from topictrace_connectors.local_feeds import BacklogFeed
from topictrace_connectors.options import format_duration, parse_duration
from topictrace_connectors.state import made_with_of, open_state
from topictrace_core.output import Listener, Output
from topictrace_core.records import Counts, Run
from topictrace_dataflow.control import Control
from topictrace_dataflow.flow import build_flow
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.sink import Delivery, Keeper
from topictrace_dataflow.source import Inlet
from topictrace_dataflow.tagging import Tagging

if TYPE_CHECKING:
    from topictrace_connectors.kafka.writer import KafkaWriter


def run(
    settings: RunSettings,
    listeners: Sequence[Listener] = (),
    board: Board | None = None,
    keeper: Keeper | None = None,
) -> Run:
    """Trace `settings.sources` until they end, or until SIGTERM or SIGINT.

    Listeners get each output after it is written and before a snapshot covers it, so after
    a crash they may get it again. The result is `finished` if the input ended.
    Live sources show on `board` how they are doing.
    """
    record = Run(version("topictrace"), FORMAT, settings.describe(), Counts())
    addresses = addresses_of(settings)
    if settings.is_stream:
        return_freed_memory()
    if settings.peers:
        await_name(settings.peers[settings.process_id or 0])
    if settings.process_id:
        steps = flow_settings(settings, settings.window or STREAM_WINDOW)
        run_peer(steps, settings.snapshot_every, addresses, settings.process_id, listeners)
        return record

    control = Control(max(1, len(addresses)))
    with ExitStack() as stack:
        stack.enter_context(fail_with_any_thread(control))
        peers = stack.enter_context(LocalPeers(settings.processes - 1))
        stack.enter_context(cheap_collections())
        settings = _with_calendar_of_state(settings)
        opened = open_feed(settings, stack, board or Board())
        record.settings = replace(settings, window=opened.window).describe()
        steps = flow_settings(settings, opened.window)
        tagging = Tagging(steps)

        state, owner = settings.state_folder, None
        if state:
            owner = stack.enter_context(open_state(state, _identity(settings, opened, steps)))
            opened.feed.keep_journal(state)
        kafka = _open_kafka(settings, stack)
        folder = _open_folder(settings, owner, stack)
        inlet = Inlet(opened.feed, control, steps)
        delivery = Delivery(
            inlet,
            control,
            record,
            listeners,
            folder,
            kafka,
            keeper,
            durable=bool(state),
            page_url=settings.page_url,
        )

        peers.start(steps, settings.snapshot_every, addresses)
        flow = build_flow(tagging, control, inlet, delivery)
        stack.enter_context(stop_on_signal(control))  # until now there was nothing to drain
        execute(
            flow, control, state=state, snapshot_every=settings.snapshot_every, addresses=addresses
        )
        opened.feed.saved()
        record.finished = opened.feed.ended
        if folder:
            folder.write_run(record)
    return record


def collect(
    backlog: Backlog,
    settings: RunSettings,
    *,
    keep_graphs: bool = False,
    chunk_size: int = CHUNK_SIZE,
) -> list[Output]:
    """Trace a backlog, and touch nothing else: no files, signals or processes."""
    steps = flow_settings(settings, settings.window or backlog.window)
    steps = replace(
        steps, keep_graphs=keep_graphs, quotes=not keep_graphs, keep_posts=True, snapshots=False
    )
    outputs: list[Output] = []
    control = Control()
    inlet = Inlet(BacklogFeed(backlog, chunk_size), control, steps)
    delivery = Delivery(inlet, control, Run("", FORMAT, {}, Counts()), [outputs.append])
    flow = build_flow(Tagging(steps), control, inlet, delivery)
    with ThreadPoolExecutor(1) as thread:  # within a step, a KeyboardInterrupt would be a panic
        try:
            thread.submit(execute, flow, control).result()
        finally:
            control.stopping = True
    return outputs


def _with_calendar_of_state(settings: RunSettings) -> RunSettings:
    """State that was saved with windows from the epoch keeps them."""
    made_with = made_with_of(settings.state_folder) if settings.state_folder else {}
    if "window" in made_with and not made_with.get("calendar"):
        windows = flow_settings(settings, parse_duration(made_with["window"])).windows
        return replace(settings, calendar=settings.calendar and not windows.follow_calendar)
    return settings


def _identity(settings: RunSettings, opened: Opened, steps: FlowSettings) -> dict[str, Any]:
    """What may not change while the state lasts."""
    method = asdict(settings.method)
    del method["horizon"], method["stop_words"]
    return {
        "window": format_duration(opened.window),
        "calendar": settings.input.timezone if steps.windows.follow_calendar else None,
        "tagger": settings.tagger,
        "method preset": settings.preset,
        "method": method,
        "source": opened.source,
        "--group-by": settings.input.group_by,
    }


def _open_kafka(settings: RunSettings, stack: ExitStack) -> "KafkaWriter | None":
    if not settings.to:
        return None
    from topictrace_connectors.kafka.writer import KafkaWriter

    writer = stack.enter_context(KafkaWriter(KafkaAddress.parse(settings.to), settings.kafka))
    writer.prepare(assignments=settings.assignments)
    return writer


def _open_folder(settings: RunSettings, owner: str | None, stack: ExitStack) -> OutFolder | None:
    if not settings.out:
        return None
    folder = OutFolder(
        settings.out,
        overwrite=settings.overwrite,
        owner=owner,
        rotate_at=settings.rotate_mb and settings.rotate_mb * 2**20,
        keep=settings.keep_files,
    )
    return stack.enter_context(folder)
