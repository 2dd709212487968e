"""From posts to terms. docs/tagger.md gives the rules.

characters → links → unspaced → tokenizer → lexicon → language → linear or spacy_tagger → selection
"""

from collections.abc import Iterable

from topictrace_core.errors import TopictraceError
from topictrace_core.terms.selection import MAX_TERMS
from topictrace_core.terms.tagger import BuiltinTagger, Tagger, key_of, keys_of

__all__ = ["MAX_TERMS", "Tagger", "key_of", "keys_of", "load_tagger"]


def load_tagger(name: str = "builtin", stop_words: Iterable[str] = ()) -> Tagger:
    """The tagger called "builtin", or "spacy:" and a spaCy pipeline's name or folder."""
    tagger = _named(name)
    if words := [word for word in stop_words if word.strip()]:
        tagger.leave_out(words)
    return tagger


def _named(name: str) -> Tagger:
    if name == "builtin":
        return BuiltinTagger()
    library, _, pipeline = name.partition(":")
    if library != "spacy" or not pipeline:
        raise TopictraceError(f"There is no tagger {name!r}: use builtin or spacy:MODEL.")
    from topictrace_core.terms.spacy_tagger import SpacyTagger

    return SpacyTagger(pipeline)
