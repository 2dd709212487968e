"""Set arithmetic on clusters whose terms have weights. With all weights 1 it is the plain kind."""

from collections.abc import Mapping
from typing import Any

Cluster = Mapping[Any, float]


def size(cluster: Cluster) -> float:
    return sum(cluster.values())


def shared(a: Cluster, b: Cluster) -> float:
    """|a ∩ b|"""
    if len(a) > len(b):
        a, b = b, a
    return sum([min(weight, b[term]) for term, weight in a.items() if term in b])


def jaccard(a: Cluster, b: Cluster) -> float:
    both = shared(a, b)
    return both / (size(a) + size(b) - both)
