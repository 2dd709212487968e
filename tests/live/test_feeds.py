import asyncio
import gzip
import threading

import pytest

from tests.live.support import Site, now, rss, watching
from topictrace_connectors.files import read_posts
from topictrace_connectors.formats import InputOptions
from topictrace_connectors.live import fetching
from topictrace_connectors.live.items import read_items
from topictrace_connectors.live.opening import open_sources
from topictrace_connectors.live.source import News, Source
from topictrace_core.errors import TopictraceError

ATOM = """<?xml version="1.0" encoding="iso-8859-1"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="fr"><title>Le Quai</title><entry>
<id>urn:quai:1</id><title>1 &lt; 2 au café</title><link href="http://127.0.0.1/1"/>
<updated>2025-04-01T09:00:00+02:00</updated><author><name>Ann</name></author>
<summary type="html">&lt;p>Un &lt;b>bac&lt;/b>&lt;/p>&lt;script>x()&lt;/script>coule</summary>
</entry></feed>"""


@pytest.fixture
def site():
    with Site() as site:
        yield site


def feeds(*addresses):
    return open_sources(list(map(str, addresses)), backlog=None, poll_every=20, tokens=[])


def guids(watch):
    return [each["text"].split()[-1] for each in watch.messages]


def test_each_item_comes_once_across_polls_and_restarts(site):
    items = [("b", now()), ("a", now() - 5000), ("last-week", now() - 7 * 86_400_000)]
    unchanged = []

    def page(query, headers):
        if headers["If-None-Match"] == (tag := f'"{items[0][0]}"'):
            return unchanged.append(tag) or (304, {}, b"")
        return 200, {"ETag": tag, "Content-Encoding": "gzip"}, gzip.compress(rss(*items))

    site.pages = {"/old": lambda *_: (301, {"Location": "/rss"}, b""), "/rss": page}
    with watching(*feeds(f"{site.url}/old")) as before:
        before.until(lambda: unchanged and before.messages)
        items = [("c", now()), items[0]]
        before.has(3)
    items = [("d", now()), ("a", now()), *items]
    with watching(*feeds(f"{site.url}/old"), notes=before.notes) as after:
        after.has(1)
    assert (guids(before), guids(after)) == (["a", "b", "c"], ["d"])
    assert after.messages[0]["author"] == "Harbour Post"


def test_an_opml_files_bad_feeds_hold_up_no_other(site, tmp_path, monkeypatch):
    monkeypatch.setattr(fetching, "MOST_BYTES", 5000)
    site.pages = {
        "/stalls": site.stall,
        "/large": lambda *_: (200, {}, b" " * 6000),
        "/swells": lambda *_: (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 6000)),
        "/page": lambda *_: (200, {}, b"<html>Moved</html>"),
        "/astray": lambda *_: (302, {"Location": "http://127.0.0.1:99999/"}, b""),
        "/busy": lambda *_: (429, {"Retry-After": "3600"}, b""),
        "/world": lambda *_: (200, {}, rss(("urn:both", now()), ("1", now()))),
        "/top": lambda *_: (200, {}, rss(("urn:both", now()), ("1", now()))),
    }
    outlines = "".join(f'<outline xmlUrl="{site.url}{path}"/>' for path in [*site.pages, "/gone"])
    (tmp_path / "desk.opml").write_text(f"<opml><body><outline>{outlines}</outline></body></opml>")

    def asked(path):
        return sum(each[0] == path for each in site.requests)

    with watching(*feeds(tmp_path / "desk.opml")) as watch:
        watch.until(
            lambda: min(map(asked, ["/top", "/world", "/page", "/gone", "/swells", "/astray"])) > 3
        )
        watch.has(3)
    assert sorted(guids(watch)) == ["1", "1", "urn:both"] and asked("/busy") == 1
    said = "\n".join(watch.board.lines())
    for line in ("large: its answer is over", "swells: its answer is over", "404", "not RSS"):
        assert line in said


