"""Search, times, groups and themes: where a page could mislead."""

from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from tests.report.reading import lanes, point, ticks
from tests.report.runs import HOUR, START, harbour, moved, output, quotes, summary, topic
from topictrace_core.output import WindowStats


def test_search_takes_whole_words_and_phrases_in_all_that_the_page_has(show):
    many = [f"term{n}" for n in range(200)]
    paris = [topic(w, "paris", 50 - w, terms=many) for w in range(40)]
    paris[17].label = "#ParisAttacks, siege"
    howard = topic(0, "howard", 9, text="Gas and a tear, at 東京駅")
    war = topic(0, "war", 8, headline="Police fire tear gas")
    outputs = [output(w, [each]) for w, each in enumerate(paris)]
    outputs[0].topics += [howard, war]
    outputs[3].quotes = [quotes(paris[3], {"A vigil at République": 0})]
    outputs[3].summaries = [summary(3, ["#JeSuisAhmed"])]
    page = show(outputs)
    for search, found in {
        "#ParisAttacks": {"Paris"},
        "war": {"War"},
        "tear gas": {"War", "Howard"},
        '"tear gas"': {"War"},
        "“gas tear”": set(),
        "republique": {"Paris"},
        "東京": {"Howard"},
        "howa": {"Howard"},
    }.items():
        page.fill("#search", search)
        assert set(lanes(page)) == found, search
    expect(page.locator("#left-out")).to_contain_text("None has the whole word")
    page.fill("#search", "jesuisahmed")
    page.locator("#elsewhere button", has_text="themes of 1 Mar").click()
    expect(page.locator("#theme-list")).to_be_in_viewport()


def test_a_tooltip_never_gives_a_windows_terms_under_anothers_time(show):
    page = show([output(w, [topic(w, "ferry", 9)]) for w in range(96)])
    page.mouse.move(*point(page, "Ferry", 49.5 / 96))
    expect(page.locator("#tooltip")).to_contain_text("01:00–02:00 · 9 posts")
    expect(page.locator("#tooltip")).to_contain_text("Terms of 3 Mar 2024, 00:00–01:00:")
    expect(page.locator("#tooltip")).to_contain_text("ferry48")
    page.mouse.move(*point(page, "Ferry", 48.5 / 96))
    expect(page.locator("#tooltip")).not_to_contain_text("Terms of")
    expect(page.locator("#terms-title")).to_contain_text("of its 96 windows")


def test_a_tick_says_the_time_at_which_it_stands(show):
    windows = [*range(3, 13), *range(3003, 3013)]
    page = show([output(w, [topic(w, f"t{w // 99}", 50, since=w - w % 100 + 3)]) for w in windows])
    for _ in range(3):
        layout = "document.getElementById('plot').layout.xaxis"
        times = page.evaluate(f"{layout}.tickvals.map((place) => timeOf(windowAt(place)))")
        assert times
        assert [tick[-5:] for tick in ticks(page)] == [f"{t // HOUR % 24:02}:00" for t in times]
        page.click("#zoom-in")


def test_times_can_be_in_the_readers_zone_and_the_choice_lasts(show):
    page = show(timezone_id="Asia/Tehran")
    expect(page.locator("h1")).to_have_text("1 Mar 2024, 00:00–12:00")
    page.select_option("#zone", label="Asia/Tehran (your time)")
    expect(page.locator("h1")).to_have_text("1 Mar 2024, 03:30–15:30")
    expect(page.locator("#story-posts footer").first).to_have_text("1 Mar, 03:30")
    assert ticks(page)[:2] == ["1 Mar04:00", "05:00"]
    page.reload()
    expect(page.locator("#source")).to_contain_text("times in Asia/Tehran")

    page.select_option("#zone", "UTC")
    page.locator("#alerts button").first.click()
    page.get_by_text("Show in my time").click()
    expect(page.locator("#story-alert .kicker")).to_contain_text("1 Mar, 04:00 Asia/Tehran")


def test_a_windows_length_is_exact(show):
    length = 150 * 60_000
    page = show([moved(output(0, [topic(0, "ferry", 9)]), 9 * length, 10 * length)])
    expect(page.locator("#source")).to_contain_text("windows of 2 hours 30 minutes")


@pytest.mark.parametrize(
    ("window", "edges", "length", "periods"),
    [
        ("1d", [(3, 30), (3, 31), (4, 1), (4, 2)], "1 day", ["31 Mar 2024", "1 Apr 2024"]),
        ("1mo", [(2, 1), (3, 1), (4, 1), (5, 1)], "1 month", ["1 Mar – 31 Mar", "1 Apr – 30 Apr"]),
    ],
)
def test_calendar_windows_keep_their_own_edges(show, window, edges, length, periods):
    zone = ZoneInfo("Europe/Paris")
    times = [int(datetime(2024, *edge, tzinfo=zone).timestamp() * 1000) for edge in edges]
    outputs = [
        moved(output(0, [topic(0, "ferry", 10 + at)]), start, end, since=times[0])
        for at, (start, end) in enumerate(pairwise(times))
    ]
    page = show(outputs, settings={"window": window, "input": {"timezone": "Europe/Paris"}})
    expect(page.locator("#source")).to_contain_text(f"windows of {length} · times in Europe/Paris")
    for at, period in enumerate(periods, 1):
        page.mouse.move(*point(page, "Ferry", (at + 0.5) / 3))
        expect(page.locator("#tooltip p").first).to_contain_text(period)
        expect(page.locator("#tooltip p").first).to_contain_text(f"{10 + at} posts")


def test_a_chosen_group_has_its_own_totals_and_story(show):
    arabic = "الأخبار"
    both = output(0, [topic(0, "ferry", 90, group="en"), topic(0, "port", 5, group=arabic)])
    both.windows = [
        WindowStats(START, START + HOUR, posts, 0, 0, group)
        for group, posts in (("en", 100), (arabic, 7))
    ]
    both.summaries = [summary(0, ["port"], posts=123), summary(1, ["ferry"])]
    both.summaries[0].group = arabic
    page = show([both], at="#story=ferry")
    page.select_option("#group", arabic)
    assert lanes(page) == ["Port"]
    expect(page.locator("#story-head h3 bdi").first).to_have_text("Port")
    page.mouse.move(*point(page, "All posts", 0.5, ".totals .name"))
    expect(page.locator("#tooltip")).to_contain_text("· 7 posts")
    # Unless it is isolated, a right-to-left name takes the number after it along.
    assert f"\u2068{arabic}\u2069 · 123 posts" in page.locator("#summary").text_content()
    page.evaluate("location.hash = 'story=ferry'")
    expect(page.locator("#lanes button")).to_have_count(2)


def test_a_theme_is_not_put_down_to_a_tiny_story_and_k_is_explained(show):
    outputs = harbour()
    outputs[5].summaries[0].topics[0].traced = ["aside0", "oil"]
    outputs[11].summaries[0].topics = []
    page = show(outputs)
    expect(page.locator(".covers")).to_have_text("Traced as Oil")
    page.select_option("#summary", index=1)
    expect(page.locator("#summary-note")).to_contain_text("No theme in 100 posts")
    expect(page.locator("#eigen-title")).to_contain_text("k = 2, of which all came out with no")


def test_it_says_what_share_of_posts_is_in_no_story(show):
    page = show(
        [output(0, [topic(0, "ferry", 20)]), output(1, [topic(1, "fog", 5, earlier_posts=5)])]
    )
    expect(page.locator("#figures div", has_text="in no story")).to_contain_text("76%")  # 95 of 125
