"""One topic of a report as blocks: its words, its charts and its figures."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import repeat
from typing import NamedTuple

import polars as pl
from matplotlib.figure import Figure

from klondike_stats.charts.cards import Arrow, cards_figure
from klondike_stats.charts.picture import Picture, lay_out, plot_of
from klondike_stats.charts.spec import NAMED, ChartSpec
from klondike_stats.charts.style import Style
from klondike_stats.charts.words import Words, reworded
from klondike_stats.errors import InputError
from klondike_stats.formats.any_format import position_in
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import GOALS
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.claims import Claim
from klondike_stats.questions.differences import OF_PAIRS
from klondike_stats.questions.facts import FACTS
from klondike_stats.questions.question import Wording, in_english, in_language
from klondike_stats.reports.blocks import (
    Entry,
    Fold,
    Heading,
    Listing,
    Paragraph,
    Table,
    Text,
    table_of_figures,
)
from klondike_stats.reports.report import Cards, Report, Topic
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.labels import (
    column_in_words,
    condition_in_words,
    kind_in_words,
    label_of,
    moments_in_words,
    name_of,
    side_of,
    value_in_words,
)
from klondike_stats.texts.language import Language
from klondike_stats.texts.sentences import conclusion
from klondike_stats.texts.wording import spoken, worded

_PAIRS_IN_VIEW = 6
# The sources that a topic can credit. The catalogues have their words under `[source]`.
LINKS = {
    "blake_gent": "https://arxiv.org/abs/1906.12314",
    "solitaired": "https://solitaired.com",
    "lonelybot": "https://github.com/vuonghy2442/lonelybot",
    "turnbull": "http://www.billturnbull.com/solitaire/Introduction.html",
}


@dataclass(frozen=True)
class Drawing:
    """A chart or a picture of cards, not drawn yet."""

    spec: ChartSpec
    subject: Answer | Cards
    say: Language

    @property
    def name(self) -> str:
        """That of its files."""
        return self.spec.file

    def draw(self, style: Style) -> tuple[Figure, Picture]:
        subject, say = self.subject, self.say
        if isinstance(subject, Answer):
            return lay_out(*plot_of(self.spec, subject, say, style))
        position = position_in(subject.position)
        subtitle = say("chart.position", rules=say.rules(position.rules))
        words = reworded(
            Words(worded(subject.title, say), subtitle), self.spec.edits_in(style), say
        )
        arrow = Arrow(position.move(subject.move)) if subject.move else None
        figure = cards_figure(position, arrow, style, say, words)
        return figure, Picture(words, say("page.alt_cards", title=words.title))


class Drawn(NamedTuple):
    """A chart on the page."""

    name: str
    picture: Picture
    svg: bytes
    phone_svg: bytes


Item = Text | Drawn
Block = Text | Drawing


@dataclass(frozen=True)
class TopicWriter:
    """Words and draws one topic of a report, in one language."""

    report: Report
    topic: Topic
    say: Language

    @cached_property
    def answer(self) -> Answer:
        return self.report.answer(self.topic)

    def blocks(self, with_verdict: bool = False) -> Iterator[Block]:
        """Yield its heading, words, charts and tables. A fact-check adds its verdict."""
        topic, say = self.topic, self.say
        is_shown_own = topic.section == "questions" and topic.mark != "none"
        plain = column_in_words(topic.question.measures[0], say)
        if title := worded(topic.title, say) or (is_shown_own and plain):
            yield Heading(title, 3 if topic.heading or with_verdict else 2)
        if with_verdict:
            yield Paragraph(say("fact_check.verdict", verdict=self.verdict()), strong=True)
            yield from [Listing(self.verdicts())] if topic.claims[1:] else []
        words, figures = [*self._words(with_verdict)], [*self._body()]
        fold = worded(topic.fold, say)
        yield from [*words, *folded(fold, figures)] if title else folded(fold, words + figures)
        if topic.sources:
            yield Listing([_source(name, say) for name in topic.sources])

    def sentences(self) -> Iterator[tuple[str, str]]:
        """Yield the title and the sentence of each claim that is true, with its figures."""
        for claim, verdict in self._claims():
            if verdict == "true" and claim.answer:
                with suppress(InputError):  # as in an older report, or a user's translation
                    yield worded(claim.title, self.say), worded(claim.answer, self.say, self.answer)

    def verdict(self) -> str:
        """Return what its claims come to, or its answer if there is nothing to test."""
        found = {verdict for claim, verdict in self._claims() if claim.holds}
        if not found:
            return " ".join(text for _, text in self.sentences())
        return self.say("verdict." + ("_".join(sorted(found - {"unmeasured"})) or "unmeasured"))

    def verdicts(self) -> list[Entry]:
        """Return the verdict on each of its claims."""
        say = self.say
        return [Entry(worded(claim.title, say), say(f"verdict.{v}")) for claim, v in self._claims()]

    def _claims(self) -> Iterator[tuple[Claim, str]]:
        verdicts = self.report.verdicts.get(self.topic.table, repeat("unmeasured"))
        return zip(self.topic.claims, verdicts, strict=False)

    def _paragraph(self, wording: Wording) -> list[Paragraph]:
        return [Paragraph(text)] if (text := worded(wording, self.say)) else []

    def _words(self, with_verdict: bool) -> Iterator[Block]:
        """Yield its text and its findings.

        A section's finding with a title of its own is printed only among the page's answers.
        """
        yield from self._paragraph(self.topic.text)
        is_own, heading = self.topic.section == "questions", worded(self.topic.title, self.say)
        said = [text for title, text in self.sentences() if is_own or title in ("", heading)]
        yield from self._paragraph("" if with_verdict else " ".join(said))

    def _body(self) -> Iterator[Block]:
        topic = self.topic
        if topic.table not in self.report.tables:
            deals = max((case.deals or 0 for case in topic.question.cases), default=0)
            yield from [Paragraph(self.say("questions.no_deals", deals=deals))] if deals else []
            return
        if topic.cards:
            yield self._drawing(ChartSpec("cards"), topic.cards, topic.cards.name)
        yield from self._parts(topic.each) if topic.each else self._part(self.answer, "")

    def _parts(self, each: str) -> Iterator[Block]:
        """Yield a part for each rule set or parameter, or for each case under its own heading."""
        texts = {in_english(case.name): case.text for case in self.topic.question.cases}
        for number, value in enumerate(self.answer.table[each].unique(maintain_order=True), 1):
            if each == "case":
                yield Heading(value_in_words(each, value, self.say))
                yield from self._paragraph(texts.get(value, ""))
            part = self.answer.only(pl.col(each) == value)
            if each == "parameter":  # the players' names have the others
                part = replace(part, axes=[value])
            yield from self._part(part, str(number) if each == "case" else value)

    def _part(self, answer: Answer, variant: str) -> Iterator[Block]:
        """Yield the charts and the figures of all the rows, or of one value of `each`."""
        topic, say = self.topic, self.say
        if topic.mark == "none":
            return
        # Contrasts share a table, in which each has only its own facts.
        unused = [
            name for name in answer.axes if name in FACTS and answer.table[name].is_null().all()
        ]
        answer = replace(answer, axes=[name for name in answer.axes if name not in unused])
        figures: list[Block] = [self._figures(answer)]
        figures += map(Paragraph, moments_in_words(answer.table, say))
        if answer.table.get_column("undecided", default=pl.Series([0])).sum():
            figures.append(Paragraph(say("questions.undecided")))
        if "winnable_share" in answer.table.columns:
            figures.append(Paragraph(say("questions.published")))
        figures += self._paragraph(topic.method)
        if topic.mark == "table":
            yield from figures
            return
        yield from self._charts(answer, variant)
        if topic.chart == "forest":
            pairs = [
                Paragraph(_conclusion(row, answer, say)) for row in answer.rows if row["verdict"]
            ]
            yield from folded(
                say("fold.pairs") if pairs[_PAIRS_IN_VIEW:] and not topic.fold else "", pairs
            )
        yield from folded("" if topic.fold else say("fold.figures"), figures)

    def _charts(self, answer: Answer, variant: str) -> Iterator[Drawing]:
        """Yield the topic's chart. Differences get one for each goal, since they share no axis."""
        topic = self.topic
        spec = NAMED.get(topic.chart) or ChartSpec(mark=topic.mark, log=topic.log)
        lang = self.report.lang
        findings = [
            replace(claim, chart_title=in_language(claim.chart_title, lang))
            for claim, verdict in self._claims()
            if verdict == "true" and claim.chart_title
        ]
        spec = replace(spec, findings=findings, own=topic.edits.in_language(lang))
        variant = f"{topic.variant or ''} {variant}"
        if spec.measure != "difference" or spec.mark == "verdicts":
            yield self._drawing(spec, answer, variant)
            return
        for index, goal in enumerate(goal for goal in GOALS if goal in answer.table["goal"]):
            yield self._drawing(
                spec, answer.only(goal=goal), f"{variant} {goal}" if index else variant
            )

    def _drawing(self, spec: ChartSpec, subject: Answer | Cards, variant: str) -> Drawing:
        file = "-".join([spec.name, *re.findall(r"[a-z0-9._]+", variant)])
        asked = self.report.layout.edits_of(spec.name, file).in_language(self.report.lang)
        return Drawing(replace(spec, file=file, asked=asked), subject, self.say)

    def _figures(self, answer: Answer) -> Table:
        answer = answer.for_readers()
        table, topic = answer.table, self.topic
        # A player's name has its parameters, and a case's name says what its deals are.
        hidden = {*topic.question.varies} - {*SETTINGS} | {"when"}
        if "case" in answer.axes:
            hidden.add("case" if topic.each == "case" else "where")
        names = ["rules", "policy", *(name for name in answer.axes if name not in hidden)]
        names += ["b", "verdict"] if answer.measure in OF_PAIRS else []
        names += [*answer.measures, "winnable_share", "source"]
        names += ["share"] if "all_deals" in table.columns else []
        columns = [
            name
            for name in topic.columns or dict.fromkeys([*names, "deals", "undecided", "all_deals"])
            if name in table.columns and table[name].is_not_null().any()
        ]
        if "undecided" in columns and not table["undecided"].sum():
            columns.remove("undecided")
        label = partial(label_of, say=self.say, axes=answer.axes)
        whole = table_of_figures(answer.rows, columns, self.say, label)
        # A ceiling has a row for each value of a parameter, and only players' names show those.
        return whole._replace(rows=[list(row) for row in dict.fromkeys(map(tuple, whole.rows))])


