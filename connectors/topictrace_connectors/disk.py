"""What the output folder and the state folder both need of a disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from topictrace_core.errors import TopictraceError


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TopictraceError(f"Cannot write to {path}: {error.strerror}.") from error


@contextmanager
def claim(folder: Path, what: str, mode: int = 0o777) -> Iterator[None]:
    """Make the folder and keep other runs out. The lock ends with the process, however it ends."""
    import fcntl

    with writing_to(folder):
        folder.mkdir(mode, parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TopictraceError(f"The {what} {folder} is in use by another process.") from None
        yield
    finally:
        os.close(descriptor)


def keep_private(path: Path) -> None:
    """Make the file if need be, for its owner alone. SQLite gives its logs the same mode."""
    with writing_to(path):
        path.touch(0o600)
        if path.stat().st_uid == os.getuid():
            path.chmod(0o600)


def replace_file(path: Path, content: bytes, *, sync: bool = False) -> None:
    """A reader sees the old content or the new, never a part."""
    draft = path.with_name(f".{path.name}.new")
    with writing_to(path):
        with draft.open("wb") as file:
            file.write(content)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
