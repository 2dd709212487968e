from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from topictrace_connectors.formats import InputOptions
from topictrace_connectors.formats.times import TimeReader
from topictrace_core.errors import TopictraceError
from topictrace_core.posts import iso_time

WANTED = "2024-03-05T14:07:00Z"


def table(*times):
    return "text,date\n" + "".join(f'fog {n},"{time}"\n' for n, time in enumerate(times))


def times_in(found):
    return [iso_time(post.time) for post in found.posts]


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-05T14:07:00Z",
        "2024-03-05t14:07:00.000z",
        "2024-03-05 14:07",
        " 2024-03-05 14:07:00 ",
        "2024-03-05 17:07:00+0300",
        "2024-03-05 09:07:00 -05:00",
        "2024-03-05 14:07:00 UTC",
        "2024-03-05 14:07:00 +0000 UTC",
        "2024-03-05T14:07:00.000000000Z",
        "2024/3/5 14:07",
        "2024-03-05 15:07 GMT+1",
        "20240305T140700Z",
        "20240305140700",
        "Tue Mar 05 14:07:00 +0000 2024",
        "Tue Mar 05 15:07:00 +0100 2024",
        "Tue, 05 Mar 2024 14:07:00 GMT",
        "Tue Mar 05 06:07:00 PST 2024",
        "2024-03-05 15:07:00 CET",
        "5 March 2024 2:07 pm",
        "05-Mar-24 14:07",
        "Mar 5, 2024 · 2:07 PM UTC",
        "2:07 PM - 5 Mar 2024",
        "Tuesday, March 5th, 2024 at 2:07\u202fPM",
        "Tue Mar 05 2024 15:07:00 GMT+0100 (Central European Standard Time)",
        1709647620,
        1709647620.0,
        "1709647620",
        1709647620000,
        "1709647620000",
        1709647620000000,
        1709647620000000000,
        {"$date": {"$numberLong": "1709647620000"}},
    ],
)
def test_forms_that_need_no_flag(parse, time):
    assert times_in(parse({"text": "fog", "created_at": time})) == [WANTED]


@pytest.mark.parametrize(
    ("time", "options"),
    [
        ("2024-03-05 15:07", {"timezone": "Europe/Paris"}),
        ("2024-03-05 19:37", {"timezone": "+05:30"}),
        ("2024-03-05T14:07:00Z", {"timezone": "Asia/Tokyo"}),
        (1709647620, {"timezone": "Asia/Tokyo"}),
        ("Tue Mar 05 08:07:00 CST 2024", {"timezone": "America/Chicago"}),
        ("2024-03-05 22:07:00 PST", {"timezone": "Asia/Manila"}),
        ("05/03/2024 14:07", {"time_format": "day-first"}),
        ("3/5/24 2:07 PM", {"time_format": "month-first"}),
        ("14h07 05.03.2024", {"time_format": "%Hh%M %d.%m.%Y"}),
        ("45356.5881944444", {"time_format": "excel"}),
        ("45356 14:07", {"time_format": "excel"}),  # as a day's column and a clock's make
    ],
)
def test_forms_that_a_flag_explains(parse, time, options):
    assert times_in(parse({"text": "fog", "created_at": time}, **options)) == [WANTED]


@pytest.mark.parametrize(
    "time",
    [
        "yesterday",
        "2024-13-45T00:00:00Z",
        "0001-01-01T00:00:00Z",
        "9999-12-31T23:59:59Z",
        -5,
        45356.5,
        "1.70965E+09",
        10**40,
        True,
        [2024],
        "14:07",
        "March 2024",
        "5 March",
        "2024-03-05 25:00",
        "13/13/2024",
        "2024-03-05 14:07:00 IST",
    ],
)
def test_other_values_are_rejected_and_never_guessed(parse, time):
    parsed = parse({"id": "1", "text": "fog", "created_at": time}, times=[5000])
    assert not parsed.posts
    assert parsed.rejected[0].reason.startswith("bad time: ")


def test_the_id_and_then_the_record_stand_in_for_a_time(parse, plain):
    parsed = parse(
        plain[0] | {"created_at": "soon"},
        {"id": float(plain[1]["id"]), "text": "fog"},
        {"id": "1", "text": "fog"},
        {"id": "9" * 19, "text": "no tweet has this id"},
        times=[1000, 1000, 1000, None],
    )
    assert times_in(parsed) == [plain[0]["created_at"], plain[1]["created_at"], iso_time(1000)]
    assert parsed.rejected[0].reason.startswith("no time: ")


