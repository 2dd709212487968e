"""report.html, used in a browser."""

from playwright.sync_api import expect

from tests.report.reading import drawn, lanes, point, ticks
from tests.report.runs import alert, event, harbour, output, save, summary, topic
from topictrace.report import write_report
from topictrace_core.output import Output


def test_it_answers_the_five_questions_in_order(show):
    page = show()
    assert page.locator("h2").all_inner_texts() == [
        "What happened?",
        "How did it unfold?",
        "What is this story?",
        "What are the themes?",
        "Can I trust it?",
    ]
    first = page.locator("#headlines article").first
    for text in ("1 Mar, 00:00", "Ferry", "1,045 posts", "News of ferry, hour 9"):
        expect(first).to_contain_text(text)
    expect(first.locator(".spark")).to_be_visible()
    expect(page.locator("#alerts li")).to_contain_text(["New story", "Split"])
    expect(page.locator("#alerts li").last).to_contain_text("30 posts · 9 authors · 12× usual")

    expect(page.locator("#theme-list")).to_contain_text("The ferry is aground")
    expect(page.locator("#clouds text")).to_contain_text(["ferry", "sandbank", "tug"])
    expect(page.locator("#eigenvalues .point")).to_have_count(4)
    expect(page.locator("#eigenvalues")).to_contain_text("k = 2")
    expect(page.locator("#removed tr")).to_contain_text(["270", "20", "10"])
    page.select_option("#summary", index=1)
    expect(page.locator("#theme-list")).to_contain_text("Oil on the beach")

    rows = [row.split("\t")[:2] for row in page.locator("#outcomes tbody tr").all_inner_texts()]
    assert [count for _, count in rows] == ["2,238", "2", "1", "3", "1"]
    expect(page.locator("#outcomes")).to_contain_text("harbour.jsonl, line 7")
    expect(page.locator("#settings")).to_contain_text("1 hour")


def test_many_alerts_open_on_the_biggest(show):
    stories = [topic(w, f"t{w}", 99 if w == 7 else 9, since=w) for w in range(20)]
    page = show([output(w, [story], alerts=[alert(w, story)]) for w, story in enumerate(stories)])
    expect(page.locator("#alerts h4").first).to_have_text("T7")
    for order, label in (("earliest", "T0"), ("newest", "T19")):
        page.select_option("#alert-order", order)
        expect(page.locator("#alerts h4").first).to_have_text(label)


def test_the_background_comes_last_and_a_short_pause_gets_no_marks(show):
    outputs = [output(w, [topic(w, "weather", 50)]) for w in range(100)]
    for w in (*range(10, 20), *range(21, 30), *range(60, 70)):
        outputs[w].topics.append(topic(w, "ferry", 9, since=10))
    for w in (20, 30, 70):
        outputs[w].events.append(event(w, "disappear", ["ferry"], []))
    page = show(outputs)
    assert lanes(page) == ["Ferry", "Weather"]
    crosses = "document.getElementById('plot').data.find((t) => t.name === 'disappear strong').x"
    assert page.evaluate(crosses) == [30, 70]
    expect(page.locator("#alerts")).to_have_text("No story met the alert rules.")


def test_many_themes_open_on_the_biggest(show):
    many = summary(0, ["ferry"])
    for number in range(11):
        small = summary(0, [f"small{number}"], posts=40)
        small.topics[0].posts = 5
        many.topics[:0], many.clusters[:0] = small.topics, small.clusters
    page = show([output(0, summaries=[many])])
    for part in ("#theme-list li", "#clouds figure"):
        expect(page.locator(part)).to_have_count(8)
        expect(page.locator(part).first).to_contain_text("ferry")
    page.get_by_text("Show all 12 themes and 12 clusters").click()
    expect(page.locator("#theme-list li, #clouds figure")).to_have_count(24)


def test_a_lane_with_room_quotes_a_post_beside_its_ribbon(show):
    outputs = harbour()
    outputs[0].topics[1] = topic(0, "fog", 41, text="RT @pilot: Fog in the bay https://t.co/x")
    page = show(outputs)
    quote = page.locator(".lane", has_text="Fog").locator(".quote")
    expect(quote).to_have_text("Fog in the bay")
    assert quote.bounding_box()["x"] > point(page, "Fog", 2 / 12)[0]
    expect(page.locator(".lane", has_text="Ferry").locator(".quote")).to_have_count(0)


