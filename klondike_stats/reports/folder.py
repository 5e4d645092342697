"""Writing the files of a report or of one chart, and none that is not ours."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import polars as pl

from klondike_stats.atomic import locked, write_whole
from klondike_stats.charts.edits import Edits
from klondike_stats.errors import InputError, warn
from klondike_stats.legacy import adopt_released_report
from klondike_stats.ownfiles import OwnFiles, numbered
from klondike_stats.reports.explorer import explorer_files
from klondike_stats.reports.markup import to_html, to_markdown
from klondike_stats.reports.page import Page, compose, section_blocks
from klondike_stats.reports.report import ABOUT, Report
from klondike_stats.reports.topics import Drawn
from klondike_stats.texts.language import Language, plain

_IN_EVERY_REPORT = ["index.html", "README.md", ABOUT]


def write_report(report: Report, say: Language, folder: Path, given: Collection[str] = ()) -> Path:
    """Replace the folder's report, and return its page. `given` is what the user set of it."""
    report = replace(report, lang=report.lang or say.code)
    page, layout = compose(report, say), report.layout
    _warn_of_unused(report, say, page, given)
    files = page.files | report.files() | explorer_files(report, say, bool(page.lead))
    files["README.md"] = to_markdown(page.items, layout.look().credit).encode()
    files["index.html"] = to_html(page.items, say.code, layout, page.lead).encode()
    with locked(folder):
        check_free(folder, files)
        own = _report_in(folder)
        own.note(files)
        for name, data in files.items():
            write_whole(folder, folder / name, data)
        own.keep_only(files)
    return folder / "index.html"


def check_free(folder: Path, names: Iterable[str] = ()) -> None:
    """Refuse a folder in which a report would overwrite a file of the user's.

    Before the work, the names are not known, so those of the folder's last report stand in.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Move it, or choose another folder with --report-to.")
    own = _report_in(folder)
    own.check(names or _IN_EVERY_REPORT + own.names(), "choose another folder with --report-to")


def free_folder(usual: Path) -> Path:
    """Return the first of `usual`, `usual-2` and so on that a report may be written to."""
    for folder in map(usual.with_name, numbered(usual.name)):
        with suppress(InputError):
            check_free(folder)
            break
    return folder


def _report_in(folder: Path) -> OwnFiles:
    own = OwnFiles(folder, "a report")
    adopt_released_report(own)
    return own


def companions_of(picture: Path) -> OwnFiles:
    """Return the ledger of a chart's data and texts, or refuse if they would replace a user's."""
    own = OwnFiles(picture.parent, "a chart's data and texts")
    names = [picture.with_suffix(ending).name for ending in (".csv", ".txt")]
    own.check(names, "name the picture otherwise")
    return own


def _warn_of_unused(report: Report, say: Language, page: Page, given: Collection[str]) -> None:
    """Warn of what a user asked of a report and did not get."""
    layout, style = report.layout, report.layout.look()
    charts = {item.name for item in page.items if isinstance(item, Drawn)}
    charts |= {name.partition("-")[0] for name in charts}
    shown = [name for name in layout.sections if any(section_blocks(report, name, say))]
    named = {player.name for player in report.players.values()}
    for table in report.tables.values():
        named |= {*table.columns, *chain(*table.select(pl.col(pl.String)))}
    no_chart, no_player = "no section of this report draws it", "no player has that name"
    wishes = [
        ("sections", "--section", shown, "these results hold nothing for it"),
        ("charts", "--chart", charts, no_chart),
        ("titles", "--chart-title", charts, no_chart),
        ("subtitles", "--chart-subtitle", charts, no_chart),
        ("notes", "--chart-note", charts, no_chart),
        ("colors", "--color", named, no_player),
        ("descriptions", "The description of", named, no_player),
    ]
    for key, flag, met, reason in wishes:
        for name in getattr(layout, key) if key in given else ():
            if name not in met:
                warn(f"{flag} {name} has no effect: {reason}.")
    if charts or {"highlight", "hide"} & set(given):
        style.edits.warn_of_unmet(page.met)
    if "names" in given:
        Edits(names=layout.names).warn_of_unmet(page.met | {plain(name) for name in named if name})
    for name in style.chart.keys() - page.charts:
        warn(f"The style's [chart.{name}] has no effect: this report has no chart of that name.")
    for key in sorted({"bankroll", "risk"} & set(given) - named):
        warn(f"--{key} has no effect: only the section `vegas` reads it.")
    for key in sorted({"size", "decimals"} & set(given)) if not charts else ():
        warn(f"--{key} has no effect: this report has no chart.")
