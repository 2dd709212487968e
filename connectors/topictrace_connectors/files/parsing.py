"""A source's pages as posts and rejected records."""

import pickle
from collections.abc import Iterable, Iterator
from contextlib import closing

from topictrace_connectors.files.framing.page import Page
from topictrace_connectors.files.spool import Spool
from topictrace_connectors.formats import InputOptions, Parsed, PostParser, raw_text
from topictrace_connectors.formats.times import AMBIGUOUS
from topictrace_core.errors import TopictraceError
from topictrace_core.records import Origin, Rejected


def parse_pages(
    file: str, pages: Iterable[Page], options: InputOptions, needs_times: bool
) -> Iterator[tuple[Page, Parsed, list[Rejected]]]:
    """Pages with dates like 03/04/2024 wait until another date shows which is the day."""
    parser = PostParser(options, learns_date_order=True)
    with closing(Spool[Page](pickle.dumps, pickle.loads, in_memory=16)) as waiting:
        for page in pages:
            parsed = parser.parse(page.records, None if needs_times else [0] * len(page.records))
            _check_one_order(file, parser.times.proofs)
            if any(each.reason.startswith(AMBIGUOUS) for each in parsed.rejected):
                waiting.append([page])
            else:
                yield page, parsed, _rejected(file, page, parsed)
        for [page] in waiting.blocks():
            parsed = parser.parse(page.records, None if needs_times else [0] * len(page.records))
            yield page, parsed, _rejected(file, page, parsed)


def _check_one_order(file: str, proofs: dict[str, str]) -> None:
    if len(proofs) > 1:
        raise TopictraceError(
            f"{file} has the day first in {proofs['day-first']!r} and the month first in "
            f"{proofs['month-first']!r}; pass --time-format day-first or month-first "
            "to read one of the two."
        )


def _rejected(file: str, page: Page, parsed: Parsed) -> list[Rejected]:
    """What could not be cut into a record and what the parser refused, in the file's order."""
    refused = page.broken + [
        (page.lines[each.index], each.reason, page.raws[each.index] if page.raws else each.raw)
        for each in parsed.rejected
    ]
    refused.sort(key=lambda each: each[0])
    return [Rejected(reason, Origin(file, line), raw_text(raw)) for line, reason, raw in refused]
