"""The method's settings. The paper's method and the default one are two presets of them."""

from datetime import timedelta
from typing import Annotated, Literal

from msgspec import Meta, Struct

from topictrace_core.records import AlertType, Strength

Preset = Literal["default", "paper"]

STEP = 10_000  # milliseconds: stories are weighed, and alerts raised, at multiples of this
PAPER_HORIZON = 48  # windows

Lapse = Annotated[int, Meta(ge=0)] | timedelta  # a number of windows, or a span of time


def milliseconds(lapse: Lapse, window: int) -> int:
    return lapse * window if isinstance(lapse, int) else lapse // timedelta(milliseconds=1)


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Method(Settings, frozen=True, kw_only=True):
    all_words: bool = True  # besides nouns, names and hashtags: verbs, adjectives and numbers
    min_pair_posts: Annotated[int, Meta(ge=1)] = 2  # posts that an edge needs
    min_pair_significance: Annotated[float, Meta(ge=0)] = 4.0  # its G statistic against chance
    count_exponent: Annotated[float, Meta(ge=0, le=2)] = 0.25  # an edge weighs NPMI × posts ** this
    max_removed: Annotated[float, Meta(ge=0, le=0.5)] = 0.0  # share of nodes set aside as bridges
    stories: bool = True  # follow lasting stories; otherwise each cluster of a window is a topic
    horizon: Lapse = timedelta(days=2)  # for which an ended topic may reappear
    resolution: Annotated[float, Meta(gt=0, le=10)] = 1.0  # above 1, stories are finer
    stop_words: tuple[str, ...] = ()  # the user's own, besides those of each language

    def __post_init__(self) -> None:
        if milliseconds(self.horizon, 1) <= 0:
            raise ValueError("the horizon must be more than zero")


PRESETS: dict[Preset, Method] = {
    "default": Method(),
    "paper": Method(
        all_words=False,
        min_pair_posts=1,
        min_pair_significance=0.0,
        count_exponent=0.0,
        max_removed=0.2,
        stories=False,
        horizon=PAPER_HORIZON,
    ),
}


class AlertRules(Settings, frozen=True, kw_only=True):
    types: tuple[AlertType, ...] = ("emerge", "split", "surge", "update")
    min_strength: Strength = "strong"
    min_posts: Annotated[int, Meta(ge=1)] = 8  # distinct posts, by as many authors where known
    watch: tuple[str, ...] = ()  # if any, only topics with one of these terms alert
    mute: tuple[str, ...] = ()  # topics with one of these terms never alert
    cooldown: Lapse = timedelta(hours=4)  # before a story's alert type may repeat
    warm_up: Lapse | None = None  # of history before the first alert. None: what the preset needs
