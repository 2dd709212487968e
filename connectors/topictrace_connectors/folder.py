"""The --out folder: a JSON Lines file for each kind of record, and run.json."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import msgspec

from topictrace_connectors.disk import claim, replace_file, writing_to
from topictrace_connectors.record_file import Position, RecordFile
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output, WindowStats
from topictrace_core.records import Alert, Assignment, Event, Quotes, Rejected, Run, Summary, Topic

FORMAT = 1

KINDS: dict[str, Any] = {
    "topics": Topic,
    "quotes": Quotes,
    "events": Event,
    "alerts": Alert,
    "summaries": Summary,
    "rejected": Rejected,
    "assignments": Assignment,
    "windows": WindowStats,
    "deleted": str,
}
_ALWAYS_THERE = ("topics", "events", "alerts", "summaries", "rejected")
_OWNER = ".owner"  # names the state whose run may continue these files

_ENCODED_AT_ONCE = 10_000  # records: the paper's preset makes a million in a busy window
_encoder = msgspec.json.Encoder()


def read_records(folder: str | Path, kind: str) -> Iterator[Any]:
    """The records of one of `KINDS` from a finished or running run, oldest first."""
    decoder = msgspec.json.Decoder(KINDS[kind])
    for path, number, line in RecordFile(Path(folder, f"{kind}.jsonl")).lines():
        try:
            yield decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise TopictraceError(f"{path}, line {number}, is damaged: {error}.") from None


def read_run(folder: str | Path) -> Run:
    path = Path(folder, "run.json")
    try:
        run = msgspec.json.decode(path.read_bytes(), type=Run)
    except OSError as error:
        raise TopictraceError(
            f"{folder} is not the output of a run: cannot read {path}: {error.strerror}."
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise TopictraceError(f"{path} is damaged: {error}.") from None
    if run.format > FORMAT:
        raise TopictraceError(f"{folder} was written by a later topictrace, {run.version}.")
    return run


class OutFolder:
    """Writes one run's records. It refuses a folder that holds another run's.

    A run that keeps state gives the state's id as `owner`, and may then continue its own files.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        overwrite: bool = False,
        owner: str | None = None,
        rotate_at: int | None = None,
        keep: int | None = None,
    ) -> None:
        self.path = Path(folder)
        self.name = ""  # tells this folder from any other that the state's run has written to
        self._overwrite, self._owner = overwrite, owner
        self._files = {
            kind: RecordFile(self.path / f"{kind}.jsonl", rotate_at, keep) for kind in KINDS
        }

    def __enter__(self) -> Self:
        with ExitStack() as stack, writing_to(self.path):
            stack.enter_context(claim(self.path, "output folder"))
            marker = self.path / _OWNER
            self.name = marker.read_text(errors="replace") if marker.exists() else ""
            if not (self._owner and self.name.startswith(self._owner)):
                self._start_afresh()
            self._claim = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._claim.close()

    def _start_afresh(self) -> None:
        paths = [self.path / "run.json", self.path / "report.html"]
        for file in self._files.values():
            paths += [file.path, *file.rotated().values()]
        earlier = [path for path in paths if os.path.lexists(path)]
        if earlier and not self._overwrite:
            raise TopictraceError(
                f"{self.path} holds an earlier run's output ({earlier[0].name})."
                " Give another folder with --out, or replace it with --overwrite."
            )
        for path in (*earlier, self.path / _OWNER):
            path.unlink(missing_ok=True)
        if self._owner:
            self.name = f"{self._owner}-{os.urandom(8).hex()}"
            replace_file(self.path / _OWNER, self.name.encode(), sync=True)
        for kind in _ALWAYS_THERE:
            self._files[kind].path.touch()

    def write(self, output: Output) -> None:
        for kind, file in self._files.items():
            records = getattr(output, kind)
            for first in range(0, len(records), _ENCODED_AT_ONCE):
                with writing_to(file.path):
                    file.append(_encoder.encode_lines(records[first : first + _ENCODED_AT_ONCE]))

    def write_run(self, run: Run) -> None:
        replace_file(self.path / "run.json", msgspec.json.format(_encoder.encode(run)) + b"\n")

    def sync(self) -> dict[str, Position]:
        """Make what was written durable, and say how far that is."""
        with writing_to(self.path):
            return {kind: file.sync() for kind, file in self._files.items()}

    def rewind(self, positions: dict[str, Position]) -> None:
        with writing_to(self.path):
            for kind, file in self._files.items():
                file.rewind(positions.get(kind, (1, 0)))
