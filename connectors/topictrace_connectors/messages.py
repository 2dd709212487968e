"""Messages that are yet to be parsed."""

import numpy as np
from msgspec import Struct, field

from topictrace_core.jit import Array
from topictrace_core.records import Origin


class Messages(Struct):
    """Consecutive records of one Kafka partition, lines of a pipe, or a live source's news."""

    values: list[bytes | None]
    offsets: Array  # int64 a message: its offset, or its line
    times: Array  # int64 a message: when it arrived
    keys: list[bytes | None] = field(default_factory=list)
    topic: str | None = None
    partition: int | None = None
    unreadable: dict[int, str] = field(default_factory=dict)  # why, by row, if that is known
    file: str = "-"  # or the live source, if there is no topic

    @staticmethod
    def of_lines(numbered: list[tuple[int, bytes]], time: int) -> "Messages":
        numbers, lines = zip(*numbered, strict=True)
        return Messages(list(lines), np.array(numbers), np.full(len(lines), time))

    def __len__(self) -> int:
        return len(self.values)

    def slice(self, start: int, stop: int) -> "Messages":
        rows = slice(start, stop)
        columns = self.values[rows], self.offsets[rows], self.times[rows], self.keys[rows]
        return Messages(*columns, self.topic, self.partition, file=self.file)

    def origin(self, index: int) -> Origin:
        offset = int(self.offsets[index])
        if self.topic is None:
            return Origin(file=self.file, line=offset)
        return Origin(topic=self.topic, partition=self.partition, offset=offset)
