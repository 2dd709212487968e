"""Starts Numba. It says why a first run is slower, and shortens it with two processes."""

import logging
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
from numba.core import event

from topictrace_core.key_index import KeyIndex

log = logging.getLogger(__name__)

# -P keeps a user's own file, such as dataflow.py, from being imported in place of a library.
_COMPILER = sys.executable, "-P", "-m", "topictrace.cli.precompiling"
_HALVES = "stories", "terms"
_BLAS = "scipy.linalg"


def announce_compilation(*, in_parallel: bool = False) -> None:
    """`in_parallel` is for runs that follow stories, which need all that the two processes make."""
    start_numba()
    # Numba raises this event only for code that it did not find in its cache.
    event.register("numba:compile", _FirstCompilation(in_parallel))  # type: ignore[no-untyped-call]


def start_numba() -> None:
    """Have Numba load itself, which it does for the first kernel, while SciPy's BLAS is hidden.

    Numba treats that as optional, and no kernel uses it. It would add a tenth to a short run.
    """
    modules: dict[str, Any] = sys.modules
    if _BLAS not in modules:
        modules[_BLAS] = None  # which makes its import fail
        try:
            KeyIndex().find(np.zeros(0, np.int64))
        finally:
            del modules[_BLAS]


class _FirstCompilation(event.Listener):
    def __init__(self, in_parallel: bool) -> None:
        self._in_parallel, self._told = in_parallel, False

    def on_start(self, started: Any) -> None:
        if self._told:
            return
        self._told = True
        log.info("Compiling the inner loops for this machine. Later runs skip this wait.")
        missing = started.data["dispatcher"]
        # The tagger runs first. If its loops were in the cache, then most of the others are.
        is_fresh = missing.__module__.startswith("topictrace_core.terms")
        if self._in_parallel and is_fresh and missing.stats.cache_path and _cores() > 1:
            _fill_cache()

    def on_end(self, _: object) -> None:
        pass


def _fill_cache() -> None:
    """Numba compiles on one thread at a time. What these processes leave out, this one compiles."""
    with suppress(OSError), ExitStack() as stack:
        compilers = [stack.enter_context(_start(half)) for half in _HALVES]
        for compiler in compilers:
            if compiler.wait():
                log.debug("%s ended with status %d.", compiler.args, compiler.returncode)


def _start(half: str) -> subprocess.Popen[bytes]:
    # In a session of its own it does not get the terminal's Ctrl-C. It ends when its input does.
    return subprocess.Popen(
        [*_COMPILER, half],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
