"""The texts that no story has taken. They wait, indexed by term, for a story to be born.

A waiting text needs only half the threshold to join a story, since no other story wants it.
"""

from topictrace_core.jit import Array, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.likelihood import log_prior, log_ratio, term_gain
from topictrace_core.stories.profiles import give, profile_of
from topictrace_core.stories.tables import Record, Tables


@kernel
def add_to_pool(tables: Tables, row: int) -> None:
    """Put a text first in the list of waiting texts of each of its terms."""
    for use in range(tables.posts[row].start, tables.posts[row].stop):
        waiting = tables.terms[tables.uses[use].term].waiting
        for place in range(len(waiting) - 1, 0, -1):
            waiting[place] = waiting[place - 1]
        waiting[0] = row


@kernel
def neighbours(tables: Tables, row: int) -> Array:
    """The waiting texts that a new story of the least size would take if it had this one's terms.

    They include this text. The result is a view of `tables.found`, so the next use overwrites it.
    """
    feed, parameters, posts = tables.feed, tables.parameters, tables.posts
    found, gains, size, kept = tables.found, tables.gains, 0, 0
    for use in range(posts[row].start, posts[row].stop):
        term = tables.terms[tables.uses[use].term]
        gain = term_gain(term, 1 / parameters.min_texts, False, feed, parameters)
        for other in term.waiting:
            if other >= feed.oldest and gain > 0:
                found[size] = other
                size += gains[other] == 0
                gains[other] += gain
    for other in found[:size]:
        gain, gains[other] = gains[other], 0
        if gain > parameters.threshold / 2 and _waits(posts[other]):
            found[kept], kept = other, kept + 1
    return found[:kept]


@kernel
def adopt(tables: Tables, number: int) -> None:
    """Give a story the waiting texts whose likelihood ratio under it is high enough."""
    feed, parameters, posts = tables.feed, tables.parameters, tables.posts
    story, profile = tables.stories[number], profile_of(tables, number)
    found, seen, size = tables.found, tables.gains, 0
    for entry in profile:
        term = tables.terms[entry.term]
        term.count = entry.gain
        for row in term.waiting:
            if entry.gain > 0 and row >= feed.oldest and not seen[row]:
                found[size], seen[row], size = row, 1, size + 1
    for row in found[:size][::-1]:
        seen[row], gain = 0, 0.0
        if _waits(posts[row]):
            for use in range(posts[row].start, posts[row].stop):
                gain += tables.terms[tables.uses[use].term].count
            # With no cap on its prior, a story that fills the feed would take anything.
            prior = min(log_prior(story, feed.age - posts[row].age, feed, parameters), 1.0)
            if log_ratio(gain, story, prior, parameters) > parameters.threshold / 2:
                give(posts, row, tables.stories, number, feed)
    for entry in profile:
        tables.terms[entry.term].count = 0


@kernel
def _waits(post: Record) -> bool:
    return bool(post.story == NONE and not post.deleted)
