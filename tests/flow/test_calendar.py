"""Windows of days, weeks and months follow the calendar of the time zone."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from benchmarks.kafka.product import records
from benchmarks.kafka.product import topictrace as command_line
from tests.flow.support import post, save
from topictrace.configure import settings_from
from topictrace.runner import collect
from topictrace_connectors.files import read_posts
from topictrace_core.posts import iso_time
from topictrace_core.windows import DAY, MONTH, WEEK, Windows


def at(text):
    return int(datetime.fromisoformat(text).timestamp()) * 1000


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "America/Sao_Paulo", "Asia/Kathmandu"])
@pytest.mark.parametrize(
    ("length", "period"), [(DAY, "D"), (WEEK, "W"), (MONTH, "M"), (3 * MONTH, "Q")]
)
def test_windows_are_pandas_periods(zone, length, period):
    hours = pd.date_range("2017-09-01", "2018-12-01", freq="h", tz=UTC).as_unit("ms")
    expected = hours.tz_convert(zone).tz_localize(None).to_period(period).asi8
    windows = Windows(length, ZoneInfo(zone))
    found = [windows.number(time) for time in hours.asi8.tolist()]
    assert len(set((found - expected).tolist())) == 1


@pytest.mark.parametrize(
    ("window", "zone", "spans"),
    [
        ("1d", "America/Los_Angeles", [("2024-03-10T08:00:00Z", "2024-03-11T07:00:00Z")]),
        ("1w", "America/Los_Angeles", [("2024-03-04T08:00:00Z", "2024-03-11T07:00:00Z")]),
        ("1mo", "-08:00", [("2024-03-01T08:00:00Z", "2024-04-01T08:00:00Z")]),
        ("1mo", "UTC", [("2024-03-01T00:00:00Z", "2024-04-01T00:00:00Z")]),
    ],
)
def test_a_day_on_which_the_clocks_change_is_in_one_window(window, zone, spans):
    posts = [post(n, at("2024-03-10T08:00Z") + n * 3_600_000) for n in range(23)]
    given = {"window": window, "input": {"timezone": zone}, "assignments": True}
    settings = settings_from(given)
    with read_posts([posts], settings.input) as backlog:
        outputs = collect(backlog, settings)
    assert [(iso_time(w.start), iso_time(w.end)) for each in outputs for w in each.windows] == spans
    assert {a.window_start for each in outputs for a in each.assignments} == {spans[0][0]}
    assert settings.describe()["window"] == window.replace("1w", "7d")


def test_a_state_keeps_its_windows_from_the_epoch_and_refuses_another_zone(tmp_path):
    days = [save(tmp_path / f"{n}.jsonl", [post(n, at(f"2024-03-0{n}T12:00Z"))]) for n in (4, 5)]

    def run(day, state, *flags, **options):
        folders = "--state", tmp_path / state, "--out", tmp_path / f"{state}-out", "--no-report"
        return command_line("run", days[day], "--window", "1d", *folders, *flags, **options)

    run(0, "epoch", "--set", "calendar=false")
    run(1, "epoch", "--timezone", "Asia/Tokyo")
    assert [each["start"] % DAY for each in records(tmp_path / "epoch-out", "windows")] == [0, 0]

    run(0, "local", "--timezone", "Asia/Tokyo")
    assert "another calendar: Asia/Tokyo, not UTC" in run(1, "local", well=False)
