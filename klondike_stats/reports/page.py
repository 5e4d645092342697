"""Composing a report's page: its sections in order, with their charts drawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from matplotlib.figure import Figure

from klondike_stats.charts.canvas import NoRowsLeftError
from klondike_stats.charts.frame import METADATA, Picture, TooSmallError, file_of
from klondike_stats.charts.style import Style
from klondike_stats.errors import InputError
from klondike_stats.reports.blocks import (
    Command,
    Entry,
    Fold,
    Heading,
    Listing,
    Paragraph,
    Table,
)
from klondike_stats.reports.csvfiles import to_csv
from klondike_stats.reports.explorer import EXPLORER, options_in, ways_in
from klondike_stats.reports.report import PREVIEW, Cards, Report
from klondike_stats.reports.topics import (
    Block,
    Drawing,
    Drawn,
    Item,
    TopicWriter,
    command_of,
    descriptions_of_players,
    folded,
    language_for,
    policies_in,
)
from klondike_stats.texts.labels import meanings, name_of, terms_in
from klondike_stats.texts.language import Language, worded

_OPENINGS = ("answers", "in_brief")  # the sections that list answers and introduce the players


@dataclass
class Page:
    items: list[Item] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # of its charts
    met: set[str] = field(default_factory=set)  # the names to highlight or hide that rows have
    lead: Picture | None = None  # in `PREVIEW`

    def add_chart(self, drawing: Drawing, style: Style) -> None:
        def file(figure: Figure, kind: str, look: Style = style) -> bytes:
            return file_of(figure, kind, look, outlines=isinstance(drawing.subject, Cards))

        if f"{drawing.name}.svg" in self.files:
            raise InputError(
                f"Two charts are named {drawing.name}. Give one question another `variant`."
            )
        try:
            figure, picture = drawing.draw(style)
        except NoRowsLeftError as error:
            self.met.update(error.met)
            return
        picture.warn_of_faults()
        self.met |= picture.met
        files = {kind: file(figure, kind) for kind in METADATA} | companions(picture, drawing.say)
        self.files |= {f"{drawing.name}.{kind}": data for kind, data in files.items()}
        phone, card = (replace(style, size=size) for size in ("phone", "card"))
        self.items.append(
            Drawn(drawing.name, picture, files["svg"], file(drawing.draw(phone)[0], "svg", phone))
        )
        if not self.lead and picture.data and "png" in files:
            with suppress(TooSmallError):
                figure, self.lead = drawing.draw(card)
                self.files[PREVIEW] = file(figure, "png", card)


def companions(picture: Picture, say: Language) -> dict[str, bytes]:
    """Return the files that go beside a chart, by their endings: its texts and its data."""
    files = {"txt": say("page.texts", caption=picture.caption, alt=picture.alt).encode()}
    return files | {"csv": to_csv(picture.data)} if picture.data else files


def compose(report: Report, say: Language) -> Page:
    page, style = Page(), style_for(report)
    for block in outline(report, say):
        if not isinstance(block, Drawing):
            page.items.append(block)
        elif block.spec.name in report.layout.charts:
            page.add_chart(block, style)
    page.items = [*with_terms(page.items, say)]
    return page


def style_for(report: Report) -> Style:
    """Return a style in which each player has one colour throughout."""
    return report.layout.look().among(policies_in(report))


def outline(report: Report, say: Language) -> Iterator[Block]:
    """Yield the page from top to bottom, with nothing drawn yet."""
    say, layout = language_for(report, say), report.layout
    yield Heading(worded(layout.title, say) or say("page.title"), 1)
    if text := worded(layout.text, say):
        yield Paragraph(text)
    for section in dict.fromkeys(layout.sections):
        yield from section_blocks(report, section, say)
    yield from _method(report, say)


def section_blocks(report: Report, section: str, say: Language) -> Iterator[Block]:
    """Yield a section's topics, and what a few sections have besides."""
    writers = _writers(report, say, section)
    if section in _OPENINGS:
        yield from _answers(report, say, section)
    if section == "explorer" and options_in(ways_in(report)):
        yield Listing([Entry(say("explorer.link"), say("explorer.link_text"), EXPLORER)])
    if section == "fact_check":
        yield from _fact_check(_writers(report, say, "questions"), say)
    if writers and (heading := worded(writers[0].topic.heading, say)):
        yield Heading(heading)
        if intro := worded(writers[0].topic.intro, say):
            yield Paragraph(intro)
    for writer in writers:
        yield from writer.blocks()
    if section in _OPENINGS:
        yield from _players(report, say)


