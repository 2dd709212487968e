"""From a term's key back to words that people can read."""

import html
import re
import unicodedata

import numpy as np
from msgspec import Struct, field

from topictrace_core.batch import Batch
from topictrace_core.jit import Array, kernel
from topictrace_core.key_index import KeyIndex

SAMPLE = 7  # uses that vote on a term's spelling
KNOWN = 30_000  # spellings kept
_ENTITY = re.compile(r"&(?:amp;)?(#?\w{1,8};)")


class Speller(Struct):
    """Keeps spellings from window to window, so that labels hold still."""

    known: dict[int, tuple[str, int]] = field(default_factory=dict)  # with the uses that voted

    def spell(self, batch: Batch, keys: Array, uses: Array) -> list[str]:
        """Spellings for `keys`, which `batch` uses that many times."""
        if len(self.known) > KNOWN:
            self.known = {}
        known, wanted = self.known, keys.tolist()
        unsure = {
            key: count
            for key, count in zip(wanted, uses.tolist(), strict=True)
            if key not in known or count > 2 * max(known[key][1], SAMPLE // 2)
        }
        if unsure:
            found = usual_spellings(batch, np.array([*unsure]))
            known.update(zip(unsure, zip(found, unsure.values(), strict=True), strict=True))
        return [known[key][0] for key in wanted]


def usual_spellings(batch: Batch, keys: Array) -> list[str]:
    """How each of `keys` is most often written in `batch`, or "" for one that is not there."""
    wanted = KeyIndex()
    numbers = wanted.add(np.asarray(keys, np.int64)).tolist()
    terms, uses = _spread_sample(wanted.find(batch.keys), len(wanted)).T
    rows = batch.offsets.searchsorted(uses, side="right") - 1
    posts = batch.posts
    written: list[list[str]] = [[] for _ in range(len(wanted))]
    places = zip(terms.tolist(), rows.tolist(), *batch.spans[uses].T.tolist(), strict=True)
    for term, row, start, end in places:
        written[term].append(posts[row].text[start:end])
    usual = [_readable(_commonest(ways)) if ways else "" for ways in written]
    return [usual[number] for number in numbers]


def _commonest(ways: list[str]) -> str:
    """The shortest among equals. Most words are written one way, which needs no search."""
    if 2 * ways.count(ways[0]) > len(ways):
        return ways[0]
    return max(sorted(ways, key=len), key=ways.count)


def _readable(word: str) -> str:
    if word.isascii() and word.isalnum():
        return word
    return " ".join(unicodedata.normalize("NFC", unescaped(word)).split())


def unescaped(text: str) -> str:
    """Without HTML entities, which a repost may have escaped once more.

    >>> unescaped("R&amp;amp;D &gt; x.org/?a&copy=1")
    'R&D > x.org/?a&copy=1'
    """
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), text)


@kernel
def _spread_sample(terms: Array, size: int) -> Array:
    """Rows of (term, position): up to SAMPLE uses of each term, evenly spread over its uses."""
    totals = np.zeros(size, np.int64)
    for term in terms:
        if term >= 0:
            totals[term] += 1
    uses = np.empty((size * SAMPLE, 2), np.int64)
    credit = np.zeros(size, np.int64)
    found = 0
    for position in range(len(terms)):
        term = terms[position]
        if term >= 0:
            credit[term] += min(SAMPLE, totals[term])
            if credit[term] >= totals[term]:
                credit[term] -= totals[term]
                uses[found, 0], uses[found, 1] = term, position
                found += 1
    return uses[:found]
