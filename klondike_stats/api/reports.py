"""`study` and `report`."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from klondike_stats.analysis.intervals import Row
from klondike_stats.analysis.summary import table_of
from klondike_stats.analysis.tabulate import tabulate
from klondike_stats.api.idle import minds_options
from klondike_stats.api.playing import Played, warn_of_caps
from klondike_stats.api.tables import Tables
from klondike_stats.charts.style import StyleLike
from klondike_stats.errors import InputError
from klondike_stats.game.rules import flag
from klondike_stats.limits import DEFAULT_OUT
from klondike_stats.policies.builtin import CompiledPolicy
from klondike_stats.reporting.folder import check_free, write_report
from klondike_stats.reporting.layout import Layout
from klondike_stats.reporting.summary import ABOUT, Summary
from klondike_stats.runs.cells import Cell, cells_of, complete_cells
from klondike_stats.runs.decisions import rule_use
from klondike_stats.runs.games import GamesJob
from klondike_stats.runs.identity import Identity
from klondike_stats.runs.manifest import MANIFEST
from klondike_stats.runs.runner import Runner
from klondike_stats.runs.store import Store
from klondike_stats.runs.verdicts import Verdicts
from klondike_stats.studies.studyfile import BUILT_IN, read_study
from klondike_stats.textfiles import PathLike, portable
from klondike_stats.texts.language import language

_COMPARED = ["parameters", "comparison"]
_NUMBERS = ("bankroll", "confidence", "risk")  # of a layout, which change its tables


@minds_options
def study(
    file: PathLike | None = None,
    deals: int | None = None,
    out: PathLike = DEFAULT_OUT,
    *,
    lang: str = "en",
    seed: int | None = None,
    report_to: PathLike | None = None,
    resume: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    chunk_size: int | None = None,
    progress: bool = True,
    **layout: Any,
) -> Path:
    """Play what a study file names, store it and write its report.

    Args:
        file: A study file; by default the built-in study.
        deals, seed: In place of the study's.
        out: The results folder.
        lang: `en`, `uk`, or the path of a catalogue.
        report_to: The report's folder; by default `report` in `out`.
        resume: Go on with the latest stored run of each Python function, which has not changed.
        jobs, scheduler, chunk_size, progress: Where and how the work runs. None changes a result.
        layout: Keys of a study file, such as `title`, `sections`, `style`, `size` and `highlight`.

    Returns:
        The path of the page.

    Example:
        >>> ks.study(deals=5, sections=["win_rates"], charts=[]).name
        'index.html'
    """
    say, plan = language(lang), read_study(BUILT_IN if file is None else Path(file), deals, seed)
    if isinstance(own := plan.layout.style, str):
        plan.layout = replace(plan.layout, style=Path(file or "").parent / own)
    look, folder = plan.layout.changed(layout), Path(report_to or Path(out, "report"))
    runner = Runner(jobs, scheduler, chunk_size, progress, resume)
    check_free(folder)
    store = runner.into_folder(plan.orders, out)
    look, wanted = (
        replace(look, contrasts=plan.declared(), questions=plan.asked()),
        dict[str, int](),
    )
    for order in plan.orders:
        wanted[order.job.run] = max(order.stop, wanted.get(order.job.run, 0))
    words = ["klondike-stats study", *([] if file is None else [portable(file)])]
    words += [
        f"--{name} {value}"
        for name, value in (("deals", deals), ("seed", seed))
        if value is not None
    ]
    command = " ".join(words) + _flags(look, plan.layout)
    played = {order.job.run: order.job for order in plan.orders if isinstance(order.job, GamesJob)}
    for job in played.values():
        if isinstance(job.policy, CompiledPolicy) and job.policy.listed.rules:
            rule_use(job, wanted[job.run])
    cells, verdicts = cells_of(store, list(wanted.items())), Verdicts(store, runner, plan.budget)
    summary = _summarized(cells, look, command, verdicts, [*played.values()])
    return write_report(summary, say, folder, _given(layout, plan.layout))


def report(
    folder: PathLike = DEFAULT_OUT,
    *,
    lang: str = "en",
    report_to: PathLike | None = None,
    **layout: Any,
) -> Path:
    """Write the report of a results folder, or redraw a report from its own tables.

    Args:
        folder: A results folder, or a report's.
        lang: `en`, `uk`, or the path of a catalogue.
        report_to: The report's folder; by default `report` in a results folder.
        layout: Keys of a study file, such as `title`, `sections`, `style`, `size` and `highlight`.

    Returns:
        The path of the page.

    Example:
        >>> games = ks.simulate(deals=100, out="mine")
        >>> ks.report("mine", lang="uk", charts=[]).name
        'index.html'
    """
    say, folder = language(lang), Path(folder)
    destination = Path(report_to or (folder if _is_report(folder) else folder / "report"))
    return write_report(_summary_of(folder, layout), say, destination, _given(layout))


def tables(folder: PathLike = DEFAULT_OUT, **layout: Any) -> Tables:
    """The summary tables of a results folder or of a report, which the charts take.

    Args:
        folder: A results folder, or a report's.
        layout: `bankroll`, `risk` and `confidence`, as in a study file.

    Returns:
        Those of `games`, `outcomes`, `cards`, `ahead`, `ruin`, `passes`, `pairs`, `budgets`,
        `openings`, `solved`, `take_backs`, `house_rules`, `bankrolls`, `recycles`, `prices`,
        `parameters`, `contrasts`, `tips`, `sheet` and `idle_moves` that have rows, and
        `question-NAME` for each question of a study. The name of one of the report's charts
        gives the rows that it plots, and `.chart(NAME)` the chart itself.

    Example:
        >>> games = ks.simulate(deals=100, out="mine")
        >>> ks.tables("mine")["games"]["deals"].to_list()
        [100]
    """
    return Tables(_summary_of(Path(folder), layout))


def comparison_report(
    played: Played,
    rows: dict[str, list[Row]],
    flags: list[str],
    confidence: float,
    folder: Path,
    style: StyleLike,
) -> Path:
    """A page with the leaderboard and the forest plot."""
    layout, sides = (
        Layout(sections=_COMPARED, confidence=confidence, style=style),
        [*played.games.values()],
    )
    jobs = [each.job for each in sides]
    words = [
        "klondike-stats compare",
        jobs[0].flags_with(*jobs, published=True),
        f"--deals {sides[0].deals}",
    ]
    command = " ".join(words + flags) + _flags(layout, Layout(sections=_COMPARED))
    if not all(job.command() for job in jobs):
        command = "ks.compare, in Python"
    identities = {job.run: Identity.of(job.rules, job.spec()) for job in jobs}
    # The command in `replay` has this machine's paths.
    unpublished = pl.selectors.matches("rule_use$|^replay$")
    content = {name: table_of(each).drop(unpublished) for name, each in rows.items() if each}
    summary = Summary(content, identities, layout, command, round(played.seconds() / 60), {})
    return write_report(summary, language("en"), folder)


def _is_report(folder: Path) -> bool:
    return (folder / ABOUT).is_file() and not (folder / MANIFEST).exists()


def _summary_of(folder: Path, layout: dict[str, Any]) -> Summary:
    if _is_report(folder):
        summary = Summary.read(folder)
        for key in layout.keys() & set(_NUMBERS):
            if layout[key] not in (None, getattr(summary.layout, key)):
                raise InputError(
                    f"Another {key} needs the games. Give the results folder, not its report."
                )
        look = summary.layout.changed(layout)
        return replace(summary, layout=look, command=_with_flags(summary, look))
    store, earlier = Store.open(folder), None
    with suppress(InputError):
        earlier = Summary.read(folder / "report")
    if earlier and not earlier.runs.keys() <= store.runs.keys():
        earlier = None
    if earlier:  # those that an earlier release put have no cases to be answered from
        asked = [each for each in earlier.layout.questions if each.cases]
        earlier = replace(earlier, layout=replace(earlier.layout, questions=asked))
    listed = list(earlier.runs) if earlier else []
    cells = complete_cells(store, listed)
    cells = [c for c in cells if c.run.kind in ("games", "solved") or c.run.id in listed]
    if not cells:
        raise InputError(f"{folder} has no finished deals to report on. Run `simulate` or `study`.")
    if earlier and earlier.runs == {cell.run.id: cell.deals for cell in cells}:
        look = earlier.layout.changed(layout)
        command = _with_flags(earlier, look)
    else:
        look = (_widened(earlier, cells) if earlier else Layout()).changed(layout)
        command = f"klondike-stats report {portable(folder)}{_flags(look, Layout())}"
    summary = _summarized(cells, look, command, Verdicts(store))
    if earlier and any(cell.run.kind == "recycling" for cell in cells):
        return replace(summary, tables={**_cut_off_tables(earlier, look), **summary.tables})
    return summary


def _cut_off_tables(earlier: Summary, look: Layout) -> dict[str, pl.DataFrame]:
    """Those that version 0.1 made from its `recycling` runs. Nothing could make them again."""
    if look.confidence != earlier.layout.confidence:
        raise InputError("Version 0.1 made this report. For another confidence, run `study` again.")
    return {n: t for n, t in earlier.tables.items() if n in ("passes", "recycles", "prices")}


def _widened(earlier: Summary, cells: list[Cell]) -> Layout:
    """The folder's report stays whole, with the sections that show the runs added since."""
    added = {cell.run.kind for cell in cells if cell.run.id not in earlier.runs}
    showing = [("games", "win_rates"), ("solved", "winnability")]
    sections = [*earlier.layout.sections, *(section for kind, section in showing if kind in added)]
    return replace(earlier.layout, sections=list(dict.fromkeys(sections)))


