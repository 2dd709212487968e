"""What an API answers when it fails, which collectors save among the posts."""

from http import HTTPStatus

from topictrace_connectors.formats.draft import Record
from topictrace_connectors.formats.limits import NotAPost

_SIGNS = frozenset("error errors error_description detail connection_issue".split())  # noqa: SIM905
# An error has no fields but these. None of them is a post's id, time or author.
FIELDS = _SIGNS | frozenset(
    "title message type $type status code reason instance disconnect_type client_id "  # noqa: SIM905
    "registration_url required_enrollment account_id".split()
)
_PHRASES = frozenset(status.phrase.lower() for status in HTTPStatus if status >= 400)


def read(record: Record) -> None:
    """A lone `title` or `message` may be a post on Kafka, where the record gives it a time."""
    words = str(record.get("title") or record.get("message")).lower()
    has_code = any(isinstance(record.get(name), int) for name in ("status", "code"))
    if has_code or words in _PHRASES or any(map(record.get, _SIGNS)):
        raise NotAPost("API error")
