"""A process other than the first: it parses, tags and perhaps traces what it is sent."""

import os
import pickle
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from topictrace.runner.engine import cheap_collections, execute, stop_on_signal
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Listener
from topictrace_dataflow import FlowSettings
from topictrace_dataflow.control import Control
from topictrace_dataflow.flow import build_flow
from topictrace_dataflow.tagging import Tagging

# A worker that finds no recovery partition in its folder writes nothing there, and sends its
# snapshots to the worker that has one.
_NO_PARTITION = Path(__file__).parent


def run_peer(
    settings: FlowSettings,
    snapshot_every: int,
    addresses: Sequence[str],
    process_id: int,
    listeners: Sequence[Listener] = (),
) -> None:
    control = Control(len(addresses), process_id)
    flow = build_flow(Tagging(settings), control, heartbeats=listeners)
    with stop_on_signal(control), cheap_collections():
        execute(
            flow,
            control,
            state=_NO_PARTITION if settings.snapshots else None,
            snapshot_every=snapshot_every,
            addresses=addresses,
            process_id=process_id,
        )


def main() -> None:
    """Started by `LocalPeers`."""
    print("loaded", flush=True)
    # The first process tells the user of any failure of its own, and of the loss of this one.
    with suppress(EOFError, TopictraceError):
        orders = pickle.load(sys.stdin.buffer)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        run_peer(*orders)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)
