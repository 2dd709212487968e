"""The page of the real pipeline, from the command line."""

import json
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import islice

import pytest
from playwright.sync_api import expect

from tests.report.proxy import proxying
from tests.report.reading import drawn, lanes
from topictrace.demo import demo_posts

COMMAND = [sys.executable, "-m", "topictrace"]
KINDS = ("topics", "events", "alerts")
PATIENCE = 180_000  # milliseconds: a first run compiles its kernels


def test_the_demos_page_shows_its_records_and_can_be_rebuilt(tmp_path, visit):
    subprocess.run([*COMMAND, "demo", "--out", tmp_path], check=True, capture_output=True)
    report = tmp_path / "report.html"
    written = report.read_bytes()
    report.unlink()
    subprocess.run([*COMMAND, "report", tmp_path], check=True, capture_output=True)
    assert report.read_bytes() == written

    def records(kind):
        return [json.loads(line) for line in (tmp_path / f"{kind}.jsonl").read_bytes().splitlines()]

    page = visit(report.as_uri())
    page.select_option("#alert-order", "earliest")
    headlines = [each["headline"] for each in records("alerts")]
    expect(page.locator("#alerts h4")).to_have_text(headlines)
    expect(page.locator("#summary option")).to_have_count(len(records("summaries")))
    topics = records("topics")
    expect(page.locator("#left-out")).to_contain_text(
        f"{len({t['topic'] for t in topics})} stories"
    )
    assert 8 <= len(lanes(page)) <= 18
    assert set(lanes(page)) <= {topic["label"] for topic in topics}
    assert {"emerge", "split", "merge", "reappear"} <= {name.split()[0] for name in drawn(page)}


@contextmanager
def live_run(proxy, state):
    """A run with a state and no output folder, which reads posts from a pipe."""
    flags = ["--live", "--window", "10m", "--no-summaries", "--snapshot-every", "1s"]
    flags += ["--state", state, "--listen", "127.0.0.1:0", "--public-url", proxy.public_url]
    log = state.with_suffix(".log")
    with log.open("w") as output:
        pipes = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
        run = subprocess.Popen([*COMMAND, "run", "-", *flags], text=True, **pipes)
    with run:
        try:
            address = until(lambda: re.search(r"http://(127\.0\.0\.1:\d+)\s", log.read_text()))
            proxy.upstream = address[1]
            yield run
        finally:
            run.kill()


def until(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def send(run, posts):
    run.stdin.writelines(f"{json.dumps(post)}\n" for post in posts)
    run.stdin.flush()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_live_runs_page_and_links_outlast_a_restart(tmp_path, visit, stop):
    posts = list(islice(demo_posts(), 5000))
    with proxying() as proxy:

        def served():
            return json.loads(proxy.fetch(f"{proxy.prefix}/report/data")[2])

        with live_run(proxy, tmp_path / "state") as run:
            send(run, posts[:3000])
            until(lambda: served()["run"]["counts"]["read"] == 3000 and served()["alerts"])
            before = served()
            run.send_signal(stop)
            run.wait()

        alert = before["alerts"][0]
        assert alert["link"].startswith(proxy.public_url)
        with live_run(proxy, tmp_path / "state") as run:
            link = alert["link"].replace(proxy.public_url, proxy.url)
            page = visit(link, expected="502")
            expect(page.locator("#story-alert h3")).to_have_text(alert["headline"])
            send(run, posts[3000:])
            until(lambda: served()["run"]["counts"]["read"] == 5000)
            after = served()
            page.close()

    counts = after["run"]["counts"]
    assert [after["seen"][kind] for kind in KINDS] == [counts[kind] for kind in KINDS]
    sizes = {story["id"]: story["posts"] for story in after["stories"]}
    assert before["stories"]
    assert all(sizes[story["id"]] >= story["posts"] for story in before["stories"])
