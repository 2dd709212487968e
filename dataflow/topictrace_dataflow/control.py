"""What the steps of one process share with whoever started it."""

from collections.abc import Iterator
from contextlib import contextmanager

from bytewax.inputs import AbortExecution
from msgspec import Struct


class Heartbeat(Struct):
    """The source sends these to every process, which passes them on with its own answer."""

    digest: str  # of the release and the settings
    process_id: int = 0
    stop: bool = False


class Control(Struct):
    workers: int = 1
    process_id: int = 0
    started: bool = False  # a heartbeat has come, so every process is there
    stopping: bool = False  # read no more, finish what has been read, and close no window early
    failure: BaseException | None = None

    @contextmanager
    def holding_failure(self) -> Iterator[None]:
        """An exception that reaches Bytewax is a panic. One that is held is raised cleanly."""
        try:
            yield
        except BaseException as error:
            self.failure = self.failure or error

    def abort_if_failed(self) -> None:
        """For the source. Bytewax's quiet way out would leave a cluster's peers waiting."""
        if self.failure:
            raise AbortExecution if self.workers == 1 else self.failure
