"""The record, as a reader gets it."""

import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace
from threadpoolctl import threadpool_info

from tests.summaries.planted import batch_of, job_of, planted, summary_of, topic_of
from topictrace_core.summaries import SummarySettings, summarize, summarize_posts
from topictrace_core.summaries.documents import read_documents
from topictrace_core.summaries.noise import find_noise

REMOVERS = ["vote", "row-sum", "cosine-dbscan", "consensus-dbscan", "none"]


@pytest.mark.parametrize("remover", ["vote", "cosine-dbscan", "consensus-dbscan"])
def test_chatter_is_removed_and_topics_are_not(remover):
    texts = planted(6, 200, chatter=300)
    documents = read_documents(batch_of(texts), "salient")
    chatter = np.array([topic_of(texts[row]) is None for row in documents.posts])
    noise = find_noise(documents.tfidf, remover)
    assert noise[chatter].mean() > 0.4
    assert noise[~chatter].mean() < 0.05


def test_each_remover_can_be_chosen():
    texts = planted(6, 60, chatter=200)
    noise = [summary_of(texts, noise=remover).noise for remover in REMOVERS]
    assert len(set(noise)) == len(REMOVERS)
    assert noise[-1] == 0


def test_one_post_copied_2000_times_is_no_topic():
    summary = summary_of(planted(4, 80) + ["quidditch world cup"] * 2000)
    assert (summary.duplicates, summary.k) == (1999, 4)
    assert not any("quidditch" in topic.terms for topic in summary.topics)


def test_each_post_has_its_theme_and_so_have_its_copies():
    texts = planted(4, 60, chatter=60)
    reordered = [" ".join(reversed(text.split())) for text in texts]
    job = job_of(["!", *texts, *texts, *reordered])
    summary, themes = summarize_posts(job, SummarySettings(noise="none"))
    originals, *copies = themes[1:].reshape(3, -1).tolist()
    assert themes[0] == -1 and copies == [originals, originals]
    sizes = Counter(originals)
    del sizes[-1]
    assert sizes == {place: topic.posts for place, topic in enumerate(summary.topics)}
    right = [
        theme >= 0 and topic_of(summary.topics[theme].terms[0]) == topic_of(text)
        for text, theme in zip(texts, originals, strict=True)
        if topic_of(text) is not None
    ]
    assert np.mean(right) > 0.9


def test_noise_has_a_theme_if_it_holds_two_of_its_terms():
    texts = planted(3, 150) + planted(1, 30, seed=1) + planted(0, 0, chatter=100)
    summary, themes = summarize_posts(job_of(texts), SummarySettings(noise="row-sum", topics=3))
    documents = read_documents(batch_of(texts), "salient")
    noise = documents.posts[find_noise(documents.tfidf, "row-sum")]
    for post in noise:
        held = [len(set(texts[post].split()) & set(topic.terms)) for topic in summary.topics]
        assert held[themes[post]] >= 2 if themes[post] >= 0 else max(held) < 2
    assert 0 < (themes[noise] >= 0).sum() < len(noise)
    assert sum(topic.posts for topic in summary.topics) <= len(texts) - len(noise)


def test_the_sentence_is_the_post_that_holds_the_most_terms():
    texts = planted(5, 60)
    summary = summary_of(texts, noise="none", terms=7)
    assert len(summary.topics) == 5
    for topic in summary.topics:
        held = [len(set(text.split()) & set(topic.terms)) for text in texts]
        position = int(topic.post.removeprefix("0-"))
        assert (len(topic.terms), topic.sentence) == (7, texts[position])
        assert held[position] == max(held)


def test_a_post_that_holds_every_term_speaks_for_one_topic_only():
    stuffed = " ".join(f"t{topic}w{word}" for topic in range(4) for word in range(12))
    summary = summary_of([stuffed, *planted(4, 60)], noise="none", topics=4)
    assert [topic.sentence for topic in summary.topics].count(stuffed) == 1


def test_word_clouds_count_the_posts_of_each_cluster():
    texts = planted(3, 100)
    summary = summary_of(texts, noise="none")
    assert [cloud.posts for cloud in summary.clusters] == [100] * 3
    for cloud in summary.clusters:
        topic = topic_of(next(iter(cloud.counts)))
        counts = Counter(w for text in texts if topic_of(text) == topic for w in set(text.split()))
        assert cloud.counts == {word: counts[word] for word in cloud.counts}
        assert list(cloud.counts.values()) == sorted(counts.values(), reverse=True)[:30]


def test_topics_link_to_the_traced_topics_that_they_cover():
    texts = planted(4, 100)

    def traced(number, text):
        halves = "early" if number < 250 else "late"
        return {0: halves, 1: "broad", 2: "broad"}.get(topic_of(text))

    names = [traced(number, text) for number, text in enumerate(texts)]
    for topic in range(4):  # a traced topic that is spread thinly over all four
        for number in [n for n, text in enumerate(texts) if topic_of(text) == topic][:5]:
            names[number] = "scattered"
    job = replace(job_of(texts), topic_of=names)
    summary = summarize(job, SummarySettings(noise="none"))
    links = {topic_of(topic.terms[0]): topic.traced for topic in summary.topics}
    assert links == {0: ["early", "late"], 1: ["broad"], 2: ["broad"], 3: []}


