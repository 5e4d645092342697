"""The groups of options that several commands take. `help.toml` says what each option means."""

import sys
from collections.abc import Callable, Collection
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import klondike_stats as ks
from klondike_stats.errors import InputError, check_known, harmless, shorten
from klondike_stats.game.ranges import each_choice, rule_sets_of
from klondike_stats.game.rules import Rules, flag
from klondike_stats.limits import DEFAULT_OUT, FACT_BUDGET
from klondike_stats.ownfiles import check_not_read
from klondike_stats.shell import quote
from klondike_stats.textfiles import picture_format, portable

Repeated = list[str] | None  # the values of an option that may be given several times
WORDS: ContextVar[list[str]] = ContextVar("the words of the command")


@dataclass
class RuleOptions:
    """Each flag takes a range or a list, and may be repeated. A switch may be given both ways."""

    rules: Repeated = None
    draw: Repeated = None
    passes: Repeated = None
    take_backs: bool = False
    no_take_backs: bool = False
    sight: Repeated = None
    spaces: Repeated = None
    runs: Repeated = None
    scoring: Repeated = None
    decks: Repeated = None
    jokers: Repeated = None
    foundation_points: Repeated = None
    waste_points: Repeated = None
    turn_points: Repeated = None
    take_back_penalty: Repeated = None
    recycle_penalty: Repeated = None
    free_recycles: Repeated = None
    score_floor: bool = False
    no_score_floor: bool = False
    stake: Repeated = None
    card_price: Repeated = None
    retries: Repeated = None
    retry_goal: Repeated = None
    move_cap: Repeated = None

    def _settings(self) -> dict[str, list[object]]:
        settings: dict[str, list[object]] = {}
        for name, value in vars(self).items():
            if name != "rules" and value:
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
        """Return only what was typed: a label for each rule set, or else the lone flags."""
        if self.rules:
            return [rules.label for rules in self.several()]
        choices = each_choice(self._settings())
        return [" ".join(flag(*each) for each in choice.items()) for choice in choices if choice]

    def if_any(self) -> str | None:
        self.one()
        return next(iter(self.stated()), None)


@dataclass
class KindOptions:
    where: str | None = None
    by: Repeated = None
    winnable_only: bool = False
    budget: int = FACT_BUDGET


@dataclass
class PictureOptions:
    picture: Path | None = None
    title: str | None = None
    subtitle: str | None = None
    note: str | None = None
    name: Repeated = None
    decimals: int | None = None
    style: Path | None = None
    highlight: Repeated = None
    hide: Repeated = None
    theme: str = "light"
    size: str = "article"
    lang: str = "en"

    def check(self, but: Collection[str] = ()) -> None:
        """Refuse bad options before any work. Without a picture, only `but` may be given."""
        given = [name for name, value in vars(self).items() if value != getattr(type(self), name)]
        if self.picture:
            picture_format(self.picture)
        elif unused := [name for name in given if name not in but]:
            raise InputError(f"--{unused[0]} is for a picture. Add --picture.")
        if given:
            from klondike_stats.charts.edits import Edits
            from klondike_stats.texts.language import language

            style = self.whole_style()
            self.theme = style.theme  # which a style's background may overrule
            check_not_read(self.picture, [style.logo])
            language(self.lang)
            texts = {"title": self.title, "subtitle": self.subtitle, "note": self.note}
            Edits.of(**texts, names=names_of(self.name), decimals=self.decimals)

    def whole_style(self) -> Any:
        from klondike_stats.charts.style import style_of

        return style_of(
            self.style, size=self.size, theme=self.theme, highlight=self.highlight, hide=self.hide
        )

    def draw(self, subject: Any, **more: Any) -> None:
        if self.picture:
            look: dict[str, Any] = vars(self) | more | {"command": _published(WORDS.get())}
            path = ks.picture(
                subject, look.pop("picture"), names=names_of(look.pop("name")), **look
            )
            print(f"Picture: {harmless(str(path))}", file=sys.stderr)


@dataclass
class ChartOptions(PictureOptions):
    """For the chart of an answer, which comes with its data and its texts."""

    measure: str | None = None

    def check(self, but: Collection[str] = ()) -> None:
        super().check(but)
        if self.picture:
            from klondike_stats.questions.measures import SUMMARY, VEGAS_SUMMARY
            from klondike_stats.reports.folder import companions_of

            known = [*SUMMARY, *VEGAS_SUMMARY, "share", "ceiling"]
            check_known("measure", filter(None, [self.measure]), known)
            companions_of(self.picture)


@dataclass
class OneDeal:
    deal: int | None = None
    file: Path | None = None
    game: str | None = None
    seed: int = 0


@dataclass
class DealOptions(OneDeal):
    deals: int | None = None


@dataclass
class WorkOptions:
    jobs: int | None = None
    scheduler: str | None = None
    chunk_size: int | None = None
    progress: bool = True


@dataclass
class SampleOptions(WorkOptions):
    seed: int = 0
    confidence: float = 0.95
    out: Path = Path(DEFAULT_OUT)


@dataclass
class AdviceOptions:
    policy: str = "expert"
    goal: str = "auto"
    reshuffles: int | None = None
    policy_seed: int = 0
    confidence: float = 0.95
    jobs: int | None = None
    progress: bool = True


@dataclass
class ReportOptions:
    lang: str = "en"
    report_to: Path | None = None
    title: str | None = None
    section: Repeated = None
    chart: Repeated = None
    chart_title: Repeated = None
    chart_subtitle: Repeated = None
    chart_note: Repeated = None
    decimals: int | None = None
    style: Path | None = None
    highlight: Repeated = None
    hide: Repeated = None
    url: str | None = None
    size: str | None = None
    theme: str | None = None
    color: Repeated = None
    bankroll: float | None = None
    risk: float | None = None
    name: Repeated = None
    confidence: float | None = None

    def arguments(self) -> dict[str, Any]:
        """Return the options as `study` and `report` take them in Python."""
        given = dict(vars(self))
        given["sections"], given["charts"] = given.pop("section"), given.pop("chart")
        # A title may hold an equals sign, and so may the name of a policy.
        for part in ("title", "subtitle", "note"):
            typed, example = given.pop(f"chart_{part}"), "win_rates=Who wins"
            given[f"{part}s"] = pairs_of(f"--chart-{part}", typed, example, str.partition)
        given["colors"] = pairs_of("--color", given.pop("color"), "classic=teal")
        given["names"] = names_of(given.pop("name"))
        return given


def _published(typed: list[str]) -> str:
    """Return a command for others to read, with no folder or cluster of this machine in it."""
    words = [part for word in typed for part in word.split("=", word.startswith("--"))]
    if "--scheduler" in words:
        del words[(at := words.index("--scheduler")) : at + 2]
    shown = (portable(word) if Path(word).is_absolute() else quote(word) for word in words)
    return " ".join(["klondike-stats", *shown])


def names_of(typed: Repeated) -> dict[str, str] | None:
    return pairs_of("--name", typed, "classic=Casual")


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
