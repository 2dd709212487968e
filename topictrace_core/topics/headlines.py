"""One readable line from a post: its main sentences, without the marks of social media."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from topictrace_core.batch import NO_POSTS, Batch
from topictrace_core.spelling import unescaped

LONGEST = 120  # characters
READ = 1000  # of a post's characters
HOLD = 0.6  # a headline stands while it has this share of the merit of the best new one
CLEAR_ENOUGH = 0.8  # the clarity that is expected of a text that has not been read
WEIGHED = 8  # of a topic's terms, by which sentences are chosen

# Each pattern opens with a literal or a class, which Python's regular expressions find fastest.
_LINK = re.compile(r"http(?:s?:\S*|s?\b)|www\.\S*|h(?<!\w.)t?t?…")
_ADDRESS = re.compile(r"(?<!\S)[\w.-]+(?:@[\w-]+\.\w|\.[a-z]{2,6}/)\S*")
_CREDIT = re.compile(
    r"[(RMVvch](?<!\w.)(?:T|[ií]a|IA|c|/t|(?<=\()via)[ :]*@[\w.@-]+[:)]*"
    r"|@\w+ ?:|R(?<!\w.)T(?::| (?=[\"“]@))"
)
# What is no part of a sentence, and ends the one before it: controls, pictures, and some signs.
_BREAK = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"
    "\u2190-\u21ff\u2300-\u23ff\u2500-\u2bff\ufe0f\ufffd\U0001f000-\U0001faff|]+"
)
_POINTER = re.compile(r"</?[a-z]+ ?/?>|[-=]*>+ |<3")
# A full stop after a short word with a capital, or after a single letter, is an abbreviation's.
_FULL_STOP = re.compile(
    r"[.!?…。！？](?:(?<!\b\w\.)(?<!\b[A-Z]\w\.)(?<!\b[A-Z][a-z]{2}\.)(?<!\bvs\.) "
    r"|(?<=[。！？])(?![！？」]))"
)
_FLAG = re.compile(
    r"^(?:[\[【][^\]】]{1,20}[\]】]|#?([^\W\d_]{4,}(?: [^\W\d_]+)?) ?(?::|[-–—] )) ?"
)
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2})|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|_")
_TAG = re.compile(r"[#＃@＠](?<![A-Za-z0-9].)[#@]*(\w+)(?:(?:[.@]\w+)+)?")
_LOUD = re.compile(r"[!！?？.](?:(?<=\.)\.+|(?<!\.)[!！?？]+)")
_WORD = re.compile(r"[^\W\d_]{2,}")
# Marks of an opinion or a chat, as opposed to a report.
_CHAT = re.compile(r"[!?！？@…]")
_PERSONAL = {"I", "i", "I'm", "My", "my", "me", "We", "we", "our", "You", "you", "your", "u"}
_SIGNS = "#＃@＠"
_OPENERS = " -–—:;,.·•*~/=+>¡"
_EDGES = _OPENERS + "(«"


class Headline(Struct, array_like=True, frozen=True):
    text: str = ""
    removed_with: tuple[str, ...] = ()  # the ids whose deletion withdraws it
    keys: tuple[int, ...] = ()  # of its post's terms
    clarity: float = 0.0

    def merit(self, weights: dict[int, float]) -> float:
        """How well it tells of a topic whose terms have these weights."""
        return self.clarity * sum(weights.get(key, 0.0) for key in self.keys)


class Candidates(NamedTuple):
    """The texts from which a topic's headline may come. Reading them is slow, so it is put off."""

    batch: Batch = NO_POSTS
    best: Sequence[tuple[int, float]] = ()  # texts with their merits, highest first

    def headline(
        self, terms: list[str], weights: dict[int, float], held: Headline, thorough: bool = False
    ) -> Headline:
        """From the text with the highest merit × clarity, unless the one that is `held` will do."""
        if not (terms and self.best):
            return held
        standing = held.merit(weights) / HOLD
        if standing >= CLEAR_ENOUGH * sum(weights.get(k, 0) for k in self._keys(self.best[0][0])):
            return held
        headline, highest = held, 0.0
        ranked = [
            (merit * _promise(self.batch.posts[text].text), text, merit)
            for text, merit in self.best
        ]
        # A window has thousands of topics, and a small one has little to choose from.
        for tried, (most, text, merit) in enumerate(sorted(ranked, key=lambda each: -each[0])):
            is_enough = most * CLEAR_ENOUGH <= highest or tried > len(ranked) // 4
            if highest and is_enough and not thorough:
                break
            post = self.batch.posts[text]
            line, clarity = line_of(post.text, terms, weights.values())
            if line and merit * clarity > highest:
                headline = Headline(line, (post.id, *post.removed_with), self._keys(text), clarity)
                highest = merit * clarity
        return headline if headline.merit(weights) > standing or not held.text else held

    def _keys(self, text: int) -> tuple[int, ...]:
        offsets = self.batch.offsets
        return tuple(self.batch.keys[offsets[text] : offsets[text + 1]].tolist())


