"""What each command does. Each imports what only it needs."""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from topictrace.cli import terminal
from topictrace.cli.terminal import counted, show
from topictrace.configure import Given, load_settings
from topictrace.settings import RunSettings
from topictrace_core.errors import TopictraceError


def execute(arguments: Namespace) -> int:
    """The exit code."""
    terminal.prepare(
        quiet=getattr(arguments, "quiet", False), verbose=getattr(arguments, "verbose", False)
    )
    _exit_on_sigterm(143)
    try:
        _COMMANDS[arguments.command](arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `| head`; Python would complain again when it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (TopictraceError, OSError) as error:
        show([[("error: ", "bold red"), _explained(error)]], sys.stderr)
        return 1
    return 0


def _exit_on_sigterm(code: int) -> None:
    """So that temporary files are removed. While a flow runs, it drains instead."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(code))


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}."
    return str(error)


def settings_of(arguments: Namespace) -> RunSettings:
    return load_settings(*_givens(arguments), config=arguments.config)


def _givens(arguments: Namespace) -> Iterator[Given]:
    values = vars(arguments)
    for name, value in _pairs("--set", arguments.set):
        yield Given(name, value, f"--set {name}")
    if values.get("sources"):
        yield Given("sources", arguments.sources, "SOURCE")
    for flag in arguments.flags:
        if flag.setting in values:
            value = values[flag.setting]
            if flag.usage.endswith("KEY=VALUE"):
                for key, item in _pairs(flag.name, value):
                    yield Given(f"{flag.setting}.{key}", item, f"{flag.name} {key}")
            else:
                yield Given(flag.setting, value, flag.name)


def _pairs(flag: str, texts: list[str]) -> Iterator[tuple[str, Any]]:
    for text in texts:
        key, equals, value = text.partition("=")
        if not key or not equals:  # the text is not repeated: it may be a password
            raise TopictraceError(f"{flag} takes a name and its value, joined by '='.")
        yield key, value


def _run(arguments: Namespace) -> None:
    settings = settings_of(arguments)
    if not settings.sources:
        raise TopictraceError(
            "Give a source: a file, -, kafka://HOST:PORT/TOPIC, bluesky, mastodon://HOST or a"
            " feed's address. `topictrace demo` needs none."
        )
    if settings.assignments and not (settings.out or settings.to):
        raise TopictraceError("--assignments needs somewhere to write them: add --out DIR.")
    if settings.is_stream:  # stopping is how it ends
        _exit_on_sigterm(0)
    from topictrace.cli.tracing import trace

    trace(settings, quiet=arguments.quiet)


def _demo(arguments: Namespace) -> None:
    from topictrace.cli.demo import run_demo

    # The environment's sources, receivers and state belong to real runs.
    settings = load_settings(*_givens(arguments), config=arguments.config, environment={})
    run_demo(settings, arguments)


def _summarize(arguments: Namespace) -> None:
    settings = settings_of(arguments)
    if settings.from_live_sources:
        raise TopictraceError("A live source has no end to summarize; use `topictrace run`.")
    from topictrace.cli.summarizing import summarize

    summarize(settings, quiet=arguments.quiet)


def _report(arguments: Namespace) -> None:
    from topictrace.report import export_csv, write_figure, write_report

    folder, written = arguments.folder, []
    if arguments.stories < 1:
        raise TopictraceError("--stories must be at least 1.")
    if arguments.crisp and not arguments.figure:
        raise TopictraceError("--crisp is for --figure. The page has a switch for it.")
    if arguments.figure:
        lanes, crisp = arguments.stories, arguments.crisp
        written.append(write_figure(folder, arguments.figure, stories=lanes, crisp=crisp))
    if arguments.csv is not None:
        written += export_csv(folder, arguments.csv or folder)
    show([[f"Wrote {path}"] for path in written or [write_report(folder)]])
    if arguments.csv is not None and not any(Path(folder).glob("assignments*.jsonl")):
        show([[("A run with --assignments also gives posts.csv, with each post's story.", "dim")]])


def _replay(arguments: Namespace) -> None:
    settings = settings_of(arguments)
    # A configured `to` is the prefix of a run's output, which is no place for posts.
    if "to" not in arguments or not settings.to:
        raise TopictraceError("Say where the posts go: --to kafka://HOST:PORT/TOPIC.")
    if not arguments.speed >= 0:
        raise TopictraceError("--speed must be 0 or more.")
    file, *others = arguments.sources
    if settings.from_live_sources:
        if arguments.retime:
            raise TopictraceError("--retime is for a file. Live posts are sent as they come.")
        _exit_on_sigterm(0)
        from topictrace.runner.forwarding import forward

        counts = forward(settings, settings.to)
    elif others:
        raise TopictraceError("Replay one file at a time.")
    else:
        from topictrace.runner import replay

        pace = {"speed": arguments.speed, "retime": arguments.retime}
        with terminal.waiting("Replaying", quiet=arguments.quiet):
            counts = replay(file, settings.to, settings=settings, **pace)
    unused = f"{counts.skipped:,} skipped, {counts.rejected:,} rejected"
    if not (counts.accepted or settings.from_live_sources):
        raise TopictraceError(f"{file} holds no post that could be sent ({unused}).")
    if not arguments.quiet:
        show([[f"Sent {counted(counts.accepted, 'post')} to {settings.to} ({unused})."]])


def _transitions(arguments: Namespace) -> None:
    from topictrace import transitions

    sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(transitions(arguments.file)))


def _test_alert(arguments: Namespace) -> None:
    from topictrace_connectors.notify.receivers import Undelivered, receivers_of
    from topictrace_connectors.notify.trial import trial_alert

    settings = settings_of(arguments)
    if not (receivers := receivers_of(settings.notify)):
        raise TopictraceError("Name a receiver: --webhook, --slack, --alertmanager or --config.")
    alert, failed = trial_alert(settings.page_url), 0
    for receiver in receivers:
        try:
            receiver.send(alert)
        except Undelivered as failure:
            failed += 1
            show([[f"{receiver}: ", (f"failed: {failure}", "red")]])
        else:
            show([] if arguments.quiet else [[f"{receiver}: ", ("delivered", "green")]])
    if failed:
        raise TopictraceError(f"The test alert did not reach {counted(failed, 'receiver')}.")


_COMMANDS: dict[str, Callable[[Namespace], None]] = {
    "demo": _demo,
    "run": _run,
    "summarize": _summarize,
    "report": _report,
    "replay": _replay,
    "transitions": _transitions,
    "test-alert": _test_alert,
}