@pytest.mark.parametrize("zone", ["+0300", "300", "+03:00"])
def test_twint_columns_outrank_its_zone_name(read, zone):
    text = "id,created_at,date,time,timezone,tweet\n"
    text += f"1,2024-03-05 17:07:00 MSK,2024-03-05,17:07:00,{zone},fog\n"
    assert times_in(read(text)) == [WANTED]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("tweet_date,tweet_time", "2024-03-05,14:07:00"),
        ("Created Date,Created Time", "2024-03-05,2:07 PM"),
        ("Day,Time", "2024-03-05,14:07"),
        ("date,hour", "2024-03-05,14:07"),
        ("day,time", "5,2024-03-05 14:07"),
        ("date,time", "2024-03-05,1709647620"),
    ],
)
def test_a_time_in_two_columns_keeps_its_clock(read, header, cells):
    assert times_in(read(f"{header},text\n{cells},fog\n")) == [WANTED]


def test_each_twint_row_has_its_own_offset(read):
    rows = "2024-03-05,17:07:00,+0300,fog\n2024-03-05,18:07:00,+0400,rain\n"
    assert times_in(read("date,time,timezone,tweet\n" + rows)) == [WANTED] * 2


def test_one_date_anywhere_settles_the_order_for_all(read):
    many = ["05/03/2024 14:07"] * 12_000  # several pages
    assert times_in(read(table(*many, "13/03/2024 00:00")))[0] == WANTED
    assert times_in(read(table("03/13/2024 00:00", *many)))[1] == "2024-05-03T14:07:00Z"
    assert times_in(read(table("03/03/2024"))) == ["2024-03-03T00:00:00Z"]


@pytest.mark.parametrize(
    "times", [("05/03/2024 14:07", "06/03/2024 1:00"), ("24-03-05", "24-03-06")]
)
def test_dates_that_settle_nothing_stop_the_run(read, times):
    with pytest.raises(TopictraceError, match=r"line 2: ambiguous date.*--time-format day-first"):
        read(table(*times))


def test_dates_in_both_orders_stop_the_run(read):
    with pytest.raises(TopictraceError, match=r"'13/03/2024'.*'03/14/2024'.*--time-format"):
        read(table("13/03/2024", *["05/03/2024"] * 20_000, "03/14/2024"))


def test_a_stray_ambiguous_date_is_only_a_bad_row(read):
    found = read(table(*[WANTED] * 30, "05/03/2024"))
    assert (found.counts.accepted, found.reasons) == (30, {"ambiguous date": 1})


def test_a_stream_never_learns_an_order_from_its_messages(parse):
    parsed = parse(*({"text": "fog", "date": date} for date in ("13/03/2024", "05/03/2024")))
    assert parsed.reasons() == {"ambiguous date": 2}


@pytest.mark.parametrize(
    "options", [{"timezone": "Mars/Olympus"}, {"encoding": "rot13"}, {"time_format": "DD/MM/YYYY"}]
)
def test_wrong_options_are_refused_at_once(options):
    with pytest.raises(ValueError, match=next(iter(options.values()))):
        InputOptions(**options)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.datetimes(datetime(1974, 1, 1), datetime(2099, 1, 1), timezones=st.just(UTC)),
    st.sampled_from(["%a %b %d %H:%M:%S %z %Y", "%B %d, %Y %I:%M:%S %p", "%d %b %Y %H.%M.%S"]),
)
def test_what_strftime_writes_is_read_back(moment, pattern):
    assert (
        TimeReader(InputOptions()).read(moment.strftime(pattern)) == int(moment.timestamp()) * 1000
    )


@pytest.mark.parametrize(
    ("written", "beside", "time"),
    [
        ("2024-03-05 17:07:00", 1709647620, WANTED),
        ("2024-03-05 08:22", 1709647655, "2024-03-05T14:07:35Z"),
        ("2024-03-05 17:07:00", "2024-03-05T15:07:00+01:00", WANTED),
        ("2024-03-06", 1709647620, WANTED),
        ("2024-03-05 14:07:00", 1709651999, WANTED),  # which is when it was saved
        ("2024-03-05T14:07:00Z", 1709651220, WANTED),
    ],
)
def test_a_time_with_no_zone_gives_way_to_the_same_moment_with_one(read, written, beside, time):
    assert times_in(read([{"text": "fog", "created_at": written, "ts": beside}])) == [time]


@pytest.mark.parametrize("written", ["2024-03-05 15:07", "2024-03-05 14:07", "05/03/2024 09:07"])
def test_a_tweets_id_shows_its_zone_and_the_order_of_its_date(read, written):
    assert times_in(read(f"id,date,text\n1765016161612726272,{written},fog\n")) == [WANTED]
