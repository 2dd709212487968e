"""The page: a view, the files in assets/ and plotly.js, as one HTML document."""

import base64
import hashlib
from collections.abc import Collection
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from topictrace.report.digest import Digest
from topictrace.report.legend import STRENGTHS, TYPES
from topictrace.report.view import LANES, view_of
from topictrace_core.records import Run

ASSETS = Path(__file__).parent / "assets"
STYLES = ("base", "headlines", "progression", "story", "themes")
SCRIPTS = (
    "dom", "patching", "times", "format", "model", "search", "charts", "headlines", "axis", "lanes",
    "progression", "pointing", "lineage", "developments", "posts", "story", "address", "cloud",
    "themes", "trust", "status", "live", "app",
)  # fmt: skip
DATA_BYTES = 4_900_000  # with plotly.js, this keeps a page under 10 MB


def page_data(digest: Digest, run: Run, withdrawn: Collection[str] = ()) -> bytes:
    """The view as JSON that is safe inside a script element."""
    share = 1.0
    while True:
        view = view_of(digest, run, share=share)
        view.withdrawn = list(withdrawn)
        data = msgspec.json.encode(view).replace(b"<", rb"\u003c")
        if len(data) <= DATA_BYTES or share < 0.05:
            return data
        share *= 0.9 * DATA_BYTES / len(data)


def page(data: bytes, version: str | None = None) -> bytes:
    """The page of `data`. Given the data's `version`, it is live, and asks its server for more."""
    scripts, policy = _scripts()
    setup = {"version": version, "lanes": LANES, "types": TYPES, "strengths": STRENGTHS}
    before, middle, after = _asset("page.html").split(b"<!-- filled in -->")
    if version is not None:
        policy += "; connect-src 'self'"
    return b"".join([
        before,
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'.encode(),
        b"<style>", *(_asset(f"{name}.css") for name in STYLES), b"</style>",
        middle,
        b'<script type="application/json" id="setup">', msgspec.json.encode(setup), b"</script>\n",
        b'<script type="application/json" id="data">', data, b"</script>\n",
        *(part for script in scripts for part in (b"<script>", script, b"</script>\n")),
        after,
    ])  # fmt: skip


@cache
def _scripts() -> tuple[list[bytes], str]:
    """The scripts, and a policy under which nothing else loads or runs."""
    scripts = [b"\n".join(_asset(f"{name}.js") for name in SCRIPTS), _plotly()]
    policy = (
        "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"script-src {' '.join(map(_hash, scripts))}; "
        "style-src 'unsafe-inline'"  # plotly.js writes style elements of its own
    )
    return scripts, policy


def _asset(name: str) -> bytes:
    # As text, since browsers hash a script after they have made its line ends "\n".
    return (ASSETS / name).read_text(encoding="utf-8").encode()


def _plotly() -> bytes:
    """plotly.js, from the plotly package, which is too slow to import for one file."""
    spec = find_spec("plotly")
    assert spec and spec.origin, "plotly is a dependency"
    return (Path(spec.origin).parent / "package_data" / "plotly.min.js").read_bytes()


def _hash(code: bytes) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code).digest()).decode()}'"
