"""A window that suits a file's span and density."""

from math import sqrt

_SECOND, _MINUTE, _HOUR, _DAY = 1000, 60_000, 3_600_000, 86_400_000
_SHORT = (10 * _SECOND, 30 * _SECOND)
_USUAL = (
    *(minutes * _MINUTE for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * _HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * _DAY for days in (1, 2, 3, 7, 14, 30)),
)
_CROWDED = 50_000  # posts a window


def suggested_window(sample: list[int], posts: int) -> int:
    """The shortest round window with enough posts: more posts earn fuller and more windows.

    It goes by the window of the median post, which neither gaps nor stray times can move.
    """
    import numpy as np

    times = np.array(sample)

    def typical(window: int) -> float:
        sizes = np.diff(np.flatnonzero(np.diff(times // window, prepend=-1, append=-1)))
        return float(np.median(np.repeat(sizes, sizes))) * posts / len(sample)

    enough = min(max(30, min(3 * sqrt(posts), posts / 12, 1000)), posts / 2)
    gaps = np.diff(times)
    # Times that are whole days would leave empty windows, each of which ends every topic.
    grain = np.median(gaps[gaps > 0]) if gaps.any() else _MINUTE
    is_brief = typical(_MINUTE) > min(posts / 6, _CROWDED) and posts >= 200
    windows = [window for window in (_SHORT if is_brief else ()) + _USUAL if window >= grain]
    return next((window for window in windows if typical(window) >= enough), _USUAL[-1])
