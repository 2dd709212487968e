"""Runs written by hand, a window at a time."""

from datetime import UTC, datetime

from topictrace_connectors.counting import add_counts
from topictrace_connectors.folder import FORMAT, OutFolder
from topictrace_core.output import Output, WindowStats
from topictrace_core.posts import iso_time
from topictrace_core.records import (
    Alert,
    Counts,
    Event,
    Example,
    Membership,
    Origin,
    Quotes,
    Rejected,
    Run,
    Subtopic,
    Summary,
    SummaryTopic,
    Topic,
    WordCloud,
)

HOUR = 3_600_000
START = 1_709_251_200_000  # 1 March 2024
GRADES = {"weak": (0.8, 0.2, 0.0), "medium": (0.0, 0.75, 0.25), "strong": (0.0, 0.1, 0.9)}


def time(window):
    return f"{datetime.fromtimestamp((START + window * HOUR) / 1000, UTC):%Y-%m-%dT%H:%M:%SZ}"


def head(window, *names):
    return {
        "id": "-".join(map(str, (window, *names))),
        "window_start": time(window),
        "window_end": time(window + 1),
    }


def topic(window, name, posts, *, since=0, terms=None, text=None, url="", parents=(), **fields):
    terms = terms or [name, f"{name}side", f"{name}{window}"]
    post = Example(f"{name}@{window}", text or f"News of {name}, hour {window}", time(window))
    post.url = url
    return Topic(
        **head(window, name),
        topic=name,
        label=fields.pop("label", name.title()),
        terms=terms,
        weights=[1 / (rank + 1) for rank in range(len(terms))],
        posts=posts,
        subtopics=[Subtopic(terms[:1], posts - 1), Subtopic(terms[1:], 1)],
        since=time(since),
        parents=list(parents),
        examples=[post],
        headline_from=fields.pop("headline_from", [post.id] if "headline" in fields else []),
        **fields,
    )


def quotes(story, copies_by_text):
    posts = [
        Example(f"{story.examples[0].id}#{n}", text, story.window_start, copies=copies)
        for n, (text, copies) in enumerate(copies_by_text.items())
    ]
    return Quotes(story.id, story.window_start, story.window_end, story.topic, posts)


def event(window, kind, sources, targets, strength="strong", crisp=True):
    return Event(
        **head(window, kind, *sources, *targets),
        type=kind,
        sources=sources,
        targets=targets,
        x=0.69,
        membership=Membership(*GRADES[strength]),
        strength=strength,
        crisp=crisp,
    )


def alert(window, story, kind="emerge", branch=None, minute=30):
    stories = [story, branch] if branch else [story]
    return Alert(
        **head(window, "alert", story.topic),
        type=kind,
        event="",
        topics=[each.topic for each in stories],
        label=" / ".join(each.label for each in stories),
        terms=story.terms,
        strength="strong",
        posts=story.posts,
        distinct_posts=story.posts,
        rise=12.0,
        examples=[post for each in stories for post in each.examples],
        authors=9,
        group=story.group,
        raised_at=time(window + minute / 60),
        headline=story.headline,
        headline_from=story.headline_from,
    )


def summary(window, terms, sentence="The ferry is aground", posts=100, post="s1"):
    return Summary(
        **head(window, "summary"),
        posts=posts,
        duplicates=20,
        noise=10,
        k=2,
        eigenvalues=[0.0, 0.01, 0.6, 0.7],
        topics=[SummaryTopic(terms, sentence, post, 40, ["ferry"])],
        clusters=[WordCloud(posts - 30, {term: 50 // (at + 1) for at, term in enumerate(terms)})],
        sampled=False,
        retained=posts,
    )


def output(window, topics=(), **records):
    posts = 50 + sum(each.posts for each in topics)
    stats = WindowStats(START + window * HOUR, START + (window + 1) * HOUR, posts, 0, 0)
    counts = Counts(read=posts, accepted=posts, topics=len(topics))
    return Output(windows=[stats], topics=list(topics), counts=counts, **records)


def moved(window, start, end, since=None):
    """A window's output, between other times."""
    window.windows = [WindowStats(start, end, window.windows[0].posts, 0, 0)]
    for each in window.topics:
        each.window_start, each.window_end = iso_time(start), iso_time(end)
        each.since = iso_time(since or start)
    return window


def harbour():
    """Twelve hours and 24 stories.

    ferry    0 1 2 3 4 5 6 7 8 9 . .     splits at 4, and weakly absorbs "fog" at 2
    oil      . . . . 4 5 6 7 8 9 10 11
    fog      0 1
    aside0 to aside20, small, one window each
    """
    outputs = []
    for window in range(12):
        topics, events, alerts = [], [], []
        if window < 10:
            topics.append(topic(window, "ferry", 100 + window))
            events.append(
                event(window, "unchanged", ["ferry"], ["ferry"], "medium", crisp=False)
                if window
                else event(0, "emerge", [], ["ferry"])
            )
        if window < 2:
            topics.append(topic(window, "fog", 40))
        if window >= 4:
            topics.append(topic(window, "oil", 30, since=4, parents=["ferry"]))
        topics += [topic(window, f"aside{n}", 3 + n, since=window) for n in range(window, 21, 12)]
        if window == 0:
            alerts.append(alert(0, topics[0]))
        if window == 2:
            events.append(event(2, "absorb", ["fog"], ["ferry"], "weak", crisp=False))
        if window == 4:
            events.append(event(4, "split", ["ferry"], ["ferry", "oil"]))
            alerts.append(alert(4, topics[1], "split"))
        if window == 10:
            events.append(event(10, "disappear", ["ferry"], []))
        outputs.append(output(window, topics, events=events, alerts=alerts))
    outputs[5].summaries = [summary(5, ["ferry", "sandbank", "tug"], posts=300)]
    outputs[11].summaries = [summary(11, ["oil", "beach"], "Oil on the beach", post="s2")]
    broken = Rejected("no text: found id", Origin("feed/harbour.jsonl", 7), "{}")
    counts = Counts(read=6, rejected=1, skipped=2, late=3)
    return [*outputs, Output(rejected=[broken], counts=counts, reasons={"no text": 1})]


def totals(outputs, finished=True, settings=None):
    counts, reasons = Counts(), {}
    for each in outputs:
        add_counts(counts, each.counts)
        reasons |= each.reasons
    usual = {"sources": ["feed/harbour.jsonl"], "window": HOUR, "alerts": {"min_posts": 8}}
    return Run("1.0", FORMAT, settings or usual, counts, reasons, finished)


def save(folder, outputs, finished=True, settings=None, **rotation):
    with OutFolder(folder, overwrite=True, **rotation) as out:
        for each in outputs:
            out.write(each)
        out.write_run(totals(outputs, finished, settings))
    return folder
