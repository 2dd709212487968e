"""Parquet, workbooks, separators and headers, and that the flags which messages advise work."""

import io
import re
import subprocess
import sys
from datetime import date, datetime, time
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter

from benchmarks import payloads
from tests.input.test_exports import AT, EXPORTS, FOG, LATE, NEXT, seen
from tests.input.test_saved_files import zipped
from topictrace_connectors.files import read_posts
from topictrace_connectors.formats import InputOptions
from topictrace_core.errors import TopictraceError


def workbook(**sheets):
    saved = io.BytesIO()
    options = {"default_date_format": "yyyy-mm-dd hh:mm", "strings_to_urls": False}
    with xlsxwriter.Workbook(saved, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name == "hidden":
                sheet.hide()
    return saved.getvalue()


@pytest.mark.parametrize("zone", [None, "UTC", "Asia/Tokyo"])
def test_parquet_gives_the_posts_of_its_frame(read, plain, zone):
    frame = pd.DataFrame(plain).astype({"id": "int64", "author": "category"})
    frame["created_at"] = pd.to_datetime(frame["created_at"]).dt.as_unit("ns").dt.tz_convert(zone)
    saved = frame.assign(unused=[b"\0"] * 60).to_parquet(row_group_size=7)
    assert read(saved).posts == read(zipped(**{"a.parquet": saved})).posts == read(plain).posts


@pytest.mark.parametrize("form", [payloads.twitter_v1, payloads.mastodon, payloads.jetstream])
def test_nested_records_in_parquet(read, plain, form):
    saved = pd.DataFrame(map(form, plain)).drop(columns="entities", errors="ignore").to_parquet()
    right = read(list(map(form, plain))).posts
    assert read(saved).posts == read(pd.read_parquet(io.BytesIO(saved))).posts == right


def test_without_pyarrow_the_error_names_the_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(TopictraceError, match=re.escape("topictrace[parquet]")):
        read(EXPORTS / "posts.parquet")


def test_a_text_file_loads_neither_library():
    code = (
        "import sys; from topictrace_connectors import files, formats;"
        "files.read_posts(sys.argv[1:], formats.InputOptions());"
        "print({'pyarrow', 'python_calamine', 'pandas'} & set(sys.modules))"
    )
    command = sys.executable, "-c", code, EXPORTS / "google-play.csv"
    assert subprocess.check_output(command, text=True) == "set()\n"


@pytest.mark.parametrize("name", ["posts.parquet", "posts.xlsx", "slack.zip"])
def test_binary_files_come_through_a_pipe_too(read, monkeypatch, name):
    with subprocess.Popen(["cat", EXPORTS / name], stdout=subprocess.PIPE) as cat:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(cat.stdout))
        assert read(Path("-")).posts == read(EXPORTS / name).posts


def test_a_workbooks_tables_are_read_wherever_they_are(read, caplog):
    header = ["", "Id", "Date", "Time", "Text"]
    first, second = ["", 1, date(2024, 3, 5), time(14, 7), FOG], datetime(2024, 3, 5, 14, 8)
    saved = workbook(
        about=[["Made for", "The harbour"]],
        empty=[],
        march=[[], ["", "Export"], header, first, [], ["", 2, "soon", "", "two\nlines"]],
        later=[["when", "date", "text"], [1.5, second, 404]],
        hidden=[header, first],
    )
    found = read(saved)
    assert seen(found) == [(AT, "1", FOG, ""), (NEXT, None, "404", "")]
    [bad] = found.rejected
    assert (bad.origin.file[-11:], bad.origin.line) == ("file0/march", 6)
    assert re.search(r"A sheet is left out.*about has no text column", caplog.text)


def test_a_workbook_with_no_posts_names_its_largest_sheets_columns(read):
    with pytest.raises(TopictraceError, match=r"stock has no text column.*'sku', 'price'"):
        read(workbook(about=[["Stock"]], stock=[["sku", "price"], [1, 2]]))


