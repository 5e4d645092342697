"""Filling a catalogue's messages.

A placeholder names a value and how to write it: `{wins:rate}`. `rate`, `points`, `money` and
`number` round an estimate for readers; with `_ci` they give all that its interval supports, and the
interval. `count` writes a whole number, `#deal` adds the right plural form from `[plural.deal]`,
and `~deal` does so with millions in words. A player's name takes `first` at a sentence's start.
The sentences of a report's sections quote rows and name players instead, as a study file's do.
`draw` names the game in which that many cards are drawn, as it stands within a sentence.
"""

import re
import tomllib
from collections.abc import Collection, Mapping
from copy import copy
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from babel import Locale, UnknownLocaleError
from babel.numbers import format_decimal

from klondike_stats.errors import InputError, check_known, unknown, warn
from klondike_stats.game.rules import CHOICES, Rules, flag
from klondike_stats.questions.claims import is_player
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Estimate, Row
from klondike_stats.textfiles import portable, read_toml
from klondike_stats.texts.rounding import (
    IN_DOLLARS,
    SCALES,
    exact_decimals,
    readers_decimals,
    shown_ends,
    supported_decimals,
)

_FOLDER = Path(__file__).parent
_MILLION = 1_000_000
_NEXT_TO_NONE = 1e-4  # a rate that a table gives as "under 0.01%"


class Language(Formatter):
    """Call it with a message's key and values."""

    def __init__(self, path: Path, catalogue: dict[str, Any]) -> None:
        self._path, self._messages = path, _flattened(catalogue)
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
        other.names = {**self.names, **{plain(old): new for old, new in names.items()}}
        other.players = {**self.players, **players}
        return other

    def without_names(self) -> "Language":
        other = copy(self)
        other.names = {}
        return other

    def saying(self, messages: Mapping[str, str]) -> "Language":
        """Return the same language, with these messages in place of the catalogue's."""
        other = copy(self)
        other._messages = {**self._messages, **messages}
        return other

    def own_name(self, *aliases: str) -> str:
        """Return a user's name for the thing that has these aliases, or nothing."""
        return next(filter(None, (self.names.get(plain(each)) for each in aliases)), "")

    def renamed(self, words: str, *aliases: str) -> str:
        """Return a user's name for what has these words and aliases, or else the words."""
        return self.own_name(*aliases, words) or words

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
            return f"{self.estimate(value, 'number')}\xa0{self._plural(format_spec[1:], value)}"
        if format_spec:
            return self.estimate(
                value, format_spec.removesuffix("_ci"), format_spec.endswith("_ci")
            )
        return str(value)

    def _plural(self, noun: str, count: float) -> str:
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
        if decimals == 1 and kind in IN_DOLLARS:  # as in $2.90, or else $3
            decimals = 2 if scaled % 1 else 0
        digits = self.digits(abs(scaled), decimals)
        return sign + (self(f"unit.{kind}", number=digits) if unit else digits)

    def estimate(self, value: Estimate | float | None, kind: str, interval: bool = True) -> str:
        if not isinstance(value, Estimate):
            return "–" if value is None else self.amount(value, kind, exact_decimals(value, kind))
        return self.bracket(value, None, kind, interval)

    def bracket(
        self, value: Estimate, upper: float | None, kind: str, interval: bool = True
    ) -> str:
        """Return an estimate in words, as a range if undecided deals stretch it to `upper`."""
        if value.value is None:
            return "–"
        if not interval:
            return self.rounded(value, upper, kind, readers_decimals([value], kind))
        if value.low is None or value.high is None:
            return self.rounded(value, upper, kind, min(2, exact_decimals(value.value, kind)))
        if kind == "rate" and 0 <= value.low <= value.high < _NEXT_TO_NONE:
            return self("unit.under", value=self.estimate(_NEXT_TO_NONE, kind))
        if kind == "rate" and 1 - _NEXT_TO_NONE < value.low <= value.high <= 1:
            return self("unit.over", value=self.estimate(1 - _NEXT_TO_NONE, kind))
        stretch = 0.0 if upper is None else upper - value.value
        decimals = supported_decimals(margin := value.margin - stretch / 2, kind)
        low, high = (self.amount(end, kind, decimals, kind in IN_DOLLARS) for end in value.bounds)
        if decimals and 0 < stretch < margin:  # as a person would say it, the ends may be alike
            decimals -= stretch * SCALES[kind] < 5 * 10**-decimals
        text = self._range(value.value, upper, kind, decimals)
        return self("unit.interval", value=text, low=low, high=high)

    def rounded(self, value: Estimate, upper: float | None, kind: str, decimals: int) -> str:
        """Return an estimate with no interval. A rate is never rounded to none or to all."""
        step = 10.0**-decimals / SCALES[kind]
        if kind == "rate" and 0 < (upper or value.value) < step / 2:
            return self("unit.under", value=self.amount(step, kind, decimals))
        is_counted_whole = value.value == 1 and value.bounds[0] < 1 - _NEXT_TO_NONE
        if kind == "rate" and 1 - step / 2 <= value.value <= 1 and not is_counted_whole:
            return self("unit.over", value=self.amount(1 - step, kind, decimals))
        return self._range(value.value, upper, kind, decimals)

    def _range(self, low: float, high: float | None, kind: str, decimals: int) -> str:
        """Return a range in words, or one figure if its ends read alike."""
        ends = shown_ends(low, low if high is None else high, kind, decimals)
        first, last = (self.amount(end, kind, decimals) for end in ends)
        return first if first == last else self("unit.range", low=first, high=last)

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


def plain(name: str) -> str:
    """Return a name in the form in which names are compared."""
    return " ".join(name.casefold().split())


def language(lang: "str | Language") -> Language:
    """Return a shipped language by its code, or any catalogue by its path."""
    if isinstance(lang, Language):
        return lang
    is_a_file = str(lang).endswith(".toml")
    return Language(Path(lang), read_toml(Path(lang))) if is_a_file else _shipped(str(lang))


@cache
def _shipped(code: str) -> Language:
    codes = sorted(path.stem for path in _FOLDER.glob("*.toml"))
    check_known("language", [code], codes)
    path = _FOLDER / f"{code}.toml"
    return Language(path, tomllib.loads(path.read_text("utf-8")))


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
    """Return the placeholders that need values. Any message of a section may name a bot."""
    names = (name for _, name, _, _ in Formatter().parse(message) if name is not None)
    return {name for name in names if not is_player(name, ())}
