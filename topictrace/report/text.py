"""Texts cut to a length that a page can hold."""

from msgspec.structs import replace

from topictrace_core.records import Example

POST_LENGTH = 500


def clipped(text: str, most: int = POST_LENGTH) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def shortened(examples: list[Example]) -> list[Example]:
    return [e if len(e.text) <= POST_LENGTH else replace(e, text=clipped(e.text)) for e in examples]
