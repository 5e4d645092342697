"""A `[[question]]` block as a topic, whether it is a study's own or a section's.

A section's questions play nothing: they `pick` their cases among the runs that the study lists.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from klondike_stats.charts.edits import Edits
from klondike_stats.charts.spec import MARKS, NAMED, ChartSpec, arranged
from klondike_stats.errors import InputError, check_known, located, shorten
from klondike_stats.game.ranges import SETTINGS, values_of, varying_settings
from klondike_stats.game.rules import Rules, shared_goal
from klondike_stats.limits import as_list, switch, typed
from klondike_stats.questions.answer import NAMING, Answer
from klondike_stats.questions.answering import Answerer
from klondike_stats.questions.brackets import FREEING
from klondike_stats.questions.claims import Claim, as_typed, check_claim, is_meant, with_settings
from klondike_stats.questions.differences import OF_PAIRS
from klondike_stats.questions.facts import reads_verdicts
from klondike_stats.questions.measures import MEASURES, SUMMARY
from klondike_stats.questions.published import winnable_share
from klondike_stats.questions.question import (
    Case,
    Question,
    column_of,
    distinct,
    varying_parameters,
)
from klondike_stats.questions.tables import TABLES
from klondike_stats.reports.report import SECTIONS, Study, Topic
from klondike_stats.reports.topics import LINKS
from klondike_stats.runs.samples import Sample, Samples
from klondike_stats.runs.spec import RunSpec
from klondike_stats.runs.verdicts import check_verdicts
from klondike_stats.stats.intervals import Row
from klondike_stats.studies.blocks import PICK_KEYS, Block, Keys, question_cases
from klondike_stats.texts.language import language

_OF_CASES = ["where", "winnable_only", "by", "when", "cases", *PICK_KEYS]
_OF_CLAIM = ["title", "answer", "chart_title", "holds"]
_OF_QUESTION = ["table", "best", "ranked", "cited", "published"]
_OF_TOPIC = [
    *("name", "title", "text", "method", "mark", "log", "chart", "variant", "each", "fold"),
    *("case_title", "columns", "sources", "cards"),
]
_OF_CHART = ["subtitle", "note", "highlight", "hide", "names", "decimals"]
QUESTION_KEYS = [
    *dict.fromkeys([*_OF_TOPIC, *_OF_CLAIM, *_OF_CHART, *_OF_CASES, *_OF_QUESTION]),
    *("measure", "ceiling", "claim"),
]
_BESIDE_FIGURES = ("deals", "all_deals", "undecided", "verdict")
_OF_THE_SOLVER = ("share", "ceiling", "winnable", "unwinnable", "cut_off")
# The sections that show a study's own questions, or their answers.
_SHOWING_OWN = {"questions", "answers", "in_brief", "fact_check", "explorer"}


def topic_of(given: Keys, cases: list[Case], samples: Samples, **fixed: Any) -> Topic:
    """Return the topic of a block that has these cases."""

    def part(kind: type, keys: Iterable[str]) -> Keys:
        return typed(kind, {key: given[key] for key in keys if key in given})

    if {"holds", "claim"} <= given.keys():
        raise InputError("`holds` does not reach a [[question.claim]]. Move it into each of them.")
    claims = [Claim(**part(Claim, _OF_CLAIM))] if given.keys() & _OF_CLAIM[1:] else []
    claims += [Claim(**typed(Claim, each)) for each in part(Block, ["claim"]).get("claim", [])]
    specs = [samples[case.run].spec for case in cases]
    usual = shared_goal(spec.rules for spec in specs).measure if cases else "win_rate"
    if special := TABLES.get(str(given.get("table"))):
        usual = special.measures.split()[0]
    # Each rule set has another best player, whose name says its parameters.
    varies = [] if given.get("best") else varying_parameters(specs)
    if along := given.get("along"):
        varies = [along, *varies] if along in SETTINGS else varies
    elif not given.keys() & {"pick", "cases"}:
        varies = varying_settings(spec.rules for spec in specs) + varies
    elif "cases" in given and "parameters" not in given:
        varies = []  # the cases' names say what varies
    question = Question(
        cases,
        varies,
        values_of("measure", given.get("measure", usual)),
        ceiling=given.get("deals", 1) if switch("`ceiling`", given.get("ceiling", False)) else 0,
        **part(Question, _OF_QUESTION),
    )
    edits = Edits(**part(Edits, _OF_CHART))
    topic = Topic(**part(Topic, _OF_TOPIC) | fixed, question=question, claims=claims, edits=edits)
    # A named chart of a section has a file name of its own. All others end in the question's.
    if topic.chart == "question" or (topic.section == "questions" and topic.name != topic.chart):
        return replace(topic, variant=topic.variant or topic.name)
    return topic


def check_topic(topic: Topic, samples: Samples) -> None:
    """Refuse, before any game is played, what could not be measured, drawn or quoted."""
    question, answerer = topic.question, Answerer(samples)
    if not question.cases:
        raise InputError(
            "No run is left after `pick`, `along` and `against`. Check their spelling, and list "
            "the runs in a [[play]] block."
        )
    _check_kinds(question, samples)
    check_known("table", filter(None, [question.table]), TABLES)
    check_known("measure", question.measures, known := _measures_of(question, samples))
    check_known("mark", filter(None, [topic.mark]), (*MARKS, "table", "none"))
    check_known("chart", [topic.chart], (*NAMED, "question"))
    check_known("source", topic.sources, LINKS)
    asks_verdicts = [reads_verdicts(case.where, case.by) for case in question.cases]
    if question.ceiling and (question.measures[0] != "win_rate" or all(asks_verdicts)):
        raise InputError(
            'A `ceiling` is a share of deals that can be won. It needs measure = "win_rate", and '
            "deals that are not picked by `winnable`."
        )
    for case, asks in zip(question.cases, asks_verdicts, strict=True):
        if question.published and (asks or question.ceiling):
            winnable_share(samples[case.run].rules, answerer.confidence)
        else:
            check_verdicts(max(question.ceiling, (case.deals or 0) * asks))
    if topic.claims or topic.columns or topic.mark in MARKS:
        outline = answerer.outline(question)
        # All are in the table but the optional measures that the question does not list.
        there = [n for n in known if n in (*question.measures, *SUMMARY) or n not in MEASURES]
        check_known("column", topic.columns, [*outline.table.columns, *there, *_BESIDE_FIGURES])
        for claim in topic.claims:
            check_claim(claim, outline, [*there, *_BESIDE_FIGURES])
        if topic.mark in MARKS and outline.table.height:
            figures = outline.table.with_columns(pl.lit(0.0).alias(outline.measure))
            arranged(ChartSpec(mark=topic.mark), replace(outline, table=figures))


def _check_kinds(question: Question, samples: Samples) -> None:
    """Refuse a condition, a grouping or a moment that the rows could not keep to."""
    for case in question.cases:
        if (case.where or case.groups) and (question.table or samples[case.run].spec.is_solver):
            raise InputError(
                "A `table`, or a run of the solver, is of all deals. Leave out `where`, `by` and "
                "`when`, or ask about a player in another question."
            )
        if case.when and (question.ceiling or case.against):
            raise InputError(
                "A moment is of one player's own games, so `when` goes with no `ceiling` or "
                "`against`. Ask for those in another question."
            )


def topics_of(sections: Sequence[str], study: Study, samples: Samples) -> list[Topic]:
    """Return the topics that these sections show. A table that two of them have is in the first."""
    topics: dict[str, Topic] = {}
    for section in (*sections, "method"):
        for topic in section_topics(section, study, samples):
            if topic.question.cases:
                topics.setdefault(topic.name, topic)
    return [*topics.values(), *(study.topics if _SHOWING_OWN & {*sections} else [])]


def section_topics(section: str, study: Study, samples: Samples) -> Iterator[Topic]:
    """Yield the topics of a shipped section. One that lacks the cases it `needs` gets none."""
    content = _with_english(tomllib.loads(SECTIONS[section].read_text("utf-8")))
    words = {"heading": content.get("title", ""), "intro": content.get("text", "")}
    for number, own in enumerate(content.get("question", []), 1):
        given = content.get("every_question", {}) | own
        with located(f"{SECTIONS[section].name}: [[question]] number {number}"):
            block = Block.read(given, [*QUESTION_KEYS, "needs"])
            cases = question_cases(block, partial(pick, study, samples))
            cases = cases if len(cases) >= given.get("needs", 1) else []
            yield topic_of(given, cases, samples, section=section, **words)


def _measures_of(question: Question, samples: Samples) -> list[str]:
    if question.table:
        return TABLES[question.table].measures.split()
    known = [*MEASURES, "share"] if question.sorts_deals else [*MEASURES]
    if any(case.against for case in question.cases):
        known += OF_PAIRS
    if any(samples[case.run].spec.is_solver for case in question.cases):
        known += _OF_THE_SOLVER
    if "share" in question.measures and "share" not in known:
        raise InputError("The `share` of all deals is 1. Add `where` or `by`.")
    for name in {*question.measures} & {*OF_PAIRS} - {*known}:
        raise InputError(f"`{name}` sets one run against another. Add `pick` and `against`.")
    return known


def _with_english(content: Any) -> Any:
    """Return a section's file with the English beside each key of a message."""
    if isinstance(content, list):
        return [*map(_with_english, content)]
    if not isinstance(content, dict):
        return content
    if "key" in content:
        return {"en": language("en").message(content["key"])} | content
    return {key: _with_english(value) for key, value in content.items()}


