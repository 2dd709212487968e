"""`trace`: the whole flow, in this process."""

import weakref
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import cache
from importlib.metadata import version
from typing import Any, Unpack

from msgspec.structs import replace

from topictrace.api.arguments import Fields, read, settings_of
from topictrace.api.result import Result
from topictrace.api.sources import Posts
from topictrace_connectors.counting import add_counts, add_each
from topictrace_connectors.folder import FORMAT, KINDS
from topictrace_core.output import Output, WindowStats, WordGraph
from topictrace_core.records import Run
from topictrace_core.settings import Preset


def trace(
    posts: Posts,
    window: str | timedelta | None = None,
    *,
    preset: Preset = "default",
    tagger: str = "builtin",
    resolution: float | None = None,
    stop_words: str | Iterable[str] | None = None,
    summaries: bool | Mapping[str, Any] = True,
    alerts: Mapping[str, Any] | None = None,
    method: Mapping[str, Any] | None = None,
    group_by: str | None = None,
    **fields: Unpack[Fields],
) -> Result:
    """Trace the topics of some posts, as `topictrace run` does. Nothing is written.

    `posts` is a path, several paths, an iterable of dicts or a pandas DataFrame, in any order.
    Without a `window`, such as "30m", one is chosen to suit them. A `resolution` above 1 gives
    finer stories, and one below it coarser. `summaries`, `alerts` and `method` take the settings
    of those tables, as in `alerts={"min_posts": 20}`.
    """
    from topictrace.runner import collect

    settings = settings_of(
        {**fields, "group_by": group_by},
        window=window,
        preset=preset,
        tagger=tagger,
        assignments=True,
        summarize=summaries is not False,
        summaries=summaries if isinstance(summaries, Mapping) else None,
        alerts=alerts,
        method=method,
        resolution=resolution,
        stop_words=stop_words,
    )
    backlog, rows, alignment, files = read(posts, settings)
    settings = replace(settings, window=settings.window or backlog.window)
    try:
        output = _joined(collect(backlog, settings))
    except BaseException:
        backlog.close()
        raise

    @cache
    def word_graphs() -> dict[WindowStats, WordGraph]:
        lean = replace(settings, summarize=False, assignments=False)
        outputs = collect(backlog, lean, keep_graphs=True)
        return {stats: graph for output in outputs for stats, graph in output.graphs}

    weakref.finalize(word_graphs, backlog.close)
    described = settings.describe() | {"sources": files}
    run = Run(version("topictrace"), FORMAT, described, output.counts, output.reasons, True)
    return Result(run, output, word_graphs, rows, alignment)


def _joined(outputs: list[Output]) -> Output:
    whole = Output()
    for output in outputs:
        for kind in (*KINDS, "assigned"):
            getattr(whole, kind).extend(getattr(output, kind))
        add_counts(whole.counts, output.counts)
        add_each(whole.reasons, output.reasons)
    return whole
