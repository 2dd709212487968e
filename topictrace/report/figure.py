"""The progression chart as a figure for a paper or a slide."""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from topictrace.report.saved import read_digest
from topictrace.report.view import view_of
from topictrace.tables.stories import StoryRow, story_rows
from topictrace_connectors.disk import writing_to
from topictrace_connectors.folder import read_records, read_run
from topictrace_core.errors import TopictraceError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from topictrace.api import Result

FORMATS = (".svg", ".png", ".pdf")

log = logging.getLogger(__name__)


def write_figure(
    folder: "str | os.PathLike[str] | Result",
    file: str | Path,
    *,
    stories: int | Iterable[str] = 20,
    crisp: bool = False,
    labels: Mapping[str, str] | None = None,
) -> Path:
    """Draw the `stories` that matter most, with fuzzy transitions or with `crisp` ones.

    The run is its output folder, or a result. `stories` may also list those to draw, and
    `labels` gives them names of your own. Both take a story's topic id, label or headline.
    """
    path = Path(file).expanduser()
    if path.suffix.lower() not in FORMATS:
        raise TopictraceError(f"Cannot draw {path}: its name must end in {', '.join(FORMATS)}.")
    if isinstance(folder, str | os.PathLike):
        figure = draw(Path(folder), stories, crisp, labels)
    else:
        figure = folder.plot(stories=stories, crisp=crisp, labels=labels)
    with writing_to(path):
        figure.savefig(path)
    return path


def draw(
    folder: Path, stories: int | Iterable[str], crisp: bool, labels: Mapping[str, str] | None
) -> "Figure":
    run = read_run(folder)
    rows = story_rows(read_records(folder, "topics"), (), set(read_records(folder, "deleted")))
    if not rows:
        raise TopictraceError("The run has no topics, so there is nothing to draw.")
    titles = _by_topic(rows, {} if labels is None else labels)
    digest = read_digest(folder)
    if isinstance(stories, Iterable):
        keys = [stories] if isinstance(stories, str) else stories
        chosen = _by_topic(rows, dict.fromkeys(keys, ""))
        if small := sorted(chosen.keys() - digest.stories.keys()):
            log.warning("Too small to chart among so many stories: %s.", ", ".join(small[:10]))
        digest.stories = {topic: own for topic, own in digest.stories.items() if topic in chosen}
    lanes = len(digest.stories) if isinstance(stories, Iterable) else stories
    if not 1 <= lanes <= 200:
        raise TopictraceError(f"A figure has from 1 to 200 stories, not {lanes}.")
    view = view_of(digest, run, lanes=lanes)
    view.seen["stories"] = len(rows)

    from topictrace.report.drawing import Name, draw_chart  # Matplotlib is slow to import

    names = {topic: Name(title, "") for topic, title in titles.items()}
    for row in rows:
        title = f"{row.group}: {row.headline}" if row.group else row.headline
        names.setdefault(row.topic, Name(title, "" if row.headline == row.label else row.label))
    return draw_chart(view, [names[story.id] for story in view.stories[:lanes]], crisp)


def _by_topic(rows: list[StoryRow], values: Mapping[str, str]) -> dict[str, str]:
    """`values` may name a story by its topic id, its label or its headline."""
    given, found = dict(values.items()), {}
    unused = dict(given)
    for row in rows:
        for key in filter(given.__contains__, (row.headline, row.label, row.topic)):
            found[row.topic] = str(given[key])
            unused.pop(key, None)
    for key in unused:
        raise TopictraceError(f"No story has the topic id, label or headline {key!r}.")
    return found
