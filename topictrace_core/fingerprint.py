"""A hash of all that goes into a compiled function, by which its machine code is found again."""

import hashlib
import inspect
from collections.abc import Iterator
from enum import EnumType
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np


def fingerprint(*values: object) -> str:
    """Changes with a function's code, and with any function, constant or type that it refers to.

    Comments, the wording of docstrings and line numbers have no part in it.
    """
    parts = _describe(values, (), set())
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]


def _describe(value: Any, names: tuple[str, ...], seen: set[object]) -> Iterator[str]:
    """`names` are those in the code that refers to `value`: all that it can take from a module."""
    if callable(value):
        value = inspect.unwrap(value)
    parts: list[Any] = []
    if isinstance(value, tuple | list):
        yield f"{len(value)} of {getattr(value, '_fields', ())}"
        parts = list(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype!r} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, frozenset):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, CodeType):
        yield repr((value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames))
        parts = list(value.co_consts)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if not _is_library(value.__name__) and (value, names) not in seen:
            seen.add((value, names))
            parts = _named(vars(value), names)
    elif isinstance(value, FunctionType | type):
        yield f"{value.__module__}.{value.__qualname__}"
        if not _is_library(value.__module__) and value not in seen:
            seen.add(value)
            if isinstance(value, FunctionType):
                names = _names_in(value.__code__)
                parts = _parts_of_function(value, names)
            else:
                parts = _parts_of_class(value)
    else:
        yield repr(value)
    for part in parts:
        yield from _describe(part, names, seen)


def _parts_of_function(function: FunctionType, names: tuple[str, ...]) -> list[Any]:
    code = function.__code__
    constants = tuple(None if value is function.__doc__ else value for value in code.co_consts)
    return [
        code.replace(co_consts=constants),
        function.__defaults__,
        [cell.cell_contents for cell in function.__closure__ or ()],
        # Numba tells arguments apart by their types, but misses a named tuple's renamed fields.
        list(function.__annotations__.values()),
        _named(function.__globals__, names),
    ]


def _parts_of_class(kind: type) -> list[Any]:
    if isinstance(kind, EnumType):
        return list(kind.__members__.items())
    return [*inspect.get_annotations(kind).items(), getattr(kind, "_field_defaults", None)]


def _names_in(code: CodeType) -> tuple[str, ...]:
    inner = (_names_in(value) for value in code.co_consts if isinstance(value, CodeType))
    return sum(inner, code.co_names)


def _named(namespace: dict[str, Any], names: tuple[str, ...]) -> list[Any]:
    return [(name, namespace[name]) for name in names if name in namespace]


def _is_library(module: str) -> bool:
    """Numba has its own versions of what these hold."""
    return module.partition(".")[0] in ("builtins", "math", "numba", "numpy")
