"""A Slack workspace's export, in which a message names people only by their ids."""

import json
import re
from collections.abc import Iterator
from typing import Any
from zipfile import ZipFile

import msgspec

from topictrace_connectors.formats.limits import MAX_DOCUMENT

_DAY = re.compile(r"(?:.*/)?([^/]+)/\d{4}-\d\d-\d\d\.json")
_INDEX = re.compile(r"(?:.*/)?(?:org_)?(users|channels|groups|dms|mpims)\.json")
_MENTION = re.compile(r"<@(\w+)>")


def is_export(names: list[str]) -> bool:
    return any(map(_INDEX.fullmatch, names)) and any(map(_DAY.fullmatch, names))


def days(archive: ZipFile) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """The messages of each channel's each day, with people's names."""

    def records(name: str) -> list[dict[str, Any]]:
        if archive.getinfo(name).file_size > MAX_DOCUMENT:
            raise ValueError(f"{name} is past the limit of {MAX_DOCUMENT >> 20} MiB")
        try:
            return msgspec.convert(json.loads(archive.read(name)), list[dict[str, Any]])
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None

    people, private = {}, set()
    for index in filter(None, map(_INDEX.fullmatch, archive.namelist())):
        for each in records(index[0]):
            if index[1] == "users":
                people[each.get("id")] = each.get("name")
            elif index[1] != "channels":
                private |= {each.get("id"), each.get("name")}
    for day in filter(None, map(_DAY.fullmatch, sorted(archive.namelist()))):
        for message in (messages := records(day[0])):
            message.setdefault("username", people.get(message.get("user")))
            message["visibility"] = "private" if day[1] in private else None
            if isinstance(text := message.get("text"), str):
                message["text"] = _MENTION.sub(lambda id: f"@{people.get(id[1], id[1])}", text)
        if messages:
            yield day[0], messages
