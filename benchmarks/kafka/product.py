"""The product as a separate process, and its output folder as an outsider reads it."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, Self

KINDS = ("topics", "events", "alerts", "summaries", "assignments", "windows")


class Product:
    """`topictrace ARGUMENTS...`. Leaving the block kills it, as a crash would."""

    def __init__(self, *arguments: object, within: tuple[str, ...] = (), **options: Any) -> None:
        self._log = TemporaryFile()  # noqa: SIM115  (a pipe would fill up, and stop the run)
        self.process = subprocess.Popen(
            [*within, sys.executable, "-P", "-m", "topictrace", *map(str, arguments)],
            stdout=self._log,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.__exit__(None, None, None)
        self._log.close()

    def until(self, condition: Callable[[], object], seconds: float = 180) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                assert condition(), self.said()[-5000:]
            time.sleep(0.02)

    def ends(self, *, well: bool = True) -> str:
        """All that it said."""
        self.process.communicate(timeout=900)
        said = self.said()
        assert (self.process.returncode == 0) == well and "Traceback" not in said, said
        return said

    def said(self) -> str:
        return os.pread(self._log.fileno(), 2**24, 0).decode(errors="replace")

    def stop(self) -> str:
        self.process.send_signal(signal.SIGTERM)
        return self.ends()


def topictrace(*arguments: object, well: bool = True, **options: Any) -> str:
    with Product(*arguments, **options) as product:
        return product.ends(well=well)


def lines(folder: Path, kind: str) -> list[str]:
    path = folder / f"{kind}.jsonl"
    return [line.decode() for line in path.read_bytes().split(b"\n")[:-1]] if path.exists() else []


def records(folder: Path, kind: str) -> list[Any]:
    return [json.loads(line) for line in lines(folder, kind)]


def written(folder: Path) -> dict[str, list[str]]:
    return {kind: lines(folder, kind) for kind in KINDS}


def counts(folder: Path) -> dict[str, int]:
    path = folder / "run.json"
    return json.loads(path.read_text())["counts"] if path.exists() else {"read": 0}
