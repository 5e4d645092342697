"""`study`, and the page of `compare`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from klondike_stats.api.asking import answerer_for
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.charts.style import StyleLike
from klondike_stats.errors import shorten, warn
from klondike_stats.game.rules import flag
from klondike_stats.limits import DEFAULT_OUT
from klondike_stats.questions.answering import Answerer
from klondike_stats.questions.claims import verdict_on
from klondike_stats.questions.kinds import NoDealsError
from klondike_stats.questions.question import Case, Question
from klondike_stats.reports.folder import check_free, write_report
from klondike_stats.reports.report import Layout, Report, Study, Topic
from klondike_stats.runs.plan import Plan
from klondike_stats.runs.runner import Runner
from klondike_stats.shell import quote
from klondike_stats.studies.studyfile import BUILT_IN, read_study
from klondike_stats.studies.topics import section_topics, topics_of
from klondike_stats.textfiles import PathLike, portable
from klondike_stats.texts.language import language

_FAILURES = {
    "false": "{} is false throughout the intervals.",
    "unsettled": "the intervals do not settle {}. Try more --deals.",
    "unmeasured": "a figure that it quotes is missing. Check its `measure`, or try more --deals.",
}


@warn_unused_options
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
    say, plan = language(lang), Plan(out, Runner(jobs, scheduler, chunk_size, progress), resume)
    own, content = read_study(BUILT_IN if file is None else Path(file), plan, deals, seed)
    look, folder = own.changed(layout, say.code), Path(report_to or Path(out, "report"))
    check_free(folder)
    topics = topics_of(look.sections, content, plan.samples())
    answerer = answerer_for(plan, [topic.question for topic in topics], **look.levels)
    words = ["klondike-stats study", *([] if file is None else [portable(file)])]
    words += [flag(name, n) for name, n in (("deals", deals), ("seed", seed)) if n is not None]
    report = answered(look, content, topics, answerer, " ".join(words + flags_between(own, look)))
    in_file = {key for key, value in vars(own).items() if value != getattr(Layout(), key)}
    return write_report(report, say, folder, in_file | given_keys(layout))


def comparison_writer(
    plan: Plan,
    asked: Sequence[tuple[str, object]],
    confidence: float,
    folder: Path,
    style: StyleLike,
) -> Callable[[Answerer, Question, Question], Path]:
    """Check the page of a comparison before any play, and return the function that writes it."""
    usual = Layout(sections=["parameters", "comparison"])
    layout = usual.changed({"confidence": confidence, "style": style})
    check_free(folder)
    first, *_ = jobs = [*map(plan.games_job, plan.orders)]
    words = ["klondike-stats compare", first.flags_with(*jobs, published=True)]
    words.append(flag("deals", plan.orders[first.spec.id].stop))
    words += [flag(name, quote(str(value))) for name, value in asked]
    words += flags_between(usual, layout)
    command = " ".join(words) if all(job.command() for job in jobs) else "ks.compare, in Python"

    def write(answerer: Answerer, board: Question, pairs: Question) -> Path:
        runs = [] if board.sorts_deals else [*map(Case, plan.orders)]
        content = Study({"play": runs})
        *lines, ranking, tested = (
            topic
            for name in layout.sections
            for topic in section_topics(name, content, answerer.samples)
        )
        topics = [
            *lines,
            replace(ranking, name="games", question=board),
            replace(tested, question=pairs),
        ]
        report = answered(layout, content, topics, answerer, command)
        return write_report(replace(report, runs={}), language("en"), folder)

    return write


def answered(
    layout: Layout, content: Study, topics: list[Topic], answerer: Answerer, command: str
) -> Report:
    """Return the report of these topics, with their tables and the verdicts on their claims."""
    tables, verdicts, samples = {}, {}, answerer.samples
    for topic in topics:
        with suppress(NoDealsError):  # which the page then says
            if (answer := answerer.answer(topic.question)).table.height:
                tables[topic.table] = answer.table.drop(
                    pl.selectors.ends_with("_a_deals", "_b_deals")
                )
                verdicts[topic.table] = [
                    verdict_on(each, answer, answerer) for each in topic.claims
                ]
        if topic.section == "questions" and "fact_check" not in layout.sections:
            _warn_of_claims(topic, verdicts.get(topic.table, ["unmeasured"]))
    store = answerer.verdicts.store
    seconds = (
        sum(store.runs[run].seconds_for(samples[run].deals) for run in samples) if store else 0
    )
    runs = {run: sample.deals for run, sample in samples.items()}
    return Report(
        layout,
        content,
        topics,
        tables,
        verdicts,
        answerer.players,
        command,
        round(seconds / 60),
        runs,
    )


def flags_between(usual: Layout, layout: Layout) -> list[str]:
    """Return the flags that make the figures of a layout out of those of the usual one."""
    flags = [
        flag(name, value) for name, value in layout.levels.items() if value != usual.levels[name]
    ]
    if layout.sections != usual.sections:
        flags += [flag("section", name) for name in layout.sections]
    return flags


def given_keys(arguments: Mapping[str, Any]) -> set[str]:
    return {key for key, value in arguments.items() if value is not None}


def _warn_of_claims(topic: Topic, verdicts: Sequence[str]) -> None:
    for claim, verdict in zip(topic.claims, verdicts, strict=False):
        if verdict != "true":
            warn(
                f"The question {topic.name} keeps its plain title and gives no answer, since "
                f"{_FAILURES[verdict].format(shorten(' '.join(claim.holds.split()), 200))}"
            )
