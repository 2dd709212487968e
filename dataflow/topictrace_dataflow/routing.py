"""Divides the ordered stream among its groups, and says which groups are traced."""

import logging

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from topictrace_connectors.event_time import FOREVER, NEVER
from topictrace_connectors.feed import Parcel, Receipt
from topictrace_core.batch import NO_POSTS
from topictrace_core.history import StreamHistory
from topictrace_core.output import Output
from topictrace_core.packing import unpack
from topictrace_core.posts import PostKind
from topictrace_core.settings import milliseconds
from topictrace_dataflow.ordering import Ordered, Release
from topictrace_dataflow.settings import FlowSettings
from topictrace_dataflow.steps import Step, timing

OTHER = "(other)"  # the group of posts whose own came while every slot was taken

Snapshots = tuple[bytes, bytes | None]  # of a group's tracer and retainer

log = logging.getLogger(__name__)


class Share(Parcel):
    """One group's part of a release."""

    group: str
    number: int = 0  # of the release
    release: Release = field(default_factory=lambda: Release(NO_POSTS, NEVER))
    history: StreamHistory | None = None  # of the whole stream, for a group that begins
    snapshots: Snapshots | None = None  # for a group that a state of format 1 had
    leaves: bool = False  # the group gives up its slot


class ReleaseHeader(Parcel):
    """Goes round the tracers, and says how many shares of a release to wait for."""

    number: int
    shares: int
    output: Output
    receipt: Receipt | None = None


class _Slot(Struct, array_like=True):
    latest: int = FOREVER  # the time of the group's latest post
    posts: int = 0


class _State(Struct, array_like=True):
    slots: dict[str, _Slot] = field(default_factory=dict)
    history: StreamHistory = field(default_factory=StreamHistory)
    snapshots: dict[str, Snapshots] = field(default_factory=dict)  # yet to be handed on


class Routing(Step[Ordered, Share | ReleaseHeader]):
    def __init__(self, settings: FlowSettings, snapshot: bytes | None) -> None:
        super().__init__(settings)
        saved = unpack(snapshot, _State | dict[str, Snapshots]) if snapshot else _State()  # type: ignore[arg-type]
        if isinstance(saved, dict):  # in format 1, this step traced all groups itself
            saved = _State({group: _Slot() for group in saved}, snapshots=saved)
        self._state: _State = saved
        self._windows, self._number = settings.windows, 0
        self._full_until = NEVER  # no slot can be freed before this

    def process(self, items: list[Ordered]) -> list[Share | ReleaseHeader]:
        routed: list[Share | ReleaseHeader] = []
        for ordered in items:
            headers = []
            with timing("order", ordered.output):
                for shares in [*map(self._divide, ordered.releases)] or [[]]:
                    for share in shares:
                        share.number = self._number
                    headers.append(ReleaseHeader(self._number, len(shares), Output()))
                    routed += shares
                    self._number += 1
            # What was read is told first, and acknowledged once all that it led to is written.
            headers[0].output, headers[-1].receipt = ordered.output, ordered.receipt
            routed += headers
        return routed

    def save(self) -> object:
        return self._state

    def _divide(self, release: Release) -> list[Share]:
        state, batch = self._state, release.batch
        for group in state.snapshots:
            state.slots[group].latest = release.watermark
        shares = {
            group: Share(group, snapshots=state.snapshots.pop(group, None)) for group in state.slots
        }
        if not self.settings.input.group_by:
            state.slots.setdefault("", _Slot())
            return [replace(shares.get("", Share("")), release=release)]

        rows: dict[str, list[int]] = {group: [] for group in shares}
        leaving, noted = [], 0
        for row, post in enumerate(batch.posts):
            if post.kind is PostKind.DELETION:  # a notice does not say where its post went
                for own in rows.values():
                    own.append(row)
                continue
            group = post.group
            if group not in rows:
                if (idle := self._free_slot(post.time)) is not None:
                    last = Release(batch.take(np.array(rows.pop(idle), np.int64)), post.time)
                    leaving.append(replace(shares.pop(idle), release=last, leaves=True))
                group = group if self._has_room() else self._other()
            if group not in rows:
                state.history = state.history.then(batch.slice(noted, row), self._windows)
                noted = row
                state.slots[group], rows[group], self._full_until = _Slot(), [], NEVER
                shares[group] = Share(group, history=state.history)
            slot = state.slots[group]
            slot.latest, slot.posts = post.time, slot.posts + 1
            rows[group].append(row)
        state.history = state.history.then(batch.slice(noted, len(batch)), self._windows)
        for group, own in rows.items():
            own_posts = batch.take(np.array(own, np.int64)) if own else NO_POSTS
            shares[group].release = replace(release, batch=own_posts)
        return [*leaving, *shares.values()]

    def _has_room(self) -> bool:
        return len(self._state.slots) - (OTHER in self._state.slots) < self.settings.max_groups

    def _free_slot(self, now: int) -> str | None:
        """If there is no room, the group that gives up its slot, if any is idle enough."""
        slots = self._state.slots
        if self._has_room() or now < self._full_until:
            return None
        self._full_until, idle = min((self._held_until(g), g) for g in slots if g != OTHER)
        if now < self._full_until:
            return None
        del slots[idle]
        return idle

    def _held_until(self, group: str) -> int:
        """Each post earns its group a window of silence, up to the horizon of its stories.

        In any case the slot is held through one empty window, which ends the group's topics.
        """
        slot, windows = self._state.slots[group], self._windows
        horizon = milliseconds(self.settings.method.horizon, windows.length)
        earned = min(slot.posts * windows.length, horizon) if slot.posts else horizon
        return max(slot.latest + earned, windows.end_of(windows.end_of(slot.latest)))

    def _other(self) -> str:
        if OTHER not in self._state.slots:
            log.warning(
                "Over %d groups are active (--max-groups). The rest are traced together as %s.",
                self.settings.max_groups,
                OTHER,
            )
        return OTHER
