"""What people have been told lately, so that nothing is told twice."""

import numpy as np
from msgspec import Struct, field

from topictrace_core.jit import Array
from topictrace_core.stories.parameters import Parameters

REMEMBERED = 256  # alerts

Gist = dict[int, float]  # a unit vector of what is new in some texts, by the terms' keys


def gist_of(keys: Array, counts: Array, texts: int, usual: Array) -> Gist:
    """Of the terms in a quarter of the texts, each weighs p log(p / its `usual` share)."""
    common = counts >= max(texts / 4, 2)
    shares = counts[common] / texts
    weights = (shares * np.log(shares / usual[common])).clip(0)
    weights /= max(float(np.linalg.norm(weights)), 1e-9)
    return {k: w for k, w in zip(keys[common].tolist(), weights.tolist(), strict=True) if w}


class Told(Struct, array_like=True):
    time: int
    story: int  # its number
    gist: Gist
    is_update: bool

    def likeness(self, gist: Gist) -> float:
        return sum(weight * self.gist.get(key, 0.0) for key, weight in gist.items())


class RecentAlerts(Struct):
    told: list[Told] = field(default_factory=list)

    def note(self, told: Told) -> None:
        self.told = [*self.told, told][-REMEMBERED:]

    def is_stale(
        self, gist: Gist, story: int | None, now: int, half_life: float, parameters: Parameters
    ) -> bool:
        """Whether a development is too like an earlier alert, which fades with this `half_life`.

        Just after an alert, other words are likely to be about the same thing. So nothing is news
        for a pause after one about its own `story`, or after any if that is None.
        """
        for told in reversed(self.told):
            lapse = now - told.time
            lately = 1 + parameters.coincidence * 2 ** (-lapse / parameters.pause)
            likeness = told.likeness(gist) * lately * 2 ** (-lapse / half_life)
            is_paused = lapse < parameters.pause and story in (None, told.story)
            if is_paused or likeness > parameters.same_news:
                return True
        return False

    def was_just_told(self, gist: Gist, story: int, now: int, parameters: Parameters) -> bool:
        """Whether this is what an update has just said, or an alert about another story."""
        return any(
            told.likeness(gist) > parameters.same_news
            for told in self.told
            if now - told.time < parameters.retelling and (told.is_update or told.story != story)
        )
