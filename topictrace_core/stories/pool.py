"""The texts that no story has taken. They wait, indexed by term, for a story to be born."""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.likelihood import log_prior, log_ratio, term_gain
from topictrace_core.stories.profiles import give, profile_of
from topictrace_core.stories.tables import Tables


@kernel
def wait(tables: Tables, row: int) -> None:
    for use in range(tables.posts[row].start, tables.posts[row].stop):
        term = tables.terms[tables.uses[use].term]
        tables.uses[use].previous, term.latest_use = term.latest_use, use


@kernel
def neighbours(tables: Tables, row: int) -> Array:
    """The waiting texts that a story would take if half its texts were this one, itself included.

    The result is scratch space.
    """
    feed, parameters, posts = tables.feed[0], tables.parameters[0], tables.posts
    size = kept = 0
    for use in tables.uses[posts[row].start : posts[row].stop]:
        term = tables.terms[use.term]
        gain = term_gain(term, 0.5, feed, parameters)
        size = _credit(tables, term.latest_use, gain, parameters.sample_size // 8, size)
    for other in tables.found[:size]:
        tables.found[kept] = other
        kept += posts[other].gain > parameters.threshold - parameters.leniency + parameters.nb
        posts[other].gain = 0
    return tables.found[:kept]


@kernel
def adopt(tables: Tables, number: int) -> None:
    """Give a story the waiting texts that it explains."""
    feed, parameters, posts = tables.feed[0], tables.parameters[0], tables.posts
    story, size = tables.stories[number], 0
    for entry in profile_of(tables, number):
        if entry.gain > 0:
            use = tables.terms[entry.term].latest_use
            size = _credit(tables, use, entry.gain, parameters.sample_size, size)
    for row in tables.found[:size][::-1]:
        gain, posts[row].gain = posts[row].gain, 0
        prior = log_prior(story, feed.age - posts[row].age, feed, parameters)
        if log_ratio(gain, story.usual_gain, prior, parameters) > -parameters.leniency:
            give(posts, row, tables.stories, number, feed)


@kernel
def _credit(tables: Tables, use: np.int32, gain: float, most: int, size: int) -> int:
    """Add a gain to the waiting texts among a term's latest uses, and list those that had none."""
    uses, posts, oldest = tables.uses, tables.posts, tables.feed[0].oldest
    for _ in range(most if gain > 0 else 0):
        if use == NONE or uses[use].post < oldest:
            break
        post = posts[uses[use].post]
        if post.story == NONE and not post.deleted:
            tables.found[size] = uses[use].post
            size += post.gain == 0
            post.gain += gain
        use = uses[use].previous
    return size
