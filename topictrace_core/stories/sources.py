"""How many independent sources a story's texts come from."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from topictrace_core.batch import Batch, TermKind
from topictrace_core.posts import Post

# A handle that opens a text or a run of handles, or that closes a text without crediting it.
_ADDRESSEE = re.compile(r"^@\w+|@\w+(?=\s+@\w)|(?<=\s)(?<!via )@\w+$")
_QUOTED = re.compile(r"(?:\b(?:RT|MT|via) |[\"“] ?)(@\w+)")
PASSAGE = 4  # terms in a row, which two texts do not share by chance


class Sources(Struct):
    """Remembers who has been behind alerts, since the same few again and again are a campaign."""

    backed: dict[str, tuple[int, int]] = field(default_factory=dict)  # alerts, and the latest time

    def count(
        self, texts: Sequence[Post], feed: Sequence[Post], wanted: float, share: float
    ) -> float:
        """The sources of `texts`, given a sample of the `feed` before them.

        An author counts once, and a text with no author as its own. A reply is talk about what was
        said, and does not count. The exception is in a feed such as a firm's mentions, where a
        `share` of all posts address one account. Authors count for less if they have backed more
        alerts than the feed's have, and for more where it has under twice the `wanted` authors.
        """
        addressed = Counter(map(_addressee, feed))
        gathered = {handle for handle, posts in addressed.items() if posts > share * len(feed)}
        reports = [
            post
            for post in texts
            if not (handle := _addressee(post)) or (post.author and handle in gathered)
        ]
        usual = 1 + sum(self._alerts(p.author) for p in feed if p.author) / max(len(feed), 1)
        authors = {post.author for post in reports} - {""}
        named = sum(min(1, usual / (1 + self._alerts(author))) for author in sorted(authors))
        in_feed = len({post.author or post.id for post in feed})
        if len(feed) >= 2 * in_feed > 0:  # in a shorter sample, few authors prove nothing
            named *= max(1, 2 * wanted / in_feed)
        sources = min(named + sum(not post.author for post in reports), len(reports))
        return sources * min(1, 4 * len(reports) / max(len(texts), 1))  # a few, lost in a debate

    def note_alert(self, texts: Iterable[Post], time: int) -> None:
        for author in sorted({post.author for post in texts} - {""}):
            self.backed[author] = self._alerts(author) + 1, time

    def forget(self, before: float) -> None:
        self.backed = {author: own for author, own in self.backed.items() if own[1] >= before}

    def _alerts(self, author: str) -> int:
        return self.backed.get(author, (0, 0))[0]


def count_wordings(batch: Batch) -> int:
    """How many texts, given newest first, share no passage or quoted account with an older one."""
    seen: set[object] = set()
    count, whole = 0, batch.kinds & TermKind.PART == 0
    for text, post in reversed([*enumerate(batch.posts)]):
        own = slice(batch.offsets[text], batch.offsets[text + 1])
        keys = batch.keys[own][whole[own]].tolist()
        marks = {tuple(keys[at : at + PASSAGE]) for at in range(max(len(keys) - PASSAGE, 0) + 1)}
        marks |= set(_QUOTED.findall(post.text))
        count += seen.isdisjoint(marks)
        seen |= marks
    return count


def _addressee(post: Post) -> str:
    match = _ADDRESSEE.search(post.text) if "@" in post.text else None
    return match[0].lower() if match else ""
