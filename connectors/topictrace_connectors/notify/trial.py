"""An alert that is plainly a test."""

import time

from topictrace_core.posts import iso_time
from topictrace_core.records import Alert, Example, record_id


def trial_alert(page_url: str | None = None) -> Alert:
    now = int(time.time()) * 1000
    return Alert(
        id=f"test-{record_id(time.time_ns())}",
        window_start=iso_time(now - 60_000),
        window_end=iso_time(now),
        type="emerge",
        event="test",
        topics=["test"],
        label="test",
        terms=["test"],
        strength="strong",
        posts=1,
        distinct_posts=1,
        rise=1.0,
        examples=[Example("test", "Nothing has happened, and the receiver works.", iso_time(now))],
        headline="This is a test alert from topictrace",
        link=page_url or "",  # no story is behind it
    )
