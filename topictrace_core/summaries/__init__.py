"""Batch summaries: consensus noise removal and NMF topics (Godfrey et al. 2014).

    retainer → documents → noise → eigengap → nmf → themes

`summarize` in summary.py runs these steps. Both noise and eigengap build on kmeans → consensus.

Names load on first use, so that reading the settings does not cost the import of Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from topictrace_core.summaries.settings import SummarySettings

if TYPE_CHECKING:
    from topictrace_core.summaries.job import SummaryJob
    from topictrace_core.summaries.retainer import Retainer
    from topictrace_core.summaries.summary import summarize, summarize_posts

__all__ = ["Retainer", "SummaryJob", "SummarySettings", "summarize", "summarize_posts"]

_MODULES = {
    "Retainer": "retainer",
    "SummaryJob": "job",
    "summarize": "summary",
    "summarize_posts": "summary",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
