"""A topic's label: its first few terms, with each name once and its words in their order."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from topictrace_core.batch import TermKind
from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE, Sparse
from topictrace_core.topics.sample import Sample

LABEL_TERMS = 3
LEADING = 8  # terms of a topic, among which collocations are sought
_PHRASE = int(TermKind.PHRASE)
_PARTICLE = re.compile(r" (?:[a-z]{1,3} |[a-z]['’])?|-")  # between the words of a name
# How newsrooms flag any story, which names none.
_FLAGS = {"breaking", "breakingnews", "urgente", "eilmeldung", "срочно", "عاجل", "速報"}
# Letters that scripts confuse. Vowels go too, as many scripts add them or leave them out.
_SOUNDS = str.maketrans("lvfpcqgjzx", "rbbbkkksss", "aeiouyhw'`-_ ")

Links = dict[int, tuple[str, int]]  # by a term's rank: what follows it, and the next term's rank


def labels(sample: Sample, topic_of: Array, terms: Sparse, words: list[list[str]]) -> list[str]:
    """`words` spells the `terms` of each topic."""
    batch, words, links = sample.batch, words.copy(), [Links() for _ in words]
    uses = batch.offsets, sample.texts.columns, batch.kinds, batch.spans
    found = _collocations(*uses, topic_of, terms.offsets, terms.columns)
    for _, topic, left, right, text, start, stop, resume, end in sorted(found.tolist())[::-1]:
        written, own = batch.posts[text].text, words[topic]
        gap, pair = written[stop:resume], own[left] + own[right]
        linked = {rank for first, (_, second) in links[topic].items() for rank in (first, second)}
        if own[left][:1].isupper() and own[right][:1].isupper() and _PARTICLE.fullmatch(gap):
            links[topic][left] = gap, right
        elif gap == " " and pair.isalpha() and pair.islower() and linked.isdisjoint((left, right)):
            # The commonest pair of plain words, inflected as they are when they go together.
            words[topic] = own = own.copy()
            own[left], own[right] = written[start:stop].lower(), written[resume:end].lower()
            links[topic][left] = gap, right
    return [*map(_label, map(_phrases, words, links))]


def _phrases(words: list[str], links: Links) -> list[str]:
    """Each collocation takes the place of its weightiest word. A longer run is a sentence."""
    phrases = words.copy()
    for first in links.keys() - {right for _, right in links.values()}:
        ranks, phrase = [first], words[first]
        while ranks[-1] in links and len(ranks) <= LABEL_TERMS:
            gap, right = links[ranks[-1]]
            ranks, phrase = [*ranks, right], phrase + gap + words[right]
        if len(ranks) <= LABEL_TERMS:
            for rank in ranks:
                phrases[rank] = phrase
    return phrases


def _label(words: list[str]) -> str:
    """The first words that do not repeat each other. A full name replaces a word of it."""
    chosen: dict[str, str] = {}
    for word in words:
        bare = word.casefold().replace(" ", "").lstrip("#@")
        if bare in _FLAGS and word != words[-1]:
            continue
        akin = [other for other in chosen if bare in other or other in bare]
        if not akin:
            if not any(_is_transliteration(bare, other) for other in chosen):
                chosen[bare] = word
        elif not any(_within(bare, other) for other in akin):
            parts = [other for other in akin if _within(other, bare)]
            if not parts or " " in word:
                chosen = {key: kept for key, kept in chosen.items() if key not in parts}
                chosen[bare] = word
        if len(chosen) == LABEL_TERMS:
            break
    return ", ".join(chosen.values())


def _within(part: str, whole: str) -> bool:
    return whole.startswith(part) or whole.endswith(part)


def _is_transliteration(one: str, other: str) -> bool:
    """
    >>> _is_transliteration("london", "ロンドン"), _is_transliteration("mare", "moré")
    (True, False)
    """
    if not (one and other) or (one + other).isascii() or _script(one) == _script(other):
        return False
    return _consonants(one) == _consonants(other) and len(_consonants(one)) > 1


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


@lru_cache(4096)
def _consonants(word: str) -> str:
    from anyascii import anyascii

    return re.sub(r"(.)\1+", r"\1", anyascii(word).lower().translate(_SOUNDS))


@kernel
def _collocations(
    offsets: Array,
    terms: Array,
    kinds: Array,
    spans: Array,
    topic_of: Array,
    starts: Array,
    leading: Array,
) -> Array:
    """Pairs of a topic's leading terms that are side by side in most texts of the rarer one.

    A row has those texts' count, the topic, the two ranks, a text, and the terms' spans there.
    """
    texts = np.zeros((len(starts) - 1, LEADING), np.int64)
    pairs = np.zeros((len(starts) - 1, LEADING, LEADING, 4), np.int32)  # a count, and an instance
    for text in range(len(topic_of)):
        topic, left, before = topic_of[text], NONE, 0
        for use in range(offsets[text], offsets[text + 1] if topic != NONE else 0):
            if not kinds[use] & _PHRASE:  # its words follow it
                right = NONE
                for rank in range(min(LEADING, starts[topic + 1] - starts[topic])):
                    right = rank if leading[starts[topic] + rank] == terms[use] else right
                if right != NONE:
                    texts[topic, right] += 1
                    gap = spans[use, 0] - spans[before, 1]
                    if left != NONE and (gap == 1 or 3 <= gap <= len(" del ")):
                        pair = pairs[topic, left, right]
                        pair[0], pair[1], pair[2], pair[3] = pair[0] + 1, text, before, use
                left, before = right, use
    found, size = np.empty((len(texts) * LEADING, 9), np.int64), 0
    for topic in range(len(texts)):
        for left in range(LEADING):
            for right in range(LEADING):
                count, text, before, use = pairs[topic, left, right]
                one, other = texts[topic, left], texts[topic, right]
                if count >= 3 and 3 * count > max(2 * min(one, other), one, other):
                    row = found[size]
                    row[0], row[1], row[2], row[3] = count, topic, left, right
                    row[4], row[5], row[6] = text, spans[before, 0], spans[before, 1]
                    row[7], row[8] = spans[use, 0], spans[use, 1]
                    size += 1
                    break
    return found[:size]
