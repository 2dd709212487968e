"""A Matplotlib figure that keeps its own style, whoever saves or shows it."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from topictrace.report.fonts import fonts_for

log = logging.getLogger(__name__)


class Picture(Figure):
    def __init__(self, inches: tuple[float, float], text: str) -> None:
        """Its fonts are chosen to cover `text`."""
        super().__init__(inches, layout="constrained")
        self._fonts, self._missing = fonts_for(text)

    @contextmanager
    def styled(self) -> Iterator[None]:
        style: Any = {
            "font.family": [*self._fonts, "sans-serif"],
            "font.size": 9,
            "text.parse_math": False,  # "$5 and $6" is text
            "svg.fonttype": "none",  # text stays text, in the viewer's fonts for every script
            "svg.hashsalt": "topictrace",
            "savefig.dpi": 200,
        }
        with matplotlib.rc_context(style), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            yield

    def savefig(self, fname: Any, **options: Any) -> None:
        if self._missing and not str(options.get("format") or fname).lower().endswith("svg"):
            lacking = " ".join(sorted(self._missing)[:10])
            log.warning(
                "No installed font has %s, so it shows as boxes. An SVG would not.", lacking
            )
        with self.styled():
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        """A notebook shows a plain Figure only once pyplot has been used."""
        self.savefig(picture := BytesIO(), format="png", dpi=120)
        return picture.getvalue()
