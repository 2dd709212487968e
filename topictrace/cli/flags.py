"""Every flag that stands for a setting, by the group in which --help shows it."""

from typing import NamedTuple


class Flag(NamedTuple):
    usage: str  # "--name" is a switch, "--name X" takes a value, "--name X,..." a list of them
    setting: str
    help: str
    repeats: bool = False
    short: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.usage.partition(" ")[0]


WINDOW = Flag(
    "--window SPAN", "window", "30m, 1d, 1w, 1mo... (default: to suit the files; 5m on a stream)"
)
TAGGER = Flag("--tagger NAME", "tagger", "builtin or spacy:MODEL (default: builtin)")
STOP_WORDS = Flag("--stop-words WORD,...", "method.stop_words", "more words that are never terms")
PRESET = Flag("--preset NAME", "preset", "default, or paper for the published method exactly")
GROUP_BY = Flag(
    "--group-by FIELD",
    "input.group_by",
    "trace each value apart: a field, or on Kafka topic or key",
)

METHOD = [
    WINDOW,
    PRESET,
    Flag(
        "--resolution X",
        "method.resolution",
        "above 1 for finer stories, below for coarser (default: 1)",
    ),
    STOP_WORDS,
    TAGGER,
    GROUP_BY,
    Flag("--max-groups N", "max_groups", "the most that are traced apart at once (default: 100)"),
]

FOLDER = [
    Flag("--out DIR", "out", "write the records, run.json and report.html here", short=("-o",)),
    Flag("--overwrite", "overwrite", "replace an earlier run in that folder"),
    Flag("--no-report", "report", "do not write report.html"),
]
ASSIGNMENTS = Flag("--assignments", "assignments", "also write each post's topic")
TO = Flag("--to kafka://HOST:PORT/PREFIX", "to", "write to PREFIX.events, PREFIX.alerts and so on")
OUTPUT = [
    *FOLDER,
    ASSIGNMENTS,
    TO,
    Flag("--rotate-mb N", "rotate_mb", "start a new file in --out at this size"),
    Flag("--keep-files N", "keep_files", "keep this many rotated files of each kind"),
]

THEMES = [
    Flag("--topics K", "summaries.topics", "NMF topics (default: from the eigengap)"),
    Flag(
        "--noise NAME",
        "summaries.noise",
        "vote, row-sum, cosine-dbscan, consensus-dbscan or none (default: vote)",
    ),
    Flag("--weighting NAME", "summaries.weighting", "salient or plain (default: salient)"),
    Flag("--laplacian NAME", "summaries.laplacian", "normalised or plain (default: normalised)"),
    Flag("--nmf NAME", "summaries.nmf", "acls, als or multiplicative (default: acls)"),
]
NO_SUMMARIES = Flag("--no-summaries", "summarize", "trace topics only")
SUMMARIES = [
    NO_SUMMARIES,
    Flag("--summary-every N", "summaries.every", "windows to a summary (default: 12)"),
    Flag("--summary-cap N", "summaries.cap", "posts sampled for one (default: 10000)"),
    *THEMES,
]

INPUT = [
    Flag("--text-field NAME", "input.text_field", "the column or key of a post's text"),
    Flag("--time-field NAME", "input.time_field", "of its time"),
    Flag("--id-field NAME", "input.id_field", "of its id"),
    Flag("--author-field NAME", "input.author_field", "of its author"),
    Flag(
        "--time-format FORMAT",
        "input.time_format",
        "day-first, month-first, epoch, excel or a pattern such as '%%d/%%m/%%Y %%H:%%M'",
    ),
    Flag(
        "--timezone ZONE", "input.timezone", "of times that name none, and of days (default: UTC)"
    ),
    Flag("--encoding NAME", "input.encoding", "such as cp1252 (default: utf-8)"),
    Flag("--separator CHAR", "input.separator", "between a table's cells, such as '|' or tab"),
    Flag("--lang CODE,...", "input.lang", "trace only posts in these languages"),
    Flag("--match WORD,...", "input.match", "trace only posts with one of these words"),
]

ALERTS = [
    Flag(
        "--alert-types TYPE,...",
        "alerts.types",
        "those that are raised (default: emerge,split,surge,update)",
    ),
    Flag("--min-strength NAME", "alerts.min_strength", "weak, medium or strong (default: strong)"),
    Flag("--min-posts N", "alerts.min_posts", "the fewest distinct posts that may alert"),
    Flag("--watch TERM,...", "alerts.watch", "alert only on stories with one of these"),
    Flag("--mute TERM,...", "alerts.mute", "never alert on stories with one of these"),
    Flag(
        "--cooldown SPAN",
        "alerts.cooldown",
        "before a story's alert may repeat: a span such as 4h, or a number of windows",
    ),
]

RECEIVERS = [
    Flag("--webhook URL", "notify.webhook", "send each alert here as JSON", repeats=True),
    Flag("--slack URL", "notify.slack", "to this incoming webhook", repeats=True),
    Flag("--alertmanager URL", "notify.alertmanager", "to this Alertmanager", repeats=True),
]
MAX_AGE = Flag(
    "--max-alert-age SPAN",
    "notify.max_age",
    "older alerts page only if their stories go on; 0 for all (default: 1h)",
)

CLIENT = Flag("--kafka KEY=VALUE", "kafka.client", "a kafka-python setting", repeats=True)
LISTEN = Flag("--listen HOST:PORT", "listen", "serve the live page, /metrics, /healthz and /readyz")
PUBLIC_URL = Flag("--public-url URL", "public_url", "the live page's address, for alerts' links")
STREAMS = [
    Flag(
        "--state DIR",
        "state",
        "resume from here (default on Kafka and live: state, inside any --out)",
    ),
    Flag("--snapshot-every SPAN", "snapshot_every", "how often to save it (default: 10s)"),
    Flag("--lateness SPAN", "lateness", "how long to wait for posts out of order (default: 20s)"),
    Flag("--max-delay SPAN", "max_delay", "leave out posts further behind than this (default: 1d)"),
    Flag("--idle SPAN", "kafka.idle", "how long to wait for a silent partition (default: 10s)"),
    Flag("--start WHERE", "kafka.start", "earliest, latest or an ISO time (default: earliest)"),
    Flag("--live", "live", "trace standard input as it comes, instead of sorting it first"),
    Flag("--until-end", "until_end", "stop at the end of what the topics hold now"),
    Flag("--skip-expired", "kafka.skip_expired", "go on past messages that Kafka has dropped"),
    Flag("--consumer-group NAME", "kafka.group", "for lag tools (default: topictrace)"),
    Flag("--schema-registry URL", "kafka.schema_registry", "where to find the schemas of Avro"),
    CLIENT,
    LISTEN,
    PUBLIC_URL,
    Flag("--allow-host NAME,...", "allow_hosts", "host names by which the live page may be opened"),
]

LIVE = [
    Flag("--backlog SPAN", "backlog", "how far back to start (default: 30m; 1d for feeds alone)"),
    Flag("--poll-every SPAN", "poll_every", "how often to ask each feed (default: 5m)"),
]

SCALE = [
    Flag("--processes N", "processes", "on this machine (default: 1)"),
    Flag("--peers HOST:PORT,...", "peers", "every process of a cluster, this one included"),
    Flag("--process-id N", "process_id", "this one's place among them, from 0"),
]
