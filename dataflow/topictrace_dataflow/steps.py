"""What the stateful steps have in common."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import bytewax.operators as op
from bytewax.operators import KeyedStream, StatefulBatchLogic

from topictrace_connectors.counting import add_each
from topictrace_connectors.state import seal, unseal
from topictrace_core.output import Output
from topictrace_core.packing import pack_in_pieces
from topictrace_dataflow.settings import FlowSettings

In = TypeVar("In")
Out = TypeVar("Out")


class Step(StatefulBatchLogic[In, Out, bytes], Generic[In, Out]):
    """Lives as long as the flow, and keeps its state as checksummed MessagePack."""

    def __init__(self, settings: FlowSettings) -> None:
        self.settings = settings

    def process(self, items: list[In]) -> list[Out]:
        raise NotImplementedError

    def save(self) -> object:
        """The state, which comes back packed to the next run's constructor."""
        raise NotImplementedError

    def on_batch(self, values: list[In]) -> tuple[list[Out], bool]:
        return self.process(values), self.RETAIN

    def snapshot(self) -> bytes:
        return seal(*pack_in_pieces(self.save())) if self.settings.snapshots else b""


def add_step(
    name: str,
    up: KeyedStream[In],
    step: Callable[[FlowSettings, bytes | None], Step[In, Out]],
    settings: FlowSettings,
) -> KeyedStream[Out]:
    def build(sealed: bytes | None) -> Step[In, Out]:
        return step(settings, unseal(sealed) if sealed else None)

    return op.stateful_batch(name, up, build)


@contextmanager
def timing(stage: str, output: Output) -> Iterator[None]:
    started = time.perf_counter()
    yield
    add_each(output.vitals.seconds, {stage: time.perf_counter() - started})
