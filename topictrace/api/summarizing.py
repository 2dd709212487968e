"""`summarize`: the themes of all of some posts, with no windows and no sample."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from importlib.metadata import version
from typing import TYPE_CHECKING, Unpack

from msgspec.structs import replace

from topictrace.api.arguments import Fields, read, settings_of
from topictrace.api.records import Alignment
from topictrace.api.sources import Posts
from topictrace.api.themes import Themes
from topictrace.settings import RunSettings
from topictrace.tables.inputs import NO_TIME, InputRows, Row
from topictrace_connectors.files import Backlog, read_posts
from topictrace_connectors.folder import FORMAT, OutFolder
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Run
from topictrace_core.summaries.settings import Algorithm, Laplacian, Remover

if TYPE_CHECKING:
    from topictrace_core.terms import Tagger

_BATCH = 4096


def summarize(
    posts: Posts,
    topics: int | None = None,
    *,
    noise: Remover | None = None,
    nmf: Algorithm | None = None,
    laplacian: Laplacian | None = None,
    tagger: str = "builtin",
    stop_words: str | Iterable[str] | None = None,
    **fields: Unpack[Fields],
) -> Themes:
    """Remove copies and noise from the posts and find their themes, as `topictrace summarize` does.

    `posts` is whatever `trace` takes, or just texts: times are not needed. Without `topics`, their
    number comes from the eigengap.
    """
    if "group_by" in fields:
        raise TypeError("unexpected keyword argument 'group_by'")
    chosen = {"topics": topics, "noise": noise, "nmf": nmf, "laplacian": laplacian}
    given = {name: value for name, value in chosen.items() if value is not None}
    settings = settings_of(fields, tagger=tagger, summaries=given, stop_words=stop_words)
    backlog, rows, alignment, _ = read(posts, settings, needs_times=False)
    with backlog:
        return _summaries(backlog, rows, settings, _tagger(settings), alignment)[1][0]


def summarize_files(settings: RunSettings) -> tuple[Run, Output, list[Themes]]:
    """Summarize `settings.sources`, and write the records to `settings.out` if that is set."""
    if settings.from_kafka:
        raise TopictraceError("summarize reads files; a run on Kafka makes summaries as it goes.")
    with ExitStack() as stack:
        rows = InputRows()
        backlog = read_posts(settings.sources, settings.input, needs_times=False, on_page=rows)
        stack.enter_context(backlog)
        tagger, folder = _tagger(settings), None
        if settings.out:
            folder = stack.enter_context(OutFolder(settings.out, overwrite=settings.overwrite))
        output, themes = _summaries(backlog, rows.in_order(), settings, tagger)
        counts = replace(backlog.counts, summaries=len(output.summaries))
        run = Run(version("topictrace"), FORMAT, settings.describe(), counts, backlog.reasons, True)
        if folder:
            folder.write(output)
            folder.write_run(run)
    return run, output, themes


def _tagger(settings: RunSettings) -> "Tagger":
    from topictrace_core.terms import load_tagger

    return load_tagger(settings.tagger, settings.method.stop_words)


def _summaries(
    backlog: Backlog,
    rows: list[Row],
    settings: RunSettings,
    tagger: "Tagger",
    alignment: Alignment | None = None,
) -> tuple[Output, list[Themes]]:
    """One summary for each group."""
    from topictrace_core import summaries
    from topictrace_core.batch import Batch

    output, themes = Output(), []
    groups: dict[str, list[Post]] = defaultdict(list)
    deleted: list[str] = []
    for chunk in backlog.chunks():
        output.rejected += chunk.rejected
        for post in chunk.posts:
            if post.kind is PostKind.DELETION:
                deleted.append(post.id)
            else:
                groups[post.group].append(post)
    if len(groups) > settings.max_groups:
        raise TopictraceError(
            f"--group-by gives {len(groups):,} groups, and --max-groups is {settings.max_groups}."
        )
    for group, posts in sorted(groups.items()):
        batches = [tagger.extract(posts[i : i + _BATCH]) for i in range(0, len(posts), _BATCH)]
        job = summaries.SummaryJob.of_batch(Batch.join(batches)).without(deleted)
        start = next((post.time for post in posts if post.time != NO_TIME), NO_TIME)
        job = replace(job, group=group, start=start - start % 1000)
        summary, found = summaries.summarize_posts(job, settings.summaries)
        output.summaries.append(summary)
        pairs = zip(job.batch.posts, found.tolist(), strict=True)
        by_text = {post.text: theme for post, theme in pairs if theme >= 0}
        own = [row for row in rows if isinstance(row, str) or row.group == group]
        theme_of = [None if isinstance(row, str) else by_text.get(row.text) for row in own]
        themes.append(Themes.of(summary, own, theme_of, settings.input.timezone, alignment))
    return output, themes
