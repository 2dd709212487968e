"""Markov clustering and its modification, against markov_clustering and networkx."""

import tracemalloc

import markov_clustering
import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_matrix

from topictrace_core.graph.bridges import cluster_terms, clustering_coefficients, modularity
from topictrace_core.graph.mcl import markov_clusters
from topictrace_core.graph.npmi import Graph


def as_graph(network):
    edges = np.array([*network.edges(data="weight", default=1.0)]).reshape(-1, 3)
    left, right = edges[:, 0].astype(np.int64), edges[:, 1].astype(np.int64)
    return Graph(np.arange(len(network)), left, right, edges[:, 2].copy())


def random_network(seed, groups=8):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 12, groups).tolist()
    network = nx.random_partition_graph(sizes, 0.6, 0.2 / groups, seed=seed)
    for _, _, data in network.edges(data=True):
        data["weight"] = rng.uniform(0.05, 1)
    return network


def as_sets(clusters, nodes):
    return {frozenset(nodes[clusters == cluster].tolist()) for cluster in set(clusters)}


def oracle(network):
    nodes = sorted(network)
    matrix = csr_matrix(nx.to_scipy_sparse_array(network, nodes, dtype=float))
    found = markov_clustering.get_clusters(markov_clustering.run_mcl(matrix))
    return {frozenset(nodes[i] for i in cluster) for cluster in found}


pytestmark = pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")


@pytest.mark.parametrize("seed", range(12))
def test_same_partition_as_markov_clustering(seed):
    network = random_network(seed, groups=5 + 4 * seed)
    labels = markov_clusters(as_graph(network))
    assert as_sets(labels, np.arange(len(network))) == oracle(network)


def test_a_node_torn_evenly_between_two_clusters_is_in_just_one():
    network = nx.barbell_graph(4, 1)
    labels = markov_clusters(as_graph(network))
    assert labels.tolist() in ([0] * 5 + [1] * 4, [0] * 4 + [1] * 5)


def test_memory_goes_by_the_flow_that_there_is():
    first = np.arange(0, 100_000, 2)
    graph = Graph(np.arange(100_000), first, first + 1, np.ones(len(first)))
    markov_clusters(graph)  # which may have to compile
    tracemalloc.start()
    try:
        labels = markov_clusters(graph)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (labels == graph.terms // 2).all()
    assert 50 < peak / graph.size < 200


def test_graphs_without_edges():
    assert markov_clusters(as_graph(nx.empty_graph(0))).tolist() == []
    assert markov_clusters(as_graph(nx.empty_graph(3))).tolist() == [0, 1, 2]
    assert len(as_sets(*cluster_terms(as_graph(nx.empty_graph(10)), 0.2))) == 10


@pytest.mark.parametrize("seed", range(5))
def test_modularity_and_clustering_coefficients_match_networkx(seed):
    network = random_network(seed)
    graph = as_graph(network)
    labels = np.random.default_rng(seed).integers(0, 5, graph.size)
    expected = nx.community.modularity(network, as_sets(labels, graph.terms))
    assert modularity(graph, labels) == pytest.approx(expected)
    coefficients = nx.clustering(network)
    assert clustering_coefficients(graph) == pytest.approx([coefficients[n] for n in graph.terms])


@pytest.mark.parametrize("seed", range(4))
def test_modified_clustering_matches_a_literal_version(seed):
    network = random_network(seed)
    coefficients = nx.clustering(network)
    ranked = sorted(sorted(network), key=coefficients.get)
    attempts = []
    for count in range(len(network) // 5 + 1):
        rest = network.subgraph(ranked[count:])
        clusters = oracle(rest)
        attempts.append((round(nx.community.modularity(rest, clusters), 9), -count, clusters))
    _, count, clusters = max(attempts, key=lambda attempt: attempt[:2])
    removed = ranked[:-count]
    expected = {c | {node for node in removed if c & set(network[node])} for c in clusters}

    found = as_sets(*cluster_terms(as_graph(network), 0.2))

    assert expected <= found
    assert set().union(*found - expected) == set(network) - set().union(*expected)


def test_a_bridge_joins_every_cluster_that_it_neighbours():
    network = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4))
    network.add_edges_from([(8, 0), (8, 4)])
    expected = {frozenset({0, 1, 2, 3, 8}), frozenset({4, 5, 6, 7, 8})}
    assert as_sets(*cluster_terms(as_graph(network), 0.2)) == expected