def _flags(layout: Layout, usual: Layout) -> str:
    """The flags that make the figures of one layout out of another's."""
    numbers = {name: getattr(layout, name) for name in _NUMBERS}
    flags = [flag(name, value) for name, value in numbers.items() if value != getattr(usual, name)]
    if list(layout.sections) != list(usual.sections):
        flags += [flag("section", name) for name in layout.sections]
    return "".join(f" {each}" for each in flags)


def _with_flags(earlier: Summary, layout: Layout) -> str:
    """A report's command, changed to give this layout."""
    if not earlier.runs:  # that of `compare`, which takes no such flags
        return earlier.command
    command, flags = earlier.command, _flags(layout, earlier.layout)
    for name in set(re.findall(r"--\w+", flags)):
        command = re.sub(rf" {name} [\w.+]+(?=( --\w+ [\w.+]+)*$)", "", command)
    return command + flags


def _given(changes: dict[str, Any], study: Layout | None = None) -> set[str]:
    """The keys of the layout that the user set, here or in a study file."""
    in_file = {
        key for key, value in vars(study or Layout()).items() if value != vars(Layout())[key]
    }
    return in_file | {key for key, value in changes.items() if value is not None}


def _summarized(
    cells: list[Cell],
    layout: Layout,
    command: str,
    verdicts: Verdicts,
    played: Sequence[GamesJob] = (),
) -> Summary:
    jobs = {job.run: job for job in played}
    content = tabulate(cells, layout, verdicts)
    identities = {cell.run.id: cell.run.identity for cell in cells}
    for row in content["games"].iter_rows(named=True) if "games" in content else ():
        if row["capped"]:
            cell = next(cell for cell in cells if cell.run.id == row["run"])
            warn_of_caps(cell.scan(), jobs.get(cell.run.id, cell))
    minutes = round(sum(cell.run.seconds_for(cell.deals) for cell in cells) / 60)
    return Summary(
        content, identities, layout, command, minutes, {cell.run.id: cell.deals for cell in cells}
    )
