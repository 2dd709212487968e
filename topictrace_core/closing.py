"""A window once it has closed."""

import numpy as np
from msgspec import Struct, field

from topictrace_core.batch import Batch
from topictrace_core.graph.npmi import window_graph
from topictrace_core.key_index import KeyIndex
from topictrace_core.output import WindowStats, WordGraph
from topictrace_core.records import Assignment, Event, Topic
from topictrace_core.settings import Method
from topictrace_core.sparse import NONE, Sparse
from topictrace_core.spelling import usual_spellings


class ClosedWindow(Struct):
    stats: WindowStats
    topics: list[Topic]
    events: list[Event]
    batch: Batch  # the window's posts, in order
    topic_of: list[str | None]  # one a post. One that has none may yet be taken by a later story.
    deleted: list[str]  # posts whose deletion notices came since the window before
    # Those that became final in this window, if they were asked for. Some are of earlier posts.
    assignments: list[Assignment] = field(default_factory=list)
    graph: WordGraph | None = None


def word_graph(window: ClosedWindow, method: Method) -> WordGraph:
    """The NPMI graph of a window's posts. A term goes with the topic that uses it most."""
    batch, names = window.batch, [topic.topic for topic in window.topics]
    graph, keys = window_graph(batch, method)
    nodes, number = KeyIndex(), {name: number for number, name in enumerate(names)}
    nodes.add(keys)
    topic_of = np.array([number.get(name or "", NONE) for name in window.topic_of], np.int64)
    uses = Sparse.of_labels(
        topic_of.repeat(np.diff(batch.offsets)), np.ones(len(batch.keys)), len(names)
    )
    users = uses.summed(nodes.find(batch.keys), graph.size).largest(np.ones(graph.size, np.int64))
    topics = [own[0] if own else None for own in users.cut([names[n] for n in users.columns])]
    edges = zip(graph.left.tolist(), graph.right.tolist(), graph.weights.tolist(), strict=True)
    return WordGraph(usual_spellings(batch, keys), topics, [*edges])
