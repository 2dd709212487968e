"""`summarize`: the themes of all of some posts, with no windows and no sample."""

from collections import defaultdict
from contextlib import ExitStack
from importlib.metadata import version
from typing import TYPE_CHECKING, Unpack

from msgspec.structs import replace

from topictrace.api.arguments import Fields, Posts, read, settings_of
from topictrace.settings import RunSettings
from topictrace_connectors.files import Backlog, read_posts
from topictrace_connectors.folder import FORMAT, OutFolder
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Run, Summary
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
    **fields: Unpack[Fields],
) -> Summary:
    """Remove copies and noise from the posts and find their themes, as `topictrace summarize` does.

    `posts` is whatever `trace` takes. Without `topics`, their number comes from the eigengap.
    """
    if "group_by" in fields:
        raise TypeError("unexpected keyword argument 'group_by'")
    chosen = {"topics": topics, "noise": noise, "nmf": nmf, "laplacian": laplacian}
    given = {name: value for name, value in chosen.items() if value is not None}
    settings = settings_of(fields, tagger=tagger, summaries=given)
    with read(posts, settings) as backlog:
        return _summaries(backlog, settings, _tagger(settings)).summaries[0]


def summarize_files(settings: RunSettings) -> tuple[Run, Output]:
    """Summarize `settings.sources`, and write the result to `settings.out` if that is set."""
    if settings.from_kafka:
        raise TopictraceError("summarize reads files; a run on Kafka makes summaries as it goes.")
    with ExitStack() as stack:
        backlog = stack.enter_context(read_posts(settings.sources, settings.input))
        tagger, folder = _tagger(settings), None
        if settings.out:
            folder = stack.enter_context(OutFolder(settings.out, overwrite=settings.overwrite))
        output = _summaries(backlog, settings, tagger)
        counts = replace(backlog.counts, summaries=len(output.summaries))
        run = Run(version("topictrace"), FORMAT, settings.describe(), counts, backlog.reasons, True)
        if folder:
            folder.write(output)
            folder.write_run(run)
    return run, output


def _tagger(settings: RunSettings) -> "Tagger":
    from topictrace_core.terms import load_tagger

    return load_tagger(settings.tagger, settings.method.stop_words)


def _summaries(backlog: Backlog, settings: RunSettings, tagger: "Tagger") -> Output:
    """One summary for each group."""
    from topictrace_core import summaries
    from topictrace_core.batch import Batch

    output = Output()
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
        output.summaries.append(summaries.summarize(replace(job, group=group), settings.summaries))
    return output
