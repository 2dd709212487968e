"""The summaries' speed, memory and quality.

    python -m benchmarks.summaries DATA [--only scale|libraries|dense|sizes|quality]

DATA holds CrisisLex in crisislex/, and any streams/*.jsonl.gz. All runs on one thread.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from itertools import combinations
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import TypeVar, get_args

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import NMF
from threadpoolctl import threadpool_limits

from benchmarks import corpus, labelled_streams
from benchmarks import dense_summaries as literal
from topictrace_core.batch import Batch
from topictrace_core.jit import Array
from topictrace_core.posts import Post
from topictrace_core.summaries import SummaryJob, SummarySettings, summarize
from topictrace_core.summaries.consensus import Consensus
from topictrace_core.summaries.documents import read_documents
from topictrace_core.summaries.eigengap import find_clusters
from topictrace_core.summaries.kmeans import PAPER_KS, macqueen
from topictrace_core.summaries.nmf import factorise, first_w
from topictrace_core.summaries.noise import find_noise, mark_noise
from topictrace_core.summaries.settings import Algorithm, Laplacian, Remover
from topictrace_core.summaries.spectrum import smallest_eigenvalues
from topictrace_core.terms import load_tagger

DEFAULTS = SummarySettings()
REMOVERS = [remover for remover in get_args(Remover) if remover != "none"]
SEEDS = range(10)

# A child's ru_maxrss starts from its parent's, so the command reports its own peak.
_MEASURED_COMMAND = """
import atexit, runpy
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
runpy.run_module("topictrace", run_name="__main__")
"""

T = TypeVar("T")


def timed(function: Callable[..., T], *arguments: object) -> tuple[T, float]:
    started = perf_counter()
    return function(*arguments), perf_counter() - started


def tagged(texts: list[str]) -> Batch:
    return load_tagger().extract([Post(0, str(number), text) for number, text in enumerate(texts)])


def summary_seconds(batch: Batch) -> float:
    return timed(summarize, SummaryJob.of_batch(batch), DEFAULTS)[1]


def scale(data: Path) -> None:
    """The whole `topictrace summarize` process, on distinct tweets."""
    texts = list(corpus.tweets(data, 300_000, seed=0))
    with TemporaryDirectory() as folder:
        for posts in (1000, 30_000, 300_000):  # the first fills the compiler's cache
            source = corpus.write_stream(Path(folder, "posts.jsonl"), texts[:posts], 1000)
            command = [sys.executable, "-c", _MEASURED_COMMAND, "summarize", source, "--quiet"]
            peak, seconds = timed(subprocess.check_output, command)
            print(f"{posts:>7,} posts: {seconds:.2f} s, {int(peak) / 1024:.0f} MB")


def libraries(data: Path) -> None:
    """The whole `topictrace summarize` process, with a library in place of each loop of ours."""
    texts = list(corpus.tweets(data, 60_000, seed=0))
    with TemporaryDirectory() as folder:
        for posts in (1000, 60_000):
            source = corpus.write_stream(Path(folder, "posts.jsonl"), texts[:posts], 1000)
            for piece in ("none", "k-means", "neighbours", "consensus"):
                command = [sys.executable, "-m", "benchmarks.library_summaries", piece]
                command += ["summarize", source, "--quiet"]
                seconds = min(timed(subprocess.check_output, command)[1] for _ in range(2))
                print(f"{posts:>7,} posts, replacing {piece}: {seconds:.2f} s", flush=True)


def dense(data: Path) -> None:
    """5,000 tweets beside the literal method, which is handed the TF-IDF matrix and k."""
    batch = tagged(list(corpus.tweets(data, 5000, seed=0)))
    k = summarize(SummaryJob.of_batch(batch), DEFAULTS).k
    ours = median(summary_seconds(batch) for _ in range(5))
    posts = read_documents(batch, DEFAULTS.weighting).tfidf
    _, theirs = timed(literal.analyse, literal.unit_rows(posts), k)
    print(f"topictrace {ours:.3f} s, dense {theirs:.1f} s: {theirs / ours:.0f} times")

    runs = macqueen(posts, PAPER_KS)
    consensus, matrix = Consensus(runs), literal.consensus_matrix(runs)
    for remover, marks in literal.noise_marks(literal.unit_rows(posts), matrix).items():
        differ = (mark_noise(posts, consensus, remover) != marks).sum()
        print(f"{remover}: {differ} of {len(marks):,} marks differ")
    for form in get_args(Laplacian):
        expected = literal.laplacian_eigenvalues(matrix, form)
        error = np.abs(smallest_eigenvalues(consensus, form) - expected).max() / expected.max()
        print(f"{form} eigenvalues differ by {error:.0e} of the largest")


def sizes(data: Path) -> None:
    """One summary of a run's period, at ten places in the tweets."""
    batch = tagged(corpus.real_tweets(data))
    summary_seconds(batch.slice(0, 1000))
    for posts in (360, 1200, 3600, DEFAULTS.cap):
        starts = np.linspace(0, len(batch) - posts, 10).astype(int)
        seconds = mean(summary_seconds(batch.slice(start, start + posts)) for start in starts)
        print(f"{posts:>6,} posts: {seconds * 1e3:.1f} ms, {seconds / posts * 1e6:.0f} µs a post")


