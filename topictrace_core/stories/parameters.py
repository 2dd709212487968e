"""Every parameter of the story model. The symbols are those of docs/method.md."""

from typing import NamedTuple

MINUTE = 60_000


class Parameters(NamedTuple):
    # The weight κ of each kind of term, where a name has 1.
    hashtag_weight: float = 1.5
    noun_weight: float = 0.75
    word_weight: float = 0.45  # verbs, adjectives, numbers and handles

    # The likelihood ratio.
    story_odds: float = 2.5  # λ: terms that a post takes from its story, for each other term
    prior_texts: float = 150  # N₀: the background starts as if it had seen this many texts
    absence: float = 0.17  # β: the share of a story's usual gain that a post must make up for
    threshold: float = 4.5  # τ: the log ratio from which a text belongs to a story
    dormant_share: float = 0.0007  # ε: the share of the feed that a silent story is expected at

    # Fading and forgetting.
    share_half_life: float = 60 * MINUTE  # of a story's share of the feed,
    share_half_life_texts: float = 1500  # or this many texts of the feed
    profile_half_life: float = 150  # in texts of the story
    background_half_life: float = 250_000  # in texts, or the horizon if that is longer
    pool_size: int = 50_000  # the latest posts, among which those in no story wait

    # Birth, merging and splitting.
    min_texts: int = 3  # that a new story needs
    sample_size: int = 64  # the latest texts that a test looks at, and the terms of a profile
    same_story: float = 0.41  # σ: the similarity at which stories merge
    related_story: float = 0.17  # at which one is no news beside the other, and above which
    concurrency: float = 0.14  # γ: how much more alike a story is for going on now

    # News.
    emerge_rise: float = 3  # ρ: times its usual rate
    surge_rise: float = 10  # ρ: times its rate since people last heard of it
    evidence: float = 6  # h: the log ratio that a rise must reach
    min_sources: float = 8  # that news needs
    small_feed: float = 200 / MINUTE  # above this rate, that grows with the rate's cube root

    # LAB
    leniency: float = 2.2
    apart_story: float = 0.07
    feed_prior: float = 15
    faint: float = 0.3
    own: float = 1
    nb: float = 0.6

    # From the user's settings.
    horizon: float = 0
    graph_kinds: int = 0
    min_pair_posts: int = 0
    min_pair_significance: float = 0
    count_exponent: float = 0
    least_grade: float = 0  # at which, with `least_texts`, the alert rules want to see a story
    least_texts: int = 0
