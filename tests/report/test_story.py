"""From an alert or an address to a story, and reading it."""

import html

from playwright.sync_api import expect

from tests.report.reading import lanes
from tests.report.runs import alert, event, harbour, output, quotes, save, topic
from topictrace.report import digest, write_report
from topictrace_core.output import Output


def siege():
    """A story that alerts, takes another in, has an update, and is renamed at its peak."""
    lines = ["Police close a street", "Hostages are held", "The gunman is named", "It is over"]
    cafe = [topic(w, "cafe", 10 * (w + 1), headline=line) for w, line in enumerate(lines)]
    flag = topic(0, "flag", 9, headline="A flag is in the window")
    cafe[3].label = "Siege"
    return [
        output(0, [cafe[0], flag], alerts=[alert(0, cafe[0], minute=5), alert(0, flag, minute=9)]),
        output(1, [cafe[1]], events=[event(1, "merge", ["cafe", "flag"], ["cafe"])]),
        output(2, [cafe[2]], alerts=[alert(2, cafe[2], "update")]),
        output(3, [cafe[3]]),
    ]


def test_a_story_opens_on_its_developments_in_time_order(show):
    page = show(siege())
    expect(page.locator("#headlines h3").first).to_have_text("It is over")
    expect(page.locator("#headlines .latest")).to_contain_text("The gunman is named")
    expect(page.locator("#alerts .alert-tag")).to_have_text(["New story", "New story", "Update"])
    page.locator("#lanes button", has_text="Siege").click()
    expect(page.locator("#developments li").first).to_be_in_viewport()
    expect(page.locator("#developments li")).to_contain_text(
        ["Police close", "A flag is in", "Took in Flag", "The gunman is named", "It is over"]
    )
    page.locator("#developments button", has_text="gunman").click()
    expect(page.locator("#story-alert blockquote")).to_contain_text("News of cafe, hour 2")


def test_an_alerts_link_has_its_own_words_after_a_rename_or_a_merge(show, visit):
    page = show(siege(), at="#story=cafe&alert=0-alert-cafe")
    expect(page.locator("#story-alert h3")).to_have_text("Police close a street")
    expect(page.locator("#story-alert blockquote")).to_be_in_viewport()
    expect(page.locator("#story-alert blockquote")).to_contain_text("News of cafe, hour 0")
    expect(page.locator("#story-head h3")).to_have_text("It is over")

    page.evaluate("location.hash = 'story=flag&alert=0-alert-flag'")
    expect(page.locator("#story-alert h3")).to_have_text("A flag is in the window")
    page.locator("#story-head p", has_text="It goes on in").get_by_text("It is over").click()
    expect(page.locator("#story-head h3")).to_have_text("It is over")
    expect(page.locator("#story-alert")).to_be_hidden()


def test_a_split_shows_its_parent_and_both_branches(show):
    whole, fire, oil = (
        topic(0, "wreck", 9),
        topic(1, "fire", 9, since=1),
        topic(1, "oil", 8, since=1),
    )
    parting, raised = event(1, "split", ["wreck"], ["fire", "oil"]), alert(1, fire, "split", oil)
    raised.event = parting.id
    outputs = [output(0, [whole]), output(1, [fire, oil], events=[parting], alerts=[raised])]
    page = show(outputs, at=f"#story=fire&alert={raised.id}")
    expect(page.locator(".split-of button")).to_have_text(["Wreck", "Fire", "Oil"])
    expect(page.locator("#story-alert blockquote")).to_contain_text(["of fire", "of oil"])


def test_a_deleted_posts_headline_gives_way_to_the_label(show):
    page = show([*siege(), Output(deleted=["cafe@0", "cafe@3"])], at="#alert=0-alert-cafe")
    expect(page.locator("#story-alert h3")).to_have_text("Cafe")
    expect(page.locator("#story-head h3")).to_have_text("Siege")
    assert "Police close" not in page.locator("#data").text_content()
    assert "It is over" not in page.locator("#data").text_content()


