"""Parsing each source's pages, and keeping account of every record."""

import logging
import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from topictrace_connectors.files.backlog import Backlog
from topictrace_connectors.files.page import Page
from topictrace_connectors.files.sorting import Sorter
from topictrace_connectors.files.spool import Spool, packed_spool
from topictrace_connectors.formats import InputOptions, Parsed, PostParser, raw_text
from topictrace_connectors.formats.fields import listed
from topictrace_connectors.formats.ids import first_version, mark_source
from topictrace_connectors.formats.limits import MISENCODED
from topictrace_connectors.formats.times import AMBIGUOUS
from topictrace_core.errors import TopictraceError
from topictrace_core.posts import Post, PostKind
from topictrace_core.records import Origin, Rejected

OnPage = Callable[[int, Page, Parsed], None]  # hears each page, with the number of its file
log = logging.getLogger(__name__)

# These are faults of a whole file, which a flag mends, unless they are as rare as strays.
_FILE_FAULTS = (AMBIGUOUS, MISENCODED.partition(":")[0])
_STRAYS = 0.05


class Intake:
    def __init__(self, options: InputOptions, needs_times: bool, on_page: OnPage | None) -> None:
        self._options, self._needs_times, self._on_page = options, needs_times, on_page
        self.sorter, self.rejected = Sorter(), packed_spool(Rejected, 10_000)
        self._accepted, self._all = 0, Parsed()  # all that is known of the posts, but not they
        self._causes: Counter[str] = Counter()
        self._examples: dict[str, Rejected] = {}  # one of each cause
        self._names: list[str] = []
        self._useless: list[str] = []
        self._versions: dict[str, str] = {}  # by an edited tweet's first id, the one that is kept

    def read(self, name: str, pages: Iterable[Page]) -> None:
        name, source, read = raw_text(name), len(self._names), 0
        causes, examples = Counter[str](), dict[str, Rejected]()
        for page, parsed in self._parsed(name, pages):
            if self._on_page:
                self._on_page(source, page, parsed)
            self.sorter.add(mark_source(parsed.posts, source) if source else parsed.posts)
            self.rejected.append(rejected := _rejected(name, page, parsed))
            for record in rejected:
                causes[cause := record.reason.partition(":")[0]] += 1
                examples.setdefault(cause, record)
            read += parsed.counts().read + len(page.broken)
            self._accepted += parsed.counts().accepted
            self._all.skipped += parsed.skipped
            self._all.taken |= parsed.taken
            self._all.edited |= parsed.edited
            self._all.names = self._all.names or parsed.names
        for cause in _FILE_FAULTS:
            if causes[cause] > max(1, _STRAYS * read):
                raise TopictraceError(f"{_placed(examples[cause])}.")
        self._names.append(name)
        self._causes += causes
        self._examples |= examples
        if causes.total() == read:
            self._useless.append(name)

    def _parsed(self, name: str, pages: Iterable[Page]) -> Iterator[tuple[Page, Parsed]]:
        """Pages with dates like 03/04/2024 wait until another date shows which is the day."""
        parser = PostParser(self._options, learns_date_order=True)

        def parse(page: Page) -> Parsed:
            times = None if self._needs_times else [0] * len(page.records)
            return parser.parse(page.records, times, names=page.names)

        with closing(Spool[Page](pickle.dumps, pickle.loads, in_memory=16)) as waiting:
            for page in pages:
                parsed = parse(page)
                if len(proofs := parser.times.proofs) > 1:
                    raise TopictraceError(
                        f"{name} has the day first in {proofs['day-first']!r} and the month first "
                        f"in {proofs['month-first']!r}; pass --time-format day-first or "
                        "month-first to read one of the two."
                    )
                if any(each.reason.startswith(AMBIGUOUS) for each in parsed.rejected):
                    waiting.append([page])
                else:
                    yield page, parsed
            parser.times.learns_order = False
            yield from ((page, parse(page)) for [page] in waiting.blocks())

    def backlog(self) -> Backlog:
        """Raises if the input as a whole is of no use."""
        if not self._accepted:
            raise TopictraceError(self._why_no_posts())
        for name in self._useless:
            log.warning("Nothing in %s could be used.", name)
        roles = {role for role, _ in self._all.taken}
        for role, flag in (("id", "id_field"), ("author", "author_field"), ("group", "group_by")):
            if (name := getattr(self._options, flag)) and role not in roles:  # a typing error?
                problem = (
                    f"No post has a usable value in {name!r}, which --{flag.replace('_', '-')} "
                    f"names; a post's fields are {listed(self._all.names)}."
                )
                if role == "group":  # posts can do without ids and authors
                    raise TopictraceError(problem)
                log.warning("%s", problem)
        log.info("%s", self._all.fields_taken())
        blocks = self.sorter.distinct()
        if self._all.edited:
            blocks = (list(filter(self._is_new, posts)) for posts in blocks)
        backlog = Backlog(blocks, self.rejected, self.sorter.runs.size and self._accepted)
        backlog.account(self._accepted, self._all.skipped, self._causes)
        return backlog

    def _is_new(self, post: Post) -> bool:
        """Searches at different times give different versions of a tweet. The earliest stays."""
        if post.kind is PostKind.DELETION or (first := first_version(post)) not in self._all.edited:
            return True
        if is_edit := self._versions.setdefault(first, post.id) != post.id:
            self._all.skipped["edit"] += 1
            self._accepted -= 1
        return not is_edit

    def _why_no_posts(self) -> str:
        if self._causes:
            example = self._examples[self._causes.most_common(1)[0][0]]
            return f"No post could be used; at {_placed(example)}."
        kinds = ", ".join(f"{kind} ({n:,})" for kind, n in self._all.skipped.most_common())
        what = f"only {kinds}" if kinds else "it holds no records"
        return f"There are no posts in {', '.join(self._names[:5]) or 'the input'}: {what}."


def _rejected(file: str, page: Page, parsed: Parsed) -> list[Rejected]:
    """What could not be cut into a record and what the parser refused, in the file's order."""
    refused = page.broken + [
        (page.lines[each.index], each.reason, page.raws[each.index] if page.raws else each.raw)
        for each in parsed.rejected
    ]
    refused.sort(key=lambda each: each[0])
    return [Rejected(reason, Origin(file, line), raw_text(raw)) for line, reason, raw in refused]


def _placed(record: Rejected) -> str:
    return f"{record.origin.file}, line {record.origin.line}: {record.reason}"
