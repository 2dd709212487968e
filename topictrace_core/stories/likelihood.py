"""The log likelihood ratio Λ of a text under a story, against the background:

    Λ = Σ gain of the text's terms − β × the story's usual gain + log(100 × its share of the feed)

It decides which story takes a text. Its mean gain over a set of texts decides all the rest.
"""

import numpy as np

from topictrace_core.jit import kernel
from topictrace_core.stories.tables import Record


@kernel
def background(term: Record, news: bool, feed: Record, parameters: Record) -> float:
    """b: the share of texts that hold the term.

    A minor language's words would all seem to go together, so they are measured against only twice
    that language's texts. Not so for a story that is `news`, which may have brought its language.
    """
    language = 2 * term.language_share / max(term.frequency, 1e-9)
    texts = feed.texts * (1.0 if news else min(language, 1.0))
    # The texts that the background starts with hold only what is in nearly every text.
    assumed = 0.5 + parameters.prior_texts * (term.frequency / max(feed.texts, 1)) ** 2
    seen = (term.frequency + assumed) / (texts + parameters.prior_texts)
    return float(seen + 0.5 / parameters.prior_texts)  # so that no one rare term is proof


@kernel
def term_gain(term: Record, share: float, news: bool, feed: Record, parameters: Record) -> float:
    """g: what a term adds to Λ for a story that has it in this share of its texts."""
    usual = background(term, news, feed, parameters)
    if share <= usual * 4 / 3:  # a feed's own keywords are a little over their share in any story
        return 0.0
    weight = term.weight / max(term.frequency, 1e-9)
    ratio = np.log(1 + parameters.story_odds * share / usual)
    # Terms come in bunches, so plain log ratios would add up to far too much. This tempers them,
    # and most of all those of the terms that few of the story's texts hold.
    return float(2 * weight * np.sqrt((share - usual) * ratio))


@kernel
def share_in(count: float, size: float) -> float:
    """p: a term's share of a set of texts. One text alone is weak evidence."""
    return (count - 0.5) / (size + 1)


@kernel
def share_among_others(count: float, size: float) -> float:
    """The same as one of those texts sees it, since a text is no evidence for itself."""
    return max(count - 1, 0.0) / max(size - 1, 1.0)


@kernel
def feed_share(texts: float, feed: Record, parameters: Record) -> float:
    """π: the share of the feed that is expected of a story with so many recent texts."""
    return float(texts / (feed.recent + parameters.quiet_texts) + parameters.dormant_share)


@kernel
def log_prior(story: Record, lapse: float, feed: Record, parameters: Record) -> float:
    """log 100π, once the story's recent texts have faded for `lapse` half-lives."""
    return float(np.log(100 * feed_share(story.recent * np.exp2(-lapse), feed, parameters)))


@kernel
def log_ratio(gain: float, story: Record, prior: float, parameters: Record) -> float:
    """Λ, for a text whose terms have this gain."""
    return float(gain - parameters.absence * story.usual_gain + prior)


@kernel
def fit(gain: float, usual_gain: float) -> float:
    """F: the mean gain of some texts under a story, as a share of that of its own texts."""
    return gain / (usual_gain + 1)


@kernel
def evidence_of_rise(late: float, earlier: float, odds: float, parameters: Record) -> float:
    """The binomial log likelihood ratio of so many texts' being late, against a rise of only ρ.

    `odds` are those of a text's being late if the rate has not changed.
    """
    share, total = 1 / (1 + 1 / (parameters.emerge_rise * odds)), late + earlier
    return float(
        late * np.log(late / total / share) + earlier * np.log(earlier / total / (1 - share))
    )
