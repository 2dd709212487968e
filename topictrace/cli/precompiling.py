"""A process that fills half of Numba's cache, by calling the kernels as a run does.

python -m topictrace.cli.precompiling stories|terms

The halves take about equally long, and each ends with a step that needs the other's kernels.
"""

import gc
import os
import sys
import threading
from itertools import islice

import numpy as np

import topictrace
from topictrace.demo.stream import demo_posts
from topictrace_core.batch import by_kind
from topictrace_core.settings import STEP, AlertRules, Method
from topictrace_core.stories.following import follow
from topictrace_core.stories.memory import Memory
from topictrace_core.stories.settling import cluster_each
from topictrace_core.stories.tables import Tables
from topictrace_core.stories.tracker import parameters_for

SAMPLE = 2000  # posts: enough for some stories and for every step of a summary


def stories() -> None:
    follow(_no_posts(), by_kind({}))
    topictrace.trace(islice(demo_posts(), SAMPLE), summaries=False)


def terms() -> None:
    # Markov clustering comes first, so that it is in the cache by the time that `follow` needs it.
    cluster_each(_no_posts(), np.zeros(0, np.int64), np.zeros(1, np.int64))
    topictrace.summarize(islice(demo_posts(), SAMPLE))


def _no_posts() -> Tables:
    return Memory(*parameters_for(STEP, Method(), AlertRules())).tables


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.disable()  # which saves a tenth of the time
    {"stories": stories, "terms": terms}[sys.argv[1]]()
    os._exit(0)  # without freeing millions of objects one by one
