"""Rule sets: the presets, their settings and labels, and the goals that they are played for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from klondike_stats.errors import InputError, check_known, shorten, unknown
from klondike_stats.limits import MAX_MOVE_CAP, MAX_RETRIES, real_number, switch, whole_number

PRESETS: dict[str, dict[str, Any]] = {
    "draw1": {"draw": 1},
    "draw3": {},
    "vegas3": {"passes": 3, "scoring": "vegas"},
    "vegas1": {"draw": 1, "passes": 1, "scoring": "vegas"},
    "double": {"decks": 2},
    "jokers": {"jokers": 2},
}
# The first of each is the default.
CHOICES = {
    "sight": ("packet", "top"),
    "spaces": ("king", "any"),
    "runs": ("part", "whole"),
    "scoring": ("standard", "windows", "vegas"),
    "retry_goal": ("auto", "wins", "dollars", "score"),
}
# What other programs play, from their sources; for Windows, from ReactOS's clone of it.
APPS = {
    "Windows, standard scoring": ["draw1 --scoring windows", "draw3 --scoring windows"],
    "Windows, Vegas scoring": ["vegas1", "vegas3"],
    "PySolFC, Vegas Klondike": ["vegas1"],
    "PySolFC, Casino Klondike": ["draw1 --passes 3"],
    "AisleRiot, by default": ["draw1 --passes 3"],
    "KPat": ["draw1", "draw3 --no-take-backs"],
}
# The standard score's table. Recycles have their own settings.
POINTS = {"foundation_points": 10, "waste_points": 5, "turn_points": 5, "take_back_penalty": 15}
POINT_SETTINGS = (*POINTS, "recycle_penalty", "free_recycles", "score_floor")
_SWITCHES = ("take_backs", "score_floor")
_STAKE_A_DECK = 52
_MOVES_A_DECK = 5000


@dataclass(frozen=True, init=False)
class Rules:
    """A complete rule set: a preset, with any of its settings overridden.

    `Rules("vegas3")` and `Rules(passes=3, scoring="vegas")` are equal.
    `passes` is None when it is unlimited. `stake` and `move_cap` are for a whole game.
    """

    draw: int
    passes: int | None
    take_backs: bool
    sight: Literal["packet", "top"]
    decks: int
    jokers: int
    foundation_points: int
    waste_points: int
    turn_points: int
    take_back_penalty: int
    recycle_penalty: int
    free_recycles: int
    score_floor: bool
    stake: float
    card_price: float
    move_cap: int
    spaces: Literal["king", "any"]
    runs: Literal["part", "whole"]
    scoring: Literal["standard", "windows", "vegas"]
    retries: int
    retry_goal: Literal["auto", "wins", "dollars", "score"]

    def __init__(self, preset: str = "draw3", **settings: Any) -> None:
        check_known("preset", [preset], PRESETS)
        check_known("rule setting", settings, Rules.__annotations__)
        for name, value in _checked(PRESETS[preset] | settings).items():
            object.__setattr__(self, name, value)

    @classmethod
    def parse(cls, text: "Rules | str", **settings: Any) -> "Rules":
        """Read a label such as `draw3 --passes 2 --no-take-backs`; `settings` override it.

        Flags with no preset go on top of `draw3`.
        """
        if isinstance(text, Rules):
            return cls(text.preset, **text.overrides | settings) if settings else text
        if not isinstance(text, str) or not text.split():
            raise unknown("preset", text, PRESETS)
        return cls.from_dict(_settings_in(text) | settings) if settings else _parsed(text)

    @classmethod
    def from_dict(cls, settings: Mapping[str, Any]) -> "Rules":
        """Return the rules that have these settings, such as `vars` gives."""
        check_known("rule setting", settings, cls.__annotations__)
        return cls(**settings)

    def overridden(self, stated: "Rules | str | None") -> "Rules":
        """Return these rules with a user's on top: a preset replaces them, and bare flags amend."""
        if isinstance(stated, str) and _only_flags(stated):
            return Rules.parse(self, **_read_flags(stated.replace("=", " ").split()))
        return self if stated is None else Rules.parse(stated)

    @property
    def preset(self) -> str:
        """Return the preset that these rules are nearest to."""
        if self.decks == 2:
            return "double"
        if self.jokers:
            return "jokers"
        family = "vegas" if self.scoring == "vegas" and self.passes else "draw"
        return family + ("1" if self.draw == 1 else "3")

    @property
    def goal(self) -> str:
        """Return what the game is played for: `dollars` under Vegas scoring, or else `wins`."""
        return "dollars" if self.scoring == "vegas" else "wins"

    @property
    def best_attempt_by(self) -> str:
        """Return the goal that picks the attempt which counts, for every player alike."""
        return self.goal if self.retry_goal == "auto" else self.retry_goal

    def played_for(self, goal: str) -> "Rules":
        """Return the rules whose retries keep the best attempt for this goal, or for their own."""
        if not self.retries or self.retry_goal != "auto" or goal in ("auto", self.goal):
            return self
        return Rules.parse(self, retry_goal=goal)

    @property
    def label(self) -> str:
        """Return what follows `--rules` to get these rules. Equal rules have equal labels."""
        return _label(self)

    @property
    def overrides(self) -> dict[str, Any]:
        """Return the settings that differ from the preset's under the same scoring."""
        usual = vars(Rules(self.preset)) | _score_settings(self.scoring, self.draw)
        return {name: value for name, value in vars(self).items() if value != usual[name]}

    @property
    def columns(self) -> int:
        return 7 if self.decks == 1 else 9

    @property
    def cards_to_win(self) -> int:
        return 52 * self.decks

    @property
    def stock_size(self) -> int:
        return self.cards_to_win + self.jokers - self.columns * (self.columns + 1) // 2

    @property
    def charge_a_recycle(self) -> int:
        """Return the points that a recycle costs once the free ones are used."""
        return self.recycle_penalty if self.charges_recycles else 0

    @property
    def charges_recycles(self) -> bool:
        return self.draw == 3 or (self.draw == 1 and self.scoring == "windows")

    def vegas(self, cards: Any) -> Any:
        """Return the net dollars of a game that ends with this many cards home, or of an array."""
        return self.card_price * cards - self.stake

    def __str__(self) -> str:
        return self.label


