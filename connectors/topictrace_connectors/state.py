"""The --state folder: what a run needs in order to go on where it stopped.

state.json       the format version, and the settings that the state depends on
part-0.sqlite3   Bytewax's recovery partition, with each step's snapshot as MessagePack
journal.db       decisions taken since the last snapshot: see kafka/journal.py, and JournaledFeed
outbox.sqlite    alerts that are still to be delivered
page.db          what the live page shows
"""

import io
import os
import pickle
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import reduce
from pathlib import Path
from typing import Any, NoReturn

import msgspec
import zstandard
from bytewax.recovery import init_db_dir

from topictrace_connectors.disk import claim, keep_private, replace_file, writing_to
from topictrace_core.errors import TopictraceError

FORMAT = 2  # it only adds to format 1, so such a folder is read as it is


class Manifest(msgspec.Struct):
    format: int
    id: str = ""
    made_with: dict[str, Any] = {}


def seal(*snapshot: bytes | memoryview) -> bytes:
    """Compress, and add a checksum: SQLite notices damage to its tables, but not to values."""
    compressor = zstandard.ZstdCompressor(1).compressobj(sum(map(len, snapshot)))
    pieces = [*map(compressor.compress, snapshot), compressor.flush()]
    checksum = reduce(lambda before, piece: zlib.crc32(piece, before), pieces, 0)
    return b"".join([checksum.to_bytes(4), *pieces])


def unseal(sealed: bytes) -> bytes:
    snapshot = sealed[4:]
    if zlib.crc32(snapshot).to_bytes(4) != sealed[:4]:
        raise ValueError("a snapshot fails its checksum")
    is_compressed = snapshot.startswith(zstandard.FRAME_HEADER)  # format 1 has plain MessagePack
    return zstandard.decompress(snapshot) if is_compressed else snapshot


@contextmanager
def open_state(folder: Path, made_with: dict[str, Any]) -> Iterator[str]:
    """Hold the folder, new or checked against `made_with`, and give its id."""
    with claim(folder, "state folder", 0o700):
        path, partition = folder / "state.json", folder / "part-0.sqlite3"
        if not path.exists():
            _create(folder, path, partition, made_with)
        with _reading(path):
            manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
        if manifest.format not in (1, FORMAT):
            raise TopictraceError(
                f"The state in {folder} has format {manifest.format},"
                f" and this version of topictrace reads formats 1 to {FORMAT}."
            )
        now = msgspec.json.decode(msgspec.json.encode(made_with))
        for name, then, given in _differences(manifest.made_with, now):
            raise TopictraceError(
                f"The state in {folder} was made with another {name}: {then}, not {given}."
                " Go back to that, or start afresh with a new --state folder."
            )
        with _reading(partition):
            _check_snapshots(partition)
        if manifest.format < FORMAT:
            _write_manifest(path, Manifest(FORMAT, manifest.id, manifest.made_with))
        for file in (path, *folder.glob(f"{partition.name}*")):
            keep_private(file)
        yield manifest.id


def made_with_of(folder: Path) -> dict[str, Any]:
    """Empty if there is no sound state. What is wrong is for `open_state` to say."""
    try:
        return msgspec.json.decode((folder / "state.json").read_bytes(), type=Manifest).made_with
    except (OSError, ValueError):
        return {}


def _create(folder: Path, path: Path, partition: Path, made_with: dict[str, Any]) -> None:
    unfinished = folder / ".creating"  # tells a crash in here from a state that lost its manifest
    if partition.exists() and not unfinished.exists():
        raise damaged(path, "it is missing")
    with writing_to(folder):
        unfinished.touch()
        for leftover in folder.glob(f"{partition.name}*"):
            leftover.unlink()
        init_db_dir(folder, 1)  # type: ignore[no-untyped-call]
        _write_manifest(path, Manifest(FORMAT, os.urandom(8).hex(), made_with))
        unfinished.unlink()


def _write_manifest(path: Path, manifest: Manifest) -> None:
    replace_file(path, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n", sync=True)


def _differences(then: dict[str, Any], now: dict[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    """A setting that only one of the two versions has is no difference."""
    for name, old in then.items():
        new = now.get(name, old)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from ((f"{name} ({inner})", a, b) for inner, a, b in _differences(old, new))
        elif old != new:
            yield name, old, new


def _check_snapshots(partition: Path) -> None:
    with closing(sqlite3.connect(f"{partition.resolve().as_uri()}?mode=rw", uri=True)) as database:
        (verdict,) = database.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise ValueError(" ".join(verdict.split()))
        for (pickled,) in database.execute("SELECT ser_change FROM snaps"):
            if pickled is not None:
                unseal(_BytesOnly(io.BytesIO(pickled)).load())


class _BytesOnly(pickle.Unpickler):
    """Bytewax pickles each snapshot. Ours are bytes, so one that names a class is not ours."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise ValueError("a snapshot is not plain data")


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # damaged bytes make pickle raise nearly anything
        raise damaged(path, str(error) if path.exists() else "it is missing") from error


def damaged(path: Path, cause: str) -> TopictraceError:
    return TopictraceError(
        f"The state is damaged: {path}: {cause}."
        " Restore the folder from a copy, or start afresh with a new --state folder."
    )
