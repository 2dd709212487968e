"""The one way in which loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from threading import Lock
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import caching
from numba.extending import models, register_model, typeof_impl
from numpy.typing import NDArray

from topictrace_core.fingerprint import fingerprint

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the result on disk.

    Numba caches beside the source, or in the user's cache folder where that is read-only.
    """
    return cast(Function, _Kernel(function))


def inlined(function: Function) -> Function:
    """Compile `function` as part of the kernels that call it.

    Numba optimises a kernel again together with all that it calls, so each level of calls that is
    saved shortens the first run.
    """
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


class _Kernel:
    """Goes to Numba only when it is first used, since all that it refers to is defined by then."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.for_python(*arguments, **keywords)

    @cached_property
    def for_python(self) -> Any:
        return _cached(self.function)

    @cached_property
    def for_kernels(self) -> Any:
        """Without the code that unpacks Python's arguments, which can outweigh the kernel."""
        return _cached(self.function, no_cpython_wrapper=True)


class _KernelType(types.Dispatcher):
    """Numba would compile a kernel again for each constant that another passes to it."""

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        plain = tuple(map(types.unliteral, arguments))
        return cast(Any, super()).get_call_type(context, plain, keywords)


register_model(_KernelType)(models.OpaqueModel)
typeof_impl.register(_Kernel)(lambda called, _: _KernelType(called.for_kernels))


class _ByFingerprint:
    """Makes one of Numba's cache locators name a kernel's files after what it is compiled from.

    Numba's own test of freshness is whether the kernel's source file has changed. That compiles
    again after an edit to a comment, and misses an edit to anything in another file.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        cast(Any, super()).__init__(function, file)
        self.fingerprint = fingerprint(function, vars(function).get("compiled_with"))

    def get_disambiguator(self) -> str:
        return self.fingerprint

    def get_source_stamp(self) -> str:
        return self.fingerprint


class _InChosenFolder(_ByFingerprint, caching.UserProvidedCacheLocator): ...


class _BesideSource(_ByFingerprint, caching.InTreeCacheLocator): ...


class _InUsersFolder(_ByFingerprint, caching.UserWideCacheLocator): ...


_LOCATORS = ",".join(
    f"{__name__}.{locator.__name__}" for locator in (_InChosenFolder, _BesideSource, _InUsersFolder)
)
_configuring = Lock()


def _cached(function: Callable[..., Any], **options: Any) -> Any:
    options |= _OPTIONS
    # NUMBA_CACHE_LOCATOR_CLASSES holds for the whole process, so it is put back for other code.
    config: Any = numba.config
    with _configuring, suppress(RuntimeError):
        vars(function)["compiled_with"] = sorted(options.items())  # a locator sees nothing else
        theirs, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, _LOCATORS
        try:
            return numba.njit(cache=True, **options)(function)
        finally:
            config.CACHE_LOCATOR_CLASSES = theirs
    return numba.njit(**options)(function)  # no folder can be written, so every run compiles
