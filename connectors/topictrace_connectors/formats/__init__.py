"""Messages in any of the supported formats, as posts. Files and Kafka share this parser.

`parser` takes each message through these steps:

    decoding    JSON becomes a dict
    containers  a wrapper gives up the records inside it
    fields      the usual names, or else one of the `platforms`, give a `draft`
    people      what is not public is skipped, and a repost is credited to its writer
    checking    its text, `times` and `ids` are checked, and it becomes a post
    narrowing   one in another language, or without the wanted words, is skipped
"""

from topictrace_connectors.formats.ids import without_repeats
from topictrace_connectors.formats.limits import raw_text
from topictrace_connectors.formats.options import InputOptions
from topictrace_connectors.formats.parser import Parsed, PostParser, Refusal

__all__ = ["InputOptions", "Parsed", "PostParser", "Refusal", "raw_text", "without_repeats"]
