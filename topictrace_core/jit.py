"""The one way in which loops are compiled."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numpy.typing import NDArray

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


class _LeanCache(FunctionCache):
    """Before it reads its cache, Numba imports its whole compiler and SciPy's BLAS. That is a
    third of a short run, and compiled code needs only the memory allocator."""

    def __init__(self, function: Callable[..., Any]) -> None:
        cast(Any, super()).__init__(function)
        # Numba watches the kernel's own file, but compiles in what it uses from the others.
        self._cache_file._source_stamp = self._cache_file._source_stamp, _package_stamp()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with suppress(OSError):
            return cast(Any, self)._load_overload(sig, target_context)


@cache
def _package_stamp() -> int:
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py")))))


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the result on disk.

    Numba caches beside the source, or in the user's cache folder where that is read-only.
    """
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder can be written, so every run compiles
        compiled._cache = _LeanCache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """Compile `function` as part of the kernels that call it.

    Numba optimises a kernel again together with all that it calls, so each level of calls that is
    saved shortens the first run.
    """
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
