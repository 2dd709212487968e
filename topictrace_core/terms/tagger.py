"""The stages in their order, and the built-in tagger."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from topictrace_core.batch import Batch
from topictrace_core.jit import Array
from topictrace_core.posts import Post
from topictrace_core.terms import lexicon, linear, selection
from topictrace_core.terms.characters import Text, fold
from topictrace_core.terms.language import ENGLISH_LANGUAGE, mark_stop_words
from topictrace_core.terms.links import erase_links
from topictrace_core.terms.model import Model, shipped_model
from topictrace_core.terms.stop_words import StopWords, inflections
from topictrace_core.terms.tokenizer import tokenize
from topictrace_core.terms.tokens import WORD
from topictrace_core.terms.unspaced import separate_words

CHUNK = 1 << 15  # characters at a time, so that working arrays fit the processor's cache


class Reading(NamedTuple):
    """Texts as tokens. Text `i` has the tokens `offsets[i]:offsets[i + 1]`."""

    text: Text
    tokens: Array
    offsets: Array
    languages: Array  # uint8 a text

    @property
    def english(self) -> Array:
        return np.asarray(self.languages == ENGLISH_LANGUAGE)


def read(text: Text, model: Model) -> Reading:
    """All that comes before tagging."""
    erase_links(text.codes)
    separate_words(text.codes)
    tokens, offsets = tokenize(text)
    lexicon.look_up(text.codes, tokens, model.lexicon, model.lemmas)
    return Reading(text, tokens, offsets, mark_stop_words(text.codes, tokens, offsets))


class Tagger(ABC):
    """Finds the terms of posts. Taggers differ in their tags, and share all other rules."""

    def __init__(self) -> None:
        self.model = shipped_model()
        self._stop_words: StopWords | None = None

    def leave_out(self, words: Sequence[str]) -> None:
        """Take these words and phrases as stop words too."""
        _, tokens, offsets, _ = self.tag([word.strip() for word in words])
        sizes = np.diff(offsets)
        lemmas = tokens[offsets[:-1][sizes == 1]]  # a pipeline may have its own
        forms = (form for word in words for form in inflections(word.strip()))
        keys = [*keys_of(forms).view(np.uint64), *lemmas["key"][lemmas["form"] == WORD]]
        self._stop_words = StopWords(words, keys, max(selection.LONGEST_NAME, *sizes), self.model)

    @abstractmethod
    def tag(self, texts: list[str]) -> Reading:
        """The texts' tokens, each with its `tag` and `entity`."""

    def extract(self, posts: list[Post]) -> Batch:
        texts = [post.text for post in posts]
        ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
        batches, start = [], 0
        while start < len(posts):
            stop = int(ends.searchsorted(ends[start] + CHUNK))
            batches.append(self._extract(posts[start:stop], texts[start:stop]))
            start = stop
        return Batch.join(batches)

    def _extract(self, posts: list[Post], texts: list[str]) -> Batch:
        text, tokens, offsets, languages = self.tag(texts)
        fingerprints, wordings = lexicon.fingerprints(text.codes, tokens, offsets)
        if self._stop_words:
            self._stop_words.erase(text.codes, tokens, offsets)
        names = selection.choose_kinds(text.codes, tokens, offsets)
        name_keys = lexicon.keys(text.codes, *names, self.model.lexicon, self.model.lemmas)
        terms = selection.collect(tokens, offsets, name_keys, text.origins)
        return Batch(posts, fingerprints, *terms, wordings, languages)


class BuiltinTagger(Tagger):
    def tag(self, texts: list[str]) -> Reading:
        reading = read(fold(texts, self.model.characters), self.model)
        (text, tokens, offsets, _), english = reading, reading.english
        linear.tag_by_capitals(text.codes, tokens, offsets, english)
        rows, features = linear.features(text.codes, tokens, offsets, english)
        linear.tag_by_model(tokens, rows, features, self.model.weights)
        return reading


def keys_of(terms: Iterable[str]) -> Array:
    """The int64 keys of terms as a person would type them."""
    model = shipped_model()
    codes, _, bounds = fold([term.strip() for term in terms], model.characters)
    keys = lexicon.keys(codes, bounds[:-1], bounds[1:] - 1, model.lexicon, model.lemmas)
    return keys.view(np.int64)


def key_of(term: str) -> int:
    """
    >>> key_of("Boston Marathon") == key_of("#bostonmarathon")
    True
    """
    return int(keys_of([term])[0])
