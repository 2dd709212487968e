"""Every parameter of the story model. The symbols are those of docs/method.md."""

from typing import NamedTuple

MINUTE = 60_000


class Parameters(NamedTuple):
    # The weight κ of each kind of term, where a name has 1.
    hashtag_weight: float = 1.5
    noun_weight: float = 0.8  # also of a word within a name or a hashtag
    word_weight: float = 0.47  # verbs, adjectives, numbers and handles

    # The likelihood ratio.
    story_odds: float = 2.5  # λ: terms that a text takes from its story, for each other term
    prior_texts: float = 150  # N₀: the background starts as if it had seen this many texts
    least_gain: float = 0.3  # below which a term is no evidence for a story
    absence: float = 0.18  # β: the share of a story's usual gain that a text must make up for
    threshold: float = 4.4  # τ: the log ratio from which a text belongs to a story
    quiet_texts: float = 6  # R₀: so that one text in a silent feed is not taken for all of it
    dormant_share: float = 0.0005  # ε: the share of the feed that a silent story is expected at

    # Fading and forgetting.
    share_half_life: float = 60 * MINUTE  # of a story's share of the feed,
    recent_texts: float = 1500  # in which it also halves, and below which no background fades
    pool_size: int = 50_000  # the latest posts, among which those in no story wait
    sample_size: int = 64  # m: a profile's terms, and the latest texts that are searched for splits

    # Birth, merging and splitting.
    min_texts: int = 3  # that a new story needs
    same_story: float = (
        0.41  # σ: the similarity at which two stories merge. At a sixth, strands part.
    )
    concurrency: float = 0.19  # γ: how much more alike a story is for going on now

    # News.
    emerge_rise: float = 3  # ρ: times its earlier rate, which a story must be shown to exceed
    surge_rise: float = 10  # times its rate since people last heard of it
    evidence: float = 6  # h: the log likelihood ratio that shows it
    min_sources: float = 8  # that news needs
    small_feed: float = 200 / MINUTE  # above this rate, the needs grow with the rate's cube root
    related_story: float = 0.45  # ω: of its gain on a known story's terms, and a story is no news
    coincidence: float = 4  # χ: how much more shared terms count while that story is new
    stray_name: float = 0.05  # of its share of one story, below which a name is not another's
    notable_share: float = 0.1  # of texts, from which a term is a story's, or an account a feed's

    # Developments within a story.
    history: int = 512  # of its texts, against which a term's rise is measured
    update_evidence: float = 12  # h′: the log likelihood ratio that shows a development
    daily_updates: float = 6  # after so many, a story's next one needs twice the evidence
    min_wordings: int = 4  # in which a development must be told, or it is one post going round
    same_news: float = 0.3  # ω′: the cosine with an earlier alert from which it is no news
    pause: float = 2 * MINUTE  # after an alert, in which its story has no update; χ halves in it
    retelling: float = 10 * MINUTE  # the least time in which old news fades by half


class UserSettings(NamedTuple):
    """What the compiled loops need to know of the method's settings and the alert rules."""

    horizon: float
    graph_kinds: int
    min_pair_posts: int
    min_pair_significance: float
    count_exponent: float
    least_grade: float  # at which, with `least_texts`, the alert rules want to see a story
    least_texts: int
