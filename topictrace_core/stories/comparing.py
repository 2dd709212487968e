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
    best, highest = NONE, tables.parameters.same_story
    for other in _overlapping(tables, number, highest / 6):
        there, back = _fit_to(tables, number, other), _fit_to(tables, other, number)
        alike = np.sqrt(there * back) * _concurrency(tables, other)
        if alike > highest:
            best, highest = other, alike
    return best


@kernel
def is_related(tables: Tables, number: int) -> bool:
    """Whether a story is no news beside one that people know, as enough of its gain is on terms of
    that one. Once it has been, half as much will do, or it would alert at its first lapse."""
    story = tables.stories[number]
    for row in _overlapping(tables, number, 0.0):
        other = tables.stories[row]
        least = tables.parameters.related_story / (2 if story.relative == other.number else 1)
        is_alike = (
            other.known and _borrowed(tables, number, row) * _concurrency(tables, row) > least
        )
        if is_alike and not _are_named_apart(tables, number, row):
            story.relative = other.number
            return True
    return False


@kernel
def _are_named_apart(tables: Tables, one: int, other: int) -> bool:
    """Two explosions share their words, but each has its own place.

    That proves nothing between two languages, or in the hour in which the `other` is still new.
    """
    story, known = tables.stories[one], tables.stories[other]
    is_new = tables.feed.time - known.base_time < tables.parameters.share_half_life
    if is_new or story.language != known.language:
        return False
    return _has_own_name(tables, one, other) and _has_own_name(tables, other, one)


@kernel
def _has_own_name(tables: Tables, one: int, other: int) -> bool:
    """Whether a name leads a story, is in half of its texts, and is rare in the other's.

    It does not if a hashtag is commoner: one story often has several, each with its own crowd.
    """
    parameters, name, most, weight = tables.parameters, NONE, 0.0, 0.0
    for entry in profile_of(tables, one):
        own = tables.terms[entry.term].weight / tables.terms[entry.term].frequency
        if own > (1 + parameters.noun_weight) / 2 and entry.gain > 0 and entry.count > most:
            name, most, weight = entry.term, entry.count, own
    share, theirs = most / tables.stories[one].size, 0.0
    for entry in profile_of(tables, other):
        theirs += (entry.term == name) * entry.count / tables.stories[other].size
    is_hashtag = weight > (1 + parameters.hashtag_weight) / 2
    return bool(not is_hashtag and share > 1 / 2 and theirs < share * parameters.stray_name)


@kernel
def _borrowed(tables: Tables, guest: int, host: int) -> float:
    """B(guest → host): the share of the guest's gain that is on terms which the host has.

    One shared term is no relation: many stories name one city, or the police.
    """
    parameters, terms = tables.parameters, tables.terms
    story, other = tables.stories[guest], tables.stories[host]
    for entry in profile_of(tables, host):
        if entry.gain > 0:
            terms[entry.term].count = min(1, entry.count / other.size / parameters.notable_share)
    # Two languages can share little but names and hashtags, and there one of them is enough.
    foreign = story.language != other.language
    least_weight = (1 + parameters.noun_weight) / 2 if foreign else 0.0
    shared, whole, common = 0.0, 1e-9, int(foreign)
    for entry in profile_of(tables, guest):
        term, gain = terms[entry.term], entry.count * entry.gain
        if gain > 0 and term.weight > least_weight * term.frequency:
            shared, whole, common = (
                shared + gain * term.count,
                whole + gain,
                common + (term.count > 0),
            )
    for entry in profile_of(tables, host):
        terms[entry.term].count = 0
    # Two stories that begin together and overlap are seldom a coincidence.
    youth = np.exp2((other.base_time - tables.feed.time) / (2 * parameters.share_half_life))
    return float(shared / whole * (1 + parameters.coincidence * youth)) if common > 1 else 0.0


@kernel
def _overlapping(tables: Tables, number: int, least: float) -> Array:
    """The other stories to which a story's texts have more than the `least` fit.

    The result is scratch space.
    """
    feed, parameters, stories = tables.feed, tables.parameters, tables.stories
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
        alike = fit(gain, stories[other].usual_gain) > least
        if alike and not is_over(stories[other], feed, parameters):
            found[kept], kept = other, kept + 1
    return found[:kept]


@kernel
def _fit_to(tables: Tables, guest: int, host: int) -> float:
    """F(guest → host)"""
    terms, own, gain = tables.terms, profile_of(tables, host), 0.0
    for entry in own:
        terms[entry.term].count = entry.gain
    for entry in profile_of(tables, guest):
        gain += entry.count * terms[entry.term].count
    for entry in own:
        terms[entry.term].count = 0
    return fit(gain / tables.stories[guest].size, tables.stories[host].usual_gain)


@kernel
def _concurrency(tables: Tables, number: int) -> float:
    """(100π) ** γ: what is being talked about now is likelier to be the same matter."""
    feed, parameters, story = tables.feed, tables.parameters, tables.stories[number]
    return float(
        np.exp(parameters.concurrency * log_prior(story, feed.age - story.age, feed, parameters))
    )
