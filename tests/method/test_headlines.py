import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.method.streams import FIRE, WINDOW, Feed
from topictrace_core.topics.headlines import LONGEST, line_of


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("RT @desk: BREAKING: Dam bursts near Arlo http://t.co/x #news", "Dam bursts near Arlo"),
        ("Dam bursts at #LakeArlo #flood #news", "Dam bursts at Lake Arlo"),
        ("#Arlo Dam bursts overnight via @desk", "Arlo: Dam bursts overnight"),
        ("@ann @bob.example.social the dam has burst", "The dam has burst"),
        ("Dam &amp;amp; bridge gone, water &gt;3 m", "Dam & bridge gone, water >3 m"),
        ("THE DAM AT ARLO HAS BURST!!! 😱😱", "The dam at Arlo has burst"),
        (
            "NATO sends boats to St. Arlo after the dam",
            "NATO sends boats to St. Arlo after the dam",
        ),
        (
            "So much for a quiet day. The dam at Arlo has burst, officials say. Stay tuned",
            "The dam at Arlo has burst, officials say",
        ),
        ("Dam at Arlo bursts\x1b\u202e\nexample.org/live", "Dam at Arlo bursts"),
        ("【速報】アルロのダムが決壊！！ https://example.jp/a #ダム", "アルロのダムが決壊"),
        ("СРОЧНО: Плотина прорвана под Арло @новости", "Плотина прорвана под Арло"),
        (f"Dam bursts at Arlo{' ' * 100} and engin ...", "Dam bursts at Arlo and…"),
        ("#ArloDam #flood http://t.co/x", "Arlo Dam flood"),
    ],
)
def test_a_post_becomes_a_plain_line(text, line):
    assert line_of(text, ["dam", "Arlo"], [1, 1])[0] == line


PIECES = [
    "#",
    "@a",
    "http://t.co/a",
    "RT",
    "DAM",
    "dam",
    "Arlo",
    "é",
    "水",
    ". ",
    " ",
    "\n",
    "!",
    ":",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=150).map("".join))
def test_any_text_gives_one_short_line(text):
    line, clarity = line_of(text, ["dam"], [1])
    assert len(line) <= LONGEST and len(line.splitlines()) <= 1 and "http://" not in line
    assert 0 <= clarity <= 1


def told(*texts):
    feed = Feed(8)
    for number, word in enumerate(FIRE * 3):
        text = texts[number % len(texts)].format(f"{word} and {FIRE[number // 8]}")
        feed.say("story", 5 * WINDOW + 1000 * number, text)
    return feed.trace().raised[0]


def test_a_report_is_preferred_to_chat():
    alert = told(
        "omg is the Arlo dam really gone, I saw the {}??", "The Arlo dam is gone, with the {}"
    )
    assert alert.headline.startswith("The Arlo dam is gone") and len(alert.headline_from) == 1


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (
            ["El tren que iba a Santiago de Compostela, con {}", "En Santiago de Compostela, {}"],
            "Santiago de Compostela",
        ),
        (["They used tear gas, and the {}", "A cloud of tear gas over the {}"], "tear gas"),
    ],
)
def test_a_label_keeps_a_names_words_in_order(texts, name):
    assert name in told(*texts).label.split(", ")


def test_a_label_gives_a_name_once_across_scripts():
    label = told("#Torvik #Торвик #トルヴィク the {}").label.split(", ")
    assert label[0] == "#Torvik" and len(label) == 3 and set(label[1:]) <= set(FIRE)
