import os

import pytest
from playwright.sync_api import expect

from benchmarks.report import CHROMIUM, FIREFOX, chromium, firefox
from tests.report.runs import harbour, save
from topictrace.report import write_report

PATIENCE = 90_000  # milliseconds
BROWSERS = {"chromium": (CHROMIUM, chromium), "firefox-esr": (FIREFOX, firefox)}

expect.set_options(timeout=PATIENCE)


# Not for the whole session: Playwright's event loop would be in other tests' way.
@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    program, launch = BROWSERS[request.param]
    if program is None:
        reason = f"{request.param} is not on PATH (on Debian: apt-get install {request.param})"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with launch() as started:
        yield started


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if it logs a problem or asks for anything from elsewhere."""
    problems, contexts = [], []

    def open_page(url, *, expected=None, **options):
        options = {"viewport": {"width": 1280, "height": 800}, "reduced_motion": "reduce"} | options
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(PATIENCE)
        page = contexts[-1].new_page()

        def note(problem):
            if not (expected and expected in problem):
                problems.append(problem)

        page.on("pageerror", lambda error: note(f"{error.message} {error.stack}"))
        page.on("dialog", lambda dialog: note(dialog.message))
        page.on("console", lambda message: note(message.text))
        own = url.partition("#")[0]
        page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        page.goto(url)
        page.wait_for_selector("body:not([aria-busy])")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def show(visit, tmp_path):
    """Opens the report.html of these outputs: the harbour's by default."""

    def open_report(outputs=None, at="", settings=None, **options):
        folder = save(tmp_path, harbour() if outputs is None else outputs, settings=settings)
        return visit(write_report(folder).as_uri() + at, **options)

    return open_report
