"""`spacy:MODEL`, on real pipelines whose tags come from rules, so that no model is needed."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy

from tests.terms.support import TOPICAL, by_post, extract, terms
from tests.terms.test_any_text import strange_texts
from topictrace_core.errors import TopictraceError
from topictrace_core.terms import key_of, load_tagger


def tagger_of(folder, language, attributes, entities=()):
    nlp = spacy.blank(language)
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{}]], {"POS": "X"})
    for word, values in attributes.items():
        ruler.add([[{"LOWER": word}]], values)
    if entities:
        patterns = [{"label": label, "pattern": name} for name, label in entities]
        nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.to_disk(folder)
    return load_tagger(f"spacy:{folder}")


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    attributes = {"quickly": {"POS": "NOUN"}, "floods": {"POS": "NOUN"}}
    entities = [("Bank of England", "ORG"), ("Next Tuesday", "DATE")]
    return tagger_of(tmp_path_factory.mktemp("en"), "en", attributes, entities)


def test_the_pipeline_s_tags_and_entities_decide(english):
    text = "RT @a: 🔥 &amp; the river quickly reached the Bank of England #wet Next Tuesday http://t.co/a"
    assert terms(text, TOPICAL, english) == ["quickly", "Bank of England", "#wet"]


def test_keys_and_fingerprints_are_the_built_in_tagger_s(english):
    theirs, ours = (extract(["RT @a: the Floods"], tagger) for tagger in (english, None))
    assert by_post(theirs) == by_post(ours)


def test_another_language_s_pipeline_gives_lemmas(tmp_path):
    tagger = tagger_of(tmp_path, "ru", {"пожара": {"POS": "NOUN", "LEMMA": "пожар"}})
    assert extract(["после пожара"], tagger).keys.tolist() == [key_of("пожар")]


def test_the_user_s_stop_words_go_by_the_pipeline_s_lemmas(tmp_path):
    house = {"POS": "NOUN", "LEMMA": "Haus"}
    tagger_of(tmp_path, "de", {"häuser": house, "hauses": house})
    tagger = load_tagger(f"spacy:{tmp_path}", ["Häuser"])
    assert terms("Das Dach des Hauses, ein Haus und die #Häuser", tagger=tagger) == ["Dach"]


def test_terms_depend_on_the_post_alone_whatever_the_thread(english):
    texts = strange_texts(300)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: by_post(extract([text], english))[0], texts))
    assert by_post(extract(texts, english)) == alone


def test_a_very_long_post_keeps_its_terms(english):
    text = "floods " + "!?" * 50_000 + " #wet"
    assert terms(text, TOPICAL, english) == ["floods", "#wet"]


def test_spacy_s_vocabulary_does_not_grow(english):
    before = len(english._nlp.vocab.strings)
    extract([f"word{number}" for number in range(1000)], english)
    assert len(english._nlp.vocab.strings) == before


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("spacy:xx_no_such_sm", "python -m spacy download xx_no_such_sm"),
        ("spacy:no/such/folder", "cannot load the model no/such/folder"),
        ("spacy:json", "spacy download json"),
        ("spacy:numpy", "cannot load the model numpy"),
        ("spacy:", "use builtin or spacy:MODEL"),
        ("nltk", "use builtin or spacy:MODEL"),
    ],
)
def test_a_tagger_that_is_not_there_says_what_to_do(name, message):
    with pytest.raises(TopictraceError, match=message):
        load_tagger(name)


def test_without_spacy_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(TopictraceError, match="pip install 'spacy"):
        load_tagger("spacy:en_core_web_sm")
