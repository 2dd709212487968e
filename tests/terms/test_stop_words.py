import pytest

from tests.terms.support import by_post, extract, terms
from topictrace_core.terms import load_tagger


@pytest.mark.parametrize(
    ("words", "text", "left"),
    [
        ("app", "The APP and other Apps ruin my #app battery, says @App", "ruin|battery"),
        ("Crashes", "It crashed, keeps crashing, one more crash", "keeps"),
        ("#threads", "A thread about Threads and pins", "pins"),
        ("cafe", "The café has cake", "cake"),
        ("social media", "The social media ban hit a social club", "ban|hit|social|club"),
        ("e-mail", "My e-mail and email and post", "post"),
        ("#bostonmarathon", "Rain at the Boston Marathon #BostonMarathon", "Rain"),
        ("Boston Marathon", "Rain in Boston #bostonmarathon", "Rain|Boston"),
        ("boston", "Rain at the Boston Marathon", "Rain|Marathon"),
        ("threads,app", "#ThreadsApp #ThreadsDown", "#ThreadsDown"),
        ("glitch,new", "Glitching news", "news"),
        ("метеорит", "Осколки метеорита", "Осколки"),
        ("疫情防控", "武汉疫情防控指挥部", "武汉|指挥部"),
        ("app", "An apple appears", "apple|appears"),
        ("!, ,#,🙂", "Fog! 🙂", "Fog"),
    ],
)
def test_a_stop_word_is_no_term_however_it_is_written(words, text, left):
    assert terms(text, tagger=load_tagger("builtin", words.split(","))) == left.split("|")


def test_other_terms_and_fingerprints_stay():
    texts = ["", "Fog is social", "Media day at the pier", "#FogAlert in New York", "an app"]
    plain = by_post(extract(texts))
    stopped = by_post(extract(texts, load_tagger("builtin", ["social media", "app"])))
    assert stopped[:-1] == plain[:-1]
    assert stopped[-1] == [plain[-1][0], [], [], []] != plain[-1]
    assert len(extract([""], load_tagger("builtin", ["app"]))) == 1
