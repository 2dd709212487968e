"""The crisp model's one threshold."""

from typing import Any

ALPHA = 2 / 3
SLACK = 1e-9  # so that exactly two thirds is not lost to rounding


def is_most_of(part: Any, whole: Any) -> Any:
    """Whether the part is at least α of the whole. It takes numbers or arrays."""
    return part >= (ALPHA - SLACK) * whole
