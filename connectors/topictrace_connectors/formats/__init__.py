"""Messages in any of the supported formats, as posts. Files and Kafka share this parser.

`parser` takes each message through these steps:

    decoding    JSON becomes a dict
    containers  a wrapper gives up its records, as do `twitter`'s pages and `bluesky`'s events
    fields      a record is one of the `exports`, which says what columns to read
    checking    the columns become posts, by way of `markup`, `narrowing`, `dating` and `people`
"""

from topictrace_connectors.formats.ids import first_version, without_repeats
from topictrace_connectors.formats.limits import raw_text
from topictrace_connectors.formats.options import InputOptions
from topictrace_connectors.formats.parser import Parsed, PostParser, Refusal

__all__ = [
    "InputOptions",
    "Parsed",
    "PostParser",
    "Refusal",
    "first_version",
    "raw_text",
    "without_repeats",
]
