"""Whether two stories are the same, or related: by how well the texts of one fit the other."""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.likelihood import fit, log_prior
from topictrace_core.stories.profiles import profile_of
from topictrace_core.stories.tables import LISTED, Tables, is_over


@kernel
def same_story(tables: Tables, number: int) -> int:
    """The story that this one is most like, if they are alike enough to merge, or else NONE."""
    best, highest = NONE, tables.parameters[0].same_story
    for other in _overlapping(tables, number):
        there, back = _fit_to(tables, number, other)[0], _fit_to(tables, other, number)[0]
        alike = np.sqrt(there * back) * _concurrency(tables, other)
        if alike > highest:
            best, highest = other, alike
    return best


@kernel
def is_related(tables: Tables, number: int) -> bool:
    """Whether a story is no news beside one that people know.

    One shared term is not enough, unless the two are in different languages and can share little
    else. A story that was related stays so until the two are as far apart as strands that split.
    """
    related, story = tables.parameters[0].related_story, tables.stories[number]
    for row in _overlapping(tables, number):
        other = tables.stories[row]
        if other.known:
            whole, of_one_term = _fit_to(tables, number, row)
            foreign = other.language != story.language
            least = related / 3 if foreign or story.relative == other.number else related
            if whole * _concurrency(tables, row) ** 2 > least and (foreign or whole > of_one_term):
                story.relative = other.number
                return True
    return False


@kernel
def _overlapping(tables: Tables, number: int) -> Array:
    """The other stories that a story's texts fit at all. The result is scratch space."""
    feed, parameters, stories = tables.feed[0], tables.parameters[0], tables.stories
    found, gains, size, kept = tables.found, tables.gains, 0, 0
    for entry in profile_of(tables, number):
        term = tables.terms[entry.term]
        for place in range(LISTED if entry.gain > 0 else 0):
            other = term.stories[place]
            if other != NONE and other != number:
                found[size] = other
                size += gains[other] == 0
                gains[other] += entry.count * term.gains[place]
    for other in found[:size]:
        gain, gains[other] = gains[other] / stories[number].size, 0
        alike = fit(gain, stories[other].usual_gain) > parameters.related_story / 3
        if alike and not is_over(stories[other], feed, parameters):
            found[kept], kept = other, kept + 1
    return found[:kept]


@kernel
def _fit_to(tables: Tables, guest: int, host: int) -> tuple[float, float]:
    """F(guest → host), and the most that one term adds to it."""
    terms, own, gain, most = tables.terms, profile_of(tables, host), 0.0, 0.0
    for entry in own:
        if entry.gain > 0:
            terms[entry.term].count = entry.gain
    for entry in profile_of(tables, guest):
        part = entry.count * terms[entry.term].count
        gain, most = gain + part, max(most, part)
    for entry in own:
        terms[entry.term].count = 0
    size, usual = tables.stories[guest].size, tables.stories[host].usual_gain
    return fit(gain / size, usual), fit(most / size, usual)


@kernel
def _concurrency(tables: Tables, number: int) -> float:
    """(100π) ** γ: what is being talked about now is likelier to be the same matter."""
    feed, parameters, story = tables.feed[0], tables.parameters[0], tables.stories[number]
    return float(np.exp(parameters.concurrency * log_prior(story, feed.age - story.age, feed, parameters)))
