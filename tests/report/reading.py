"""What a reader sees on the page."""


def lanes(page):
    return page.locator("#lanes button").all_inner_texts()


def drawn(page):
    """The types and strengths of the transitions that the chart has traces for."""
    names = page.evaluate("document.getElementById('plot').data.map((trace) => trace.name)")
    return {name for name in names if name and name != "alerts"}


def ticks(page):
    return [text.strip() for text in page.locator("#plot .xtick").all_text_contents()]


def selection(page):
    return page.evaluate("String(getSelection())").strip()


def point(page, label, across, among="#lanes button"):
    """Where a story's lane is, a share `across` the time axis."""
    button = page.locator(among, has_text=label).first
    button.scroll_into_view_if_needed()
    lane, area = button.bounding_box(), page.locator("#plot .nsewdrag").bounding_box()
    return area["x"] + across * area["width"], lane["y"] + lane["height"] / 2
