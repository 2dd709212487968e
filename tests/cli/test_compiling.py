"""Where compiled loops are kept, and what a run says when it has none."""

import json
import os
import subprocess
import sys

import numba
import pytest

from topictrace.cli import compiling
from topictrace_core.jit import kernel

PROGRAM = """
import sys
from topictrace.cli import compiling, terminal
from topictrace_core.jit import kernel

@kernel
def double(x):
    return 2 * x

terminal.prepare(quiet=False, verbose=False)
compiling.announce_compilation()
assert double(2) == 4
assert "scipy.linalg" not in sys.modules
import scipy.linalg  # which stays at hand for what needs it
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "loop.py").write_text(PROGRAM)
    environment = os.environ | {"HOME": str(tmp_path / "home")}
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        environment.pop(name, None)
    command = [sys.executable, tmp_path / "loop.py"]
    return lambda: subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    )


def compiled(run):
    return "Later runs skip this wait" in run.stderr


def make_unwritable(folder):
    folder.touch()  # a file in its place stops root too


def test_only_the_first_run_compiles(start):
    assert [compiled(start()), compiled(start())] == [True, False]


def test_a_read_only_package_is_cached_in_the_users_folder(start, tmp_path):
    make_unwritable(tmp_path / "__pycache__")
    assert [compiled(start()), compiled(start())] == [True, False]
    assert list((tmp_path / "home").rglob("*.nbi"))


def test_with_nowhere_to_keep_them_loops_are_still_compiled(start, tmp_path):
    make_unwritable(tmp_path / "__pycache__")
    make_unwritable(tmp_path / "home")
    assert compiled(start())


def test_a_kernel_is_compiled_once_whatever_constants_are_passed_to_it():
    def inner(x):
        return 2 * x

    called = kernel(inner)
    outer = numba.njit(lambda x: called(1) + called(2) + called(x))
    assert outer(3) == 12
    assert called.for_kernels.signatures == [(numba.int64,)]


PARTS = """
from typing import NamedTuple
import numpy as np
from topictrace_core.jit import inlined, kernel

STEP = 1
TABLE = np.arange(2000)
SMALL = np.dtype("i2")

class Pair(NamedTuple):
    left: int
    right: int

@kernel
def inner(x):
    "Adds."
    return x + 10

@kernel
def middle(x):
    return inner(x)

@inlined
def pasted(x):
    return x + 30
"""
USERS = """
import json
import numba
import numpy as np
import parts
from numba.core import event
from parts import SMALL, TABLE, Pair, middle, pasted
from topictrace_core.jit import kernel

@kernel
def call(x):
    return middle(x)

@kernel
def inline(x):
    return pasted(x)

@kernel
def constant(x):
    return x + parts.STEP

@kernel
def table(x):
    return TABLE[x + 1000]

@kernel
def dtype(x):
    return np.empty(x, SMALL).itemsize

@kernel
def field(pair: Pair):
    return pair.left

@kernel
def apart(x):
    return x

results, compiled = {}, []
for function in (call, inline, constant, table, dtype, field, apart):
    with event.install_recorder("numba:compile") as recorder:
        results[function.__name__] = function(Pair(1, 2) if function is field else 0)
    compiled += [function.__name__] * bool(recorder.buffer)
assert not numba.config.CACHE_LOCATOR_CLASSES
print(json.dumps([results, compiled]))
"""


def test_an_edit_in_another_file_compiles_what_it_affects_and_nothing_else(tmp_path):
    def run(parts, users):
        (tmp_path / "parts.py").write_text(parts)
        (tmp_path / "users.py").write_text(users)
        command = [sys.executable, "-B", tmp_path / "users.py"]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    before = {"call": 10, "inline": 30, "constant": 1, "table": 1000, "dtype": 2, "field": 1}
    assert run(PARTS, USERS) == [before | {"apart": 0}, [*before, "apart"]]

    reworded = "# A comment.\n" + PARTS.replace("Adds.", "Adds ten.")
    assert run(reworded, "# A comment.\n" + USERS) == [before | {"apart": 0}, []]

    edited = PARTS
    for old, new in [
        ("x + 10", "x + 11"),
        ("x + 30", "x - 30"),
        ("STEP = 1", "STEP = 2"),
        ("np.arange(2000)", "np.arange(2000); TABLE[1000] = 7"),
        ('"i2"', '"i4"'),
        ("left: int\n    right: int", "right: int\n    left: int"),
    ]:
        edited = edited.replace(old, new)
    after = {"call": 11, "inline": -30, "constant": 2, "table": 7, "dtype": 4, "field": 2}
    assert run(edited, USERS) == [after | {"apart": 0}, list(after)]


FIRST_RUN = """
import json
from itertools import islice
from numba.core import event
import topictrace
from topictrace.cli import compiling
from topictrace.demo.stream import demo_posts

compiling._cores = lambda: 2
compiling.announce_compilation(in_parallel=True)
with event.install_recorder("numba:compile") as recorder:
    result = topictrace.trace(islice(demo_posts(seed=1), 3000))
compiled = {each.data["dispatcher"].__module__ for _, each in recorder.buffer}
print(json.dumps([sorted(compiled), len(result.topics), len(result.summaries)]))
"""


def test_two_other_processes_do_a_first_runs_compiling(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", FIRST_RUN], env=environment)
    compiled, topics, summaries = json.loads(printed)
    assert topics and summaries
    assert compiled  # the kernel that showed the cache to be empty
    heaviest = "terms.tokenizer", "stories.following", "stories.strands", "summaries.kmeans"
    assert not {f"topictrace_core.{module}" for module in heaviest} & set(compiled)


def test_a_compiling_process_ends_with_the_run_that_started_it(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [*compiling._COMPILER, "stories"]
    ended = subprocess.run(command, env=environment, input=b"", capture_output=True)
    assert (ended.returncode, ended.stderr) == (1, b"")
    assert not list(tmp_path.rglob("*.follow-*.nbc"))


FINGERPRINTS = """
import gc, importlib, pkgutil
import topictrace_core
from topictrace_core.fingerprint import fingerprint
from topictrace_core.jit import _Kernel

for module in pkgutil.walk_packages(topictrace_core.__path__, "topictrace_core."):
    if "spacy" not in module.name:
        importlib.import_module(module.name)
for each in gc.get_objects():
    if type(each) is _Kernel:
        print(each.__module__, each.__name__, fingerprint(each))
"""


def test_every_process_finds_each_kernel_under_the_same_name():
    def fingerprints(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        printed = subprocess.check_output([sys.executable, "-c", FINGERPRINTS], env=environment)
        return sorted(printed.splitlines())

    first = fingerprints("1")
    assert len(first) > 50 and first == fingerprints("2")
