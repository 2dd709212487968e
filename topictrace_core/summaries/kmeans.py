"""k-means under cosine distance, for many values of k at once.

Rows count as unit vectors: any length that is missing lies in words that no other post has.
The result is (runs, posts) uint8: each post's cluster in one run for each k.

scikit-learn has only Lloyd's method. With it, a whole `summarize` run on 1,000 posts takes twice as
long, mostly to import it (benchmarks/summaries.py, `--only libraries`).
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE, offsets_of
from topictrace_core.summaries.matrices import for_kernel

PAPER_KS = range(2, 13)
POSTS_PER_CLUSTER = 3  # no run is asked for smaller clusters than this, on average
MAX_PASSES = 8
SETTLED = 0.02  # the share of labels that may still change in the last pass


def usable_ks(posts: int) -> list[int]:
    return [k for k in PAPER_KS if k * POSTS_PER_CLUSTER <= posts]


def hartigan(posts: csr_array, ks: Sequence[int]) -> Array:
    """Moves each post to where it most improves the fit, until few move.

    Lloyd's method would leave a short post where it is, held by its own share of the centre.
    """
    return _kmeans(posts, ks, MAX_PASSES, self_product=1)


def macqueen(posts: csr_array, ks: Sequence[int]) -> Array:
    """One pass, in which each post joins the cluster that it has most in common with.

    A post that belongs to no topic lands among different posts in every run, which marks it noise.
    More passes would gather such posts into a cluster of their own, as steady as any topic.
    """
    return _kmeans(posts, ks, 1, self_product=1e-6)  # only to break ties


def _kmeans(posts: csr_array, ks: Sequence[int], passes: int, self_product: float) -> Array:
    rng = np.random.default_rng(0)
    bounds = offsets_of(np.array(ks))  # the clusters of all runs lie side by side
    seeds = np.concatenate([rng.choice(posts.shape[0], k, replace=False) for k in ks])
    clusters = np.full((posts.shape[0], len(ks)), NONE, np.int32)
    clusters[seeds, np.arange(len(ks)).repeat(ks)] = np.arange(len(seeds))
    width = -(-len(seeds) // 8) * 8  # in whole vector registers
    sums, squares = np.zeros((posts.shape[1], width), np.float32), np.ones(width, np.float32)
    sums[:, : len(seeds)] = posts[seeds].toarray().T

    rows, order = for_kernel(posts), rng.permutation(posts.shape[0])
    for _ in range(passes):
        moves = _move_posts(*rows, order, np.float32(self_product), bounds, clusters, sums, squares)
        if moves <= SETTLED * clusters.size:
            break
    return np.ascontiguousarray((clusters - bounds[:-1]).T, np.uint8)


@kernel
def _move_posts(
    offsets: Array,
    words: Array,
    weights: Array,
    order: Array,
    self_product: np.float32,
    bounds: Array,
    clusters: Array,
    sums: Array,
    squares: Array,
) -> int:
    """One pass, which returns the number of moves.

    The cosines between a cluster's posts and its centre add up to the length of their sum S. So
    post x gains a cluster |S + x| − |S| = (2 x·S + x·x) / (|S + x| + |S|), with S taken without
    it. `self_product` is the x·x in the numerator, which draws a post to the loosest cluster.
    """
    width, zero, one = len(squares), np.float32(0), np.float32(1)
    dots, gains = np.empty(width, np.float32), np.empty(width, np.float32)
    ranks = gains.view(np.int32)  # positive floats order as their bits do
    lengths = np.sqrt(squares)
    moves = 0
    for post in order:
        entries = range(offsets[post], offsets[post + 1])
        dots[:] = 0
        own = zero
        for entry in entries:
            word, weight = words[entry], weights[entry]
            own += weight * weight
            for j in range(width):
                dots[j] += weight * sums[word, j]
        for j in range(width):
            twice = dots[j] + dots[j]
            gains[j] = (twice + self_product) / (np.sqrt(squares[j] + twice + one) + lengths[j])
        for run in range(len(bounds) - 1):
            old, rest = clusters[post, run], one
            if old != NONE:
                twice = max(np.float32(2) * (dots[old] - own), zero)
                rest = max(squares[old] - twice - one, zero)
                gains[old] = (twice + self_product) / (lengths[old] + np.sqrt(rest))
            best = np.int64(0)  # the gain and its place in one number: a maximum needs no branch
            for j in range(np.uint64(bounds[run]), np.uint64(bounds[run + 1])):
                best = max(best, np.int64(ranks[j]) << 16 | np.int64(j))
            new = best & 0xFFFF
            if new == old:
                continue
            moves += 1
            clusters[post, run] = new
            squares[new] += dots[new] + dots[new] + one
            lengths[new] = np.sqrt(squares[new])
            for entry in entries:
                sums[words[entry], new] += weights[entry]
            if old != NONE:
                squares[old], lengths[old] = rest, np.sqrt(rest)
                for entry in entries:
                    sums[words[entry], old] -= weights[entry]
    return moves
