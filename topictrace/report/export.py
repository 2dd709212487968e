"""Topics and alerts as CSV files that a spreadsheet opens safely."""

import csv
import re
from pathlib import Path

from topictrace.report.text import readable
from topictrace_connectors.disk import writing_to
from topictrace_connectors.folder import read_records, read_run
from topictrace_core.output import surviving
from topictrace_core.records import Example

_POST = ["example_text", "example_author", "example_created_at", "example_url", "example_id"]
_WINDOW = ["window_start", "window_end", "group"]
_FIELDS = {
    "topics": [*_WINDOW, "topic", "label", "posts", "terms", "since", "parents", "earlier_posts"],
    "alerts": [
        *_WINDOW, "type", "strength", "topics", "label", "posts", "distinct_posts", "authors",
        "rise", "terms", "raised_at", "near_copies",
    ],
}  # fmt: skip

# What a spreadsheet would run as a formula, full-width forms included.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
# What would act on a terminal that shows the file.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def export_csv(folder: str | Path, to: str | Path) -> list[Path]:
    """Write topics.csv and alerts.csv into the folder `to`: a row a record, with an example."""
    read_run(folder)  # refuses a folder that is no run's
    deleted = set(read_records(folder, "deleted"))
    paths = [Path(to, f"{kind}.csv") for kind in _FIELDS]
    for path, (kind, fields) in zip(paths, _FIELDS.items(), strict=True):
        with writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            # Excel reads UTF-8 only after a byte-order mark.
            with path.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(fields + _POST)
                for record in read_records(folder, kind):
                    example = next(iter(surviving(record.examples, deleted)), None)
                    values = [getattr(record, field) for field in fields] + _post(example)
                    writer.writerow(map(_cell, values))
    return paths


def _post(example: Example | None) -> list[str]:
    if example is None:
        return [""] * len(_POST)
    return [readable(example.text), example.author, example.created_at, example.url, example.id]


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = ", ".join(value)
    if not isinstance(value, str):
        return value
    text = _CONTROLS.sub(" ", value)
    return f"'{text}" if _FORMULA.match(text) else text
