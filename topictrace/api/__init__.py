"""The Python API, on the same steps as the command line. docs/python.md shows it at work."""

from topictrace.api.clusters import transitions
from topictrace.api.records import Records
from topictrace.api.result import Result, load
from topictrace.api.summarizing import summarize, summarize_files
from topictrace.api.themes import Themes
from topictrace.api.tracing import trace

__all__ = [
    "Records",
    "Result",
    "Themes",
    "load",
    "summarize",
    "summarize_files",
    "trace",
    "transitions",
]
