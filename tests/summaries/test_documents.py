"""From posts to rows, with the real tagger where words matter."""

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.dense_summaries import unit_rows
from tests.summaries.planted import batch_of, planted
from topictrace_core.posts import Post
from topictrace_core.summaries import SummaryJob, SummarySettings, summarize
from topictrace_core.summaries.documents import read_documents
from topictrace_core.terms import load_tagger


def tagged_summary(texts, **settings):
    batch = load_tagger().extract([Post(0, str(number), text) for number, text in enumerate(texts)])
    return summarize(SummaryJob.of_batch(batch), SummarySettings(**settings))


def test_plain_weights_give_the_cosines_of_scikit_learns_tf_idf():
    texts = planted(4, 30, chatter=40)
    documents = read_documents(batch_of(texts), "plain")
    ours = unit_rows(documents.tfidf)
    theirs = TfidfVectorizer(binary=True).fit_transform(texts[row] for row in documents.posts)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-6)


def test_columns_are_the_shared_stems_from_the_rarest_up():
    tfidf = read_documents(batch_of(planted(4, 30, chatter=40)), "salient").tfidf
    holders = np.bincount(tfidf.indices)
    assert holders[0] == 2
    assert (np.diff(holders) >= 0).all()


def test_salience_keeps_short_posts_from_being_each_others_best_match():
    texts = ["love cats", "love dogs", "flood river bridge town", "flood river bridge city"]
    texts += [f"cats dogs town city w{number}" for number in range(4)]

    def short_over_long(weighting):
        rows = unit_rows(read_documents(batch_of(texts), weighting).tfidf)
        cosines = (rows @ rows.T).toarray()
        return cosines[0, 1] / cosines[2, 3]

    assert short_over_long("salient") < 0.7 * short_over_long("plain")


def test_retweets_and_posts_with_the_same_stems_are_duplicates():
    summary = tagged_summary(
        [
            "Volunteers rescue horses",
            "RT @farmer: Volunteers rescue horses",
            "volunteers rescue horses!! https://example.org/1",
            "The horse is rescued by a volunteer",
            "Volunteers rescue cattle",
        ]
    )
    assert (summary.posts, summary.duplicates, summary.noise) == (5, 3, 0)


def test_words_of_one_stem_are_shown_in_their_commonest_form_and_stop_words_not_at_all():
    texts = [f"the evacuation of the {place}" for place in ("school", "harbour", "stadium")]
    [topic] = tagged_summary([*texts, "they evacuated the library"]).topics
    assert (topic.terms, topic.posts) == (["evacuation"], 4)


def test_a_name_is_not_listed_beside_its_own_words():
    texts = [f"Tremor in Costa Rica shakes the {thing}" for thing in ("coast", "roads", "hotels")]
    [topic] = tagged_summary([*texts, "#CostaRica tremor", "#CostaRica shakes"]).topics
    assert {"Costa", "Rica", "#CostaRica"} <= set(topic.terms)
    assert "Costa Rica" not in topic.terms


@pytest.mark.parametrize("text", ["", "😀 !!!", "https://example.org/a", "and the of it"])
def test_posts_without_usable_words_have_no_topics(text):
    summary = tagged_summary([text] * 50)
    assert (summary.posts, summary.duplicates, summary.noise) == (50, 49, 1)
    assert (summary.k, summary.topics, summary.clusters) == (0, [], [])
