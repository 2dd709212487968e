"""How similar each post is to its c-th nearest neighbour, exactly, from an inverted index.

SciPy's sparse product cannot stop at the c-th neighbour. With it, a whole `summarize` run on 60,000
posts takes three times as long (benchmarks/summaries.py, `--only libraries`).
"""

import numpy as np
from scipy.sparse import csr_array

from topictrace_core.jit import Array, kernel
from topictrace_core.summaries.matrices import for_kernel


class CosineNeighbours:
    """Rows count as unit vectors. The search is quickest if rarer words have lower columns."""

    def __init__(self, posts: csr_array, c: int) -> None:
        self._arrays = (*for_kernel(posts), *for_kernel(posts.T.tocsr()))
        self._others = c - 1  # a post is its own first neighbour, as in DBSCAN
        self._height = posts.shape[0]

    def similarities(self, queries: Array) -> Array:
        """The cosine between each of the given posts and its c-th neighbour."""
        return _search(self._arrays, queries, self._others, 0.0, np.inf)

    def reach(self, similarity: float) -> Array:
        """Whether each post has c neighbours that are at least so similar."""
        everyone = np.arange(self._height)
        return _search(self._arrays, everyone, self._others, similarity, similarity) >= similarity


@kernel
def _search(
    arrays: tuple[Array, ...], queries: Array, others: int, floor: float, ceiling: float
) -> Array:
    """Exact between `floor` and `ceiling`; outside them, some value on the same side."""
    offsets, words, weights, starts, postings, posting_weights = arrays
    scores = np.zeros(len(offsets) - 1)
    touched = np.empty(len(offsets), np.uint32)
    unread = np.zeros(len(starts) - 1)  # the query's weights for the words that were left out
    best = np.empty(others)  # ascending
    result = np.empty(len(queries))
    for number, query in enumerate(queries):
        entry, stop = offsets[query], offsets[query + 1]
        rest = 1e-12  # bounds the square of what the remaining words add to any cosine
        for later in range(entry, stop):
            rest += np.float64(weights[later]) ** 2
        count, reached = 0, 0
        scores[query] = -np.inf
        # Once `rest` is under the floor, no post that is still unseen can reach it.
        while entry < stop and reached < others and rest >= floor * floor:
            word, weight = words[entry], np.float64(weights[entry])
            for place in range(np.uint64(starts[word]), np.uint64(starts[word + 1])):
                post = postings[place]
                before = scores[post]
                after = before + weight * posting_weights[place]
                scores[post] = after
                touched[count] = post
                count += before == 0
                if after >= ceiling and before < ceiling:
                    reached += 1
                    if reached == others:
                        break
            rest -= weight * weight
            entry += 1
        scores[query] = 0

        unfinished = entry < stop and reached < others
        slack = np.sqrt(rest) if unfinished else 0.0
        for later in range(entry, stop):
            unread[words[later]] = weights[later]
        best[:] = 0
        for post in touched[:count]:
            score = scores[post]
            scores[post] = 0
            if score + slack < floor or score + slack <= best[0]:
                continue
            if unfinished:
                for later in range(offsets[post], offsets[post + 1]):
                    score += unread[words[later]] * weights[later]
            if score > best[0]:
                rank = 1
                while rank < others and best[rank] < score:
                    best[rank - 1] = best[rank]
                    rank += 1
                best[rank - 1] = score
        for later in range(entry, stop):
            unread[words[later]] = 0
        result[number] = best[0]
    return result
