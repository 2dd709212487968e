"""The walkthrough in Python, and what a notebook shows of a result."""

import io
import re

import pandas as pd
import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

import topictrace
from tests.api.test_docs import blocks
from tests.report.conftest import browser  # noqa: F401
from topictrace.demo.reviews import demo_reviews


def test_the_walkthrough_finds_what_the_reviews_are_about(shell, tmp_path, monkeypatch):
    shell(*blocks("reviews.md", "sh"))
    monkeypatch.chdir(tmp_path)
    session = {}
    for block in blocks("reviews.md", "python"):
        exec(block, session)

    written = pd.DataFrame(demo_reviews())
    joined = pd.read_csv("reviews-with-stories.csv")
    assert list(joined["review_id"]) == list(written["review_id"])
    subjects = {"Login broken": "login", "Booking fee": "fares", "Dark mode": "dark mode"}
    found = joined["topic"].map(session["names"]).map(subjects)
    for subject in subjects.values():
        ours, right = found == subject, written["subject"] == subject
        assert (ours & right).sum() > 0.7 * (ours | right).sum()
    lanes = {label.get_text() for label in session["figure"].axes[0].get_yticklabels()}
    assert lanes >= subjects.keys() and imread("reviews.png").std() > 0.05

    finer = topictrace.trace(session["reviews"], "1d", **session["options"])
    assert len(finer.stories) > 2 * len(session["result"].stories)
    assert session["weekly"]["posts"].sum() == session["joined"]["theme"].count() > 1000


def test_a_result_shows_its_report(result, browser):  # noqa: F811
    with browser.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(f"<h1>A notebook</h1>{result._repr_html_()}")
        report = page.frame_locator("iframe").locator("body")
        expect(report).to_contain_text(
            re.compile("ferry", re.I), use_inner_text=True, timeout=60_000
        )
        assert not errors


@pytest.mark.parametrize("window", ["1w", "1mo"])
def test_a_figure_tells_time_by_the_run_s_calendar(window):
    options = {"text_field": "review", "timezone": "Asia/Tokyo", "summaries": False}
    axes = topictrace.trace(demo_reviews(), window, **options).plot().axes[0]
    ticks = {label.get_text().split("\n")[1]: label for label in axes.get_xticklabels()}
    assert ticks["1 Apr"].get_position()[0] == 0
    if window == "1mo":
        assert [ticks[day].get_position()[0] for day in ("1 May", "1 Jun")] == [1, 2]
    else:
        assert {pd.Timestamp(f"{day} 2024").day_name() for day in ticks} == {"Monday"}


def test_a_figure_and_a_table_show_themselves(result):
    assert imread(io.BytesIO(result.plot(stories=3)._repr_png_())).std() > 0.05
    shown = topictrace.trace(
        [{"text": "<b>fog</b>", "date": "2024-01-01"}] * 30
    ).posts._repr_html_()
    assert "&lt;b&gt;fog" in shown and "<b>" not in shown and "of 30 rows" in shown
