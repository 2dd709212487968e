"""A story's profile: fading counts of its commonest terms, indexed by term."""

import numpy as np

from topictrace_core.jit import Array, inlined, kernel
from topictrace_core.sparse import NONE
from topictrace_core.stories.likelihood import (
    feed_share,
    log_prior,
    log_ratio,
    share_among_others,
    share_in,
    term_gain,
)
from topictrace_core.stories.tables import LISTED, Record, Tables, is_news, is_over


@kernel
def give(posts: Array, row: int, stories: Array, number: int, feed: Record) -> None:
    """Add a text to a story. Its terms enter the profile at the next `refresh`."""
    post, story = posts[row], stories[number]
    post.story, post.previous, story.latest = number, story.latest, row
    feed.taken = min(feed.taken, row)
    story.language = story.language if story.language_lead else post.language
    story.language_lead += 1 if post.language == story.language else -1
    story.pending += 1
    story.texts += 1
    story.recent = story.recent * np.exp2(story.age - feed.age) + np.exp2(post.age - feed.age)
    story.age, story.time, story.clock = feed.age, feed.time, feed.clock


@kernel
def best_story(tables: Tables, row: int) -> int:
    """The story under which a text is likeliest, if it is likelier than under the background."""
    feed, parameters, stories = tables.feed, tables.parameters, tables.stories
    found, gains, size = tables.found, tables.gains, 0
    for use in range(tables.posts[row].start, tables.posts[row].stop):
        term = tables.terms[tables.uses[use].term]
        for place in range(LISTED):
            number = term.stories[place]
            if number == NONE:
                break
            found[size] = number
            size += gains[number] == 0
            gains[number] += term.gains[place]
    best, highest = NONE, parameters.threshold
    for number in found[:size]:
        story, gain, gains[number] = stories[number], gains[number], 0
        # Most fail even on this bound for the prior, which is cheaper: log x ≤ x − 1.
        most = 100 * feed_share(story.recent, feed, parameters) - 1
        if log_ratio(gain, story, most, parameters) > highest:
            prior = log_prior(story, feed.age - story.age, feed, parameters)
            ratio = log_ratio(gain, story, prior, parameters)
            if ratio > highest and not is_over(story, feed, parameters):
                best, highest = number, ratio
    return best


@inlined
def profile_of(tables: Tables, number: int) -> Array:
    first = number * tables.parameters.sample_size
    return tables.entries[first : first + tables.stories[number].entries]


@kernel
def refresh(tables: Tables, number: int, guest: int) -> None:
    """Fade a profile, and add to it the story's pending texts and the profile of any `guest`."""
    parameters, story, terms = tables.parameters, tables.stories[number], tables.terms
    found, size = tables.found, 0
    fade = np.exp2(-story.pending / (2 * parameters.sample_size))
    total = 0.0
    for source in (number, guest):
        if source != NONE:
            unindex(tables, source)
            total += tables.stories[source].size * fade
            for entry in profile_of(tables, source):
                found[size] = entry.term
                size += terms[entry.term].count == 0
                terms[entry.term].count += entry.count * fade
    row = story.latest
    for _ in range(story.pending):
        if row == NONE:  # the rest have left the memory
            break
        for use in tables.uses[tables.posts[row].start : tables.posts[row].stop]:
            found[size] = use.term
            size += terms[use.term].count == 0
            terms[use.term].count += 1
        total, row = total + 1, tables.posts[row].previous
    story.size, story.pending, story.entries = total, 0, min(size, parameters.sample_size)
    _keep_commonest(terms, found[:size], profile_of(tables, number))
    index(tables, number)


@kernel
def _keep_commonest(terms: Array, counted: Array, profile: Array) -> None:
    """Fill the profile, heaviest first. The terms of the old one come nearly in that order."""
    size = 0
    for term in counted:
        count, terms[term].count = terms[term].count, 0
        weighted = np.float32(count * terms[term].weight / max(terms[term].frequency, 1e-9))
        if size < len(profile) or weighted >= profile[size - 1].gain:
            size = min(size + 1, len(profile))
            place = size - 1
            while place and profile[place - 1].gain <= weighted:
                profile[place] = profile[place - 1]
                place -= 1
            profile[place].term, profile[place].count, profile[place].gain = term, count, weighted


@kernel
def index(tables: Tables, number: int) -> None:
    """Work out the gains of a profile, and let texts find it by those terms that have one."""
    feed, parameters, story = tables.feed, tables.parameters, tables.stories[number]
    story.usual_gain = 0
    for entry in profile_of(tables, number):
        share = share_in(entry.count, story.size)
        gain = term_gain(tables.terms[entry.term], share, is_news(story), feed, parameters)
        entry.gain = gain if gain > parameters.least_gain else 0
        story.usual_gain += share_among_others(entry.count, story.size) * entry.gain
        if entry.gain > 0:
            term = tables.terms[entry.term]
            for place in range(LISTED - 1, 0, -1):
                term.stories[place] = term.stories[place - 1]
                term.gains[place] = term.gains[place - 1]
            term.stories[0], term.gains[0] = number, entry.gain


@kernel
def unindex(tables: Tables, number: int) -> None:
    for entry in profile_of(tables, number):
        if entry.gain > 0:
            term, kept, entry.gain = tables.terms[entry.term], 0, 0
            for place in range(LISTED):
                term.stories[kept], term.gains[kept] = term.stories[place], term.gains[place]
                kept += term.stories[place] != number
            if kept < LISTED:
                term.stories[kept] = NONE