def test_a_traced_topic_of_three_posts_does_not_stand_for_a_hundred():
    job = replace(job_of(planted(3, 100)), topic_of=["tiny"] * 3 + [None] * 297)
    summary = summarize(job, SummarySettings(noise="none"))
    assert [topic.traced for topic in summary.topics] == [[], [], []]


def test_one_term_in_common_makes_no_link():
    texts = planted(3, 100)
    others = [f"t0w0 other{number}" for number in range(3)] + ["t0w0 other0 other1 other2"]
    job = replace(job_of(texts + others), topic_of=[None] * len(texts) + ["unrelated"] * 4)
    summary = summarize(job, SummarySettings(noise="none", topics=3))
    assert sum(topic.posts for topic in summary.topics) > len(texts)
    assert [topic.traced for topic in summary.topics] == [[], [], []]


def test_no_posts():
    summary = summary_of([])
    assert (summary.posts, summary.k, summary.topics, summary.eigenvalues) == (0, 0, [], [])


@pytest.mark.parametrize("copies", [1, 500])
def test_one_text_is_one_topic(copies):
    summary = summary_of(["bridge closed"] * copies, topics=5)
    [topic] = summary.topics
    assert (summary.k, summary.duplicates) == (1, copies - 1)
    assert (set(topic.terms), topic.sentence) == ({"bridge", "closed"}, "bridge closed")


@pytest.mark.parametrize("remover", REMOVERS)
def test_posts_that_differ_by_a_serial_number_are_one_topic(remover):
    summary = summary_of([f"win a prize n{number}" for number in range(300)], noise=remover)
    [topic] = summary.topics
    assert (summary.k, set(topic.terms)) == (1, {"win", "a", "prize"})


@pytest.mark.parametrize("size", [10, 100])
def test_posts_with_no_word_in_common_are_all_noise(size):
    summary = summary_of([f"a{number} b{number}" for number in range(size)])
    assert (summary.noise, summary.k, summary.topics) == (size, 0, [])


def test_one_shared_word_is_one_topic():
    texts = [f"a{number} b{number}" for number in range(30)] + ["ferry late", "ferry early"]
    [topic] = summary_of(texts).topics
    assert (topic.terms, topic.posts) == (["ferry"], 2)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    size=st.integers(0, 120),
    vocabulary=st.sampled_from([1, 3, 8, 50, 5000]),
    length=st.integers(1, 6),
    chosen=st.fixed_dictionaries(
        {
            "topics": st.sampled_from([None, None, 1, 7, 200]),
            "noise": st.sampled_from(REMOVERS),
            "laplacian": st.sampled_from(["normalised", "plain"]),
            "nmf": st.sampled_from(["acls", "als", "multiplicative"]),
            "weighting": st.sampled_from(["salient", "plain"]),
        }
    ),
)
@pytest.mark.filterwarnings("error")
def test_any_small_input_gives_a_summary_that_adds_up(size, vocabulary, length, chosen):
    rng = np.random.default_rng(size)
    words = (rng.integers(vocabulary, size=rng.integers(length + 1)) for _ in range(size))
    texts = [" ".join(f"w{word}" for word in post) for post in words]
    summary = summary_of(texts, **chosen)
    kept = summary.posts - summary.duplicates - summary.noise
    assert sum(cloud.posts for cloud in summary.clusters) == kept
    assert sum(topic.posts for topic in summary.topics) <= kept
    assert bool(kept) <= len(summary.topics) <= summary.k <= kept
    assert summary.eigenvalues == sorted(summary.eigenvalues)
    for topic in summary.topics:
        assert set(topic.terms) & set(topic.sentence.split())


def test_summaries_made_side_by_side_are_the_same_and_leave_blas_as_it_was():
    texts, before = planted(8, 100, chatter=300), threadpool_info()
    with ThreadPoolExecutor(4) as threads:
        summaries = list(threads.map(summary_of, [texts] * 8))
    assert summaries == [summary_of(texts)] * 8
    assert threadpool_info() == before


def test_the_command_gives_the_same_bytes_in_every_process(tmp_path):
    source = tmp_path / "posts.jsonl"
    posts = (
        {"id": str(number), "created_at": "2024-01-01T00:00:00Z", "text": text}
        for number, text in enumerate(planted(5, 80, chatter=100))
    )
    source.write_text("\n".join(map(json.dumps, posts)))
    results = []
    for seed in "12":
        command = ["summarize", source, "--topics", "5", "--no-report", "--out", tmp_path / seed]
        environment = {**os.environ, "PYTHONHASHSEED": seed, "OPENBLAS_NUM_THREADS": seed}
        subprocess.run([sys.executable, "-m", "topictrace", *command], env=environment, check=True)
        results.append((tmp_path / seed / "summaries.jsonl").read_bytes())
    assert results[0] == results[1]
    topics = json.loads(results[0])["topics"]
    assert {topic_of(topic["sentence"]) for topic in topics} == set(range(5))