_USUALLY = {"block": ["play"], "goal": ["wins", "dollars"]}  # unless a `pick` says otherwise


def pick(study: Study, samples: Samples, block: Block, case: Block) -> list[Case]:
    """Return the listed cases that a question picks, each with the run that it is set against.

    The keys of one of its `cases` replace the question's.
    """
    own = {key: value for key in PICK_KEYS if (value := getattr(case, key)) != getattr(Block, key)}
    block, listed = replace(block, **own), study.listed
    cases = _selected(as_list(block.pick) or [{}], block, listed, samples)
    if block.unless:
        unwanted = _selected(as_list(block.unless), block, listed, samples)
        cases = [case for case in cases if case not in unwanted] or cases
    if block.along:
        cases = _on_lines(cases, block, samples)
    elif block.against == "previous":
        raise InputError('"previous" needs a line to go along. Add, for example: along = "passes"')
    if isinstance(block.against, dict):
        specs = [samples[case.run].spec for case in listed.get("play", [])]
        rivals = (_rival(samples[case.run].spec, block.against, specs) for case in cases)
        pairs = zip(cases, rivals, strict=True)
        cases = [
            replace(case, against=b, goal=block.goal)
            for case, b in pairs
            if b not in (None, case.run)
        ]
    return cases


def check_pick(study: Study, samples: Samples, block: Block, case: Block) -> None:
    """Refuse what a user's question would pass over: a value that no run has, or games to play."""
    plays = block.rules or block.policies or block.settings or block.parameters
    if case.settings or case.policy or case.follow or (plays and block.pick is not None):
        raise InputError("With `pick`, nothing is played. Give such keys as in pick.draw = 1.")
    anywhere = {"block": list(study.listed), "goal": [each.spec.goal for each in samples.values()]}
    for selector in (*as_list(block.pick), *as_list(case.pick), *as_list(block.unless)):
        for name, value in ((n, v) for n, values in selector.items() for v in as_list(values)):
            if not _selected([anywhere | {name: value}], block, study.listed, samples):
                raise InputError(
                    f"No run of the study has {name} = {shorten(value)}. Check the spelling, or "
                    "list it in a [[play]] block."
                )