def test_the_address_follows_the_reader_and_the_page_follows_the_address(show):
    page = show()
    title = page.locator("#story-head h3")
    page.evaluate("location.hash = 'story=oil'")
    expect(title).to_have_text("Oil")
    expect(title).to_be_in_viewport()
    page.get_by_text("Back to the chart").click()
    expect(page.locator("#search")).to_be_in_viewport()
    assert page.evaluate("location.hash") == "#story=oil&at=unfolded"
    page.locator("#lanes button", has_text="Fog").click()
    expect(title).to_have_text("Fog")
    for _ in range(3):
        address = page.evaluate("location.hash")
        page.evaluate("history.back()")
        page.wait_for_function("(before) => location.hash !== before", arg=address)
    expect(title).to_have_text("Ferry")
    assert page.evaluate("location.hash") == ""

    page.evaluate("location.hash = 'story=zeppelin&alert=gone'")
    expect(page.locator("#story-head")).to_contain_text("The story zeppelin is not on this page")
    expect(page.locator("#story-alert")).to_contain_text("The alert gone is not on this page")
    expect(page.locator("#story-parts")).to_be_hidden()


def test_it_works_in_a_notebooks_sandboxed_frame(tmp_path, visit):
    report = write_report(save(tmp_path, harbour())).read_text("utf-8")
    frame = f'<iframe sandbox="allow-scripts" width=1200 height=700 srcdoc="{html.escape(report)}">'
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{frame}</iframe>", "utf-8")
    inner = visit((tmp_path / "notebook.html").as_uri()).frame_locator("iframe")
    expect(inner.locator("#story-head h3")).to_have_text("Ferry")
    inner.locator("#headlines button", has_text="Oil").dispatch_event("click")
    expect(inner.locator("#story-head h3")).to_have_text("Oil")
    inner.get_by_text("Back to the chart").dispatch_event("click")
    expect(inner.locator("#story-head h3")).to_have_text("Oil")


def test_200_distinct_posts_can_be_read_by_time_or_by_spread(show):
    outputs = []
    for window in range(20):
        story = topic(window, "ferry", 900)
        texts = {f"Witness {window}.{n}": 0 for n in range(30)}
        texts[f"RT @tug{window}: All are safe https://t.co/{window}"] = 9
        outputs.append(output(window, [story], quotes=[quotes(story, texts)]))
    page = show(outputs, at="#story=ferry")
    posts = page.locator("#story-posts blockquote")
    expect(posts).to_have_count(200)
    expect(page.locator("#posts-note")).to_have_text("200 distinct posts: a sample of its 18,000.")
    hours = [int(text.partition("1 Mar, ")[2][:2]) for text in posts.all_text_contents()]
    assert hours == sorted(hours)
    assert set(hours) == set(range(20))
    page.select_option("#post-order", "spread")
    expect(posts.first).to_contain_text("All are safe")
    expect(posts.first).to_contain_text("199 copies")
    page.fill("#search", "safe")
    expect(posts).to_have_count(1)


def test_every_parent_is_named_or_said_to_be_left_out(show, monkeypatch):
    monkeypatch.setattr(digest, "STORIES", 1)
    monkeypatch.setattr("topictrace.report.choosing.PARENTS", 9)
    outputs = [output(0, [topic(0, f"p{n}", 9) for n in range(11)])]
    for n in range(11):
        merge = event(n + 1, "merge", ["siege", f"p{n}"], ["siege"])
        story = topic(n + 1, "siege", 99, since=1, parents=[f"p{n}"])
        outputs.append(output(n + 1, [story], events=[merge]))
    page = show(outputs)
    parents = page.locator("#lineage > div").first
    assert sorted(parents.get_by_role("button").all_inner_texts()) == sorted(
        f"P{n}" for n in range(2, 11)
    )
    expect(parents).to_contain_text("2 more stories are only in the run's records")
    assert "Siege" in lanes(page)
