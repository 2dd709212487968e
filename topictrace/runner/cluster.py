"""The processes of a run. Process 0 reads, writes and keeps the state; the others keep nothing."""

import pickle
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import Self

from topictrace.settings import RunSettings
from topictrace_connectors.options import split_address
from topictrace_core.errors import TopictraceError
from topictrace_dataflow import FlowSettings

# -P keeps a user's own file, such as dataflow.py, from being imported in place of a library.
_PEER = sys.executable, "-P", "-c", "from topictrace.runner.peer import main; main()"
_NAME_PATIENCE = 120  # seconds


def addresses_of(settings: RunSettings) -> list[str]:
    """One for each process, or none if there is only this one."""
    if settings.peers:
        if not (settings.window or settings.from_kafka or settings.live):
            raise TopictraceError("Only process 0 sees the files, so --peers needs --window.")
        parts = map(split_address, settings.peers)
        return [f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host, port in parts]
    if settings.processes == 1:
        return []
    with ExitStack() as stack:
        servers = [socket.create_server(("127.0.0.1", 0)) for _ in range(settings.processes)]
        return [f"127.0.0.1:{stack.enter_context(server).getsockname()[1]}" for server in servers]


def await_name(address: str) -> None:
    """A new pod's name takes a while to reach DNS, and Bytewax looks up its own only once."""
    (host, port), deadline = split_address(address), time.monotonic() + _NAME_PATIENCE
    while True:
        try:
            socket.getaddrinfo(host, port)
            return
        except socket.gaierror as error:
            if time.monotonic() > deadline:
                own = f"This process's own name in --peers, {host},"
                raise TopictraceError(f"{own} does not resolve: {error.strerror}.") from None
            time.sleep(1)


class LocalPeers:
    """The other processes of --processes. They load their libraries while this one does."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._children: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        for _ in range(self._count):
            # In a session of its own, a peer does not get the terminal's Ctrl-C: we stop it.
            pipe = subprocess.PIPE
            child = subprocess.Popen(_PEER, stdin=pipe, stdout=pipe, start_new_session=True)
            self._children.append(child)
        return self

    def start(self, settings: FlowSettings, snapshot_every: int, addresses: Sequence[str]) -> None:
        for process_id, child in enumerate(self._children, 1):
            assert child.stdin and child.stdout
            if not child.stdout.readline():  # or Bytewax would wait for it for ever
                raise TopictraceError(f"Process {process_id} failed to start.")
            pickle.dump((settings, snapshot_every, addresses, process_id), child.stdin)
            child.stdin.flush()

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.kill()
            with suppress(BrokenPipeError):
                child.communicate()
