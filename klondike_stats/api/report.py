"""`report` and `tables`: a report of stored results, and its tables and charts in Python."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.figure import Figure

from klondike_stats.api.asking import warn_of_caps
from klondike_stats.api.study import answered, flags_between, given_keys
from klondike_stats.errors import InputError, check_known
from klondike_stats.limits import DEFAULT_OUT
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.answering import Answerer
from klondike_stats.questions.question import Case
from klondike_stats.reports.folder import write_report
from klondike_stats.reports.page import outline
from klondike_stats.reports.report import ABOUT, LEVELS, USUAL_SECTIONS, Layout, Report, Study
from klondike_stats.reports.topics import Drawing
from klondike_stats.runs.manifest import MANIFEST
from klondike_stats.runs.samples import Samples, stored_samples
from klondike_stats.runs.store import Store
from klondike_stats.runs.verdicts import Verdicts
from klondike_stats.studies.topics import topics_of
from klondike_stats.textfiles import PathLike, portable
from klondike_stats.texts.language import language


class Tables(dict[str, pl.DataFrame]):
    """Tables by name. A chart's name gives the rows that the report draws it from."""

    def __init__(self, report: Report) -> None:
        topics = (topic for topic in report.topics if topic.table in report.tables)
        super().__init__({topic.table: report.answer(topic).to_frame() for topic in topics})
        self._report = report

    def __missing__(self, name: str) -> pl.DataFrame:
        if not isinstance(answer := _drawings(self._report, "en")[name].subject, Answer):
            raise KeyError(name)
        return answer.to_frame()

    @property
    def charts(self) -> list[str]:
        """The names of the report's charts, which are those of their files."""
        return list(_drawings(self._report, "en"))

    def chart(self, name: str, *, lang: str = "en", **layout: Any) -> Figure:
        """Return a chart just as the report has it, with all its words.

        Args:
            name: One of `charts`.
            lang, layout: As for `report`, such as `style`, `size`, `highlight` and `titles`.
        """
        for key in sorted(layout.keys() & LEVELS):
            raise InputError(f"Another {key} changes the figures. Give it to ks.tables.")
        report = replace(
            self._report, layout=self._report.layout.changed(layout, language(lang).code)
        )
        check_known("chart", [name], drawings := _drawings(report, lang))
        figure, picture = drawings[name].draw(style := report.layout.look())
        picture.warn_if_small()
        style.edits.warn_of_unmet(picture.met)
        return figure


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
    return write_report(_report_of(folder, layout, say.code), say, destination, given_keys(layout))


def tables(folder: PathLike = DEFAULT_OUT, **layout: Any) -> Tables:
    """Return the summary tables of a results folder or of a report, which the charts take.

    Args:
        folder: A results folder, or a report's.
        layout: `sections`, `bankroll`, `risk` and `confidence`, as in a study file.

    Returns:
        The tables that the report's sections show, such as `games`, and `question-NAME` for each
        question of a study. The name of one of the report's charts gives the rows that it plots,
        and `.chart(NAME)` the chart itself.

    Example:
        >>> games = ks.simulate(deals=100, out="mine")
        >>> ks.tables("mine")["games"]["deals"].to_list()
        [100]
    """
    return Tables(_report_of(Path(folder), layout))


def proposed(samples: Samples, earlier: Report | None) -> tuple[Layout, Study]:
    """Return what to ask of a results folder: the usual sections, about every run in it.

    If the folder has a report, its questions stay, and the runs added since join its `[[play]]`.
    """
    layout = earlier.layout if earlier else Layout(sections=[*USUAL_SECTIONS, "comparison"])
    content, known = (earlier.study, earlier.runs) if earlier else (Study(), {})
    added = [run for run in samples if run not in known]

    def sampled(cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if {case.run, case.against or case.run} <= samples.keys()]

    listed = {kind: sampled(cases) for kind, cases in content.listed.items()}
    if added:
        listed["play"] = [*listed.get("play", []), *map(Case, added)]
    topics = [
        replace(topic, question=replace(topic.question, cases=sampled(topic.question.cases)))
        for topic in content.topics
    ]
    showing = ("winnability" if samples[run].spec.is_solver else "win_rates" for run in added)
    sections = [*dict.fromkeys([*layout.sections, *showing])]
    return replace(layout, sections=sections), Study(listed, topics)


def _is_report(folder: Path) -> bool:
    return (folder / ABOUT).is_file() and not (folder / MANIFEST).exists()


def _report_of(folder: Path, changes: dict[str, Any], lang: str = "en") -> Report:
    if not _is_report(folder):
        return _report_of_results(folder, changes, lang)
    stored = Report.read(folder)
    layout = stored.layout.changed(changes, lang)
    for key in (key for key in LEVELS if layout.levels[key] != stored.layout.levels[key]):
        raise InputError(f"Another {key} needs the games. Give the results folder, not its report.")
    return replace(stored, layout=layout, command=_command_for(stored, layout))


def _report_of_results(folder: Path, changes: dict[str, Any], lang: str) -> Report:
    store, earlier = Store.open(folder), None
    with suppress(InputError):
        earlier = Report.read(folder / "report")
    if earlier and not earlier.runs.keys() <= store.runs.keys():
        earlier = None
    samples = stored_samples(store, ("games", "solved"), earlier.runs if earlier else ())
    if not (samples or earlier):
        raise InputError(f"{folder} has no finished deals to report on. Run `simulate` or `study`.")
    layout, content = proposed(samples, earlier)
    layout, usual = layout.changed(changes, lang), proposed(samples, None)[0]
    command = " ".join(["klondike-stats report", portable(folder), *flags_between(usual, layout)])
    if earlier and earlier.runs == {run: sample.deals for run, sample in samples.items()}:
        command = _command_for(earlier, layout)
    answerer = Answerer(samples, Verdicts(store), **layout.levels)
    for sample in (sample for sample in samples.values() if not sample.spec.is_solver):
        warn_of_caps(sample, answerer, "deal {}.".format)
    new = answered(layout, content, topics_of(layout.sections, content, samples), answerer, command)
    new = replace(new, lang=earlier.lang if earlier else "")
    if earlier and any(run.kind == "recycling" for run in store.runs.values()):
        return _with_cut_off_tables(new, earlier)
    return new


def _with_cut_off_tables(report: Report, earlier: Report) -> Report:
    """Return the report with the tables of 0.1's `recycling` runs, which nothing can make again."""
    kept = [
        topic
        for topic in earlier.topics
        if topic.section == "recycling"
        and not topic.question.cases
        and topic.table not in report.tables
    ]
    if kept and report.layout.confidence != earlier.layout.confidence:
        raise InputError("Version 0.1 made this report. For another confidence, run `study` again.")
    tables = report.tables | {topic.table: earlier.tables[topic.table] for topic in kept}
    return replace(report, topics=report.topics + kept, tables=tables)


def _command_for(earlier: Report, layout: Layout) -> str:
    """Return a report's command, changed to give this layout."""
    if not earlier.runs:  # that of `compare`, which takes no such flags
        return earlier.command
    command, flags = earlier.command, flags_between(earlier.layout, layout)
    for name in {each.split()[0] for each in flags}:
        command = re.sub(rf" {name} [\w.+]+(?=( --\w+ [\w.+]+)*$)", "", command)
    return " ".join([command, *flags])


def _drawings(report: Report, lang: str) -> dict[str, Drawing]:
    return {
        each.name: each for each in outline(report, language(lang)) if isinstance(each, Drawing)
    }
