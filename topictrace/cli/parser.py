"""The commands and what each one takes."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from difflib import get_close_matches
from functools import partial
from typing import Any, NoReturn

from topictrace.cli import flags
from topictrace.cli.flags import Flag

_EXAMPLES = """examples:
  topictrace demo
  topictrace run posts.csv --out out
  topictrace run bluesky --listen 9464
  topictrace run kafka://localhost:9092/tweets --to kafka://localhost:9092/topictrace --listen 9464

`topictrace COMMAND --help` lists a command's flags."""
_LIVE = "bluesky, wss://JETSTREAM, mastodon://HOST[/tags/NAME], https://FEED or FEEDS.opml"


class _Parser(ArgumentParser):
    def __init__(self, **options: Any) -> None:
        layout = partial(RawDescriptionHelpFormatter, max_help_position=26)
        super().__init__(formatter_class=layout, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\nSee `{self.prog} --help`.\n")

    def add_settings(self, groups: dict[str, list[Flag]]) -> None:
        for title, members in groups.items():
            group = self.add_argument_group(title)
            for flag in members:
                names = flag.name, *flag.short
                group.add_argument(*names, **_behaviour(flag), default=SUPPRESS, help=flag.help)
        general = self.add_argument_group("settings")
        general.add_argument("--config", metavar="FILE.toml", help="read settings from this file")
        general.add_argument(
            "--set",
            metavar="NAME=VALUE",
            action="append",
            default=[],
            help="any setting of that file, such as method.horizon=24",
        )
        general.add_argument("--quiet", "-q", action="store_true", help="print only problems")
        general.add_argument("--verbose", "-v", action="store_true", help="log more")
        self.set_defaults(flags=[flag for members in groups.values() for flag in members])


def _behaviour(flag: Flag) -> dict[str, Any]:
    value = flag.usage.partition(" ")[2]
    if not value:
        is_on = not flag.name.startswith("--no-")
        return {"dest": flag.setting, "action": "store_const", "const": is_on}
    if value.endswith(",..."):
        return {"dest": flag.setting, "metavar": value, "action": "extend", "type": _items}
    return {"dest": flag.setting, "metavar": value, "action": "append" if flag.repeats else "store"}


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def parse(words: list[str]) -> Namespace:
    top, commands = build()
    if not words:
        top.print_help()
        top.exit(2)
    if words[0] == "--version":
        from importlib.metadata import version

        print("topictrace", version("topictrace"))
        top.exit()
    if words[0] in ("-h", "--help", "help"):
        commands.get(words[-1], top).parse_args(["--help"])
    if words[0] not in commands:
        if re.search(r"://|^bluesky$|\.[a-z]\w*$", words[0]):
            top.error("a command comes first, as in `topictrace run SOURCE`.")
        top.error(_unknown("command", words[0], list(commands)))
    parser = commands[words[0]]
    arguments, extra = parser.parse_known_intermixed_args(_with_offsets_joined(words[1:]))
    if unknown := [word for word in extra if word.startswith("-")]:
        known = re.findall(r"--[a-z-]+", parser.format_help())
        parser.error(_unknown("flag", unknown[0], known))
    if extra:
        parser.error("too many arguments")
    arguments.command = words[0]
    return arguments


def _with_offsets_joined(words: list[str]) -> list[str]:
    """argparse would take the value in `--timezone -05:00` for a flag."""
    return re.sub(r"(--timezone)\0(-\d)", r"\1=\2", "\0".join(words)).split("\0") if words else []


def _unknown(kind: str, word: str, known: list[str]) -> str:
    name = word.partition("=")[0].partition("://")[0]  # the rest may be a secret
    close = get_close_matches(name, known, 1, cutoff=0.7)
    return f"{name!r} is not a {kind}." + (f" Did you mean {close[0]}?" if close else "")


def build() -> tuple[_Parser, dict[str, _Parser]]:
    top = _Parser(
        prog="topictrace",
        usage="topictrace COMMAND [flags]",
        description="Trace what a stream of short posts is talking about, and how that changes.",
        epilog=_EXAMPLES,
    )
    top.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = top.add_subparsers(title="commands", metavar="COMMAND      ", prog="topictrace")

    def command(name: str, takes: str, summary: str) -> _Parser:
        usage = " ".join(filter(None, ("topictrace", name, takes, "[flags]")))
        description = f"{summary[0].upper()}{summary[1:]}."
        return subparsers.add_parser(name, usage=usage, help=summary, description=description)

    _demo(command("demo", "", "trace a day in a fictional town"))
    _run(command("run", "SOURCE...", "trace the topics of files, a pipe, Kafka or live sources"))
    _summarize(command("summarize", "FILE...", "find the themes of whole files"))
    _report(command("report", "DIR", "rebuild a run's page, or export its chart or CSV"))
    _replay(command("replay", "SOURCE --to kafka://HOST:PORT/TOPIC", "send posts to Kafka"))
    _transitions(command("transitions", "CLUSTERS.jsonl", "find transitions in your own clusters"))
    test = command("test-alert", "", "send a test alert to every receiver")
    test.add_settings({"receivers": flags.RECEIVERS, "link": [flags.PUBLIC_URL, flags.LISTEN]})
    return top, dict(subparsers.choices)


def _run(parser: _Parser) -> None:
    parser.add_argument(
        "sources", metavar="SOURCE", nargs="*", help=f"a file, -, kafka://HOST:PORT/TOPIC, {_LIVE}"
    )
    parser.add_settings(
        {
            "output": flags.OUTPUT,
            "method": flags.METHOD,
            "input (found without help in most files)": flags.INPUT,
            "summaries": flags.SUMMARIES,
            "alerts": flags.ALERTS,
            "receivers (each may be repeated)": [*flags.RECEIVERS, flags.MAX_AGE],
            "streams": flags.STREAMS,
            "live sources": flags.LIVE,
            "scale": flags.SCALE,
        }
    )


def _demo(parser: _Parser) -> None:
    parser.epilog = "Without --out, the results go to topictrace-demo."
    parser.add_argument("--seed", type=int, default=0, help="another telling of the same day")
    parser.add_argument("--save", metavar="FILE", help="only write the posts, as JSON Lines")
    pace = flags.WINDOW._replace(help="a shorter one makes the day pass faster (default: 10m)")
    parser.add_settings(
        {
            "output": [*flags.FOLDER, flags.ASSIGNMENTS],
            "method": [pace, flags.PRESET, flags.TAGGER, flags.NO_SUMMARIES],
        }
    )


def _summarize(parser: _Parser) -> None:
    parser.add_argument("sources", metavar="FILE", nargs="+", help="a file of posts, or -")
    sizes = flags.WINDOW._replace(
        help="for the themes' sizes over time (default: to suit the files)"
    )
    parser.add_settings(
        {
            "output": [*flags.FOLDER, sizes],
            "method": [*flags.THEMES, flags.STOP_WORDS, flags.TAGGER],
            "input": flags.INPUT,
        }
    )


def _report(parser: _Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the --out of a finished or running run")
    parser.add_argument("--figure", metavar="FILE", help="write the chart as .svg, .png or .pdf")
    parser.add_argument(
        "--stories", metavar="N", type=int, default=20, help="its lanes (default: 20)"
    )
    parser.add_argument("--crisp", action="store_true", help="chart the crisp transitions")
    parser.add_argument(
        "--csv",
        metavar="DIR",
        nargs="?",
        const="",
        help="write the stories, posts, topics and alerts as tables (default: in the run's folder)",
    )


def _replay(parser: _Parser) -> None:
    parser.add_argument("sources", metavar="SOURCE", nargs="+", help=f"a file, -, {_LIVE}")
    parser.add_argument(
        "--speed",
        metavar="X",
        type=float,
        default=60,
        help="times real time, 0 for no waits (default: 60)",
    )
    parser.add_argument("--retime", action="store_true", help="date each post as it is sent")
    to = Flag("--to kafka://HOST:PORT/TOPIC", "to", "where the posts go")
    live = [Flag("--state DIR", "state", "keep each source's place here"), *flags.LIVE]
    parser.add_settings({"Kafka": [to, flags.CLIENT], "input": flags.INPUT, "live sources": live})


def _transitions(parser: _Parser) -> None:
    parser.add_argument(
        "file",
        metavar="CLUSTERS.jsonl",
        help='lines of {"window": "a", "clusters": [["term", ...], ...]}, or -',
    )
