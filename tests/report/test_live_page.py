"""The page of a run in progress, from the real server, through a proxy with a path of its own."""

import re
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.report.proxy import proxying
from tests.report.reading import lanes, selection, ticks
from tests.report.runs import HOUR, alert, harbour, output, quotes, topic
from topictrace.report import ReportBuilder, live
from topictrace_connectors.live.board import Health
from topictrace_connectors.metrics import Metrics
from topictrace_connectors.server import serve
from topictrace_core.output import Output, Vitals
from topictrace_core.records import Counts, Run


class Desk:
    """What listens to a run, less the run."""

    def __init__(self):
        self.builder, self.metrics = ReportBuilder(), Metrics()
        self.page = live.LivePage(self.builder)
        self.builder.resume(Run("1.0", 1, {"window": "1h"}, Counts()))

    def __call__(self, *outputs):
        with self.builder.reading():  # so that the page sees all of them, or none
            for each in outputs:
                for listener in (self.builder, self.page, self.metrics):
                    listener(each)

    @contextmanager
    def behind(self, proxy):
        routes = self.page.routes(self.metrics)
        with serve("0", self.metrics, routes, public_url=proxy.public_url) as url:
            proxy.upstream = url.removeprefix("http://")
            yield
            proxy.upstream = None


def posts(seconds_old=0):
    newest = int(1000 * (time.time() - seconds_old))
    return Output(counts=Counts(read=1, accepted=1), vitals=Vitals(newest=newest))


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(live, "TRICKLE_EVERY", 0)
    monkeypatch.setattr(live, "LEAST_PATIENCE", 3600)


@pytest.fixture
def run():
    return Desk()


@pytest.fixture
def url(run):
    with proxying() as proxy, run.behind(proxy):
        yield f"{proxy.url}/"


def test_it_fills_as_windows_close_and_keeps_the_readers_place(run, url, visit):
    page = visit(url)
    expect(page.locator("#nothing")).to_contain_text("No stories yet")
    first, *later = harbour()
    run(first)
    expect(page.locator("#lanes")).to_contain_text("Fog")

    page.get_by_text("Crisp", exact=True).click()
    page.locator("#lanes button", has_text="Fog").click()
    page.click("#story-history summary")
    post = page.locator("#story-posts blockquote p").first
    post.select_text()
    post.evaluate("(post) => post.scrollIntoView({ block: 'center' })")
    before, scrolled = post.bounding_box(), page.evaluate("scrollY")
    run(*later)
    expect(page.locator("#lanes")).to_contain_text("Oil")

    assert page.evaluate("scrollY") > scrolled + 200  # the page above has grown
    assert post.bounding_box()["y"] == pytest.approx(before["y"], abs=30)
    assert selection(page) == "News of fog, hour 0"
    expect(page.locator("#story-head h3")).to_have_text("Fog")
    expect(page.locator("#story-history")).to_have_attribute("open", "")
    expect(page.locator("#story-history summary")).to_be_focused()
    expect(page.get_by_label("Crisp")).to_be_checked()
    expect(page.locator("#alerts li")).to_contain_text(["Oil", "Ferry"])  # newest first
    expect(page.locator("#outcomes")).to_contain_text("2,244 records read so far")


def test_zoom_and_search_outlast_an_update_and_a_deleted_post_goes(run, url, visit):
    run(*harbour())
    page = visit(url)
    page.click("#zoom-in")
    page.fill("#search", "ferry")
    before = ticks(page)
    expect(page.locator("#headlines")).to_contain_text("News of ferry, hour 9")

    storm = topic(12, "storm", 900, since=12)
    run(output(12, [storm], alerts=[alert(12, storm)], deleted=["ferry@9"]))
    expect(page.locator("#alerts")).to_contain_text("Storm")
    expect(page.locator("main")).not_to_contain_text("News of ferry, hour 9")
    assert (ticks(page), lanes(page)) == (before, ["Ferry"])
    expect(page.locator("#search")).to_be_focused()


def test_within_a_zoom_a_closing_window_moves_no_lane_and_no_time(run, url, visit):
    run(*harbour())
    page = visit(url)
    page.click("#zoom-in")

    def places():
        return page.locator("#lanes .lane, #plot .xtick text").evaluate_all(
            "(all) => all.map((it) => it.getAttribute('style') + it.getAttribute('transform'))"
        )

    before = lanes(page), places()
    # The flood makes all that came before a lull, and a small story becomes the first.
    run(output(12, [topic(12, "aside7", 90_000, since=7), topic(12, "storm", 9, since=12)]))
    expect(page.locator("#headlines")).to_contain_text("90,010 posts")
    assert (lanes(page), places()) == before
    page.click("#zoom-all")
    expect(page.locator("#plot .annotation")).to_have_count(0)
    assert "Storm" in lanes(page)


def test_the_open_story_keeps_its_name_and_posts_until_they_are_deleted(run, url, visit):
    def ferry(window, headline, texts):
        story = topic(window, "ferry", 1000 * (window + 1), headline=headline)
        return output(window, [story], quotes=[quotes(story, texts)])

    run(ferry(0, "A ferry is late", {"Still waiting at the pier": 0}))
    page = visit(f"{url}#story=ferry")
    page.locator("#story-posts p").select_text()
    # So many more that the first post is no longer among those that the page is given.
    run(ferry(1, "The ferry is aground", {f"Aground, witness {n}": 0 for n in range(3000)}))
    expect(page.locator("#story-head")).to_contain_text("Now: The ferry is aground")
    assert "Still waiting" not in run.page.routes(run.metrics)["/report/data"]()[1].decode()
    expect(page.locator("#story-head h3")).to_have_text("A ferry is late")
    assert selection(page) == "Still waiting at the pier"

    run(Output(deleted=["ferry@0", "ferry@0#0"]))
    expect(page.locator("#story-head h3")).to_have_text("The ferry is aground")
    assert not re.search("Still waiting|is late", page.locator("main").text_content())


