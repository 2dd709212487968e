"""Proposes clusters among a few texts, by Markov clustering of their terms' NPMI graph."""

import numpy as np

from topictrace_core.graph.counts import MAX_PAIRED_TERMS
from topictrace_core.graph.mcl import partition
from topictrace_core.graph.npmi import edge_weight
from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.likelihood import fit, share_among_others, share_in, term_gain
from topictrace_core.stories.tables import Tables


@kernel
def cluster_texts(
    tables: Tables, rows: Array, news: bool, commonest: float
) -> tuple[Array, Array, Array]:
    """Each text's cluster or NONE, the graph's terms, and which of them each text holds.

    The graph is that of the first `sample_size` texts, and of the terms in at most the `commonest`
    share of them.
    """
    feed, parameters = tables.feed, tables.parameters
    sample = min(len(rows), parameters.sample_size)
    nodes, held = _shared_terms(tables, rows, sample, commonest * sample)
    size, sharing = len(nodes), np.empty(len(nodes), np.int64)
    together = np.zeros((size, size), np.int64)
    for text in range(sample):
        count = 0
        for node in range(size):
            sharing[count] = node
            count += held[text, node]
        for a in range(count):
            for b in range(a + 1):
                together[sharing[a], sharing[b]] += 1
    left, right = np.empty(size * size // 2, np.int64), np.empty(size * size // 2, np.int64)
    weights, edges = np.empty(len(left)), 0
    # Terms go together only by contrast with other texts, so some that hold none are counted too.
    texts, least = sample + parameters.sample_size, parameters.min_pair_posts
    rule = texts, least, parameters.min_pair_significance, parameters.count_exponent
    for a in range(size):
        for b in range(a):
            if together[a, b] >= least:
                left[edges], right[edges] = a, b
                weights[edges] = edge_weight(together[a, b], together[a, a], together[b, b], *rule)
                edges += weights[edges] > 0
    feed.nodes, feed.edges = feed.nodes + size, feed.edges + edges
    cluster_of = partition(size, left[:edges], right[:edges], weights[:edges])

    gains = np.empty(size)
    for node in range(size):
        share = together[node, node] / sample
        gains[node] = term_gain(tables.terms[nodes[node]], share, news, feed, parameters)
    clusters, sums = np.full(len(rows), NONE), np.zeros(size)
    for text in range(len(rows)):
        highest, sums[:] = 0.0, 0
        for node in range(size):
            if held[text, node]:
                sums[cluster_of[node]] += gains[node]
                if sums[cluster_of[node]] > highest:
                    clusters[text], highest = cluster_of[node], sums[cluster_of[node]]
    return clusters, nodes, held


@kernel
def _shared_terms(tables: Tables, rows: Array, sample: int, most: float) -> tuple[Array, Array]:
    parameters, terms, posts = tables.parameters, tables.terms, tables.posts
    seen, size = np.empty(sample * MAX_PAIRED_TERMS + 1, np.int64), 0
    for row in rows[:sample]:
        for use in tables.uses[posts[row].start : posts[row].stop][:MAX_PAIRED_TERMS]:
            if terms[use.term].kinds & parameters.graph_kinds:
                seen[size] = use.term
                size += terms[use.term].count == 0
                terms[use.term].count += 1
    # In a larger sample, chance repeats more terms.
    least, count = max(parameters.min_pair_posts, np.log2(sample) / 2), 0
    for term in seen[:size]:
        shared = least <= terms[term].count <= most and count < 2 * parameters.sample_size
        seen[count], count = term, count + shared
        terms[term].count = count if shared else 0
    held = np.zeros((len(rows), count), np.bool_)
    for text in range(len(rows)):
        for use in tables.uses[posts[rows[text]].start : posts[rows[text]].stop]:
            if terms[use.term].count:
                held[text, int(terms[use.term].count) - 1] = True
    for term in seen[:count]:
        terms[term].count = 0
    return seen[:count], held


@kernel
def find_strands(tables: Tables, rows: Array, news: bool) -> tuple[Array, Array]:
    """Each text's strand or NONE, and their sizes. Clusters are joined unless far apart."""
    strands, nodes, held = cluster_texts(tables, rows, news, 1.0)
    count = len(nodes)
    sizes, counts = np.zeros(count), np.zeros((count, count))
    for text in range(len(rows)):
        if strands[text] != NONE:
            sizes[strands[text]] += 1
            for node in range(count):
                counts[strands[text], node] += held[text, node]
    gains, usual = np.zeros((count, count)), np.zeros(count)
    for strand in range(count):
        if sizes[strand]:
            usual[strand] = _gains(
                tables, news, nodes, counts[strand], sizes[strand], gains[strand]
            )
    while True:
        guest, host, highest = NONE, NONE, tables.parameters.same_story / 6
        for a in range(count):
            for b in range(a if sizes[a] else 0):
                if sizes[b]:
                    gain = back = 0.0
                    for node in range(count):
                        gain += counts[a, node] * gains[b, node]
                        back += counts[b, node] * gains[a, node]
                    alike = np.sqrt(fit(gain / sizes[a], usual[b]) * fit(back / sizes[b], usual[a]))
                    if alike > highest:
                        guest, host, highest = a, b, alike
        if guest == NONE:
            break
        for node in range(count):
            counts[host, node] += counts[guest, node]
        sizes[host], sizes[guest] = sizes[host] + sizes[guest], 0
        usual[host] = _gains(tables, news, nodes, counts[host], sizes[host], gains[host])
        for text in range(len(rows)):
            strands[text] = host if strands[text] == guest else strands[text]
    for strand in range(count):  # one that could not take texts as a story has no size
        sizes[strand] *= usual[strand] >= tables.parameters.threshold * 3 / 4
    return strands, sizes


@kernel
def _gains(
    tables: Tables, news: bool, nodes: Array, counts: Array, size: float, gains: Array
) -> float:
    """Fill in the gains of a cluster's terms, and give its usual gain."""
    usual = 0.0
    for node in range(len(nodes)):
        if counts[node]:
            term, share = tables.terms[nodes[node]], share_in(counts[node], size)
            gains[node] = term_gain(term, share, news, tables.feed, tables.parameters)
            usual += share_among_others(counts[node], size) * gains[node]
    return usual
