"""A window once it has closed."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field

from topictrace_core.batch import Batch
from topictrace_core.graph.npmi import window_graph
from topictrace_core.key_index import KeyIndex
from topictrace_core.output import WindowStats, WordGraph
from topictrace_core.posts import Post
from topictrace_core.records import Assignment, Event, Quotes, Topic
from topictrace_core.settings import Method
from topictrace_core.sparse import NONE, Sparse
from topictrace_core.spelling import usual_spellings


class WindowPart(Struct, tag=True):
    """Posts that the tracer is done with. A busy window lets go of them in several parts."""

    stats: WindowStats  # of the window so far
    until: int  # the stream's time at the end of this part
    batch: Batch  # its posts, in order
    topic_of: list[str | None]  # one a post. One that has none may yet be taken by a later story.
    deleted: list[str]  # posts whose deletion notices came since the part before
    # Those that became final in this part, if they were asked for. Some are of earlier posts.
    assignments: list[Assignment] = field(default_factory=list)
    assigned: Sequence[Post] = ()  # one an assignment


class ClosedWindow(WindowPart):
    """A window's last part, which is most often its only one, and its records."""

    topics: list[Topic] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    quotes: list[Quotes] = field(default_factory=list)
    graph: WordGraph | None = None


def word_graph(parts: list[WindowPart], topics: list[Topic], method: Method) -> WordGraph:
    """The NPMI graph of a window's posts. A term goes with the topic that uses it most."""
    batch, names = Batch.join([part.batch for part in parts]), [topic.topic for topic in topics]
    graph, keys = window_graph(batch, method)
    nodes, number = KeyIndex(), {name: number for number, name in enumerate(names)}
    nodes.add(keys)
    named = (name or "" for part in parts for name in part.topic_of)
    topic_of = np.array([number.get(name, NONE) for name in named], np.int64)
    uses = Sparse.of_labels(
        topic_of.repeat(np.diff(batch.offsets)), np.ones(len(batch.keys)), len(names)
    )
    users = uses.summed(nodes.find(batch.keys), graph.size).largest(np.ones(graph.size, np.int64))
    owners = [own[0] if own else None for own in users.cut([names[n] for n in users.columns])]
    edges = zip(graph.left.tolist(), graph.right.tolist(), graph.weights.tolist(), strict=True)
    return WordGraph(usual_spellings(batch, keys), owners, [*edges])
