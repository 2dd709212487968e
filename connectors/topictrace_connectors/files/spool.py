"""Lists that may be too long for the memory."""

import tempfile
from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

import msgspec

from topictrace_core.errors import TopictraceError

T = TypeVar("T")


class Spool(Generic[T]):
    """Blocks of items. The first `in_memory` items stay there; the rest go to a temporary file."""

    def __init__(
        self, dump: Callable[[list[T]], bytes], load: Callable[[bytes], list[T]], in_memory: int = 0
    ) -> None:
        self._dump, self._load, self._in_memory = dump, load, in_memory
        self._blocks: list[tuple[int, list[T] | tuple[int, int]]] = []
        self._file: Any = None  # until it is needed
        self._end = self.size = 0

    def append(self, items: list[T]) -> None:
        if items:
            self.size += len(items)
            fits = self.size <= self._in_memory
            self._blocks.append((len(items), items if fits else self._write(self._dump(items))))

    def _write(self, data: bytes) -> tuple[int, int]:
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
            self._file.seek(self._end)
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            raise TopictraceError(
                f"Cannot write to {tempfile.gettempdir()}, where long input is sorted: "
                f"{error.strerror}. Set TMPDIR to a folder with more room."
            ) from None
        self._end += len(data)
        return self._end - len(data), len(data)

    def blocks(self, start: int = 0, stop: int | None = None) -> Iterator[list[T]]:
        """The items from `start`, up to the block that holds `stop`."""
        first = 0
        for count, block in self._blocks:
            if stop is not None and first >= stop:
                return
            if first + count > start:
                if isinstance(block, tuple):
                    self._file.seek(block[0])
                    block = self._load(self._file.read(block[1]))
                yield block[start - first :] if start > first else block
            first += count

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._blocks.clear()


def packed_spool(kind: type[T], in_memory: int = 0) -> Spool[T]:
    return Spool(msgspec.msgpack.encode, msgspec.msgpack.Decoder(list[kind]).decode, in_memory)  # type: ignore[valid-type]
