"""CSV files that a spreadsheet opens safely."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from topictrace_connectors.disk import writing_to

# What a spreadsheet would run as a formula, full-width forms included.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# What would act on a terminal that shows the file.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_ENCODING = "utf-8-sig"  # Excel reads UTF-8 only after a byte-order mark


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> Path:
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding=_ENCODING, newline="") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            writer.writerows(map(_cell, row) for row in rows)
    return path


def holds_other_data(path: Path, header: Sequence[str]) -> bool:
    """Whether a file is there that is not an earlier sheet with this header."""
    if not path.is_file():
        return False
    start = f"{','.join(header)}\r\n".encode(_ENCODING)
    with path.open("rb") as file:
        return file.read(len(start)) != start


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = ", ".join(value)
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub(" ", value)
    return f"'{text}" if _FORMULA.match(text) else text
