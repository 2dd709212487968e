"""The figure and the CSV tables."""

import csv
from xml.etree import ElementTree

import pytest
from matplotlib.image import imread
from msgspec.structs import replace

from tests.report.runs import alert, harbour, output, save, topic
from topictrace.report import export_csv, write_figure
from topictrace.report.fonts import fonts_for
from topictrace.report.legend import TYPES
from topictrace_core.errors import TopictraceError
from topictrace_core.output import Output


def texts(figure):
    return [node.text or "" for node in ElementTree.parse(figure).iterfind(".//{*}text")]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_figure_has_the_main_stories_and_says_of_how_many(tmp_path):
    shown = texts(write_figure(save(tmp_path, harbour()), tmp_path / "chart.svg", stories=3))
    assert [text for text in shown if text in ("Fog", "Oil", "Ferry", "Aside20")] == [
        "Ferry",
        "Oil",
        "Fog",
    ]
    assert any(text.startswith("3 of 24 stories") for text in shown)


def test_the_figure_counts_each_lane_and_has_a_scale(tmp_path):
    windows = [output(0, [topic(0, "fog", 1234)]), output(1, [topic(1, "fog", 66)])]
    shown = texts(write_figure(save(tmp_path, windows), tmp_path / "chart.svg"))
    assert {"Posts", "1,300", "Peak", "1,234", "Posts in a window of 1h", "1,000", "200"} <= {
        *shown
    }


def test_headlines_are_shown_until_their_post_is_deleted(tmp_path):
    stories = [
        topic(0, name, 9, headline=f"{name} at the pier", headline_from=["x", f"by {name}"])
        for name in ("fog", "oil")
    ]
    alerts = [
        replace(alert(0, s), headline=s.headline, headline_from=s.headline_from) for s in stories
    ]
    save(tmp_path, [output(0, stories, alerts=alerts), Output(deleted=["by oil"])])
    for table in map(rows, export_csv(tmp_path, tmp_path)):
        assert [row["headline"] for row in table] == ["fog at the pier", "Oil"]
    shown = texts(write_figure(tmp_path, tmp_path / "chart.svg"))
    assert {"fog at the pier", "Fog", "Oil"} <= {*shown} and "oil at the pier" not in shown


def test_lanes_can_be_chosen_and_renamed(tmp_path):
    def names(**options):
        shown = texts(write_figure(tmp_path, tmp_path / "chart.svg", **options))
        return {*shown} & {"Fog", "Oil", "Ferry", "Aside20", "Mist", "Spill"}

    save(tmp_path, harbour())
    assert names(stories=3, labels={"fog": "Mist", "Oil": "Spill"}) == {"Mist", "Spill", "Ferry"}
    assert names(stories=["Aside20", "fog"]) == {"Aside20", "Fog"}
    for options in ({"labels": {"smog": "Mist"}}, {"stories": ["smog"]}):
        with pytest.raises(TopictraceError, match=r"No story has .*'smog'"):
            names(**options)


def test_a_crisp_figure_leaves_out_what_is_only_fuzzy(tmp_path):
    save(tmp_path, harbour())

    def lines(kind, crisp):
        figure = write_figure(tmp_path, tmp_path / "chart.svg", crisp=crisp).read_text("utf-8")
        return figure.count(f"stroke: {TYPES[kind].light}") - 1  # the legend has one

    assert [lines(kind, False) for kind in ("split", "unchanged", "absorb")] == [2, 9, 1]
    assert [lines(kind, True) for kind in ("split", "unchanged", "absorb")] == [2, 0, 0]


def test_labels_stay_text_in_a_figure_of_one_window(tmp_path):
    label = r"<b>$\bad{5 & $6 東京"
    save(tmp_path, [output(0, [topic(0, "odd", 9, label=f"{label}\x1b")])])
    assert label in texts(write_figure(tmp_path, tmp_path / "chart.svg"))


def test_a_png(tmp_path):
    pixels = imread(write_figure(save(tmp_path, harbour()), tmp_path / "chart.PNG"))
    assert pixels.shape[1] == 2400
    assert pixels.std() > 0.05


def test_a_png_finds_a_font_for_each_character_or_names_it_once(tmp_path, caplog):
    stix_only, nowhere = "\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}", "\N{MAKASAR LETTER KA}"
    families, missing = fonts_for(stix_only)  # the STIX fonts come with Matplotlib
    assert (len(families), missing) == (2, set())

    save(tmp_path, [output(0, [topic(0, "odd", 9, label=f"{stix_only} {nowhere * 3}")])])
    write_figure(tmp_path, tmp_path / "chart.svg")
    write_figure(tmp_path, tmp_path / "chart.png")
    expected = [f"No installed font has {nowhere}"] if fonts_for(nowhere)[1] else []
    assert [message.partition(",")[0] for message in caplog.messages] == expected


@pytest.mark.parametrize(
    ("outputs", "name", "cause"),
    [
        (harbour(), "chart.gif", r"must end in \.svg"),
        (harbour(), "absent/chart.svg", "Cannot write"),
        ([output(0)], "chart.svg", "nothing to draw"),
    ],
)
def test_a_figure_that_cannot_be_drawn(tmp_path, outputs, name, cause):
    with pytest.raises(TopictraceError, match=cause):
        write_figure(save(tmp_path, outputs), tmp_path / name)


def test_csv_has_a_row_for_each_record_and_no_deleted_post(tmp_path):
    save(tmp_path, [*harbour(), Output(deleted=["oil@4"])])
    topics, alerts, stories = map(rows, export_csv(tmp_path, tmp_path / "tables"))
    assert (len(topics), len(stories)) == (41, 24)
    assert (topics[0]["posts"], topics[0]["terms"]) == ("100", "ferry, ferryside, ferry0")
    assert [(row["type"], row["example_text"]) for row in alerts] == [
        ("emerge", "News of ferry, hour 0"),
        ("split", ""),
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "\r=1"])
def test_a_formula_stays_text(tmp_path, text):
    story = topic(0, "odd", 9, text=text, label=text, terms=[text, "b"])
    save(tmp_path, [output(0, [story], alerts=[alert(0, story)])])
    for (row,) in map(rows, export_csv(tmp_path, tmp_path)):
        assert row.get("example_text", row["label"]) == row["label"] == f"'{text}"
        assert row["headline"] == f"'{text}"
        assert row["terms"] == f"'{text}, b"


def test_other_text_is_kept_as_it_is(tmp_path):
    topics = [topic(0, "a", 9, text='&#61;1 &amp; "é",\n2'), topic(0, "b", 9, text="a = b")]
    found = rows(export_csv(save(tmp_path, [output(0, topics)]), tmp_path)[0])
    assert [row["example_text"] for row in found] == ['&#61;1 &amp; "é",\n2', "a = b"]


def test_a_table_holds_nothing_that_acts_on_a_terminal(tmp_path):
    save(tmp_path, [output(0, [topic(0, "odd", 9, label="\x1b=1\x9b2J\x07")])])
    assert rows(export_csv(tmp_path, tmp_path)[0])[0]["label"] == "' =1 2J "
