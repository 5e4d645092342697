"""What a page is made of. All text in a block is plain text, which the writers escape."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from klondike_stats.questions.measures import KINDS
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.labels import heading_of
from klondike_stats.texts.language import Language


class Heading(NamedTuple):
    text: str
    level: int = 2


class Paragraph(NamedTuple):
    text: str
    strong: bool = False


class Command(NamedTuple):
    text: str


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    text_columns: int  # the leading columns, which are aligned left


class Entry(NamedTuple):
    lead: str  # set in bold, or as the link
    text: str = ""
    link: str = ""

    @property
    def joint(self) -> str:
        return "" if not (self.lead and self.text) else " " if self.lead.endswith("?") else ": "


class Fold(NamedTuple):
    """What follows is folded away under this line, as far as the next `Fold` that has none."""

    text: str = ""


class Listing(NamedTuple):
    entries: list[Entry]


Text = Heading | Paragraph | Command | Table | Listing | Fold


def table_of_figures(
    rows: Iterable[Row],
    columns: Sequence[str],
    say: Language,
    label: Callable[[Row, str], str],
    **kinds: str,
) -> Table:
    """Return these columns of the rows in words. `label` words those that hold no figures.

    `KINDS` says how each figure is written, unless it is given here.
    """
    kinds = KINDS | kinds

    def cell(row: Row, name: str) -> str:
        if (kind := kinds.get(name, "number" if f"{name}_ci" in row else None)) is None:
            return label(row, name)
        if (value := row.get(name)) is None:
            return "–"
        if kind == "count":
            return say.digits(value)
        if kind == "p":
            return "< " + say.digits(1e-4, 4) if value < 1e-4 else say.digits(value, 4)
        return say.figure(row, name, kind) if f"{name}_ci" in row else say.estimate(value, kind)

    header = [heading_of(name, say) for name in columns]
    leading = takewhile(lambda name: name not in kinds, columns)
    return Table(header, [[cell(row, name) for name in columns] for row in rows], len([*leading]))
