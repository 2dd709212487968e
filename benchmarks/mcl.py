"""Markov clustering beside markov_clustering and van Dongen's `mcl`, on real NPMI graphs.

python -m benchmarks.mcl DATA
"""

import argparse
import shutil
import subprocess
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import markov_clustering
import numpy as np
from scipy.sparse import SparseEfficiencyWarning, csr_matrix
from sklearn.metrics import adjusted_rand_score

from benchmarks import corpus
from topictrace_core.graph.counts import WindowCounts
from topictrace_core.graph.mcl import markov_clusters
from topictrace_core.graph.npmi import PAPER_TERMS, Graph, npmi_graph
from topictrace_core.jit import Array
from topictrace_core.posts import Post
from topictrace_core.settings import PRESETS
from topictrace_core.terms import load_tagger

warnings.simplefilter("ignore", SparseEfficiencyWarning)


def graph_of(texts: list[str], nodes: int) -> Graph:
    """The paper's graph of as many texts as give that many terms."""
    counts, tagger = WindowCounts(int(PAPER_TERMS)), load_tagger()
    for start in range(0, len(texts), 20):
        counts.add(tagger.extract([Post(0, "", text) for text in texts[start : start + 20]]))
        if np.count_nonzero(counts.frequencies) >= nodes:
            break
    return npmi_graph(counts, PRESETS["paper"])


def ours(graph: Graph) -> tuple[float, Array]:
    started = perf_counter()
    labels = markov_clusters(graph)
    return perf_counter() - started, labels


def by_library(graph: Graph) -> tuple[float, list]:
    half = csr_matrix((graph.weights, (graph.left, graph.right)), (graph.size, graph.size))
    started = perf_counter()
    clusters = markov_clustering.get_clusters(markov_clustering.run_mcl(half + half.T))
    return perf_counter() - started, clusters


def by_program(graph: Graph) -> tuple[float, list]:
    """With the same self-loops, and pruning at 1/1000 alone. The time includes reading the file."""
    edges = [*zip(graph.left, graph.right, graph.weights, strict=True)]
    edges += [(node, node, 1) for node in range(graph.size)]
    with TemporaryDirectory() as folder:
        path = Path(folder) / "graph.abc"
        path.write_text("".join(f"{a}\t{b}\t{weight}\n" for a, b, weight in edges))
        flags = "--abc -I 2 -P 1000 -S 1000 -R 0 --discard-loops=n -o -"
        started = perf_counter()
        done = subprocess.run(["mcl", path, *flags.split()], capture_output=True, check=True)
        seconds = perf_counter() - started
    return seconds, [[*map(int, line.split())] for line in done.stdout.splitlines()]


def agreement(labels: Array, clusters: list) -> str:
    """The adjusted Rand index, without the nodes that the other puts in several clusters."""
    theirs, memberships = np.zeros(len(labels), int), np.zeros(len(labels), int)
    for number, cluster in enumerate(clusters):
        theirs[list(cluster)] = number
        memberships[list(cluster)] += 1
    once = memberships == 1
    index = f"{adjusted_rand_score(labels[once], theirs[once]):.4f}"
    return index if once.all() else f"{index} ({np.count_nonzero(~once)} left out)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--nodes", type=int, nargs="+", default=[2000, 4000, 8000])
    args = parser.parse_args()
    texts = list(corpus.tweets(args.data, 50_000, seed=0))
    others = {"markov_clustering": by_library} | (
        {"mcl": by_program} if shutil.which("mcl") else {}
    )
    heads = "".join(f" {name} | Ratio | Agreement |" for name in others)
    print(f"| Nodes | Edges | Ours |{heads}\n|{'--:|' * (3 + 3 * len(others))}")
    for nodes in args.nodes:
        graph = graph_of(texts, nodes)
        seconds, labels = min((ours(graph) for _ in range(3)), key=lambda run: run[0])
        cells = [f"{graph.size:,}", f"{len(graph.left):,}", f"{seconds:.3f} s"]
        for other in others.values():
            taken, clusters = other(graph)
            cells += [f"{taken:.2f} s", f"{taken / seconds:.0f}×", agreement(labels, clusters)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
