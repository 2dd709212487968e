"""The paper's transitions from window to window, with the crisp model's memory of what ended."""

from collections.abc import Sequence

from msgspec import Struct, field

from topictrace_core.transitions.fuzzy import Transition
from topictrace_core.transitions.overlap import Cluster
from topictrace_core.transitions.table import TransitionTable


class Succession(Struct):
    """Its clusters are plain sets: every weight is 1."""

    old: dict[str, Cluster] = field(default_factory=dict)
    # Each with the number of its last window.
    ended: dict[str, tuple[int, Cluster]] = field(default_factory=dict)

    def forget(self, now: int, windows: int) -> None:
        """Drop the clusters that have missed more than so many windows before window `now`."""
        self.ended = {
            name: (last, cluster)
            for name, (last, cluster) in self.ended.items()
            if now - last - 1 <= windows
        }

    def compare(self, new: Sequence[Cluster]) -> tuple[TransitionTable, list[str]]:
        """The transitions into the new window, and the names that their sources number."""
        from topictrace_core.transitions.matching import match  # which imports SciPy

        ended = [cluster for _, cluster in self.ended.values()]
        return match([*self.old.values()], ended, new), [*self.old, *self.ended]

    def move_on(self, crisp: Sequence[Transition], new: dict[str, Cluster], now: int) -> None:
        """A cluster ends unless the crisp model follows it into the new window."""
        followed = {a for step in crisp if step.targets for a in step.sources}
        known = [*((name, (now - 1, old)) for name, old in self.old.items()), *self.ended.items()]
        self.ended = dict(entry for number, entry in enumerate(known) if number not in followed)
        self.old = new
