"""The paper's topics: each cluster of a window is one, and keeps its id while it is unchanged."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct, field

from topictrace_core.alerts import Alerter, Report
from topictrace_core.batch import Batch
from topictrace_core.graph.bridges import cluster_terms
from topictrace_core.graph.npmi import window_graph
from topictrace_core.jit import Array
from topictrace_core.key_index import KeyIndex
from topictrace_core.records import Alert, AlertType, Event, Span
from topictrace_core.settings import Method, milliseconds
from topictrace_core.sparse import NONE, Sparse, count_by_label
from topictrace_core.spelling import Speller
from topictrace_core.stories.parameters import Parameters
from topictrace_core.topics.describing import Description, describe, describe_subtopics
from topictrace_core.topics.sample import Sample
from topictrace_core.topics.window import Findings, Settled
from topictrace_core.transitions.fuzzy import Transition
from topictrace_core.transitions.succession import Succession


class Identity(Struct, array_like=True):
    id: str
    since: str  # the start of its first window
    parents: list[str]
    texts: int = 0  # in its latest window


class SavedClusters(Succession, tag="Clusters"):
    """The clusters of the window before, and those that ended, with their identities."""

    identities: dict[str, Identity] = field(default_factory=dict)
    speller: Speller = field(default_factory=Speller)


class ClusterTracker:
    def __init__(
        self,
        window: int,
        method: Method,
        alerter: Alerter,
        saved: SavedClusters | None,
        batch: Batch,
    ) -> None:
        self._method, self._alerter, self._state = method, alerter, saved or SavedClusters()
        self._window = window

    def add(self, batch: Batch, deleted: list[str], span: Span) -> list[Alert]:
        return []

    def flush(self) -> Settled:
        return [], []

    def save(self, batch: Batch) -> SavedClusters:
        return self._state

    def close(self, batch: Batch, deleted: list[str], span: Span) -> Findings:
        state, gone = self._state, set(deleted)
        rows = np.flatnonzero([not post.is_among(gone) for post in batch.posts])
        text_of = KeyIndex().add(batch.fingerprints[rows])
        _, firsts, copies = np.unique(text_of, return_index=True, return_counts=True)
        sample = Sample(batch.take(rows[firsts]), copies)
        graph, keys = window_graph(sample.batch, self._method)
        clusters, nodes = cluster_terms(graph, self._method.max_removed)
        terms, topic_of = _topics(sample, clusters, sample.vocabulary.find(keys[nodes]))
        count = terms.height
        described = describe(sample, topic_of, terms, state.speller)
        subtopics = describe_subtopics(sample, topic_of, count, topic_of, terms, state.speller)

        state.forget(span.number, milliseconds(self._method.horizon, self._window) // self._window)
        new = [each.weights for each in described]
        table, sources = state.compare(new)
        crisp = table.crisp()
        identities = self._identify(count, crisp, sources, span)
        names = [identity.id for identity in identities]
        state.move_on(crisp, dict(zip(names, new, strict=True)), span.number)
        known = state.identities | dict(zip(names, identities, strict=True))
        state.identities = {name: known[name] for name in (*state.old, *state.ended)}
        events = table.events(sources, names, span)

        reports = self._reports(sample, topic_of, identities, described, events)
        end = span.ends_at
        alerts = [a for report in reports if (a := self._alerter.consider(report, span, end)[1])]
        for identity, texts in zip(
            identities, count_by_label(topic_of, count).tolist(), strict=True
        ):
            identity.texts = texts
        posts = count_by_label(topic_of, count, copies).astype(int).tolist()
        topics = [
            each.record(span, identity.id, size, own, identity.since, identity.parents)
            for each, identity, size, own in zip(
                described, identities, posts, subtopics, strict=True
            )
        ]
        named = np.full(len(batch), None, object)
        named[rows] = np.array([*names, None], object)[topic_of[text_of]]
        settled = batch.posts, named.tolist()
        return Findings(topics, events, alerts, settled[1], settled, graph.size, len(graph.left))

    def _identify(
        self, count: int, crisp: list[Transition], sources: list[str], span: Span
    ) -> list[Identity]:
        """A cluster that the crisp model finds unchanged or back again takes the old one's id."""
        identities = [Identity(span.topic_id(number), span.start, []) for number in range(count)]
        for step in crisp:
            if step.type in ("split", "merge"):
                for target in step.targets:
                    identities[target].parents += [sources[source] for source in step.sources]
        taken, kept = set(), set()  # clusters overlap, so two may claim one id
        for step in crisp:
            if step.type in ("unchanged", "reappear"):
                (source,), (target,) = step.sources, step.targets
                if source not in taken and target not in kept:
                    identities[target] = self._state.identities[sources[source]]
                    taken.add(source)
                    kept.add(target)
        return identities

    def _reports(
        self,
        sample: Sample,
        topic_of: Array,
        identities: list[Identity],
        described: list[Description],
        events: list[Event],
    ) -> Iterator[Report]:
        """What could alert: a topic that emerges, splits, or goes on with many more texts."""
        sizes = count_by_label(topic_of, len(identities)).tolist()
        number = {identity.id: number for number, identity in enumerate(identities)}
        enough = self._alerter.rules.min_posts
        large = {name for name, n in number.items() if sizes[n] >= enough}
        for event in [e for e in events if e.sources == e.targets or e.type in ("emerge", "split")]:
            kind: AlertType = "surge" if event.sources == event.targets else event.type  # type: ignore[assignment]
            strength = "strong" if kind == "surge" else event.strength
            if not self._alerter.wants(kind, strength, enough) or large.isdisjoint(event.targets):
                continue
            topics = sorted((number[name] for name in event.targets), key=lambda n: -sizes[n])
            rise = sizes[topics[0]] / max(identities[topics[0]].texts, 1)
            if kind != "surge" or rise >= Parameters().surge_rise:
                texts = [(topic_of == topic).nonzero()[0].tolist() for topic in topics]
                posts = [[sample.batch.posts[text] for text in own] for own in texts]
                yield Report(
                    kind,
                    (event.sources or event.targets)[0],
                    event.id,
                    strength,
                    [identities[topic].id for topic in topics],
                    [described[topic] for topic in topics],
                    [post for own in posts for post in own],
                    sum(int(sample.copies[own].sum()) for own in texts),
                    min(len({post.author or post.id for post in own}) for own in posts[:2]),
                    rise,
                )


def _topics(sample: Sample, clusters: Array, members: Array) -> tuple[Sparse, Array]:
    """Each cluster's terms, the most prominent first, and each text's best matching cluster."""
    prominence = (sample.frequencies * sample.readability)[members]
    by_member = Sparse.of_labels(members, prominence, sample.texts.width)
    terms = by_member.summed(clusters, int(clusters.max(initial=NONE)) + 1)
    terms = terms.largest(terms.sizes)
    rarity = np.log1p(sample.texts.height / sample.frequencies) * sample.readability
    topic_of = sample.texts.best_of_product(terms.with_values(rarity[terms.columns]).transposed())
    return terms.with_values(np.ones(len(terms.values))), topic_of
