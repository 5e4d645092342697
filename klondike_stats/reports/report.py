"""A report as data: its layout, its topics with their answers, and its form on disk."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
import polars as pl
from msgspec import Meta

from klondike_stats.charts.edits import Decimals, Edits, Names, Titles
from klondike_stats.charts.spec import NAMED
from klondike_stats.charts.style import Colors, Style, style_of
from klondike_stats.errors import InputError, check_known
from klondike_stats.legacy import upgraded_report
from klondike_stats.limits import confidence_level, real_number, typed
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.claims import Claim
from klondike_stats.questions.question import Case, Prose, Question, Title, in_language
from klondike_stats.reports.csvfiles import from_csv, to_csv, types_of
from klondike_stats.runs.spec import Player

SECTIONS = {path.stem: path for path in sorted(Path(__file__).with_name("sections").glob("*.toml"))}
USUAL_SECTIONS = (
    *("answers", "win_rates", "parameters", "contrasts"),
    *("vegas", "recycling", "questions", "winnability"),
)
CHARTS = (*NAMED, "cards", "question")  # `cards` stands for all the pictures of positions
LEVELS = ("confidence", "bankroll", "risk")  # the keys that change a report's figures
_LOOKS = ("size", "theme", "colors", "highlight", "hide")  # those that a `Style` has too
_WORDS = ("titles", "subtitles", "notes")  # those that reword a chart
_ADDRESS = r"^(https?://[^\s/?#]+[^\s?#]*)?\Z"
_Texts = Annotated[Mapping[str, Prose], 'Give up to 2,000 characters each: {mine = "My way."}.']
_Url = Annotated[
    str,
    Meta(pattern=_ADDRESS, max_length=2000),
    "Give the address of the page's folder, of up to 2,000 characters, as in "
    "https://example.com/solitaire/.",
]


@dataclass(frozen=True)
class Layout:
    """`charts` limits the charts, and `titles`, `subtitles` and `notes` reword them, by name."""

    title: Title = ""
    text: Prose = ""  # under the title
    sections: Annotated[Sequence[str], 'Give a list, as in ["vegas"].'] = USUAL_SECTIONS
    charts: Annotated[Sequence[str], 'Give a list, as in ["win_rates"].'] = CHARTS
    titles: Titles = field(default_factory=dict)
    subtitles: _Texts = field(default_factory=dict)
    notes: _Texts = field(default_factory=dict)
    decimals: Decimals = None
    names: Titles = field(default_factory=dict)  # of players, columns and their values
    descriptions: _Texts = field(default_factory=dict)  # of players
    size: str = "article"
    theme: str = "light"
    colors: Colors = field(default_factory=dict)
    highlight: Names = ()
    hide: Names = ()
    style: Any = None  # a `Style` or its file, which a report does not keep as it is the user's
    url: _Url = ""  # where the page will be published
    confidence: float = 0.95
    bankroll: float = 500.0
    risk: float = 0.05

    def __post_init__(self) -> None:
        confidence_level(self.confidence)
        real_number("`bankroll`", self.bankroll, 0, 1e9)
        real_number("`risk`", self.risk, 0.0001, 0.5)
        vars(self).update(typed(Layout, vars(self)))
        vars(self).update(sections=tuple(self.sections), charts=tuple(self.charts))
        check_known("section", self.sections, SECTIONS, "`sections`")
        for key in ("charts", *_WORDS):  # a file's name starts with that of its kind of chart
            kinds = (name.partition("-")[0] for name in getattr(self, key))
            check_known("chart", kinds, CHARTS, f"`{key}`, where a question's is question-NAME")
        Style(**self._only(_LOOKS))

    def changed(self, changes: Mapping[str, Any], lang: str = "en") -> "Layout":
        """Return the layout with a user's arguments, and with its style file read and checked.

        The words for charts are kept with the language that they were given for.
        """
        check_known("argument", changes, Layout.__annotations__)
        given = {key: value for key, value in changes.items() if value is not None}
        new = replace(self, **given)
        for key in given.keys() & {*_WORDS, "names"}:
            texts = {name: in_language(text, lang) for name, text in getattr(new, key).items()}
            new = replace(new, **dict[str, Any]({key: texts}))
        if new.style is not None:
            new = replace(new, style=style_of(new.style))
            new = replace(new, theme=new.look().theme)  # which its background may overrule
        return new

    @property
    def levels(self) -> dict[str, Any]:
        return self._only(LEVELS)

    def address_of(self, name: str) -> str:
        """Return the address of a file beside the page."""
        return f"{self.url.removesuffix('index.html').rstrip('/')}/{name}" if self.url else name

    def look(self) -> Style:
        """Return the house's style, with what this layout changes of it."""
        return style_of(self.style, **self._only(_LOOKS))

    def edits_of(self, kind: str, file: str) -> Edits:
        """Return what it changes of one chart."""
        title, subtitle, note = (
            each.get(file, each.get(kind)) for each in self._only(_WORDS).values()
        )
        return Edits(title, subtitle, note, decimals=self.decimals)

    def _only(self, keys: Iterable[str]) -> dict[str, Any]:
        return {key: getattr(self, key) for key in keys}