def with_terms(items: Iterable[Item], say: Language) -> Iterator[Item]:
    """Yield the items, with the meaning of each of the game's words after its first use.

    A meaning is never folded away, and never cuts off a lead-in.
    """
    used, told, is_folded = set[str](), set[str](), False
    for item in items:
        yield item
        used |= terms_in(text := _text_of(item), say)
        is_folded = bool(item.text) if isinstance(item, Fold) else is_folded
        if used - told and not (is_folded or isinstance(item, Heading) or text.endswith(":")):
            yield Paragraph(meanings(used - told, say))
            told |= used


def _text_of(item: Item) -> str:
    match item:
        case Command():
            return ""
        case Drawn(_, picture):
            return f"{picture.caption} {picture.alt}"
        case Table(header, rows):
            return " ".join(cell for row in (header, *rows) for cell in row)
        case Listing(entries):
            return " ".join(f"{entry.lead} {entry.text}" for entry in entries)
    return item.text


def _writers(report: Report, say: Language, *sections: str) -> list[TopicWriter]:
    """Return a writer for each topic of these sections that has rows or is the study's own."""
    return [
        TopicWriter(
            report,
            topic,
            say.knowing({"case": worded(topic.case_title, say) or say("axis.case")}, {}),
        )
        for topic in report.topics
        if topic.section in sections
        and (topic.table in report.tables or topic.section == "questions")
    ]


def _answers(report: Report, say: Language, section: str) -> Iterator[Listing]:
    """Yield the sentences of the claims that have titles, with those of one title together."""
    sections, answers = report.layout.sections if section == "answers" else (), defaultdict(list)
    for writer in _writers(report, say, *sections, "questions"):
        for title, sentence in writer.sentences():
            answers[title].append(sentence)
    if entries := [Entry(title, " ".join(each)) for title, each in answers.items() if title]:
        yield Listing(entries)


def _fact_check(claims: list[TopicWriter], say: Language) -> Iterator[Block]:
    if claims:
        rows = [[worded(each.topic.title, say), each.verdict()] for each in claims]
        yield Table([say("column.claim"), say("column.verdict")], rows, 2)
        yield from (Heading(say("fact_check.heading")), Paragraph(say("fact_check.method")))
    for claim in claims:
        yield from claim.blocks(with_verdict=True)


def _players(report: Report, say: Language) -> Iterator[Block]:
    if entries := descriptions_of_players(report, say):
        yield from (Heading(say("answers.players"), 3), Listing(entries))
        if policies_in(report) != ["solver"]:
            yield Paragraph(say("page.bots"))


def _method(report: Report, say: Language) -> Iterator[Block]:
    policies = policies_in(report)
    seeds = {seed for table in report.tables.values() for seed in table["seed"].drop_nulls()}
    yield Heading(say("page.method"))
    if not {*_OPENINGS} & {*report.layout.sections}:
        yield from _players(report, say)
    if policies != ["solver"]:
        yield Paragraph(say("page.fair"))
    yield Paragraph(say("page.intervals", confidence=report.layout.confidence))
    yield Paragraph(say("page.seeds", seeds=", ".join(map(str, sorted(seeds)))))
    made_by = "page.made_by" if report.minutes else "page.made_quickly_by"
    yield from (Paragraph(say(made_by, minutes=report.minutes)), Command(command_of(report, say)))
    if "method" not in report.layout.sections:
        yield from section_blocks(report, "method", say)
    rows = [[name_of(each, say).label, each] for each in policies if name_of(each, say) != each]
    names = Table([say("column.policy"), say("column.code")], rows, 2)
    yield from folded(say("fold.code_names"), [names] if rows else [])
    if say.code != "en":
        yield Paragraph(say("page.translation"))
