"""The paper's steps after noise removal, from a TF-IDF matrix to clusters and factors."""

from typing import NamedTuple

from scipy.sparse import csr_array

from topictrace_core.jit import Array
from topictrace_core.summaries.eigengap import find_clusters
from topictrace_core.summaries.nmf import factorise, first_w
from topictrace_core.summaries.settings import SummarySettings


class Analysis(NamedTuple):
    eigenvalues: Array
    clusters: Array  # one a post
    w: Array  # (words, k)
    h: Array  # (posts, k)


def analyse(posts: csr_array, settings: SummarySettings) -> Analysis:
    """`posts` has at least one row."""
    k, clusters, eigenvalues = find_clusters(posts, settings)
    w, h = factorise(posts, first_w(posts, clusters, k), settings.nmf)
    return Analysis(eigenvalues, clusters, w, h)
