"""A run's tables as CSV files."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import astuple

from topictrace.tables.sheets import holds_other_data, write_sheet
from topictrace.tables.stories import StoryRow, headline_of, story_rows
from topictrace_connectors.folder import read_records, read_run
from topictrace_core.output import surviving
from topictrace_core.records import Alert, Topic

if TYPE_CHECKING:
    from topictrace.api import Result

_POST = ["example_text", "example_author", "example_created_at", "example_url", "example_id"]
_WINDOW = ["window_start", "window_end", "group"]
_FIELDS = {
    "topics": [*_WINDOW, "topic", "label", "posts", "terms", "since", "parents", "earlier_posts"],
    "alerts": [
        *_WINDOW, "type", "strength", "topics", "label", "posts", "distinct_posts", "authors",
        "rise", "terms", "raised_at", "near_copies",
    ],
}  # fmt: skip

log = logging.getLogger(__name__)


def export_csv(folder: "str | os.PathLike[str] | Result", to: str | Path) -> list[Path]:
    """Write topics.csv, alerts.csv, stories.csv and posts.csv of a run into the folder `to`.

    The run is its output folder, or a result. One without assignments has no posts.csv.
    """
    from topictrace.tables.posts import PostRow, saved_post_rows

    records: Callable[[str], Iterable[Any]]
    if isinstance(folder, str | os.PathLike):
        run = read_run(Path(folder))  # refuses a folder that is no run's
        records = partial(read_records, Path(folder))
    else:
        records = partial(getattr, folder)
    to, deleted = Path(to).expanduser(), set(records("deleted"))
    paths = [
        write_sheet(
            to / f"{kind}.csv",
            [*fields, *_POST, "headline"],
            (_values(record, fields, deleted) for record in records(kind)),
        )
        for kind, fields in _FIELDS.items()
    ]
    stories = story_rows(records("topics"), records("alerts"), deleted)
    paths += _write_table(to / "stories.csv", StoryRow, stories)
    if not isinstance(folder, str | os.PathLike):
        posts: Iterable[PostRow] = folder.posts if folder.assignments else ()
    else:
        labels = {story.topic: story.label for story in stories}
        posts = saved_post_rows(run, partial(records, "assignments"), labels)
    if any(islice(records("assignments"), 1)):
        paths += _write_table(to / "posts.csv", PostRow, posts)
    return paths


def _write_table(path: Path, kind: type[Struct], rows: Iterable[Struct]) -> Iterator[Path]:
    if holds_other_data(path, kind.__struct_fields__):  # posts.csv may well be the run's input
        log.warning("%s holds other data and is left as it is; export to another folder.", path)
    else:
        yield write_sheet(path, kind.__struct_fields__, map(astuple, rows))


def _values(record: Topic | Alert, fields: list[str], deleted: set[str]) -> list[object]:
    post = [""] * len(_POST)
    for example in surviving(record.examples, deleted)[:1]:
        post = [example.text, example.author, example.created_at, example.url, example.id]
    return [*(getattr(record, field) for field in fields), *post, headline_of(record, deleted)]
