"""Trace what a stream of short posts is talking about, and how that changes.

Names load on first use, so that the command line starts without the engine.
"""

from typing import TYPE_CHECKING

from topictrace_core.errors import TopictraceError

if TYPE_CHECKING:
    from topictrace.api import Records, Result, Themes, load, summarize, trace, transitions

__all__ = [
    "Records",
    "Result",
    "Themes",
    "TopictraceError",
    "load",
    "summarize",
    "trace",
    "transitions",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            from importlib.metadata import version

            return version("topictrace")
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from topictrace import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
