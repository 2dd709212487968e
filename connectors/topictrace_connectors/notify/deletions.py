"""Remembers deleted posts, to keep them out of what is yet to be shown or sent."""

from collections import OrderedDict

REMEMBERED = 20_000


class Deletions(OrderedDict[str, None]):
    """The latest ids, since a notice is heard at once and a record only after the lateness."""

    def note(self, ids: list[str]) -> None:
        while len(self) > REMEMBERED:
            self.popitem(last=False)
        self.update(dict.fromkeys(ids))