def _settings_in(label: str) -> dict[str, Any]:
    preset, *words = (f"draw3 {label}" if _only_flags(label) else label).replace("=", " ").split()
    check_known("preset", [preset], PRESETS)
    return PRESETS[preset] | _read_flags(words)


@lru_cache(1024)  # tables hold their rules as labels
def _parsed(label: str) -> Rules:
    return Rules.from_dict(_settings_in(label))


@lru_cache(256)  # every row of every deal has one
def _label(rules: Rules) -> str:
    return " ".join([rules.preset, *(flag(*each) for each in rules.overrides.items())])


def _only_flags(text: str) -> bool:
    return text.lstrip().startswith("--")


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    """Return every setting, with defaults filled in and bad values refused."""
    decks = whole_number("decks", given.get("decks", 1), 1, 2)
    jokers = whole_number("jokers", given.get("jokers", 0), 0, 2)
    if jokers == 1:
        raise InputError("jokers cannot be 1. Give 0 or 2.")
    if jokers and decks == 2:
        raise InputError("Jokers cannot be played with two decks. Choose `jokers` or `double`.")
    chosen = {name: given.get(name, choices[0]) for name, choices in CHOICES.items()}
    for name, choice in chosen.items():
        check_known(name, [choice], CHOICES[name])
    draw = whole_number("draw", given.get("draw", 3), 1, 24)
    given = _score_settings(chosen["scoring"], draw) | given
    move_cap = given.get("move_cap", _MOVES_A_DECK * decks)
    return {
        "draw": draw,
        "passes": _checked_passes(given.get("passes")),
        "take_backs": switch("take_backs", given.get("take_backs", True)),
        "sight": chosen["sight"],
        "decks": decks,
        "jokers": jokers,
        **{name: whole_number(name, given.get(name, POINTS[name]), 0, 10_000) for name in POINTS},
        "recycle_penalty": whole_number("recycle_penalty", given["recycle_penalty"], 0, 10_000),
        "free_recycles": whole_number("free_recycles", given["free_recycles"], 0, 100_000),
        "score_floor": switch("score_floor", given["score_floor"]),
        "stake": real_number("stake", given.get("stake", _STAKE_A_DECK * decks), 0, 1_000_000),
        "card_price": real_number("card_price", given.get("card_price", 5), 0, 1_000_000),
        "move_cap": whole_number("move_cap", move_cap, 1, MAX_MOVE_CAP),
        **{name: chosen[name] for name in ("spaces", "runs", "scoring")},
        "retries": whole_number("retries", given.get("retries", 0), 0, MAX_RETRIES),
        "retry_goal": chosen["retry_goal"],
    }