FORMAT = 3
ABOUT = "tables/about.json"
PREVIEW = "preview.png"  # the lead figure as a card, for where the page is linked
FileName = Annotated[
    str,
    Meta(pattern=r"^[a-z0-9]+([-_][a-z0-9]+)*\Z", max_length=40),
    "It names files: give up to 40 small Latin letters, digits and hyphens, and put the words in "
    "`title`.",
]


class Cards(msgspec.Struct, forbid_unknown_fields=True):
    """A position, drawn where that explains more than words."""

    name: FileName
    title: Title
    position: str  # as `odds` takes it
    move: str | None = None


@dataclass(frozen=True)
class Topic:
    """A question as a page tells it. docs/studies.md has the meaning of each key."""

    name: FileName
    question: Question = field(default_factory=Question)
    section: str = "questions"
    heading: Title = ""  # of its section
    intro: Prose = ""  # under that heading
    title: Title = ""
    text: Prose = ""
    method: Prose = ""  # under its figures
    edits: Edits = field(default_factory=Edits)  # of its chart
    claims: Sequence[Claim] = ()
    fold: Title = ""
    chart: str = "question"
    variant: FileName | None = None
    mark: str = ""
    log: bool = False
    each: Literal["rules", "case", "parameter"] | None = None
    case_title: Title = ""
    columns: Sequence[str] = ()
    sources: Sequence[str] = ()
    cards: Cards | None = None

    @property
    def table(self) -> str:
        """The name of its table."""
        return f"question-{self.name}" if self.section == "questions" else self.name


@dataclass(frozen=True)
class Study:
    """What a study file says to compare, from which the topics of its sections follow."""

    listed: dict[str, list[Case]] = field(default_factory=dict)  # by the kind of their block
    topics: list[Topic] = field(default_factory=list)  # its own


@dataclass(frozen=True)
class Report:
    layout: Layout
    study: Study
    topics: list[Topic]  # of its sections, and its own
    tables: dict[
        Annotated[str, Meta(pattern=r"^[\w-]+\Z")], pl.DataFrame
    ]  # for each topic that has rows
    verdicts: dict[str, list[str]]  # on each topic's claims
    players: dict[str, Player]
    command: str  # that makes it, less the language and the style
    minutes: int  # that the command's games take on one core
    runs: dict[str, int]  # the deals of each run
    lang: str = ""  # that of its texts that name none; by default that of the page

    def answer(self, topic: Topic) -> Answer:
        question, confidence = topic.question, self.layout.confidence
        table = self.tables[topic.table]
        return Answer(table, question.axes, question.measures, confidence, self.players)

    def files(self) -> dict[str, bytes]:
        kept = replace(self, layout=replace(self.layout, style=None))
        about = {"format": FORMAT} | msgspec.to_builtins(kept, enc_hook=types_of)
        files = {
            f"tables/{name}.csv": to_csv(table.iter_rows(named=True))
            for name, table in self.tables.items()
        }
        return files | {ABOUT: msgspec.json.encode(about) + b"\n"}

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            about = msgspec.json.decode((folder / ABOUT).read_bytes())
            if about["format"] <= FORMAT:
                about["tables"] = {
                    name: from_csv((folder / "tables" / f"{name}.csv").read_bytes(), types)
                    for name, types in dict(about["tables"]).items()
                }
                is_old = about["format"] < FORMAT
                return msgspec.convert(upgraded_report(about, CHARTS) if is_old else about, cls)
        except (OSError, ValueError, LookupError, TypeError, pl.exceptions.PolarsError) as error:
            raise InputError(
                f"The summary tables in {folder} are damaged ({str(error).splitlines()[0]}). "
                "Restore them, or run the study again."
            ) from error
        raise InputError(f"{folder} was written by a newer version. Upgrade klondike-stats.")