def _promise(text: str) -> float:
    """A quick guess at a text's clarity, to choose which ones to read."""
    marks = text.count("!") + text.count("?") + text.count("…") + text.count(" I ")
    return 0.8**marks * 0.95 ** text.count("#") * (0.5 if text[:1] == "@" else 1)


def line_of(text: str, terms: list[str], weights: Iterable[float]) -> tuple[str, float]:
    """The sentences of `text` that hold a topic's weighted `terms`, and their clarity up to 1.

    >>> line_of("RT @desk: BREAKING: Fire at #PortLouis docks!!! http://t.co/x #news", [], [])[0]
    'Fire at Port Louis docks'
    """
    text = unicodedata.normalize("NFC", unescaped(text[:READ]))
    if len(text) > LONGEST and text.endswith(" ..."):  # a repost that was cut within a word
        text = text[: -len(" ...")].rpartition(" ")[0] + "…"
    sentences = [own for piece in _pieces(text) if (own := _trimmed(piece))]
    if not sentences:  # hashtags are all that it has
        return _fitted(_plain(" ".join(w for w in text.split() if w[0] == "#"), terms)), 0.01
    line, clarity = sentences[0], 1.0
    if len(sentences) > 1:
        line, clarity = _main_sentences(sentences, terms, weights)
    chat = (
        len(_CHAT.findall(line)) + line.count("..") + sum(map(_PERSONAL.__contains__, line.split()))
    )
    clarity *= 0.7**chat * 0.93 ** line.count("#")
    clarity *= (0.5 if text[0] == "@" else 1) * (0.8 if line[0].islower() else 1)
    clarity *= (0.5 if line.isupper() else 1) * (0.8 if len(line) > LONGEST else 1)
    line = _fitted(_plain(line, terms))
    return line, clarity * min(1, len(line.encode()) / 40)


def _pieces(text: str) -> list[str]:
    """The sentences, and whatever else lies between a text's links, credits and pictures."""
    text = _LINK.sub("|", text)
    if "@" in text:
        text = _CREDIT.sub("|", text)
    if "/" in text or ("@" in text and text.count("@") > f" {text}".count(" @")):
        text = _ADDRESS.sub("|", text)
    if "<" in text or ">" in text:
        text = _POINTER.sub("|", text)
    return _BREAK.split(_FULL_STOP.sub(lambda stop: stop[0] + "|", text.removeprefix("RT ")))


def _trimmed(sentence: str) -> str:
    """Without a flag such as "BREAKING:", and the handles and hashtags that stand around it."""
    if not (sentence := sentence.lstrip(_OPENERS)):
        return ""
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


def _main_sentences(
    sentences: list[str], terms: list[str], weights: Iterable[float]
) -> tuple[str, float]:
    """The weightiest sentence with those neighbours that add to it, and their share of the text."""
    bare = [*zip(map(_letters, terms[:WEIGHED]), weights, strict=False)]
    held = [{each for each in bare if each[0] in own} for own in map(_letters, sentences)]
    first = last = (scores := [*map(_weight, held)]).index(max(scores))
    line, told = sentences[first], held[first]
    for at in (*range(first + 1, len(held)), *range(first - 1, -1, -1)):
        if at in (first - 1, last + 1) and len(line) + len(sentences[at]) + 2 <= LONGEST:
            adds = _weight(held[at] - told) > _weight(told) / 4
            if adds or len(line.encode()) < LONGEST / 4:
                line = _joined(line, sentences[at]) if at > last else _joined(sentences[at], line)
                told, first, last = told | held[at], min(first, at), max(last, at)
    return line, _weight(told) / _weight(set().union(*held))


def _weight(terms: set[tuple[str, float]]) -> float:
    return math.fsum([weight for _, weight in terms]) + 0.01  # whatever the order of the set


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
    if line.count('"') + line.count("“") + line.count("”") == 1:  # its partner was cut off
        line = line.replace('"', "").replace("“", "").replace("”", "")
    return line[:1].upper() + line[1:] if line.partition(" ")[0].islower() else line


def _calmed(words: list[str], terms: list[str]) -> Iterator[str]:
    """Words in capitals, as the topic usually spells them. One that it does not know may be an
    acronym, so it is lowered only in a run of three, or beside a long one."""
    usual = {
        word.upper(): word for term in terms[WEIGHED::-1] for word in term.lstrip("#@").split()
    }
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
