"""`summarize` on texts with and without times, and each post's theme."""

import json
import pickle

import msgspec
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import topictrace
from topictrace.demo.reviews import demo_reviews


@pytest.fixture(scope="module")
def reviews():
    reviews = pd.DataFrame(demo_reviews()).rename(columns={"review": "text"})
    return reviews[reviews["subject"] != ""].sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def of_texts(reviews):
    return topictrace.summarize(list(reviews["text"]), 5)


def themes(summary):
    return [row.theme for row in summary.assignments]


def test_each_text_has_the_theme_that_it_was_written_about(reviews, of_texts):
    table = of_texts.assignments.to_pandas().assign(subject=list(reviews["subject"]))
    assert list(table["text"]) == list(reviews["text"]) and table["created_at"].isna().all()
    themed = table.dropna(subset="theme")
    assert len(themed) > len(table) / 2
    assert adjusted_rand_score(themed["subject"], themed["theme"]) > 0.9
    assert list(of_texts.themes["posts"]) == list(np.bincount(themed["theme"]))
    assert all(row.label.startswith(of_texts.topics[row.theme].terms[0]) for row in of_texts.themes)
    with pytest.raises(topictrace.TopictraceError, match="no times"):
        of_texts.over_time()


@pytest.mark.parametrize("given", [iter, np.array, pd.Series, lambda t: pd.DataFrame({"text": t})])
def test_any_form_of_the_texts_gives_the_same_themes(reviews, of_texts, given):
    assert themes(topictrace.summarize(given(list(reviews["text"])), 5)) == themes(of_texts)


@pytest.mark.parametrize("first", ["See example.com", "Nice.Thanks", "*", "{sigh}", None, np.nan])
def test_a_text_is_not_taken_for_a_file_or_for_json(first):
    rows = topictrace.summarize([first, "fog on the pier", "", "pier in fog"]).assignments
    expected = first if isinstance(first, str) else None
    assert [row.text for row in rows] == [expected, "fog on the pier", None, "pier in fog"]


def test_a_list_of_files_is_still_files(tmp_path):
    (tmp_path / "my posts.csv").write_text("stars,text\n1,fog\n")
    assert topictrace.summarize([str(tmp_path / "my posts.csv")]).assignments[0].text == "fog"
    for names in (["absent posts.csv"], [str(tmp_path / "my posts.csv"), "more posts.csv"]):
        with pytest.raises(topictrace.TopictraceError, match="No such file"):
            topictrace.summarize(names)
    with pytest.raises(topictrace.TopictraceError, match="`summarize` needs no times"):
        topictrace.trace(["fog on the pier"])


def test_sizes_over_time_follow_the_calendar(reviews):
    summary = topictrace.summarize(reviews, 5, timezone="Asia/Tokyo")
    joined = reviews.assign(theme=summary.assignments["theme"])
    weeks = pd.to_datetime(joined["date"]).dt.to_period("W").dt.start_time
    weeks = weeks.dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC")
    sizes = summary.over_time("1w").to_pandas()
    found = sizes.pivot(index="window_start", columns="theme", values="posts")
    assert found.to_dict() == pd.crosstab(weeks, joined["theme"]).to_dict()
    totals = weeks.value_counts()[sizes["window_start"]].to_numpy()
    assert list(sizes["share"]) == pytest.approx(list(sizes["posts"] / totals))
    assert sum(row.posts for row in summary.over_time()) == joined["theme"].count()


def test_undated_posts_have_themes_and_no_place_in_time():
    dated = [{"text": f"fog on the {place}", "date": "2024-01-01"} for place in ("pier", "quay")]
    summary = topictrace.summarize([*dated, {"text": "fog at sea"}], 1)
    assert (themes(summary), summary.window_start) == ([0, 0, 0], "2024-01-01T00:00:00Z")
    assert [row.posts for row in summary.over_time("1d")] == [2]


def test_it_is_still_the_summary_s_record(of_texts):
    again = pickle.loads(pickle.dumps(of_texts))
    assert again == of_texts == of_texts.record and themes(again) == themes(of_texts)
    assert msgspec.json.encode(of_texts) == msgspec.json.encode(of_texts.record)


def test_the_command_writes_each_post_s_theme(reviews, of_texts, shell, tmp_path):
    reviews[["stars", "text"]].to_csv(tmp_path / "undated.csv", index=False)
    reviews.to_csv(tmp_path / "dated.csv", index=False)
    (tmp_path / "lines.txt").write_text("\n".join(reviews["text"]))
    assert themes(topictrace.summarize(tmp_path / "lines.txt", 5)) == themes(of_texts)
    assert "over time" not in shell("topictrace summarize undated.csv --topics 5 -o a")
    found = pd.read_csv(tmp_path / "a" / "post_themes.csv", dtype={"theme": "Int64"})
    assert found["theme"].equals(of_texts.assignments["theme"])

    shell("topictrace summarize dated.csv --topics 5 --window 1mo --stop-words Fees -o b")
    sizes = pd.read_csv(tmp_path / "b" / "theme_sizes.csv")
    assert [*sizes["window_start"].unique()] == [f"2024-0{n}-01T00:00:00Z" for n in (4, 5, 6)]
    summary = json.loads((tmp_path / "b" / "summaries.jsonl").read_text())
    assert "fee" in {term for topic in of_texts.topics for term in topic.terms}
    assert "fee" not in {term for topic in summary["topics"] for term in topic["terms"]}


@pytest.mark.parametrize("stop_words", ["Password,fees", {"#password", "FEE"}])
def test_stop_words_leave_stories_and_themes(reviews, stop_words):
    def terms(**options):
        result = topictrace.trace(reviews, "1d", **options)
        themes = [theme for summary in result.summaries for theme in summary.topics]
        themes += topictrace.summarize(reviews, 5, **options).topics
        return [
            {t.lower() for each in found for t in each.terms} for found in (result.topics, themes)
        ]

    assert all({"password", "fee"} <= found for found in terms())
    for found in terms(stop_words=stop_words):
        assert "update" in found and found.isdisjoint({"password", "fee"})
