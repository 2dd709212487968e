"""Whose words a record holds, and which notices would take them back."""

import re
from typing import Any

from topictrace_connectors.formats.fields import Rows
from topictrace_connectors.formats.ids import account, label, name_of
from topictrace_connectors.formats.limits import NotAPost
from topictrace_core.posts import PostKind

_YES = frozenset(["true", "t", "yes", "y", "1", "1.0"])
_RETWEET = re.compile(r"RT @(\w+):")


def origins(
    rows: Rows, ids: list[str], texts: list[Any], originals: list[Any]
) -> tuple[list[PostKind], list[str], list[tuple[str, ...]]]:
    """The columns `kind`, `credited` and `removed_with`: see `Post`."""
    count = len(ids)
    kinds, credited, nothing = [PostKind.ORIGINAL] * count, [""] * count, [None] * count
    removed_with: list[tuple[str, ...]] = [
        (name,) if name else () for name in map(account, rows.first("account"))
    ] or [()] * count
    writers, original_ids = rows.first("original_author"), rows.first("original_id")
    flags = list(map(str, rows.first("is_repost")))
    yes = {flag for flag in set(flags) if flag.strip().lower() in _YES}
    if yes or originals or writers or original_ids:
        signs = flags, originals, writers, original_ids, rows.first("original_account"), texts
        for row, each in enumerate(zip(*(column or nothing for column in signs), strict=True)):
            flag, original, writer, id, owner, text = each
            writer = writer and label(writer)
            if flag in yes or original or writer or "1" <= str(id)[:1] <= "9":  # not 0, NA or None
                handle = _RETWEET.match(text or "")
                kinds[row] = PostKind.REPOST
                credited[row] = writer or (handle[1] if handle else label(owner))
                removed_with[row] = _distinct(*removed_with[row], account(owner), name_of(id))
    for row, versions in enumerate(rows.first("versions")):
        if first := _first_version(rows, row, ids[row], versions):
            removed_with[row] += (first,)
    for row, names in enumerate(rows.first("removed_with")):
        if type(names) is list:
            removed_with[row] = _distinct(*removed_with[row], *map(name_of, names))
    return kinds, credited, removed_with


def _first_version(rows: Rows, row: int, id: str, versions: Any) -> str:
    """Streams and archives have each version of a tweet, under a new id, so edits are skipped.

    Searches have only the last, which stands for the tweet unless an earlier search had it too.
    """
    is_cell = type(versions) is str and "," in versions
    versions = re.findall(r"\d+", versions) if is_cell else versions
    if type(versions) is not list or len(versions) < 2 or id not in map(str, versions[1:]):
        return ""
    if not is_cell and (rows.layout.has("matching_rules") or not rows.layout.has("__twarc")):
        rows.refuse(row, NotAPost("edit"))
    rows.edited.add(first := name_of(versions[0]))
    return first


def _distinct(*names: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, names)))