def test_it_reads_rotated_files_and_says_when_the_oldest_are_gone(tmp_path, visit):
    outputs = harbour()
    whole = write_report(save(tmp_path / "whole", outputs))
    rotated = write_report(save(tmp_path / "rotated", outputs, rotate_at=1000))
    assert (rotated.parent / "topics.000002.jsonl").exists()
    assert rotated.read_bytes() == whole.read_bytes()
    expect(visit(rotated.as_uri()).locator("#gaps")).to_be_hidden()

    capped = write_report(save(tmp_path / "capped", outputs, rotate_at=1000, keep=3))
    page = visit(capped.as_uri())
    left = sum(len(file.read_bytes().splitlines()) for file in capped.parent.glob("topics*"))
    expect(page.locator("#gaps")).to_contain_text(f"The oldest {1 - left / 41:.1%} of the run's")
    assert "Fog" not in lanes(page)


def test_filters_and_search(show):
    page = show()
    assert lanes(page)[:3] == ["Ferry", "Oil", "Fog"]  # a child is next to its parent
    expect(page.locator("#left-out")).to_have_text("Showing 8 of 24 stories; 16 left out.")
    page.click("#more")
    assert len(lanes(page)) == 24

    firm = {"emerge strong", "split strong", "disappear strong"}
    assert drawn(page) == firm | {"unchanged medium"}
    page.select_option("#strength", "weak")
    assert drawn(page) == firm | {"unchanged medium", "absorb weak"}
    page.get_by_text("Crisp", exact=True).click()
    assert drawn(page) == firm
    page.get_by_text("Fuzzy", exact=True).click()
    page.select_option("#strength", "strong")
    page.locator("#legend button", has_text="split").click()
    assert drawn(page) == firm - {"split strong"}

    page.fill("#search", "#ÓIL7")  # a term of one window alone
    assert lanes(page) == ["Oil"]
    page.fill("#search", "zeppelin")
    assert lanes(page) == []
    expect(page.locator("#left-out")).to_have_text("No story matches.")


def test_zoom_by_drag_and_by_button(show):
    page = show()
    whole = ticks(page)
    page.mouse.move(*point(page, "Ferry", 0.55))
    page.mouse.down()
    page.mouse.move(*point(page, "Ferry", 0.95), steps=4)
    page.mouse.up()
    expect(page.locator("#lanes")).not_to_contain_text("Fog")
    assert ticks(page)[0] == "1 Mar07:00"
    for _ in range(3):
        page.click("#earlier")
    assert "Fog" in lanes(page)
    assert "Aside10" not in lanes(page)
    page.click("#zoom-all")
    assert ticks(page) == whole
    page.click("#zoom-in")
    assert ticks(page)[0] == "1 Mar03:00"


def test_a_lane_has_a_tooltip_and_opens_its_story(show):
    page = show()
    spot = point(page, "Oil", 4.5 / 12)
    page.mouse.move(*spot)
    for text in ("04:00–05:00", "30 posts", "oil4", "split strong"):
        expect(page.locator("#tooltip")).to_contain_text(text)
    page.mouse.click(*spot)
    expect(page.locator("#story-head h3")).to_have_text("Oil")
    expect(page.locator("#story-head")).to_be_in_viewport()
    expect(page.locator("#story-terms tbody th")).to_contain_text(["oil", "oil4", "oil11"])
    expect(page.locator("#story-posts")).to_contain_text("News of oil, hour 11")
    parent = page.locator("#lineage > div").first
    for text in ("Ferry", "split x = 0.69", "weak 0.00", "medium 0.10", "strong 0.90"):
        expect(parent).to_contain_text(text)

    parent.get_by_role("button").click()
    expect(page.locator("#lineage h5")).to_have_text(["Fog", "Ferry", "Oil"])
    page.click("#story-history summary")
    expect(page.locator("#story-history tbody tr")).to_have_count(13)


def test_the_keyboard_opens_a_story_and_its_address_opens_it_again(show, visit):
    page = show()
    page.focus("#zoom-all")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#story-head h3")).to_have_text("Oil")
    expect(page.locator("#story-question")).to_be_focused()
    expect(visit(page.url).locator("#story-head h3")).to_have_text("Oil")