@pytest.mark.parametrize("is_public", [False, True])
def test_only_a_private_feed_may_redirect_to_a_private_address(site, monkeypatch, is_public):
    """The one server is both ends: the feed by its number, and the target by its name."""
    is_private = fetching.is_private

    async def pretend(host):
        return not (is_public and host == "127.0.0.1") and await is_private(host)

    monkeypatch.setattr(fetching, "is_private", pretend)
    target = f"http://localhost:{site.server_port}/inner"
    site.pages["/rss"] = lambda *_: (302, {"Location": target}, b"")
    site.pages["/inner"] = lambda *_: (200, {}, rss(("a", now())))
    with watching(*feeds(f"{site.url}/rss")) as watch:
        if is_public:
            with pytest.raises(TopictraceError, match="redirects to a private address"):
                watch.has(1)
        else:
            watch.has(1)
    assert any(path == "/inner" for path, *_ in site.requests) != is_public


def test_closing_ends_a_source_whose_library_hides_the_cancellation():
    class Stubborn(Source):
        name, connections = "stubborn", 0

        def resume(self, notes):
            pass

        async def read(self, web):
            self.connections += 1
            yield News([b"{}"])
            try:
                await asyncio.sleep(60)
            except asyncio.CancelledError:
                if self.connections == 1:
                    raise OSError from None
                raise

    before = set(threading.enumerate())
    with watching(Stubborn()) as watch:
        watch.has(1)
    assert set(threading.enumerate()) <= before


def test_a_feed_that_never_finishes_is_asked_again(site, monkeypatch):
    monkeypatch.setattr(fetching, "DEADLINE", 0.2)
    site.pages["/rss"] = site.stall
    with watching(*feeds(f"{site.url}/rss")) as watch:
        watch.until(lambda: len(site.requests) > 1)
    assert watch.board.lines() == [f"{site.host}/rss: it has gone silent"]


def test_if_every_feed_is_wrong_the_run_does_not_start(site):
    with watching(*feeds(site.url)) as watch, pytest.raises(TopictraceError, match="404"):
        watch.has(1)


@pytest.mark.parametrize(("content", "error"), [("<opml", "not valid"), ("<opml/>", "no feed")])
def test_a_useless_opml_file_is_refused(tmp_path, content, error):
    (tmp_path / "desk.opml").write_text(content)
    with pytest.raises(TopictraceError, match=error):
        feeds(tmp_path / "desk.opml")


@pytest.mark.parametrize(("link", "url"), [("#1", "http://127.0.0.1/a#1"), ("http://[", None)])
def test_a_link_neither_spoils_its_feed_nor_gives_away_a_key(link, url):
    document = rss(("a", now())).replace(b"</item>", f"<link>{link}</link></item>".encode())
    (item,) = read_items(document, "http://ann:s3cret@127.0.0.1/a?key=s3cret")
    assert item.post.get("url") == url


def test_an_entry_becomes_a_plain_post():
    ((_, _, post),) = read_items(ATOM.encode("latin-1"), "http://127.0.0.1/atom")
    assert post.pop("id") and post == {
        "created_at": "2025-04-01T07:00:00Z",
        "text": "1 < 2 au café\n\nUn bac coule",
        "author": "Le Quai",
        "url": "http://127.0.0.1/1",
        "lang": "fr",
    }


def test_a_saved_feed_is_read_like_any_file(tmp_path):
    (tmp_path / "feed.xml.gz").write_bytes(gzip.compress(rss(("b", now()), ("a", now() - 5000))))
    with read_posts([tmp_path / "feed.xml.gz"], InputOptions()) as backlog:
        found = [(post.text, post.author) for chunk in backlog.chunks() for post in chunk.posts]
    assert found == [("Ferry news a", "Harbour Post"), ("Ferry news b", "Harbour Post")]
