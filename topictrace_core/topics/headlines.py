"""One readable line from a post: its main sentences, without the marks of social media."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from msgspec import Struct

from topictrace_core.spelling import unescaped

LONGEST = 120  # characters
READ = 1000  # of a post's characters

_LINK = r"(?:https?:|www\.)\S*|\bhttps?\b|\bh(?:tt?p?)?…|\b[\w.-]+(?:@[\w-]+\.\w|\.[a-z]{2,6}/)\S*"
_HANDLE = r"[@＠]\w+(?:[.@-]\w+)*"
_CREDIT = rf"\(?\b(?:RT|MT|[Vv][ií]a|VIA|cc|h/t|HT)\b[ :]*{_HANDLE}[:)]*|^RT\b:?|{_HANDLE} ?:"
_PICTURES = "\u2190-\u21ff\u2300-\u23ff\u2500-\u2bff\ufe0f\ufffd\U0001f000-\U0001faff"
_CONTROLS = "\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
# What is no part of a sentence, and ends the one before it.
_BREAK = re.compile(rf"{_LINK}|{_CREDIT}|[{_PICTURES}{_CONTROLS}|]+|</?[a-z]+ ?/?>|[-=]*>+ |<3")
# A full stop after a short word with a capital, or after a single letter, is an abbreviation's.
_FULL_STOP = re.compile(
    r"(?<=[.!?…])(?<!\b\w\.)(?<!\b[A-Z]\w\.)(?<!\b[A-Z][a-z]{2}\.)(?<!\bvs\.) "
    r"|(?<=[。！？])(?![！？」])"
)
_FLAG = re.compile(
    r"^(?:[\[【][^\]】]{1,20}[\]】]|#?([^\W\d_]{4,}(?: [^\W\d_]+)?) ?(?::|[-–—] )) ?"
)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|_")
_TAG = re.compile(r"(?<![A-Za-z0-9])[#＃@＠]+(\w+)(?:(?:[.@]\w+)+)?")
_LOUD = re.compile(r"[!！?？]{2,}|\.{2,}")
_WORD = re.compile(r"[^\W\d_]{2,}")
# Marks of an opinion or a chat, as opposed to a report.
_CHAT = re.compile(r"[!?！？@…]|\.\.|(\w)\1\1\1|\b(?:I|i|[Mm]y|me|[Ww]e|[Oo]ur|[Yy]our?|u)\b")
_SIGNS = "#＃@＠"
_EDGES = " -–—:;,.·•*~/(=+>¡"


class Headline(Struct, array_like=True, frozen=True):
    text: str = ""
    removed_with: tuple[str, ...] = ()  # the ids whose deletion withdraws it
    keys: tuple[int, ...] = ()  # of its post's terms
    clarity: float = 0.0

    def merit(self, weights: dict[int, float]) -> float:
        """How well it tells of a topic whose terms have these weights."""
        return self.clarity * sum(weights.get(key, 0.0) for key in self.keys)


def line_of(text: str, terms: list[str], weights: Iterable[float]) -> tuple[str, float]:
    """The sentences of `text` that hold a topic's weighted `terms`, and their clarity up to 1.

    >>> line_of("RT @desk: BREAKING: Fire at #PortLouis docks!!! http://t.co/x #news", [], [])[0]
    'Fire at Port Louis docks'
    """
    text = unicodedata.normalize("NFC", unescaped(text[:READ]))
    parts = [" ".join(part.split()) for part in _BREAK.split(text)]
    pieces = [piece for part in parts if part for piece in _FULL_STOP.split(part)]
    sentences = [own for piece in pieces if (own := _trimmed(piece))]
    if not sentences:  # hashtags are all that it has
        return _fitted(_plain(" ".join(w for w in text.split() if w[0] == "#"), terms)), 0.01
    line, clarity = sentences[0], 1.0
    if len(sentences) > 1:
        line, clarity = _main_sentences(sentences, dict(zip(terms, weights, strict=True)))
    clarity *= 0.7 ** len(_CHAT.findall(line)) * 0.93 ** line.count("#")
    clarity *= (0.5 if text[0] == "@" else 1) * (0.8 if line[0].islower() else 1)
    clarity *= (0.5 if line.isupper() else 1) * (0.8 if len(line) > LONGEST else 1)
    line = _fitted(_plain(line, terms))
    return line, clarity * min(1, len(line.encode()) / 40)


def _trimmed(sentence: str) -> str:
    """Without a flag such as "BREAKING:", and the handles and hashtags that stand around it."""
    sentence = sentence.lstrip(_EDGES.replace("(", ""))
    while (flag := _FLAG.match(sentence)) and (flag[1] or "A").isupper():
        sentence = sentence[flag.end() :]
    words = sentence.split()
    first, stop = 0, len(words)
    while stop and words[stop - 1].strip(_EDGES)[:1] in _SIGNS:
        stop -= 1
    # A tag ends the sentence if a little word leads up to it, as in "a fire in #Oslo".
    if 0 < stop < len(words) and len(last := words[stop - 1]) < 5 and last.isalpha():
        stop += last.islower() and (len(last) < 4 or last in ("from", "near", "with", "into"))
    while first < stop and words[first][0] in _SIGNS:
        first += 1
    tag = words[first - 1] if 0 < first < stop else ""
    if tag.startswith("#") and not (tag.isupper() and len(tag) > len("#NATO")):
        first -= 1  # it is the subject, or else a heading
        words[first] += ":" * (tag[-1].isalnum() and words[first + 1][0].isupper())
    sentence = " ".join(words[first:stop])
    return sentence if _WORD.search(sentence) else ""


def _main_sentences(sentences: list[str], weights: dict[str, float]) -> tuple[str, float]:
    """The weightiest sentence with those neighbours that add to it, and their share of the text."""
    bare = {_letters(term): weight for term, weight in weights.items()}
    held = [{term for term in bare if term in own} for own in map(_letters, sentences)]

    def weight(terms: set[str]) -> float:
        return sum(bare[term] for term in sorted(terms)) + 0.01

    first = last = max(range(len(held)), key=lambda at: weight(held[at]))
    line, told = sentences[first], held[first]
    for at in (*range(first + 1, len(held)), *range(first - 1, -1, -1)):
        joined = _joined(line, sentences[at]) if at > last else _joined(sentences[at], line)
        adds = weight(held[at] - told) > weight(told) / 4 or len(line.encode()) < LONGEST / 4
        if at in (first - 1, last + 1) and adds and len(joined) <= LONGEST:
            line, told, first, last = joined, told | held[at], min(first, at), max(last, at)
    return line, weight(told) / weight(set().union(*held))


def _letters(text: str) -> str:
    return text.casefold().replace(" ", "").lstrip("#@")


def _joined(one: str, other: str) -> str:
    one = one.rstrip(" -–—,")
    return f"{one}{'.' if one[-1:].isalnum() else ''} {other}"


def _plain(line: str, terms: list[str]) -> str:
    """With tags as words, and with no shouting."""
    line = _TAG.sub(lambda tag: _HUMP.sub(" ", tag[1]).strip(), line)
    line = _LOUD.sub(lambda marks: "…" if marks[0][0] == "." else marks[0][0], line)
    words = line.replace("! ", ". ").replace("！", "。").split()
    if any(map(str.isupper, words)):
        words = [*_calmed(words, terms)]
    line = " ".join(words).rstrip(_EDGES + "!。")
    for mark in '"“”':
        if sum(map(line.count, '"“”')) == 1:
            line = line.replace(mark, "")
    return line[:1].upper() + line[1:] if line.partition(" ")[0].islower() else line


def _calmed(words: list[str], terms: list[str]) -> Iterator[str]:
    """Words in capitals, as the topic usually spells them. One that it does not know may be an
    acronym, so it is lowered only in a run of three, or beside a long one."""
    usual = {word.upper(): word for term in terms[::-1] for word in term.lstrip("#@").split()}
    loud = "".join("!" if word.isupper() else " " for word in words)
    for at, word in enumerate(words):
        if word.isupper():
            run, paired = ("!" * size in loud[max(at - size + 1, 0) : at + size] for size in (3, 2))
            bare = word.strip("\"'“”.,:;?!()")
            spelled = usual.get(bare, bare)
            if spelled.isupper() and bare != "I" and (run or (paired and len(bare) > 4)):
                spelled = bare.lower()
            word = word.replace(bare, spelled)
            if run and at and words[at - 1][-1] in ".?":
                word = word[0].upper() + word[1:]
        yield word


def _fitted(line: str) -> str:
    if len(line) <= LONGEST:
        return line
    cut = line.rfind(" ", LONGEST // 2, LONGEST)  # some scripts have no spaces
    return line[: cut if cut > 0 else LONGEST - 1].rstrip(_EDGES + "…") + "…"
