"""The model's loop: each post in turn, and a test of the changed stories after each step."""

import numpy as np

from topictrace_core.jit import Array, kernel
from topictrace_core.settings import STEP
from topictrace_core.sparse import NONE
from topictrace_core.stories.bursts import weigh
from topictrace_core.stories.parameters import MINUTE
from topictrace_core.stories.pool import add_to_pool, neighbours
from topictrace_core.stories.profiles import best_story, give
from topictrace_core.stories.regrouping import is_viable, review, try_birth
from topictrace_core.stories.tables import FORGOTTEN, Tables, is_over, survivor

SPARE_STORIES = 64  # rows that are kept free: more than one post can give rise to


@kernel
def follow(tables: Tables, kind_weights: Array) -> None:
    """Trace the new posts, which end with a whole step.

    It stops early when a story has something to report, or when the stories need more rows.
    """
    feed, posts, stories = tables.feed, tables.posts, tables.stories
    while feed.next < feed.posts and feed.stories + SPARE_STORIES <= len(stories):
        row = feed.next
        feed.next += 1
        step = posts[row].time // STEP
        if step != feed.time // STEP or not feed.scale:
            feed.scale = _scale(tables)
        story, seed = _trace(tables, row, kind_weights)
        if seed != NONE:
            rows = neighbours(tables, seed)
            if is_viable(tables, rows):
                story = try_birth(tables, seed, rows)
        if story != NONE:
            review(tables, story)
        if feed.next == feed.posts or posts[feed.next].time // STEP != step:
            while row >= 0 and posts[row].time // STEP == step:
                number = survivor(stories, posts[posts[row].original].story)
                if number >= 0 and stories[number].due:
                    stories[number].due = False
                    weigh(tables, number)
                row -= 1
            if feed.reporting:
                return


@kernel
def _scale(tables: Tables) -> float:
    """The faster the feed, the more small things happen in it by the way."""
    feed, oldest = tables.feed, tables.posts[tables.feed.oldest]
    lapse = max(feed.time - oldest.time, 0) + MINUTE
    rate = (feed.clock - oldest.clock) / lapse if feed.oldest + 1 < feed.next else 0.0
    return float(max(1.0, rate / tables.parameters.small_feed) ** (1 / 3))


@kernel
def _trace(tables: Tables, row: int, kind_weights: Array) -> tuple[int, int]:
    """Place a post. Give the story that is due for review, or a text that may start one."""
    feed, parameters, posts = tables.feed, tables.parameters, tables.posts
    post = posts[row]
    lapse = post.time - feed.time if feed.texts else 0
    feed.time, feed.span = post.time, feed.span + lapse
    while (
        row - feed.oldest > parameters.pool_size
        or post.time - posts[feed.oldest].time > parameters.horizon
    ):
        feed.oldest += 1
    post.original = row if post.deleted else _original(tables, row)
    is_text = post.original == row and not post.deleted
    aged = lapse / parameters.share_half_life + is_text / parameters.recent_texts
    feed.age, feed.recent = feed.age + aged, feed.recent * np.exp2(-aged) + is_text
    feed.clock += is_text
    post.clock, post.age = feed.clock, feed.age

    number = seed = NONE
    if is_text:
        _add_to_background(tables, row, kind_weights)
        number = best_story(tables, row)
        if number == NONE:
            add_to_pool(tables, row)
            seed = row
        else:
            give(posts, row, tables.stories, number, feed)
            story = tables.stories[number]
            if story.pending < min(story.size, parameters.sample_size) // 4:
                number = NONE
    elif not post.deleted:
        original = posts[post.original]
        original.copies += 1
        if original.story != NONE:
            story = tables.stories[survivor(tables.stories, original.story)]
            story.time, story.clock = feed.time, feed.clock
        elif original.copies & (original.copies - 1) == 0:  # each time that they have doubled
            seed = post.original
    return number, seed


@kernel
def _original(tables: Tables, row: int) -> int:
    """The post that this one copies, or itself."""
    feed, wording = tables.feed, tables.posts[row].wording
    first = tables.originals[wording]
    if first >= feed.oldest and not tables.posts[first].deleted:
        number = survivor(tables.stories, tables.posts[first].story)
        if number == NONE:
            return int(first)
        if number != FORGOTTEN and not is_over(tables.stories[number], feed, tables.parameters):
            return int(first)
    tables.originals[wording] = row
    return row


@kernel
def _add_to_background(tables: Tables, row: int, kind_weights: Array) -> None:
    feed, post = tables.feed, tables.posts[row]
    if feed.time - feed.faded >= tables.parameters.horizon / 8:
        _fade_background(tables)
    feed.texts += 1
    feed.languages[post.language] += 1
    language_share = feed.languages[post.language] / feed.texts
    for use in tables.uses[post.start : post.stop]:
        term = tables.terms[use.term]
        term.frequency += 1
        term.weight += kind_weights[use.kinds]
        term.language_share += language_share
        term.kinds |= use.kinds


@kernel
def _fade_background(tables: Tables) -> None:
    """It halves in a horizon, but only down to `recent_texts`: a silence must not wipe it out."""
    feed, parameters = tables.feed, tables.parameters
    fade = np.exp2((feed.faded - feed.time) / parameters.horizon)
    fade = min(max(fade, parameters.recent_texts / max(feed.texts, 1)), 1.0)
    feed.faded, feed.texts, feed.span = feed.time, feed.texts * fade, feed.span * fade
    for language in range(len(feed.languages)):
        feed.languages[language] *= fade
    for term in tables.terms[: feed.terms]:
        term.frequency *= fade
        term.retry *= fade
        term.weight *= fade
        term.language_share *= fade
