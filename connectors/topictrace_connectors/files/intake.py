"""Taking in each source's posts, and keeping account of every record."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any

from topictrace_connectors.files.backlog import rejected_spool
from topictrace_connectors.files.framing.page import Page
from topictrace_connectors.files.parsing import parse_pages
from topictrace_connectors.files.sorting import Sorter
from topictrace_connectors.formats import InputOptions, Parsed, raw_text
from topictrace_connectors.formats.decoding import decode
from topictrace_connectors.formats.fields import listed
from topictrace_connectors.formats.ids import DERIVED, mark_source
from topictrace_connectors.formats.limits import MISENCODED, Unusable
from topictrace_connectors.formats.times import AMBIGUOUS
from topictrace_core.errors import TopictraceError
from topictrace_core.posts import Post
from topictrace_core.records import Counts, Rejected

OnPage = Callable[[int, Page, Parsed], None]  # hears each page, with the number of its file
log = logging.getLogger(__name__)

# These are faults of a whole file, which a flag mends, unless they are as rare as strays.
_FILE_FAULTS = (AMBIGUOUS, MISENCODED.partition(":")[0])
_STRAYS = 0.05
_EFFECTS: dict[str, Callable[[Post], object]] = {
    "id_field": lambda post: not post.id.startswith(DERIVED),
    "author_field": lambda post: post.author,
    "group_by": lambda post: post.group,
}


class Intake:
    def __init__(self, options: InputOptions, needs_times: bool, on_page: OnPage | None) -> None:
        self._options, self._needs_times, self._on_page = options, needs_times, on_page
        self.sorter = Sorter()
        self.rejected = rejected_spool()
        self.counts = Counts()
        self.reasons: Counter[str] = Counter()
        self._names: list[str] = []
        self._useless: list[str] = []
        # Fields that the user named and that no post has had yet: each may be a typing error.
        self._unseen = {option for option in _EFFECTS if getattr(options, option)}
        self._first: Any = None  # record, to show what fields there are
        self._examples: dict[str, Rejected] = {}  # one of each cause

    def read(self, name: str, pages: Iterator[Page]) -> None:
        name = raw_text(name)
        before, reasons_before = copy(self.counts), self.reasons.copy()
        examples: dict[str, Rejected] = {}
        pages = map(self._note_first, pages)
        for page, parsed, rejected in parse_pages(name, pages, self._options, self._needs_times):
            if self._on_page:
                self._on_page(len(self._names), page, parsed)
            self._keep(parsed.posts, rejected)
            self._count(parsed, rejected)
            for record in rejected:
                examples.setdefault(_cause(record), record)
        read = self.counts.read - before.read
        for cause in _FILE_FAULTS:
            if self.reasons[cause] - reasons_before[cause] > max(1, _STRAYS * read):
                raise TopictraceError(f"{_placed(examples[cause])}.")
        self._names.append(name)
        self._examples |= examples
        if self.counts.rejected - before.rejected == read:
            self._useless.append(name)

    def _note_first(self, page: Page) -> Page:
        self._first = self._first or next(iter(page.records), None)
        return page

    def _keep(self, posts: list[Post], rejected: list[Rejected]) -> None:
        source = len(self._names)
        self.sorter.add(mark_source(posts, source) if source else posts)
        self.rejected.append(rejected)
        self._unseen -= {name for name in self._unseen if any(map(_EFFECTS[name], posts))}

    def _count(self, parsed: Parsed, rejected: list[Rejected]) -> None:
        self.reasons += parsed.skipped + Counter(map(_cause, rejected))
        counts = self.counts
        counts.accepted += parsed.counts().accepted
        counts.skipped += parsed.skipped.total()
        counts.rejected += len(rejected)
        counts.read = counts.accepted + counts.skipped + counts.rejected

    def check(self) -> None:
        """Raise if the input as a whole is of no use."""
        if not self.counts.accepted:
            raise TopictraceError(self._why_no_posts())
        for name in self._useless:
            log.warning("Nothing in %s could be used.", name)
        for option in sorted(self._unseen):
            name, flag = getattr(self._options, option), "--" + option.replace("_", "-")
            problem = (
                f"No post has a usable value in {name!r}, which {flag} names; "
                f"the first record's fields are {listed(_fields(self._first))}."
            )
            if option == "group_by":  # posts can do without ids and authors
                raise TopictraceError(problem)
            log.warning("%s", problem)

    def _why_no_posts(self) -> str:
        if self._examples:
            example = self._examples[max(self._examples, key=self.reasons.__getitem__)]
            return f"No post could be used; at {_placed(example)}."
        what = "it holds no records"
        if self.reasons:
            what = "only " + ", ".join(f"{kind} ({n:,})" for kind, n in self.reasons.most_common())
        return f"There are no posts in {', '.join(self._names[:5])}: {what}."


def _fields(record: Any) -> list[Any]:
    with suppress(Unusable):
        record = decode(record) if isinstance(record, bytes) else record
    return list(record) if isinstance(record, dict) else []


def _cause(record: Rejected) -> str:
    return record.reason.partition(":")[0]


def _placed(record: Rejected) -> str:
    return f"{record.origin.file}, line {record.origin.line}: {record.reason}"
