"""`summarize`: the themes of whole files."""

from datetime import timedelta
from pathlib import Path

from msgspec.structs import astuple

from topictrace.api import summarize_files
from topictrace.api.themes import PostTheme, Themes, ThemeSize
from topictrace.cli.compiling import announce_compilation
from topictrace.cli.digest import summary_digest, warn_of_unused
from topictrace.cli.terminal import show, waiting
from topictrace.report import write_report
from topictrace.settings import RunSettings
from topictrace.tables.sheets import write_sheet

POSTS, SIZES = "post_themes.csv", "theme_sizes.csv"


def summarize(settings: RunSettings, *, quiet: bool) -> None:
    announce_compilation()
    with waiting("Summarizing", quiet=quiet):
        run, output, themes = summarize_files(settings)
        if settings.out:
            _write_tables(themes, Path(settings.out), settings.window)
        if settings.out and settings.report:
            write_report(settings.out)
    first_rejected = next(iter(output.rejected), None)
    if quiet:
        warn_of_unused(run, first_rejected)
        return
    show(summary_digest(run, output.summaries, first_rejected, settings))
    if settings.out:
        show([["Each post's theme is in ", (str(Path(settings.out, POSTS)), "bold")]])
        if any(each.has_times for each in themes):
            show([["Their sizes over time are in ", (str(Path(settings.out, SIZES)), "bold")]])


def _write_tables(groups: list[Themes], folder: Path, window: int | None) -> None:
    """Each group numbers its own themes."""
    posts = (
        (*astuple(row), themes.group)
        for themes in groups
        for row in themes.assignments
        if row.id or themes is groups[0]  # a row that gave no post is in no group
    )
    write_sheet(folder / POSTS, [*PostTheme.__struct_fields__, "group"], posts)
    length = timedelta(milliseconds=window) if window else None
    sizes = (
        (*astuple(row), themes.group)
        for themes in groups
        if themes.has_times
        for row in themes.over_time(length)
    )
    write_sheet(folder / SIZES, [*ThemeSize.__struct_fields__, "group"], sizes)