def _score_settings(scoring: str, draw: int) -> dict[str, Any]:
    """Return the default settings of a way of scoring. Each can still be overridden."""
    windows = scoring == "windows"
    return {
        "recycle_penalty": 100 if windows and draw == 1 else 20,
        "free_recycles": 3 if windows and draw == 3 else 0,
        "score_floor": windows,
    }


def _checked_passes(passes: object) -> int | None:
    if passes is None or passes == "unlimited":
        return None
    try:
        return whole_number("passes", read_number(passes), 1, 100_000)
    except InputError as error:
        raise InputError(f"{str(error).removesuffix('.')}, or `unlimited`.") from None


def read_number(word: object) -> object:
    """Return the number that a word spells, or else the word."""
    if isinstance(word, str):
        for kind in (int, float):
            try:
                return kind(word)
            except ValueError:
                continue
    return word


def flag(name: str, value: object) -> str:
    """Return a setting as a command-line flag, such as `--passes 2` or `--no-take-backs`."""
    word = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{word}" if value else f"--no-{word}"
    return f"--{word} {str(value).removesuffix('.0')}"


def _read_flags(words: list[str]) -> dict[str, object]:
    settings: dict[str, object] = {}
    remaining = iter(words)
    for word in remaining:
        name = word.removeprefix("--").replace("-", "_")
        if not word.startswith("--"):
            raise InputError(f"Unexpected {shorten(word)} in the rules. Write `draw3 --passes 2`.")
        value: object
        if name.removeprefix("no_") in _SWITCHES:
            name, value = name.removeprefix("no_"), not name.startswith("no_")
        else:
            value = read_number(next(remaining, ""))
        if settings.setdefault(name, value) != value:
            raise InputError(f"The rules give {word} twice, and differently. Keep one.")
    return settings


class Goal(NamedTuple):
    """What a game is played for. Players, tests and headlines all take this one value."""

    name: str
    column: str  # of a table of games
    measure: str  # its mean, in a summary
    kind: str  # how that is written
    difference: str  # between two players, in a comparison
    difference_kind: str


GOALS = {
    goal.name: goal
    for goal in (
        Goal("wins", "won", "win_rate", "rate", "win_rate_diff", "points"),
        Goal("dollars", "vegas", "vegas_ev", "money", "vegas_ev_diff", "money"),
        Goal("score", "score", "mean_score", "number", "score_diff", "number"),
    )
}


def goal_of(rules: Rules | str, chosen: str = "auto") -> Goal:
    """Return the goal that the rules give, unless another is chosen."""
    check_known("goal", [chosen], ("auto", *GOALS))
    return GOALS[Rules.parse(rules).goal if chosen == "auto" else chosen]


def shared_goal(rule_sets: Iterable[Rules], chosen: str = "auto") -> Goal:
    """Return the goal of all these rule sets, or wins if they are played for different things."""
    goal, *others = {goal_of(rules, chosen) for rules in rule_sets}
    return GOALS["wins"] if others else goal