def test_a_selected_card_is_not_rewritten_or_moved_from_under_the_selection(run, url, visit):
    run(output(0, [topic(0, "fog", 50), topic(0, "ferry", 9, headline="A ferry is late")]))
    page = visit(url)
    page.locator("#headlines h3 bdi", has_text="late").select_text()
    run(output(1, [topic(1, "ferry", 80, headline="The ferry is aground")]))
    expect(page.locator("#headlines")).to_contain_text("89 posts")
    assert selection(page) == "A ferry is late"


def test_the_story_on_show_follows_the_news_until_the_reader_opens_one(run, url, visit):
    run(harbour()[0])
    page = visit(url, viewport={"width": 1280, "height": 500})
    expect(page.locator("#story-head h3")).to_have_text("Ferry")
    run(output(1, [topic(1, "storm", 900, since=1)]))
    expect(page.locator("#story-head h3")).to_have_text("Storm")
    page.locator("#lanes button", has_text="Fog").click()
    page.evaluate("scrollTo(0, 0)")
    run(output(2, [topic(2, "quake", 9000, since=2)]))
    expect(page.locator("#lanes")).to_contain_text("Quake")
    expect(page.locator("#story-head h3")).to_have_text("Fog")


def test_an_alerts_link_works_before_any_window_has_closed(run, url, visit):
    story = topic(0, "ferry", 9, headline="A ferry is aground")
    raised = alert(0, story)
    run(Output(alerts=[raised]))
    page = visit(f"{url}#story=ferry&alert={raised.id}")
    expect(page.locator("#story-alert h3")).to_have_text("A ferry is aground")
    expect(page.locator("#story-alert blockquote")).to_be_in_viewport()
    expect(page.locator("#story-head")).to_contain_text("when its window closes")
    expect(page.locator("#alerts h4")).to_have_text("A ferry is aground")

    run(output(0, [topic(0, "ferry", 90, headline="Tugs reach the ferry")]))
    expect(page.locator("#story-head h3")).to_have_text("Tugs reach the ferry")
    expect(page.locator("#story-alert h3")).to_have_text("A ferry is aground")
    expect(page.locator("#story-alert h3")).to_be_in_viewport()

    split = alert(1, topic(1, "ferry", 30), "split", branch=topic(1, "oil", 9))
    run(Output(alerts=[split]))
    page.evaluate(f"location.hash = 'story=oil&alert={split.id}'")
    expect(page.locator(".split-of li")).to_have_text(["Ferry", "Ferry", "Oil"])


def test_the_status_says_what_is_wrong_wherever_the_reader_is(run, url, visit, monkeypatch):
    page = visit(url)

    def shows(state, detail=""):
        expect(page.locator("#state")).to_have_text(re.compile(f"^{state}"))
        expect(page.locator("#status")).to_contain_text(detail)
        expect(page.locator("#status")).to_be_in_viewport()
        expect(page).to_have_title(re.compile(state))

    shows("Starting")
    run(Output())
    shows("Waiting for posts")
    run(*harbour(), posts(seconds_old=3 * HOUR / 1000))
    expect(page.locator("#lanes")).to_contain_text("Oil")
    page.locator("#colophon").scroll_into_view_if_needed()
    shows("Behind", "newest post 3 hours old")
    expect(page).to_have_title("⚠ Behind · newest post 3 hours old · topictrace")
    run(posts())
    shows("Live")
    run(Output(vitals=Vitals(connected=False)))
    shows("The broker does not answer")
    expect(page.locator("#headlines .now:visible")).to_have_count(0)

    run.metrics.board.sources = {"bluesky": Health("refused"), "a feed": Health(None)}
    run(Output(vitals=Vitals(connected=True)))
    shows("1 source down", "bluesky: refused")
    run.metrics.board.sources = {}
    later = time.monotonic() + 5 * 3600
    monkeypatch.setattr(live, "monotonic", lambda: later)
    shows("No posts for 5 hours")

    monkeypatch.setattr(live, "FAREWELL", 0)
    run.page.finish()
    shows("Finished")
    expect(page.locator("#outcomes h4")).to_have_text(re.compile("records read$"))


@pytest.mark.parametrize("strips", [True, False])
def test_it_says_when_the_run_is_gone_and_follows_its_restart(run, visit, strips):
    with proxying(strips=strips) as proxy:
        with run.behind(proxy):
            run(posts(seconds_old=2 * HOUR / 1000))
            page = visit(proxy.url, expected="502")  # with no last slash
            expect(page.locator("#state")).to_have_text("Behind")
        expect(page).to_have_title("⚠ Not connected · newest post 2 hours old · topictrace")
        restarted = Desk()
        restarted(harbour()[0], posts())
        with restarted.behind(proxy):
            expect(page.locator("#lanes")).to_contain_text("Ferry")
            expect(page.locator("#state")).to_have_text("Live")
            page.close()
