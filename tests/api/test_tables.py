"""`result.posts` and `result.stories`, from every kind of input and back from a folder."""

import csv
import json
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import topictrace
from topictrace.report import export_csv

FIXED = ["id", "created_at", "text", "author", "topic", "label"]


def trace(posts, **options):
    return topictrace.trace(posts, "10m", summaries=False, **options)


def topics(result):
    return [row.topic for row in result.posts]


def sheet(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def frame(posts):
    """Shuffled, with one post a moment, so that ids cannot change the order of tracing."""
    frame = pd.DataFrame(posts[:2500]).drop_duplicates("created_at")
    return frame.sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def expected(frame):
    """Each row's topic, by way of the assignments and the ids."""
    by_id = {each.post: each.topic for each in trace(frame).assignments}
    assert len(set(by_id.values())) > 3
    return [by_id[id] for id in frame["id"]]


@pytest.mark.parametrize(
    "change",
    [
        lambda f: f,
        lambda f: f.drop(columns="id"),
        lambda f: f.assign(id=np.arange(len(f)) + 2**60),
        lambda f: f.assign(id=np.arange(len(f)) % 7),
        lambda f: f.assign(id="same"),
        lambda f: f.set_axis(["a", "b"] * (len(f) // 2) + ["c"] * (len(f) % 2)),
        lambda f: f.set_index("id"),
        lambda f: f.set_index(["author", "created_at"]),
    ],
    ids=["ids", "none", "integers", "repeated", "one id", "repeated index", "id index", "levels"],
)
def test_posts_line_up_with_the_frame(frame, expected, change):
    given = change(frame)
    result = trace(given)
    table = result.posts.to_pandas()
    assert list(table.columns[:6]) == FIXED
    assert table.index.equals(given.index) and table.index.names == given.index.names
    assert list(table["text"]) == list(frame["text"])
    assert list(table["created_at"]) == list(pd.to_datetime(frame["created_at"], format="ISO8601"))
    assert topics(result) == expected
    joined = given.assign(topic=result.posts["topic"])
    assert list(joined["topic"].fillna("")) == [topic or "" for topic in expected]
    assert result.posts[5:9].to_pandas().index.equals(given.index[5:9])


@pytest.mark.parametrize("kind", ["int64", "Int64", "float64", "str"])
def test_ids_keep_their_type_so_that_a_merge_works(frame, kind):
    given = frame.assign(stars=3, id=np.arange(len(frame))).astype({"id": kind})
    merged = given.merge(trace(given).posts[["id", "text"]], on="id", validate="1:1")
    assert list(merged["text_y"]) == list(given["text"])


@pytest.mark.parametrize("ids", [True, False])
def test_a_repeated_row_has_a_row_and_its_topic(frame, ids):
    twice = pd.concat([frame, frame[:300]]).drop(columns=[] if ids else "id")
    result = trace(twice)
    assert topics(result)[-300:] == topics(result)[:300] != [None] * 300
    assert {row.id for row in result.posts} == {each.post for each in result.assignments}


def test_a_post_in_two_groups_has_the_topic_of_each(frame):
    result = trace(pd.concat([frame.assign(desk="b"), frame.assign(desk="a")]), group_by="desk")
    groups = {story.topic: story.group for story in result.stories}
    halves = topics(result)[: len(frame)], topics(result)[len(frame) :]
    assert [{groups[topic] for topic in half if topic} for half in halves] == [{"b"}, {"a"}]


def test_unused_rows_keep_their_places(frame):
    given = frame.assign(lang="en")
    given.iloc[3, given.columns.get_loc("text")] = None
    given.iloc[5, given.columns.get_loc("lang")] = "fr"
    given.iloc[1] = None
    rows = trace(given, lang="en").posts
    unused = {at: row.status for at, row in enumerate(rows) if row.status != "accepted"}
    assert unused.pop(1) and unused == {3: "rejected", 5: "skipped"}
    assert (rows[3].topic, rows[5].created_at, len(rows)) == (None, None, len(frame))
    assert [row.text for row in rows[6:]] == list(frame["text"][6:])


def test_files_give_their_rows_in_order_and_without_deleted_text(tmp_path):
    def post(id, minute):
        return {"id": id, "created_at": f"2024-01-01T00:0{minute}:00Z", "text": f"fog {id}"}

    notice = {"delete": {"status": {"id": "b"}, "timestamp_ms": "1704067700000"}}
    lines = [post("a", 5), post("b", 1), [post("c", 3), post("d", 2)], notice]
    (tmp_path / "1.jsonl").write_text("\n".join(map(json.dumps, lines)) + "\n{broken\n")
    (tmp_path / "2.csv").write_text(
        "id,date,text\ne,2024-01-01,fog e\nf,,,,x\ng,2024-01-01,fog g\n"
    )
    rows = trace([tmp_path / "1.jsonl", tmp_path / "2.csv"]).posts
    assert [row.text or row.status for row in rows] == [
        "fog a", "deleted", "fog c", "fog d", "skipped", "rejected", "fog e", "rejected", "fog g",
    ]  # fmt: skip


def test_stories_agree_with_the_topics_and_the_posts(result):
    records, stories = result.topics.to_pandas(), result.stories.to_pandas().set_index("topic")
    by_story = records.groupby("topic")
    peaks = records.loc[by_story["posts"].idxmax()].set_index("topic")
    assert stories["posts"].is_monotonic_decreasing
    assert stories["posts"].to_dict() == Counter(filter(None, topics(result)))
    assert stories["first_seen"].to_dict() == by_story["since"].min().to_dict()
    assert stories["last_seen"].to_dict() == by_story["window_end"].max().to_dict()
    assert stories["peak_at"].to_dict() == peaks["window_start"].to_dict()
    assert stories["peak_posts"].to_dict() == peaks["posts"].to_dict()
    assert stories["headline"].to_dict() == {
        topic: peak.headline or peak.label for topic, peak in peaks.iterrows()
    }
    assert (stories["headline"] != stories["label"]).any()
    assert {row.topic: row.label for row in result.posts if row.topic} == peaks["label"].to_dict()
    family = {(old, t.topic) for t in result.topics for old in t.parents if old != t.topic}
    assert {(old, row.topic) for row in result.stories for old in row.parents} == family != set()
    assert stories["alerts"].sum() == sum(len(alert.topics) for alert in result.alerts) > 0


def test_the_tables_survive_pickling(frame):
    result = trace(frame)
    assert pickle.loads(pickle.dumps(result)).posts.to_pandas().equals(result.posts.to_pandas())


def test_a_saved_run_reads_its_file_again_for_its_posts(frame, expected, shell, tmp_path):
    frame.drop(columns="id").to_csv(tmp_path / "posts.csv", index=False)
    before = (tmp_path / "posts.csv").read_bytes()
    shell("topictrace run posts.csv --window 10m --assignments -o out; topictrace report out --csv")
    rows = sheet(tmp_path / "out" / "posts.csv")
    assert [row["text"].removeprefix("'") for row in rows] == list(frame["text"])
    assert [row["topic"] or None for row in rows] == expected
    sizes = {row["topic"]: int(row["posts"]) for row in sheet(tmp_path / "out" / "stories.csv")}
    assert sizes == Counter(filter(None, expected))

    assert "posts.csv" not in shell("topictrace report out --csv .")
    assert (tmp_path / "posts.csv").read_bytes() == before


def test_a_run_whose_file_has_changed_gives_ids_alone(frame, expected, tmp_path, caplog):
    frame.to_csv(tmp_path / "a.csv")
    trace(tmp_path / "a.csv").save(tmp_path / "out")
    assert topics(topictrace.load(tmp_path / "out")) == expected

    frame.assign(id=frame["id"] + "0x").to_csv(tmp_path / "a.csv")
    rows = topictrace.load(tmp_path / "out").posts
    assert {row.id: row.topic for row in rows} == dict(zip(frame["id"], expected, strict=True))
    assert {row.text for row in rows} == {None}
    assert "ids and no texts" in caplog.text

    (tmp_path / "out" / "assignments.jsonl").unlink()
    with pytest.raises(topictrace.TopictraceError, match="--assignments"):
        topics(topictrace.load(tmp_path / "out"))


def test_a_folder_never_guesses_between_posts_that_share_an_id(frame, expected, tmp_path, caplog):
    frame.assign(id=np.arange(len(frame)) % 200).to_csv(tmp_path / "a.csv")
    trace(tmp_path / "a.csv").save(tmp_path / "out")
    found = topics(topictrace.load(tmp_path / "out"))
    assert all(own in (right, None) for own, right in zip(found, expected, strict=True))
    assert any(found) and "share an id and a window" in caplog.text


def test_a_result_exports_its_posts_safely(tmp_path):
    result = trace([{"text": "=1+1", "author": "@ana", "date": "2024-01-01"}])
    paths = export_csv(result, tmp_path)
    assert [path.stem for path in paths] == ["topics", "alerts", "stories", "posts"]
    assert [(row["text"], row["author"]) for row in sheet(paths[-1])] == [("'=1+1", "'@ana")]
    assert export_csv(result, tmp_path) == paths
