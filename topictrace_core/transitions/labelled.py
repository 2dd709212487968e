"""The paper's transitions on clusters that were made elsewhere."""

from collections.abc import Iterable, Iterator

from topictrace_core.records import Event, Span
from topictrace_core.settings import PAPER_HORIZON
from topictrace_core.transitions.overlap import Cluster
from topictrace_core.transitions.succession import Succession


def between_clusters(windows: Iterable[tuple[str, list[list[str]]]]) -> Iterator[Event]:
    """Transitions into each (name, clusters) window. Cluster 0 of window "a" is named "a:0"."""
    succession = Succession()
    for now, (window, clusters) in enumerate(windows):
        new: dict[str, Cluster] = {
            f"{window}:{number}": dict.fromkeys(terms, 1.0)
            for number, terms in enumerate(clusters)
            if terms
        }
        succession.forget(now, PAPER_HORIZON)
        table, sources = succession.compare([*new.values()])
        yield from table.events(sources, [*new], Span(now, window, window))
        succession.move_on(table.crisp(), new, now)
