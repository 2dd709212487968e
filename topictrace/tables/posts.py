"""A row for each post of the input, with its story."""

import logging
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from topictrace.report.volume import milliseconds
from topictrace.tables.inputs import InputRows, Row, Status, columns_of
from topictrace_connectors.files import read_posts
from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.ids import DERIVED
from topictrace_core.errors import TopictraceError
from topictrace_core.posts import Post
from topictrace_core.records import Assignment, Run

log = logging.getLogger(__name__)


class PostRow(Struct, gc=False):
    id: str | None
    created_at: str | None
    text: str | None
    author: str | None
    topic: str | None
    label: str | None  # its story's, as in the table of stories
    window_start: str | None
    status: Status


def post_rows(
    rows: list[Row],
    assignments: Sequence[Assignment],
    labels: Mapping[str, str],
    assigned: Sequence[Post] = (),
) -> list[PostRow]:
    """`assigned` has the post of each assignment, where that is known."""
    found = _assignments_of(rows, assignments, assigned)
    # A post that was read and has no assignment was left out later, as an edit is.
    columns = columns_of(
        [r if own or isinstance(r, str) else "skipped" for r, own in zip(rows, found, strict=True)]
    )
    columns["id"] = [own.post if own else id for own, id in zip(found, columns["id"], strict=True)]
    columns["topic"] = [own.topic if own else None for own in found]
    columns["label"] = [labels.get(topic or "") for topic in columns["topic"]]
    columns["window_start"] = [own.window_start if own else None for own in found]
    return [*map(PostRow, *(columns[name] for name in PostRow.__struct_fields__))]


def saved_post_rows(
    run: Run, assignments: Callable[[], Iterable[Assignment]], labels: Mapping[str, str]
) -> Iterator[PostRow]:
    """A folder holds ids, so the posts are read again. Without their files, it gives those ids."""
    rows = _read_again(run)
    ids = {row.id for row in rows if isinstance(row, Post)}
    if rows and all(_as_read(each.post) in ids for each in assignments()):
        yield from post_rows(rows, [*assignments()], labels)
        return
    log.warning("The run's input is not at hand as it was, so its posts have ids and no texts.")
    for each in assignments():
        story = each.topic, labels.get(each.topic or "")
        yield PostRow(each.post, None, None, None, *story, each.window_start, "accepted")


def _read_again(run: Run) -> list[Row]:
    sources, rows = run.settings.get("sources", ()), InputRows()
    if not (sources and all(Path(source).is_file() for source in sources)):
        return []
    try:
        options = msgspec.convert(run.settings["input"], InputOptions)
        with read_posts(sources, options, on_page=rows) as backlog:
            return rows.in_order() if backlog.counts.read == run.counts.read else []
    except TopictraceError:
        return []


def _assignments_of(
    rows: list[Row], assignments: Sequence[Assignment], assigned: Sequence[Post]
) -> list[Assignment | None]:
    by_id = {each.post: each for each in assignments}
    ids = [row.id if isinstance(row, Post) else "" for row in rows]
    found = [*map(by_id.get, ids)]
    if not (repeated := {id for id, count in Counter(filter(None, ids)).items() if count > 1}):
        return found

    # Posts that share an id are told apart by their content, or failing that by their windows.
    starts = sorted({each.window_start for each in assignments}, key=milliseconds)
    times = [*map(milliseconds, starts)]

    def key_of(post: Post) -> Hashable:
        id = _as_read(post.id)
        return _content(post, id) if assigned else (id, starts[bisect(times, post.time) - 1])

    candidates: dict[Hashable, list[Assignment]] = defaultdict(list)
    for at, each in enumerate(assignments):
        if (id := _as_read(each.post)) in repeated:
            candidates[key_of(assigned[at]) if assigned else (id, each.window_start)].append(each)
    claimants: dict[Hashable, list[tuple[int, Post]]] = defaultdict(list)
    for at, row in enumerate(rows):
        if isinstance(row, Post) and row.id in repeated:
            claimants[key_of(row)].append((at, row))

    unsure = 0
    for key, posts in claimants.items():
        own = candidates[key]
        differ = len({_content(post, "") for _, post in posts}) > 1
        if differ and len({each.topic for each in own}) > 1:
            own, unsure = [Assignment(own[0].post, own[0].window_start, None)], unsure + len(posts)
        for turn, (at, _) in enumerate(posts):
            found[at] = own[turn % len(own)] if own else None
    if unsure:
        log.warning("%d posts share an id and a window, so their topics are left empty.", unsure)
    return found


def _content(post: Post, id: str) -> Hashable:
    return id, post.time, post.text, post.group


def _as_read(id: str) -> str:
    """Without the number that tells identical rows apart where the input has no ids."""
    return DERIVED + id.split("-")[1] if id.startswith(DERIVED) else id