def quality(data: Path) -> None:
    """Means over the seeds of the labelled events stream, with the least and the greatest."""
    results = []
    for seed in SEEDS:
        with TemporaryDirectory() as name:
            folder = Path(name)
            labelled_streams.build(data / "crisislex", folder, seed)
            posts = labelled_streams.read_jsonl(folder / "events.jsonl")
            truth = json.loads((folder / "events.truth.json").read_text())["posts"]
        crises = np.array([truth[post["id"]][1] or "" for post in posts])
        results.append(_score(tagged([post["text"] for post in posts]), crises))
    for measure in results[0]:
        values = [result[measure] for result in results]
        print(f"{measure:<44}{mean(values):8.3f}  ({min(values):.3f} to {max(values):.3f})")


def _score(batch: Batch, crises: Array) -> dict[str, float]:
    summary = summarize(SummaryJob.of_batch(batch), DEFAULTS)
    quoted = {crises[int(topic.post)] for topic in summary.topics} - {""}
    scores: dict[str, float] = {"topics": summary.k, "crises with a topic sentence": len(quoted)}

    documents = read_documents(batch, DEFAULTS.weighting)
    chatter = crises[documents.posts] == ""
    for remover in REMOVERS:
        noise = find_noise(documents.tfidf, remover)
        scores[f"{remover}: chatter dropped"] = noise[chatter].mean()
        scores[f"{remover}: crisis posts dropped"] = noise[~chatter].mean()

    holds = documents.tfidf.astype(float).sign().tocsc()
    kept = ~find_noise(documents.tfidf, DEFAULTS.noise)
    posts = documents.tfidf[kept]
    k, clusters, _ = find_clusters(posts, DEFAULTS)
    first = first_w(posts, clusters, k)
    fits = {name: timed(factorise, posts, first, name) for name in get_args(Algorithm)}
    fits["scikit-learn"] = timed(_scikit_learn_nmf, posts, k)
    for name, ((w, h), seconds) in fits.items():
        scores[f"{name}: crises that lead a topic"] = _leaders(h, crises[documents.posts[kept]])
        scores[f"{name}: coherence"] = _coherence(w, holds)
        scores[f"{name}: seconds"] = seconds
    return scores


def _scikit_learn_nmf(posts: csr_array, k: int) -> tuple[Array, Array]:
    model = NMF(k, random_state=0)
    h = model.fit_transform(posts)
    return model.components_.T, h * np.linalg.norm(model.components_, axis=1)


def _leaders(h: Array, crises: Array) -> int:
    """How many crises have more than half of the posts whose strongest topic is some one topic."""
    placed = h.any(axis=1)
    topics = h.argmax(axis=1)[placed].tolist()
    sizes, shared = Counter(topics), Counter(zip(topics, crises[placed], strict=True))
    return len({c for (topic, c), count in shared.items() if c and 2 * count > sizes[topic]})


def _coherence(w: Array, holds: csr_array) -> float:
    """The mean NPMI, over all posts, of the pairs among each topic's ten weightiest terms."""
    scores = []
    for weights in w.T:
        top = holds[:, np.argsort(-weights)[:10]]
        p = (top.T @ top).toarray() / holds.shape[0]
        scores += [
            np.log(p[a, b] / (p[a, a] * p[b, b])) / -np.log(p[a, b]) if p[a, b] else -1.0
            for a, b in combinations(range(10), 2)
        ]
    return mean(scores)


def main() -> None:
    parts = {part.__name__: part for part in (scale, libraries, dense, sizes, quality)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    with threadpool_limits(1):
        for name in [args.only] if args.only else parts:
            print(f"\n{name}: {parts[name].__doc__}")
            parts[name](args.data)


if __name__ == "__main__":
    main()