def _selected(
    selectors: list[Keys], block: Block, listed: Mapping[str, list[Case]], samples: Samples
) -> list[Case]:
    """Return the cases that have one of each selector's values for all its keys, in their order."""
    players = {sample.player.label: sample.player for sample in samples.values()}
    names, found = Answer(pl.DataFrame(), [block.along], players=players), []
    every = [(c, _traits(samples[c.run], kind)) for kind, cases in listed.items() for c in cases]
    for selector in selectors:
        check_known("key", selector, [*_USUALLY, "plain", *NAMING, *SETTINGS])
        usual = {name: values for name, values in _USUALLY.items() if name not in selector}
        rows = [each for each in every if all(each[1][name] in usual[name] for name in usual)]
        for name, wanted in reversed(selector.items()):
            values = [as_typed(name, value) for value in as_list(wanted)]
            rows = [each for v in values for each in rows if is_meant(each[1], name, v, names)]
        found += [case for case, _ in rows]
    return distinct(found)


def _traits(sample: Sample, block: str) -> Row:
    """Return all that a run can be picked by."""
    spec, is_plain = sample.spec, not sample.player.settings
    traits = {"block": block, "goal": spec.goal, "plain": is_plain}
    return with_settings(sample.naming) | traits


def _on_lines(cases: list[Case], block: Block, samples: Samples) -> list[Case]:
    """Return the cases that differ from another only in `along`, each line on its common deals."""
    lines = defaultdict(list)
    for case in cases:
        spec = samples[case.run].spec
        values = spec.parameters | vars(spec.rules)
        for name in spec.parameters if block.along == "parameters" else [block.along]:
            lines[name, spec.apart_from(name)].append((values.get(name), case))
    found = {}
    for (name, _), line in lines.items():
        if len(line) < 2:
            continue
        deals, before = min(samples[case.run].deals for _, case in line), None
        labels = {"parameter": column_of(name)} if block.along == "parameters" else {}
        for _, case in sorted(line, key=lambda each: (each[0] is None, each[0])):
            found[name, case.run] = replace(
                case, deals=deals, against=before, goal=block.goal, labels=case.labels | labels
            )
            before = case.run if block.against == "previous" else None
    return list(found.values())


def _rival(spec: RunSpec, against: Keys, others: list[RunSpec]) -> str | None:
    """Return the first run that differs from this one only as `against` says."""
    check_known("key", against, ["policy", *SETTINGS], "`against`")
    if spec.is_solver and not (len(against) == 1 and against.keys() <= FREEING):
        return None  # nothing says which side wins all that the other does
    rules = Rules.parse(spec.rules, **{name: against[name] for name in against if name != "policy"})
    alike = [
        other
        for other in others
        if (other.rules, other.is_solver) == (rules, spec.is_solver)
        and other.apart_from(*against) == spec.apart_from(*against)
    ]
    wanted = as_list(against.get("policy", "any"))
    rivals = (other for name in wanted for other in alike if name in ("any", other.player.label))
    return next((rival.id for rival in rivals), None)
