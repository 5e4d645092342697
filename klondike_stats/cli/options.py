"""The options that more than one command takes."""

import sys
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar

from typer import Option

import klondike_stats as ks
from klondike_stats.analysis.ranges import combinations, rule_sets_of
from klondike_stats.errors import InputError, harmless, shorten
from klondike_stats.game.rules import PRESETS, Rules, flag
from klondike_stats.limits import FACT_BUDGET
from klondike_stats.ownfiles import check_not_read
from klondike_stats.textfiles import picture_format


def option(text: str, metavar: str | None = None, *names: str) -> Any:
    return Option(*names, help=text, metavar=metavar)


_POLICY = "A built-in (classic, search:budget=2000), FILE.toml or FILE.py:FUNCTION"

Policies = Annotated[list[str] | None, option(f"{_POLICY}. May be repeated.", "P", "--policy")]
Deals = Annotated[int | None, option("Deals 0 to N-1.", "N")]
Count = Annotated[int, option("Deals 0 to N-1.", "N")]
Seed = Annotated[int, option("Names the sample of deals.", "N")]
PolicySeed = Annotated[int, option("Starts the policy's own random stream.", "N")]
Confidence = Annotated[float, option("The level of the intervals.", "LEVEL")]
Out = Annotated[Path, option("The results folder.", "DIR")]
Json = Annotated[bool, option("Print one JSON object a line.", None, "--json")]
Goal = Annotated[
    str, option("What to play for. auto is dollars in Vegas, else wins.", "auto|wins|dollars|score")
]
Jobs = Annotated[int | None, option("Workers. [default: all cores]", "N")]
Progress = Annotated[bool, option("Show a progress bar.")]
Budget = Annotated[int, option("The most positions to search in a deal.", "NODES")]
Line = Annotated[
    str | None, option('Moves, as in "draw AS:W>F 6S:5>3"; 6S:5>3=KD turns up KD.', "MOVES")
]
StyleFile = Annotated[
    Path | None, option("A house style: font, colours, logo and credit.", "FILE.toml")
]
Highlight = Annotated[list[str] | None, option("Pick out a chart's row; grey the rest.", "NAME")]
Hide = Annotated[list[str] | None, option("Leave a row out of a chart.", "NAME")]
Values = list[str] | None  # of a flag that may be repeated
_SIZES = "article|slide|phone|card|WxH"


@dataclass
class RuleOptions:
    """Each flag takes a range or a list, and may be repeated. A switch may be given both ways."""

    rules: Annotated[
        list[str] | None,
        option(f"{', '.join(PRESETS)}. [default: a file's own, or draw3]", "PRESET"),
    ] = None
    draw: Annotated[Values, option("Cards turned by a draw, 1 to 24.", "N")] = None
    passes: Annotated[Values, option("Trips through the stock.", "N|unlimited")] = None
    take_backs: Annotated[bool, option("Cards may leave a foundation.", None, "--take-backs")] = (
        False
    )
    no_take_backs: Annotated[bool, option("They may not.", None, "--no-take-backs")] = False
    sight: Annotated[Values, option("Which cards of a draw are seen.", "packet|top")] = None
    spaces: Annotated[Values, option("What may fill an empty column.", "king|any")] = None
    runs: Annotated[Values, option("How much of a run may move.", "part|whole")] = None
    scoring: Annotated[Values, option("How to score.", "standard|windows|vegas")] = None
    decks: Annotated[Values, option("Decks.", "1|2")] = None
    jokers: Annotated[Values, option("Jokers.", "0|2")] = None
    recycle_penalty: Annotated[Values, option("Points that a recycle costs.", "N")] = None
    free_recycles: Annotated[Values, option("Recycles that cost no points.", "N")] = None
    score_floor: Annotated[bool, option("The score stops at zero.", None, "--score-floor")] = False
    no_score_floor: Annotated[bool, option("It does not.", None, "--no-score-floor")] = False
    stake: Annotated[Values, option("The Vegas price of a game.", "DOLLARS")] = None
    card_price: Annotated[Values, option("The Vegas pay for a card.", "DOLLARS")] = None
    retries: Annotated[Values, option("Times that a stuck player may undo.", "N")] = None
    retry_goal: Annotated[
        Values, option("Which attempt counts: the best for this goal.", "auto|wins|dollars|score")
    ] = None
    move_cap: Annotated[Values, option("Moves after which a game is lost.", "N")] = None

    def _settings(self) -> dict[str, list[object]]:
        settings: dict[str, list[object]] = {}
        for name, value in vars(self).items():
            if name != "rules" and value not in (None, False):
                given = False if name.startswith("no_") else value
                settings.setdefault(name.removeprefix("no_"), []).append(given)
        return settings

    def several(self) -> list[Rules]:
        return rule_sets_of(self.rules or "draw3", **self._settings())

    def one(self) -> Rules:
        first, *others = self.several()
        if others:
            raise InputError(
                "This command takes --rules once, and one value for each flag. `simulate`, "
                "`compare` and `solve` take several."
            )
        return first

    def stated(self) -> list[str]:
        """Only what was typed: a label for each rule set, or else the lone flags."""
        if self.rules:
            return [rules.label for rules in self.several()]
        choices = combinations(self._settings())
        return [" ".join(flag(*each) for each in choice.items()) for choice in choices if choice]

    def if_any(self) -> str | None:
        self.one()
        return next(iter(self.stated()), None)