def test_ids_that_a_workbook_has_rounded_pass_for_no_real_id(read, plain):
    rows = [["id", "text"], *([int(post["id"]), post["text"]] for post in plain)]
    posts = read(workbook(tweets=rows)).posts
    assert all(post.id.startswith("noid-") for post in posts)
    assert [round(post.time, -3) for post in posts] == [post.time for post in read(plain).posts]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("save", [payloads.table, payloads.json_lines])
def test_utf_16_is_known_by_its_mark_or_else_by_the_advised_flag(read, plain, save, encoding):
    assert read(("\ufeff" + save(plain)).encode(encoding)).posts == read(plain).posts
    with pytest.raises(TopictraceError, match=f"--encoding {encoding}"):
        read(save(plain).encode(encoding))
    assert read(save(plain).encode(encoding), encoding=encoding).posts == read(plain).posts


def test_half_an_emoji_in_utf_16_costs_only_itself(read):
    saved = f"date,text\n{AT},fog \ud83c\n".encode("utf-16", "surrogatepass")
    assert read(saved).posts[0].text == "fog \ufffd"


@pytest.mark.parametrize(("separator", "parted"), [("^", "^"), ("tab", "\t"), ("\\t", "\t")])
def test_a_named_separator(read, plain, separator, parted):
    assert read(payloads.table(plain, delimiter=parted), separator=separator).posts == (
        read(plain).posts
    )


def test_an_unknown_separator_is_asked_for(read, plain):
    with pytest.raises(TopictraceError, match="--separator"):
        read(f"date^text\n{AT}^fog\n")


@pytest.mark.parametrize("separator", ["", "||", '"', "\n"])
def test_a_separator_is_one_character(separator):
    with pytest.raises(ValueError, match="one character, or tab"):
        InputOptions(separator=separator)


@pytest.mark.parametrize("separator", [None, "|"])
def test_pipes_with_trailing_tabs_and_no_quoting(read, separator):
    rows = f'1|{AT}|"Fog, she said\t\t\t\t\r\n2|{NEXT}|News | {LATE}\t\t\t\t\r\n'
    right = [(AT, "1", '"Fog, she said', ""), (NEXT, "2", f"News | {LATE}", "")]
    assert seen(read("id|date|text\t\t\t\t\r\n" + rows, separator=separator)) == right
    numbers = {"id_field": "1", "time_field": "2", "text_field": "3"}
    assert seen(read(rows, separator=separator, **numbers)) == right


@pytest.mark.parametrize(
    "header", ["", "n,id,date,query,user,text\n", "0,1,2,3,4,5\n"], ids=["none", "names", "pandas"]
)
def test_columns_go_by_number_whatever_the_first_row_holds(read, header):
    rows = (EXPORTS / "headerless-small-ids.csv").read_text().replace("ferry,", "time,")
    text, when = ("5", "2") if header.startswith("0") else ("6", "3")
    found = read(header + rows, text_field=text, time_field=when)
    assert ([each[::2] for each in seen(found)], found.rejected) == ([(AT, FOG), (NEXT, LATE)], [])


@pytest.mark.parametrize(
    ("written", "zone"),
    [("19:37:00 IST", "Asia/Kolkata"), ("19:37:00 IST", "+05:30"), ("18:07:00 GST", "Asia/Dubai")],
)
def test_the_zone_that_a_message_asks_for_is_taken(read, written, zone):
    saved = f"date,text\n2024-03-05 {written},fog\n"
    with pytest.raises(TopictraceError, match="name the zone with --timezone"):
        read(saved)
    assert seen(read(saved, timezone=zone))[0][0] == AT


@pytest.mark.parametrize(
    ("name", "lines"),
    [("a.csv", 'text\n"Fog, ""thick"""\nlate, again\n'), ("a.txt", 'Fog, "thick"\n\nlate, again')],
)
def test_texts_with_no_times(tmp_path, name, lines):
    (tmp_path / name).write_text(lines)
    with read_posts([tmp_path / name], InputOptions(), needs_times=False) as backlog:
        posts = [(post.time, post.text) for chunk in backlog.chunks() for post in chunk.posts]
    assert sorted(posts) == [(0, 'Fog, "thick"'), (0, "late, again")]
