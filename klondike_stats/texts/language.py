"""Filling a catalogue's messages.

A placeholder names a value and how to write it: `{wins:rate}`. `rate`, `points`, `money` and
`number` round an estimate for readers; with `_ci` they give all that its interval supports, and the
interval. `count` writes a whole number, `#deal` adds the right plural form from `[plural.deal]`,
and `~deal` does so with millions in words. A player's name takes `first` at a sentence's start.
The sentences of a report's sections quote rows instead, as a study file's do.
`draw` names the game in which that many cards are drawn, as it stands within a sentence.
"""

import math
import re
from collections.abc import Collection, Mapping
from copy import copy
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.numbers import format_decimal

from klondike_stats.errors import InputError, check_known, is_one_line, unknown, warn
from klondike_stats.game.rules import CHOICES, Rules, flag
from klondike_stats.questions.question import Wording, in_english
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Estimate, Row
from klondike_stats.textfiles import portable, read_toml

_FOLDER = Path(__file__).parent
SCALES = {"rate": 100, "points": 100, "money": 1, "price": 1, "number": 1, "whole": 1}
_MILLION = 1_000_000
_IN_DOLLARS = ("money", "price")


class Language(Formatter):
    """Call it with a message's key and values."""

    def __init__(self, path: Path) -> None:
        self._path, self._messages = path, _flattened(read_toml(path))
        self.names: Mapping[str, str] = {}
        self.players: Mapping[str, Player] = {}
        self.code = str(self._messages.get("locale", path.stem))
        self.argument = path.stem if path.parent == _FOLDER else portable(path)  # after --lang
        try:
            self._locale = Locale.parse(self.code.replace("-", "_"))
        except (UnknownLocaleError, ValueError):
            raise InputError(
                f'{path} names no known locale. Start it with: locale = "de"'
            ) from None
        if path != _FOLDER / "en.toml":
            english = language("en")._messages
            self._messages = _checked(english, self._messages, path)
            words = {key: text for key, text in english.items() if not key.startswith("plural.")}
            self._messages = words | self._messages

    def knowing(self, names: Mapping[str, str], players: Mapping[str, Player]) -> "Language":
        """Return the same language, with these players and with a user's own names for things."""
        other = copy(self)
        other.names, other.players = {**self.names, **names}, {**self.players, **players}
        return other

    def message(self, key: str) -> str:
        """Return a message as it stands, or nothing if there is none."""
        return str(self._messages.get(key, ""))

    def has(self, key: str) -> bool:
        return key in self._messages

    def __call__(self, key: str, **values: Any) -> str:
        try:
            text = self.format(message := self._messages[key], **values)
        except (KeyError, ValueError, IndexError) as error:
            raise InputError(
                f"Cannot fill `{key}` of {self._path} ({error}). Follow en.toml."
            ) from error
        # The full stop of an abbreviation also ends its sentence.
        return re.sub(r"(?<=\w)\.\.$", ".", text) if message.endswith("}.") else text

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "count":
            return self.digits(value)
        if format_spec == "draw":
            return self.draw(value).lower()
        if format_spec == "first":
            return str(getattr(value, "first", value))
        if format_spec.startswith("~") and value >= _MILLION and value % _MILLION == 0:
            words = self(
                "unit.million" if value == _MILLION else "unit.millions",
                number=self.digits(value // _MILLION),
            )
            return f"{words} {self._plural(format_spec[1:], value)}"
        if format_spec.startswith(("#", "~")):
            return f"{self.digits(value)}\xa0{self._plural(format_spec[1:], value)}"
        if format_spec:
            return self.estimate(
                value, format_spec.removesuffix("_ci"), format_spec.endswith("_ci")
            )
        return str(value)

    def _plural(self, noun: str, count: int) -> str:
        """Return a noun's form for a count. One that the catalogue lacks stays English."""
        for form in (self._locale.plural_form(count), "other"):
            if word := self._messages.get(f"plural.{noun}.{form}"):
                return str(word)
        if self._path == _FOLDER / "en.toml":
            raise KeyError(noun)
        return language("en")._plural(noun, count)

    def digits(self, value: float, decimals: int = 0) -> str:
        pattern = "#,##0" + ("." + "0" * decimals if decimals else "")
        return format_decimal(round(value, decimals) + 0, pattern, self._locale).replace("-", "−")

    def amount(self, value: float, kind: str, decimals: int, unit: bool = True) -> str:
        """Return a number in words. Net dollars and percentage points show their sign."""
        scaled = round(value * SCALES[kind], decimals)
        sign = "−" if scaled < 0 else "+" if scaled > 0 and kind in ("money", "points") else ""
        digits = self.digits(abs(scaled), decimals)
        return sign + (self(f"unit.{kind}", number=digits) if unit else digits)

    def estimate(self, value: Estimate | float | None, kind: str, interval: bool = True) -> str:
        if not isinstance(value, Estimate):
            return "–" if value is None else self.amount(value, kind, _exact_decimals(value, kind))
        return self.bracket(value, None, kind, interval)

    def bracket(
        self, value: Estimate, upper: float | None, kind: str, interval: bool = True
    ) -> str:
        """Return an estimate in words, as a range if undecided deals stretch it to `upper`."""
        if value.value is None:
            return "–"
        stretch = 0.0 if upper is None else upper - value.value
        decimals = _supported_decimals((value.margin - stretch / 2) * SCALES[kind], kind)
        if value.low is None:
            decimals = min(_exact_decimals(value.value, kind), _readers_decimals(value.value, kind))
        elif not interval:
            decimals = min(decimals, _readers_decimals(value.value, kind))
        text, top = (
            self.amount(end, kind, decimals) for end in (value.value, value.value + stretch)
        )
        if (
            not interval
            and kind == "rate"
            and round(100 * value.value, decimals) == 100 > 100 * value.value
        ):
            return self("unit.over", value=self.amount(1 - 10.0 ** -(decimals + 2), kind, decimals))
        text = text if top == text else self("unit.range", low=text, high=top)
        if not interval or value.low is None or value.high is None:
            return text
        low, high = (self.amount(end, kind, decimals, kind in _IN_DOLLARS) for end in value.bounds)
        return self("unit.interval", value=text, low=low, high=high)

    def figure(self, row: Row, name: str, kind: str, interval: bool = True) -> str:
        """Return a row's estimate, with its range if deals are undecided."""
        return self.bracket(Estimate.of(row, name), row.get(f"{name}_upper"), kind, interval)

    def draw(self, cards: int) -> str:
        return self(f"rules.draw{cards}" if cards in (1, 3) else "rules.draw", draw=cards)

    def rules(
        self, label: Rules | str, with_passes: bool = False, apart: Collection[str] = ()
    ) -> str:
        """Return a rule set in words. A preset implies its passes; prices keep their flags.

        Nothing is said of the settings `apart`, which a chart shows elsewhere.
        """
        rules = Rules.parse(label, **{name: getattr(Rules(), name) for name in apart})
        usual, changed = Rules(rules.preset), rules.overrides
        parts, draw = [self(f"rules.{rules.preset}")], self.draw(rules.draw)
        if rules.preset in ("double", "jokers"):
            parts.append(draw.lower())
        elif rules.draw != usual.draw:
            parts = [self("rules.vegas", draw=rules.draw) if usual.goal == "dollars" else draw]
        if "draw" in apart:
            parts = parts[: rules.preset in ("double", "jokers")]
            if usual.goal == "dollars":
                parts.append(self("rules.vegas_scoring"))
            with_passes = True
        if rules.passes != usual.passes or (with_passes and rules.passes):
            parts.append(self.format_field(rules.passes, "#pass"))
        if not rules.take_backs:
            parts.append(self("rules.no_take_backs"))
        if rules.sight == "top":
            parts.append(self("rules.sight_top"))
        parts += [self(f"word.{name}") for name in ("spaces", "runs") if name in changed]
        if "scoring" in changed:
            parts.append(self("rules.vegas_scoring" if rules.goal == "dollars" else "word.scoring"))
        if rules.retries:
            parts.append(self("rules.retries", count=rules.retries))
        if "retry_goal" in changed:
            parts.append(self(f"rules.best_by_{rules.retry_goal}"))
        said = ("draw", "passes", "take_backs", "retries", *CHOICES)
        rest = " ".join(flag(*each) for each in changed.items() if each[0] not in said)
        return ", ".join(filter(None, [*parts, rest]))


def worded(wording: Wording, say: Language) -> str:
    """Return a text in this language, or else in its first, as one line of plain characters.

    A section's text has the `key` of a message in place of its translations.
    """
    if not isinstance(wording, str):
        wording = say.message(wording.get("key", "")) or wording.get(say.code, in_english(wording))
    return "".join(letter if is_one_line(f"{letter}.") else " " for letter in wording)


def language(lang: "str | Language") -> Language:
    """Return a shipped language by its code, or any catalogue by its path."""
    if isinstance(lang, Language):
        return lang
    return Language(Path(lang)) if str(lang).endswith(".toml") else _shipped(str(lang))


@cache
def _shipped(code: str) -> Language:
    codes = sorted(path.stem for path in _FOLDER.glob("*.toml"))
    check_known("language", [code], codes)
    return Language(_FOLDER / f"{code}.toml")


def _supported_decimals(margin: float, kind: str) -> int:
    """Return the decimals that show a margin with one digit, or two if the first is 1 or 2."""
    decimals = min(4, max(0, -math.floor(math.log10(margin / 3)))) if 0 < margin < math.inf else 0
    return 2 if kind in _IN_DOLLARS and decimals else 0 if kind == "whole" else decimals


def _readers_decimals(value: float, kind: str) -> int:
    """Return the decimals for prose: at most one, but for cents and for very small figures."""
    size = abs(value * SCALES[kind])
    if kind in _IN_DOLLARS:
        return 2 if size < 100 else 0
    if kind == "whole" or (kind == "number" and size >= 10):
        return 0
    if kind == "number" and 0 < size < 1:
        return 1 - math.floor(math.log10(size))
    return 2 if 0.005 <= size < 0.095 else 1


def _exact_decimals(value: float, kind: str) -> int:
    scaled = value * SCALES[kind]
    decimals = next((d for d in range(8) if abs(scaled - round(scaled, d)) < 1e-9), 4)
    return 2 if kind in _IN_DOLLARS and decimals else decimals


def _flattened(table: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        name = prefix + key
        flat |= _flattened(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _checked(english: dict[str, Any], messages: dict[str, Any], path: Path) -> dict[str, Any]:
    """Return the messages that fit en.toml's. The others stay English, unless none fits."""
    faults: dict[str, InputError] = {}
    for key, message in messages.items():
        try:
            strange = _placeholders(message) - _placeholders(english.get(key, ""))
        except (TypeError, ValueError):
            raise InputError(f"`{key}` in {path} must be text, with its braces in pairs.") from None
        if key not in english and not key.startswith("plural."):
            nearest = [] if faults else get_close_matches(key, english, 5, 0.0)
            faults[key] = unknown("message", key, nearest, str(path))
        elif strange:
            faults[key] = InputError(f"`{key}` in {path} can have no placeholders but en.toml's.")
    if faults and not messages.keys() - faults.keys() - {"locale"}:
        raise next(iter(faults.values()))
    if faults:
        warn(
            f"{path} is mistyped or follows an older en.toml, so these are left out: "
            f"{', '.join(faults)}. Compare it with {_FOLDER / 'en.toml'}."
        )
    return {key: message for key, message in messages.items() if key not in faults}


def _placeholders(message: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(message) if name is not None}