def test_a_dark_phone(show, browser):
    screen = {"width": 360, "height": 740}
    page = show(viewport=screen, is_mobile=True, has_touch=True, color_scheme="dark")
    tap = page.touchscreen.tap
    if browser.browser_type.name == "firefox":  # its driver has no touch, and no colour scheme
        tap = page.mouse.click
        page.click("#theme")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 25)")
    tap(*point(page, "Oil", 0.7))
    expect(page.locator("#story-head h3")).to_have_text("Oil")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 245, 240)")


def test_markup_stays_text_everywhere(show):
    markup = '</script><!--<img src=x onerror=alert(1)><a href="x">%{x}'
    text = f"{markup} R&amp;D &lt;b&gt; 東京 مرحبا 🚢 https://example.org/?a=1&copy=2 javascript:x"
    story = topic(
        0, markup, 9, terms=[markup, "b"], text=text, label=markup, group=markup, url="javascript:x"
    )
    story.examples[0].author = markup
    other = topic(0, "other", 5, url="https://example.org/post", group="en")
    records = {"alerts": [alert(0, story)], "summaries": [summary(0, [markup], markup)]}
    page = show([output(0, [story, other], **records)])
    page.mouse.move(*point(page, "onerror", 0.5))
    places = "headlines alerts lanes tooltip group story-head story-terms lineage theme-list clouds"
    for place in places.split():
        expect(page.locator(f"#{place}")).to_contain_text(markup)
    expect(page.locator("#story-posts")).to_contain_text("R&D <b> 東京 مرحبا 🚢")
    expect(page.locator("img")).to_have_count(0)
    links = page.locator("main a").evaluate_all("(all) => all.map((a) => a.getAttribute('href'))")
    assert set(links) == {
        "#unfolded",
        "https://example.org/post",
        "https://example.org/?a=1&copy=2",
    }

    page.select_option("#group", "en")
    assert lanes(page) == ["Other"]


def test_the_policy_stops_scripts_that_are_not_the_pages_own(show):
    page = show(expected="Policy")
    page.evaluate("""document.body.append(
        Object.assign(document.createElement("script"), { textContent: "window.ran = true" }))""")
    assert page.evaluate("window.ran") is None


def test_events_months_apart_each_get_room(show):
    windows = {"march": range(10), "july": range(3000, 3010)}
    outputs = [
        output(w, [topic(w, name, 50, since=ws[0])]) for name, ws in windows.items() for w in ws
    ]
    page = show(outputs)
    expect(page.locator("#plot .annotation")).to_have_text("4 months")
    for label, across in (("March", 0.25), ("July", 0.75)):
        page.mouse.move(*point(page, label, across))
        expect(page.locator("#tooltip")).to_contain_text("50 posts")


def test_a_run_without_topics_or_summaries(show):
    page = show([output(0)])
    expect(page.locator("#nothing")).to_contain_text("No stories were found")
    expect(page.locator("#summary-note")).to_have_text("This run has no summaries.")
    expect(page.locator("#outcomes")).to_contain_text("50 records read")


def test_a_folder_of_summaries_alone(show):
    page = show([Output(summaries=[summary(0, ["ferry", "tug"])])])
    assert page.locator("h2:visible").all_inner_texts() == [
        "What are the themes?",
        "Can I trust it?",
    ]
    expect(page.locator("#nothing")).to_be_hidden()
    expect(page.locator("h1")).to_have_text("1 Mar 2024, 00:00–01:00")


def test_a_summary_of_posts_without_times_has_no_date(show):
    undated = summary(0, ["ferry"])
    undated.window_start, undated.window_end = "1970-01-01T00:00:00Z", "1970-01-01T00:00:01Z"
    page = show([Output(summaries=[undated])])
    expect(page.locator("h1")).to_have_text("Undated posts")
    assert "1970" not in page.locator("main").inner_text()


def test_a_rise_from_almost_nothing_has_no_exact_figure(show):
    outputs = harbour()
    for each in outputs:
        for raised in each.alerts:
            raised.rise = 1457.0
    expect(show(outputs).locator("#alerts li").last).to_contain_text("over 100× usual")