@dataclass
class KindOptions:
    where: Annotated[
        str | None, option('Keep the deals that meet it, as in "aces_up == 0".', "CONDITION")
    ] = None
    by: Annotated[list[str] | None, option("A row for each value. Up to twice.", "FACT")] = None
    winnable_only: Annotated[
        bool, option("Keep the deals that can be won.", None, "--winnable-only")
    ] = False
    budget: Annotated[int, option("The most positions to search for `winnable`.", "NODES")] = (
        FACT_BUDGET
    )


@dataclass
class PictureOptions:
    may_draw_unasked: ClassVar[bool] = False  # then the command calls `need_picture`

    picture: Annotated[Path | None, option("Draw into this file.", "FILE.svg|png|pdf")] = None
    title: Annotated[str | None, option("The picture's title.", "TEXT")] = None
    subtitle: Annotated[str | None, option("The line beneath it.", "TEXT")] = None
    style: StyleFile = None
    highlight: Highlight = None
    hide: Hide = None
    theme: Annotated[str, option("The picture's theme.", "light|dark")] = "light"
    size: Annotated[str, option("The picture's size.", _SIZES)] = "article"
    lang: Annotated[str, option("The picture's language.", "CODE|FILE.toml")] = "en"

    def __post_init__(self) -> None:
        if self.picture:
            picture_format(self.picture)
        if self.picture or self._given():
            from klondike_stats.charts.export import check_captions
            from klondike_stats.texts.language import language

            style = self.whole_style()
            self.theme = style.theme  # which a style's background may overrule
            check_not_read(self.picture, [style.logo])
            language(self.lang)
            check_captions(self.title, self.subtitle)
        if not self.may_draw_unasked:
            self.need_picture()

    def _given(self) -> list[str]:
        usual = {each.name: each.default for each in fields(self)}
        return [name for name, value in vars(self).items() if value != usual[name]]

    def need_picture(self, but: Collection[str] = ()) -> None:
        """Refuse the options that have nothing to act on."""
        for name in () if self.picture else self._given():
            if name not in but:
                raise InputError(f"--{name} is for a picture. Add --picture.")

    def whole_style(self) -> Any:
        from klondike_stats.charts.style import style_of

        rows = {"highlight": self.highlight or (), "hide": self.hide or ()}
        return style_of(self.style, size=self.size, theme=self.theme, **rows)

    def draw(self, subject: Any, **more: Any) -> None:
        if self.picture:
            look = {name: value for name, value in vars(self).items() if value is not None}
            del look["picture"]
            path = ks.picture(subject, self.picture, **look, **more)
            print(f"Picture: {harmless(str(path))}", file=sys.stderr)


