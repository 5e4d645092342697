"""Composing a report's page: its sections in order, with their charts drawn."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from matplotlib.figure import Figure

from klondike_stats.charts.edits import Edits
from klondike_stats.charts.files import METADATA, file_of
from klondike_stats.charts.frame import TooSmallError
from klondike_stats.charts.picture import Picture
from klondike_stats.charts.spec import NoRowsLeftError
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
from klondike_stats.texts.language import Language
from klondike_stats.texts.wording import worded

_OPENINGS = ("answers", "in_brief")  # the sections that list answers and introduce the players
_TEXTS = ("Title", "Subtitle", "Note", "Source", "Command", "Alt text")  # in every language


@dataclass
class Page:
    items: list[Item] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # of its charts
    met: set[str] = field(default_factory=set)  # the names that its charts' rows answer to
    charts: set[str] = field(default_factory=set)  # the names of all, and of their kinds
    lead: Picture | None = None  # in `PREVIEW`

    def add_chart(self, drawing: Drawing, style: Style, command: str) -> None:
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
        picture.warn_if_small()
        self.met.update(picture.met)
        edits = drawing.spec.edits_in(style)
        edits.warn_of_unmet(picture.met, f"the chart {drawing.name}")
        files = {kind: file(figure, kind) for kind in METADATA} | companions(picture, command)
        self.files |= {f"{drawing.name}.{kind}": data for kind, data in files.items()}
        phone, card = (replace(style, size=size) for size in ("phone", "card"))
        self.items.append(
            Drawn(drawing.name, picture, files["svg"], file(drawing.draw(phone)[0], "svg", phone))
        )
        if not self.lead and picture.data and drawing.spec.mark not in ("verdicts", "histogram"):
            # The chart's own words speak of all its rows, and the card has one.
            own = replace(edits, title=None, subtitle=None, note=None)
            spec = replace(drawing.spec, own=own, asked=Edits(), is_preview=True)
            with suppress(TooSmallError):
                figure, self.lead = replace(drawing, spec=spec).draw(replace(card, chart={}))
                self.files[PREVIEW] = file(figure, "png", card)


def companions(picture: Picture, command: str) -> dict[str, bytes]:
    """Return the files that go beside a chart, by their endings: its texts and its data."""
    texts = zip(_TEXTS, (*picture.words, command, picture.alt), strict=True)
    paragraphs = (f"{head}: {text.removeprefix(f'{head}: ')}".strip() for head, text in texts)
    files = {"txt": ("\n\n".join(paragraphs) + "\n").encode()}
    return files | {"csv": to_csv(picture.data)} if picture.data else files


def compose(report: Report, say: Language) -> Page:
    page, style = Page(), report.layout.look()
    for block in outline(report, say):
        if not isinstance(block, Drawing):
            page.items.append(block)
            continue
        page.charts |= (names := {block.name, block.spec.name})
        if names & {*report.layout.charts}:
            page.add_chart(block, style, command_of(report, say))
    page.items = [*with_terms(page.items, say)]
    return page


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
            return " ".join([*picture.words, picture.alt])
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
            say.saying({"axis.case": worded(topic.case_title, say) or say("axis.case")}),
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
