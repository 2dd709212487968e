import unicodedata

import pytest

from tests.terms.support import TOPICAL, extract, terms
from topictrace_core.batch import TermKind
from topictrace_core.terms import key_of

SAMPLES = {
    "Spanish": ("Hay un incendio en el puerto y los barcos están allí", "incendio puerto barcos"),
    "Italian": ("C'è un incendio nell'albergo della città", "incendio albergo città"),
    "Portuguese": ("Há um incêndio no porto e não temos água", "incêndio porto água"),
    "French": ("Il y a un incendie dans l'usine de la ville", "incendie usine ville"),
    "German": ("Es gibt einen Brand in dem Hafen und auf der Brücke", "Brand Hafen Brücke"),
    "Tagalog": ("May baha na po sa kalsada at sa palengke", "baha kalsada palengke"),
    "Indonesian": ("Ada banjir di jalan dan di pasar yg itu", "banjir jalan pasar"),
    "Turkish": ("Limanda bir yangın ve çok duman var", "Limanda yangın duman"),
    "Russian": ("В порту пожар, и это уже не учения", "порту пожар учения"),
    "Greek": ("Φωτιά στο λιμάνι και στην πόλη", "Φωτιά λιμάνι πόλη"),
    "Arabic": ("حريق في الميناء من المصنع", "حريق الميناء المصنع"),
    "Hindi": ("दिल्ली में भूकंप के झटके हैं।", "दिल्ली भूकंप झटके"),
    "Korean": ("서울 지진 그리고 화재", "서울 지진 화재"),
    "Chinese": ("四川的地震和我们的房屋", "四川 地震 房屋"),
    "traditional Chinese": ("花蓮的地震和我們的房屋", "花蓮 地震 房屋"),
    "Japanese": ("東京で地震がありました。ニュースです", "東京 地震 ニュース"),
    "Thai": ("น้ำท่วมที่เชียงใหม่และกรุงเทพ", "น้ำ ท่วม เชียงใหม่ กรุงเทพ"),
    "Khmer, which has no stop list": ("ទឹកជំនន់ភ្នំពេញ", "ទឹកជំនន់ ភ្នំពេញ"),
    "Swahili, likewise": ("Mafuriko makubwa, daraja bovu", "Mafuriko makubwa daraja bovu"),
}  # fmt: skip


@pytest.mark.parametrize("language", SAMPLES)
def test_content_words_are_terms_and_stop_words_are_not(language):
    text, expected = SAMPLES[language]
    assert terms(text, TOPICAL) == expected.split()


def test_capitals_mark_names():
    text = "Hay un fuerte sismo en Costa Rica y en Nicaragua"
    assert terms(text, TermKind.NAME) == ["Costa Rica", "Nicaragua"]


def test_english_keeps_what_is_a_stop_word_elsewhere():
    assert terms("The war is over and my son has a hat", TOPICAL) == ["war", "son", "hat"]


def test_scripts_mix_in_one_post():
    assert terms("The earthquake in 東京 #地震 землетрясение") == [
        "earthquake", "東京", "#地震", "землетрясение",
    ]  # fmt: skip
    assert terms("𠮷田さんのiPhoneが発火https://t.co/Ab3写真", TOPICAL)[-3:] == [
        "iPhone",
        "発火",
        "写真",
    ]


@pytest.mark.parametrize(
    "spellings", [("ПОЖАР", "пожар"), ("ΣΕΙΣΜΟΣ", "σεισμός"), ("زِلْزَال", "زلزال"), ("ｶﾒﾗ", "カメラ")]
)
def test_other_scripts_are_folded_too(spellings):
    one, other = (extract([word]).keys.tolist() for word in spellings)
    assert one == other != []


@pytest.mark.parametrize("text", ["ステレオタイプの報道がまだ続く", "서울에 지진", "Майский café"])
def test_decomposed_text_has_the_same_terms(text):
    composed, decomposed = (extract([unicodedata.normalize(form, text)]) for form in ("NFC", "NFD"))
    assert composed.keys.tolist() == decomposed.keys.tolist() != []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("受疫情影响码头渡轮延误", "疫情 影响 码头 渡轮 延误"),
        ("武汉疫情防控指挥部通报确诊病例", "武汉 疫情 防控 指挥部 通报 确诊 病例"),
        ("臺北捷運停駛，疫情指揮中心確診", "臺北 捷運 停駛 疫情 指揮 中心 確診"),
        ("食べ物の思い出を見て、就活を頑張ると思う", "食べ物 思い出 就活 頑張"),
    ],
)
def test_chinese_and_japanese_terms_are_words_and_never_lone_characters(text, expected):
    assert terms(text) == expected.split()


@pytest.mark.parametrize(
    "forms",
    [
        "метеорит метеорита метеоритом метеориты метеоритов #метеорит",
        "Челябинск Челябинске Челябинском челябинский Челябинской",
        "Россия России Россию Россией",
        "здание здания зданием зданий зданиями",
    ],
)
def test_the_cases_of_a_russian_word_are_one_term(forms):
    assert {key for form in forms.split() for key in extract([form]).keys.tolist()} == {
        key_of(forms.split()[0])
    }


def test_different_russian_words_stay_apart():
    words = ["газ", "газета", "рак", "ракета", "дом", "дым", "метеор", "метеорит"]
    assert len({*map(key_of, words)}) == len(words)