def folded(summary: str, blocks: Sequence[Block]) -> Sequence[Block]:
    """Return the blocks folded away under this line, or as they are if there is none."""
    return [Fold(summary), *blocks, Fold()] if summary and blocks else blocks


def language_for(report: Report, say: Language) -> Language:
    """Return the language with the report's players, and its names for them and for its cases."""
    say = say.knowing(spoken(report.layout.names, say), report.players)
    cases = (case.name for topic in report.topics for case in topic.question.cases if case.name)
    return say.saying({f"value.case_{in_english(name)}": worded(name, say) for name in cases})


def descriptions_of_players(report: Report, say: Language) -> list[Entry]:
    """Return a sentence on each player that has one, in the order of the tables."""
    own, entries = spoken(report.layout.descriptions, say), {}
    for label in policies_in(report):
        plain = replace(report.players.get(label) or Player.from_argument(label), mark="").label
        if text := own.get(label) or say.message(f"player.{plain}.plays"):
            entries[name_of(label if label in own else plain, say).label] = text
    return [Entry(*each) for each in entries.items()]


def policies_in(report: Report) -> list[str]:
    """Return the labels of the players in the tables, those that are set against others too."""
    tables = report.tables.values()
    columns = (
        table.get_column(name, default=[]) for table in tables for name in ("policy", "policy_b")
    )
    return list(dict.fromkeys(label for column in columns for label in column if label))


def command_of(report: Report, say: Language) -> str:
    return report.command if say.argument == "en" else f"{report.command} --lang {say.argument}"


def _source(name: str, say: Language) -> Entry:
    return Entry(say(f"source.{name}.name"), say(f"source.{name}.gives"), LINKS[name])


def _conclusion(pair: Row, answer: Answer, say: Language) -> str:
    lead = kind_in_words(pair, say)
    if pair.get("where"):
        lead = f"{condition_in_words(pair['where'], say)}. {lead}"
    if len(answer.rule_sets) > 1 and pair["rules_a"] == pair["rules_b"]:
        lead += f"{say.rules(pair['rules_a'])}: "
    return lead + conclusion(pair, say, side_of(pair, "a", say), side_of(pair, "b", say))
