"""What a person is told when a run has ended."""

import logging
import shutil
import sys
import textwrap
from pathlib import Path

from topictrace.cli.tally import Tally
from topictrace.cli.terminal import Line, counted, elapsed
from topictrace.settings import RunSettings
from topictrace_connectors.notify.wording import evidence, headline
from topictrace_core.records import Alert, Rejected, Run, Summary, Topic

_COLOURS = {"emerge": "green", "split": "magenta", "surge": "red", "update": "blue"}

log = logging.getLogger(__name__)


def moment(time: str, *edges: str) -> str:
    """With seconds only if a window's edges need them, so that a run's times line up.

    >>> moment("2024-01-01T09:30:00Z"), moment("2024-01-01T09:30:00Z", "2024-01-01T09:30:10Z")
    ('2024-01-01 09:30', '2024-01-01 09:30:00')
    """
    on_the_minute = all(each.endswith(":00Z") for each in (time, *edges))
    return time[: 16 if on_the_minute else 19].replace("T", " ")


def name_of(story: Topic | Alert) -> str:
    return f"{story.group}: {headline(story)}" if story.group else headline(story)


def alert_line(alert: Alert) -> Line:
    return [
        (f"  {moment(alert.raised_at)[:16]}  ", "dim"),
        (f"{alert.type:<6}  ", f"bold {_COLOURS[alert.type]}"),
        name_of(alert),
        (f"  ({f'{alert.label}; ' * bool(alert.headline)}{evidence(alert)})", "dim"),
    ]


def _label(story: Topic) -> tuple[str, str]:
    return f"  ({story.label})" if story.headline else "", "dim"


def run_digest(run: Run, tally: Tally, settings: RunSettings) -> list[Line]:
    lines: list[Line] = []
    if stories := tally.top_stories(10):
        lines += [[], [("Top stories", "bold"), (" (posts, start in UTC)", "dim")]]
        width = len(f"{stories[0].posts:,}") + 2
        for story in stories:
            peak, posts = story.peak, f"{story.posts:>{width},}  "
            since = moment(peak.since, peak.window_start, peak.window_end)
            lines.append([(posts, "cyan"), (f"{since}  ", "dim"), name_of(peak), _label(peak)])
    if shown := sorted(tally.biggest_alerts, key=lambda alert: alert.raised_at):
        total = tally.counts.alerts
        part = f" (the {len(shown)} biggest of {total:,})" if total > len(shown) else ""
        lines += [[], [("Alerts", "bold"), (part, "dim")], *map(alert_line, shown)]

    counts = run.counts
    how = "the default" if settings.is_stream else "chosen for this input"
    chosen = "" if settings.window else f" ({how}; --window sets another)"
    found = [counted(counts.events, "transition"), counted(counts.alerts, "alert")]
    if settings.summarize:
        found.append(counted(counts.summaries, "summary", "summaries"))
    if counts.failed_summaries:
        found.append(f"{counts.failed_summaries:,} more that failed")
    lines += [
        [],
        *_input(run, tally.first_rejected),
        [f"Traced {counted(counts.windows, 'window')} of {run.settings['window']}{chosen}."],
        [f"Found {', '.join(found)}."],
    ]
    if counts.windows and not counts.topics:
        lines.append([("No topics: too few posts share words.", "yellow")])
    elif tally.windowed:
        lines.append([f"{tally.storyless / tally.windowed:.0%} of the posts are in no story."])
    if (read := tally.counts.read) < counts.read:
        since = f"The time and any lists are for the {counted(read, 'record')} since the restart."
        lines.append([f"These totals run from the first start. {since}"])
    if not run.finished and settings.state_folder:
        lines.append([f"Stopped. The same command resumes from {settings.state_folder}/."])
    return lines + _places(settings)


def summary_digest(
    run: Run, summaries: list[Summary], first_rejected: Rejected | None, settings: RunSettings
) -> list[Line]:
    lines: list[Line] = []
    for summary in summaries:
        title = " ".join(filter(None, (counted(len(summary.topics), "theme"), summary.group)))
        lines += [[], [(title, "bold"), (" (posts, terms, a telling post)", "dim")]]
        for topic in summary.topics:
            lines += _hanging(f"{topic.posts:,}", ", ".join(topic.terms), "")
            lines += _hanging("", f"“{_shortened(topic.sentence)}”", "dim")
        copies = counted(summary.duplicates, "repost or copy", "reposts and copies")
        lines += [[], [f"Set aside {copies}, and {summary.noise:,} as noise."]]
    return lines + _input(run, first_rejected) + _places(settings)


def _hanging(figure: str, text: str, style: str) -> list[Line]:
    """Text that is wrapped to the terminal, if there is one, beside a column of figures."""
    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    rows = textwrap.wrap(text, max(columns - 10, 20))
    return [[(f"{'' if n else figure:>7}  ", "cyan"), (row, style)] for n, row in enumerate(rows)]


def why_nothing_was_used(run: Run, first: Rejected | None) -> str:
    if not run.counts.read:
        return "The input holds no posts."
    cause = f"None of the {counted(run.counts.read, 'record')} could be used: {_reasons(run)}."
    return f"{cause} {first_example(first)}" if first else cause


def warn_of_unused(run: Run, first: Rejected | None) -> None:
    """For a run that shows no digest."""
    if run.counts.rejected or run.counts.late:
        log.warning("%s", _unused(run, first))


def _input(run: Run, first: Rejected | None) -> list[Line]:
    counts = run.counts
    unused = {"skipped": counts.skipped, "rejected": counts.rejected, "late": counts.late}
    delayed = f" ({counts.delayed:,} of them delayed)" if counts.delayed else ""
    accepted = f"{counts.accepted:,} accepted{delayed}"
    outcomes = [accepted, *(f"{n:,} {k}" for k, n in unused.items() if n)]
    read = counted(counts.read, "record")
    lines: list[Line] = [[f"Read {read} in {elapsed()}: {', '.join(outcomes)}."]]
    if run.reasons:
        lines.append([(_unused(run, first), "yellow" if counts.rejected or counts.late else "")])
    return lines


def _unused(run: Run, first: Rejected | None) -> str:
    return f"Not used: {_reasons(run)}." + (f" {first_example(first)}" if first else "")


def _reasons(run: Run) -> str:
    commonest = sorted(run.reasons.items(), key=lambda reason: -reason[1])
    more = " and more" if len(commonest) > 5 else ""
    return ", ".join(f"{reason} ({count:,})" for reason, count in commonest[:5]) + more


def first_example(rejected: Rejected) -> str:
    origin = rejected.origin
    parts = {"line": origin.line, "partition": origin.partition, "offset": origin.offset}
    place = [origin.file or origin.topic, *(f"{k} {n}" for k, n in parts.items() if n is not None)]
    return f"The first is at {', '.join(filter(None, place))}: {_shortened(rejected.reason, 400)}"


def _shortened(text: str, length: int = 200) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _places(settings: RunSettings) -> list[Line]:
    lines: list[Line] = []
    if settings.to:
        lines.append(["The records are in ", (f"{settings.to}.*", "bold")])
    if settings.out:
        lines.append(["The records are in ", (str(Path(settings.out)), "bold")])
        if settings.report:
            lines.append(["Open ", (Path(settings.out, "report.html").resolve().as_uri(), "bold")])
    return lines or [["No records were saved: add --out DIR to keep them, with a report."]]
