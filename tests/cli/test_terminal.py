import io
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from topictrace.cli import tally
from topictrace.cli.terminal import show
from topictrace_core.output import Output
from topictrace_core.records import Topic

UNRULY = "\x1b]0;title\x07\x9b2J [bold red]loud[/] :smile: \u202egnirts\r\nnext"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize("stream", [io.StringIO, Terminal])
def test_a_post_stays_one_line_of_text(stream):
    screen = stream()
    show([[UNRULY]], screen)
    assert screen.getvalue() == " ]0;title 2J [bold red]loud[/] :smile:  gnirts next\n"


def test_a_terminal_gets_the_live_view_and_nothing_that_the_input_says_to_it(morning, tmp_path):
    posts = tmp_path / "posts.jsonl"
    posts.write_text(morning.read_text().replace('{"id"', '{"desk": "[/b]\\u001b]0;x", "id"'))
    flags = ["--window", "10m", "--no-summaries", "--group-by", "desk"]
    screen, terminal = pty.openpty()
    run = subprocess.Popen(
        [sys.executable, "-m", "topictrace", "run", posts, *flags],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "120"},
    )
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as output, suppress(OSError):
        while chunk := output.read(65536):
            shown += chunk
    assert run.wait() == 0
    assert b"Window from 2025-04-01 07:30 UTC" in shown
    assert b"[/b] ]0;x: " in shown.partition(b"Top stories")[2]
    assert b"\x1b]" not in shown


def test_a_stream_says_at_once_that_its_input_is_being_rejected(cli, morning):
    result = cli("run", "-", "--live", "--no-summaries", input="{a\n{b\n" + morning.read_text())
    assert result.stderr.count("WARNING Some input is not being used. The first is at") == 1
    assert "line 1: " in result.stderr


def test_the_biggest_stories_outlast_any_number_of_small_ones(monkeypatch):
    def topic(name, posts):
        return Topic("", "", "", name, name, [], [], posts, [], "", [], [])

    monkeypatch.setattr(tally, "_STORIES_KEPT", 5)
    remembered = tally.Tally()
    remembered(Output(topics=[topic("big", 500)]))
    for window in range(1000):
        remembered(Output(topics=[topic(f"small {window}", 3), topic("slow", 1)]))
    top = remembered.top_stories(1000)
    assert [(story.peak.label, story.posts) for story in top[:2]] == [("slow", 1000), ("big", 500)]
    assert len(top) < 20
