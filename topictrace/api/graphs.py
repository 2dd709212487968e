"""Results as networkx graphs, with only the plain attributes that GEXF and GraphML can hold."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import networkx as nx

from topictrace_core.output import WordGraph
from topictrace_core.records import Event, Topic

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def window_lineage(topics: Sequence[Topic], events: Sequence[Event]) -> "nx.DiGraph[str]":
    graph: nx.DiGraph[str] = nx.DiGraph()
    for topic in topics:
        graph.add_node(_node(topic), **_describe(topic), window_start=topic.window_start)
    for source, target, event in _links(topics, events):
        graph.add_edge(_node(source), _node(target), **_describe_link(event))
    return graph


def story_lineage(topics: Sequence[Topic], events: Sequence[Event]) -> "nx.DiGraph[str]":
    graph: nx.DiGraph[str] = nx.DiGraph()
    for name, history in _histories(topics).items():
        peak = max(history, key=lambda topic: topic.posts)
        life = {"since": history[0].window_start, "until": history[-1].window_end}
        posts = sum(topic.posts + topic.earlier_posts for topic in history)
        graph.add_node(name, **_describe(peak) | life | {"posts": posts})
    for source, target, event in _links(topics, events):
        if source.topic != target.topic:
            graph.add_edge(source.topic, target.topic, **_describe_link(event))
    return graph


def word_graph(words: WordGraph, topics: Sequence[Topic]) -> "nx.Graph[str]":
    labels = {topic.topic: topic.label for topic in topics}
    graph: nx.Graph[str] = nx.Graph()
    names = []
    for number, (term, topic) in enumerate(zip(words.terms, words.topics, strict=True)):
        label = _xml(term)
        names.append(f"{label} ({number})" if label in graph else label)
        story = {"topic": topic or "", "topic_label": _xml(labels.get(topic or "", ""))}
        graph.add_node(names[-1], label=label, **story)
    graph.add_weighted_edges_from((names[a], names[b], weight) for a, b, weight in words.edges)
    return graph


def _histories(topics: Sequence[Topic]) -> dict[str, list[Topic]]:
    histories = defaultdict(list)
    for topic in topics:
        histories[topic.topic].append(topic)
    return histories


def _links(
    topics: Sequence[Topic], events: Sequence[Event]
) -> Iterator[tuple[Topic, Topic, Event]]:
    """The clearest transitions come last, so that they are the ones that an edge keeps."""
    histories = _histories(topics)

    def found(name: str, event: Event, back: int) -> list[Topic]:
        history = histories.get(name, [])
        now = bisect_left(history, event.window_start, key=lambda topic: topic.window_start)
        return history[now - back : now - back + 1] if now >= back else []

    for event in sorted(
        events, key=lambda event: (event.crisp, event.x, event.type == "unchanged")
    ):
        targets = [topic for name in event.targets for topic in found(name, event, 0)]
        for name in event.sources:
            # A story may split or merge in the window of its first record.
            for old in found(name, event, 1) or found(name, event, 0):
                yield from ((old, new, event) for new in targets if new is not old)


def _node(topic: Topic) -> str:
    return f"{topic.topic}@{topic.window_start}"


def _describe(topic: Topic) -> dict[str, Any]:
    texts = {"label": topic.label, "terms": ", ".join(topic.terms), "group": topic.group}
    return {name: _xml(text) for name, text in texts.items()} | {
        "topic": topic.topic,
        "posts": topic.posts,
    }


def _describe_link(event: Event) -> dict[str, Any]:
    return {
        "transition": event.type,  # GEXF takes "type" for an edge's direction
        "weight": float(event.x),
        "strength": event.strength,
        "crisp": event.crisp,
        "window_start": event.window_start,
    }


def _xml(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