@dataclass
class ChartOptions(PictureOptions):
    """For the chart of an answer, which comes with its data and its texts."""

    measure: Annotated[
        str | None, option("What the picture shows. [default: the goal's]", "COLUMN")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.picture:
            from klondike_stats.reporting.answer import check_chart

            check_chart(self.picture, self.measure)


@dataclass
class OneDeal:
    deal: Annotated[int | None, option("The deal with this number, or place in --file.", "K")] = (
        None
    )
    file: Annotated[Path | None, option("A file of deals, positions or saved games.", "PATH")] = (
        None
    )
    game: Annotated[str | None, option("Another program's game, as in kpat:24.", "PROGRAM:N")] = (
        None
    )
    pysol_game: Annotated[str | None, option("PySolFC's game with this number.", "K")] = None
    seed: Seed = 0


@dataclass
class DealOptions(OneDeal):
    deals: Deals = None


@dataclass
class WorkOptions:
    jobs: Jobs = None
    scheduler: Annotated[str | None, option("Run on this Dask cluster.", "ADDRESS")] = None
    chunk_size: Annotated[int | None, option("Deals a file. [default: by speed]", "N")] = None
    progress: Progress = True


@dataclass
class ReportOptions:
    lang: Annotated[str, option("en, uk, or a catalogue of your own.", "CODE|FILE.toml")] = "en"
    report_to: Annotated[Path | None, option("The report's own folder.", "DIR")] = None
    title: Annotated[str | None, option("The page's title.", "TEXT")] = None
    section: Annotated[list[str] | None, option("Write only these sections.", "NAME")] = None
    chart: Annotated[list[str] | None, option("Draw only these charts.", "NAME")] = None
    chart_title: Annotated[list[str] | None, option("Retitle a chart.", "NAME=TEXT")] = None
    chart_subtitle: Annotated[
        list[str] | None, option("Replace a chart's subtitle.", "NAME=TEXT")
    ] = None
    style: StyleFile = None
    highlight: Highlight = None
    hide: Hide = None
    url: Annotated[str | None, option("Where the page will be, for previews.", "ADDRESS")] = None
    size: Annotated[str | None, option("The charts' size.", _SIZES)] = None
    theme: Annotated[str | None, option("The charts' theme.", "light|dark")] = None
    color: Annotated[list[str] | None, option("Recolour a policy.", "POLICY=COLOR")] = None
    bankroll: Annotated[float | None, option("For the chance of ruin.", "DOLLARS")] = None
    risk: Annotated[float | None, option("The chance of ruin to find a bankroll for.", "0.05")] = (
        None
    )
    name: Annotated[list[str] | None, option("Give a player a plain name.", "POLICY=TEXT")] = None
    confidence: Annotated[float | None, option("The level of the intervals.", "LEVEL")] = None

    def arguments(self) -> dict[str, Any]:
        """As `study` and `report` take them in Python."""
        given = dict(vars(self))
        given["sections"], given["charts"] = given.pop("section"), given.pop("chart")
        # A title may hold an equals sign, and so may the name of a policy.
        for key, typed in (("titles", "chart_title"), ("subtitles", "chart_subtitle")):
            given[key] = pairs_of(
                f"--chart-{key[:-1]}", given.pop(typed), "win_rates=Who wins", str.partition
            )
        given["colors"] = pairs_of("--color", given.pop("color"), "classic=teal")
        given["names"] = pairs_of("--name", given.pop("name"), "classic=Casual")
        return given


def pairs_of(
    flag: str,
    typed: list[str] | None,
    example: str,
    split: Callable[[str, str], tuple[str, str, str]] = str.rpartition,
) -> dict[str, str] | None:
    """Return the values of a repeated NAME=VALUE option by their names, if it was given."""
    pairs: dict[str, str] = {}
    for pair in typed or ():
        name, equals, value = split(pair, "=")
        if not equals:
            raise InputError(f'{shorten(pair)} lacks a name. Write {flag} "{example}".')
        if pairs.setdefault(name, value) != value:
            raise InputError(f"{flag} gives {shorten(name)} twice, and differently. Keep one.")
    return pairs or None
