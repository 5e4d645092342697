"""What every reader shares: the rules that a text states, and the lines that may be skipped."""

import re
from bisect import bisect
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import lru_cache

from klondike_stats.errors import InputError, located, shorten, warn
from klondike_stats.formats.parsing import holds_cards, holds_digits, strip_comment, words_of
from klondike_stats.game.rules import CHOICES, Rules, flag

_SETTINGS = [name.replace("_", "[-_ ]?") for name in vars(Rules())]
_STATEMENT = re.compile(
    rf"^[^\S\n]*(?:#[^\S\n]*--(?=rules )|(?=[a-z]))(rules?|draw[-_ ]?(?:count|mode)|"
    rf"{'|'.join(_SETTINGS)})(?:[^\S\n]*[:=]|(?<=--rules)|(?= ?\d+[^\S\n]*$))(.*)",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBERS = {"one": "1", "three": "3"}
_SWITCHES = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}

_LABELS = ("stock", "talon", "nalot", "waste", "foundations", "recycles", "rules", "draw", "passes")
_VALUES = {"unlimited", "none", "empty", *_SWITCHES, *_NUMBERS}.union(*CHOICES.values())
# A line that has one of these words may end in a number without being a pile or a rule.
_CAPTIONS = re.compile(
    r"\b(game|deal|puzzle|position|board|table|sheet|page|level|day|date|time|move|moves|seed|id|"
    r"number|no\.|score|klondike|solitaire|player|version)\b|\d[-./:]\d"
)
_CARD_WORD = re.compile(r"[atjqk]|(ace|jack|queen|king|club|diamond|heart|spade)s?")
_GIVES_A_SCORE = re.compile(r"\b(score|points)\W{0,9}\d")
_NOTE = re.compile(r"(note|comment|title)s?\s*:")
_NAMES_A_DRAW = re.compile(r"\b(?:draw|turn|flip)[-\s]*(\d\b|one|three)|\b(\d|one|three)[-\s]card")
_NAMES_A_RULE = re.compile(r"\b(pass(es)?|re-?(cycle|deal)s?|take.?backs?)\b|(?<![-\w])--[a-z]{3}")


@dataclass(frozen=True)
class ReadContext:
    """The rules under which a text is read: its own, with those that the user asked for on top."""

    name: str  # of the file; if it is empty, overruling the text's rules gives no warning
    asked: Rules | str | None
    label: str = ""
    flags: tuple[str, ...] = ()
    labels: list[tuple[int, str]] = field(default_factory=list)  # by line, if the file has several

    @classmethod
    def of(cls, text: str, name: str, asked: Rules | str | None) -> tuple["ReadContext", str]:
        """Return a text's context, and the text with the lines that state rules blanked."""
        labels: list[tuple[int, str]] = []
        flags, number, counted, end = [], 1, 0, 0
        for found in _STATEMENT.finditer(text):
            number, counted = number + text.count("\n", counted, found.start()), found.start()
            value = " ".join(words_of(strip_comment(f"- {found[2]}")[1:].lower().replace('"', "")))
            with located(f"line {number}"):
                if not (is_label := found[1].lower().startswith("rule")):
                    flags.append(flag_for(found[1], value))
                elif not labels or labels[-1][1] != value:
                    Rules.parse(value)
                    if labels and not text[end:counted].strip():
                        raise InputError("the rules are given twice, and differently. Keep one.")
                    if not labels and "#" in found[0][: found[0].index(found[1])] and counted:
                        labels.append((0, "draw3"))  # our comment speaks only of what follows it
                    labels.append((number, value))
            end = found.end() if is_label else end
        label = labels[0][1] if labels else ""
        for _, each in labels:
            if (named := re.match(r"(?:draw|vegas)(\d)$", each)) and any(
                typed.startswith("--draw ") and typed[-1] != named[1] for typed in flags
            ):
                raise InputError(f"`Rules: {each}` and `Draw:` disagree. Keep one.")
        context = cls(name, asked, label, tuple(flags), labels if labels[1:] else [])
        return context, _STATEMENT.sub("", text)

    def at(self, number: int) -> "ReadContext":
        """Return the context for a deal that starts at this line."""
        if not self.labels:
            return self
        if not (before := bisect(self.labels, (number, ""))):
            raise InputError("it has several `Rules:` lines. Put each above its own deal.")
        return replace(self, label=self.labels[before - 1][1])

    def with_stated(self, *flags: str, label: str = "") -> "ReadContext":
        """Return the context with more flags, or another label, as stated by the file."""
        return replace(self, label=label or self.label, flags=(*self.flags, *flags))

    @property
    def rules(self) -> Rules:
        said = " ".join([self.label, *dict.fromkeys(self.flags)]).strip()
        rules, overruled = _effective_rules(said or None, self.asked, 3)
        if overruled and self.name:
            warn(f"{self.name} gives the rules {said}, but is read under yours: {rules}.")
        return rules

    def rules_with_draw(self, draw: int) -> Rules:
        """Return the rules, with this draw count unless the file or the user gives one."""
        return _effective_rules(
            " ".join([self.label, *self.flags]).strip() or None, self.asked, draw
        )[0]

    def skip_line(self, line: str) -> None:
        """Skip a line that is no pile, or raise `InputError` if it might have changed the game."""
        text = line.lower().strip(" \t,;\"'")
        if not _NOTE.match(text) and (holds_cards(line) or holds_digits(line) or _is_data(text)):
            raise InputError(
                f"{shorten(line, 30)} is not understood, and may be a pile or a rule. Correct its "
                "label, or start it with # if it is a note."
            )
        if not _NOTE.match(text) and _GIVES_A_SCORE.search(text):
            raise InputError(
                f"{shorten(line, 30)} seems to give the score. Give that a line of its own, as in "
                "`Score: 125`, or start this line with #."
            )
        if self._contradicted_by(text):
            raise InputError(
                f"{shorten(line, 30)} seems to speak of the rules. State them, as in `Rules: "
                "vegas3`, `Draw: 1` or `Recycles: 2`, and start this line with #."
            )

    def _contradicted_by(self, text: str) -> bool:
        if _NAMES_A_RULE.search(text):
            return True
        if self.labels or not str(self.asked or "--").lstrip().startswith("--"):
            return False  # a preset has been chosen for each deal
        rules, draws = (
            self.rules_with_draw(3),
            ["".join(each) for each in _NAMES_A_DRAW.findall(text)],
        )
        draws += re.findall(r"vegas ?([13])\b", text)
        return any(_NUMBERS.get(draw, draw) != str(rules.draw) for draw in draws) or (
            "vegas" in text and rules.scoring != "vegas"
        )


def flag_for(label: str, value: str) -> str:
    """Return the flag that a line such as `Draw: 1` or `Take-backs: no` stands for."""
    word = re.sub("[-_ ]|count|mode", "", label.lower())
    name = next(name for name in vars(Rules()) if name.replace("_", "") == word)
    value = re.sub(" cards?$", "", value)
    if name == "draw" and (value := _NUMBERS.get(value, value)) not in ("1", "2", "3"):
        raise InputError(
            f"the draw count cannot be {shorten(value)}. Write `Draw: 1` or `Draw: 3`; for a "
            "larger one `Rules: draw3 --draw 5`; and for the pile `Stock:`."
        )
    is_switch = isinstance(getattr(Rules(), name), bool)
    typed = flag(name, _SWITCHES.get(value, value) if is_switch else value)
    Rules.parse(typed)
    return typed


@lru_cache(256)
def _effective_rules(said: str | None, asked: Rules | str | None, draw: int) -> tuple[Rules, bool]:
    """Return the rules in force, and whether they go against what the file said."""
    rules = Rules(draw=draw).overridden(said).overridden(asked)
    return rules, rules.overridden(said) != rules


def _is_data(text: str) -> bool:
    """Return whether a line looks like a pile or a rule: nearly our label, or a short value."""
    words = re.findall(r"[^\W\d_]+|\d+|[?#*]+|(?<!\S)[-–—]{1,2}$", text)
    if not words:
        return False
    short = len(words) <= 3 or ":" in text or "=" in text.strip("= ")
    near = get_close_matches(words[0][:20], _LABELS, 1, 0.75)
    value = re.fullmatch(r"\d{1,2}|[-–—#]+|\?\?+", words[-1]) or (
        (words[-1] in _VALUES or _CARD_WORD.fullmatch(words[-1])) and ":" in text
    )
    return short and bool(near or (value and not _CAPTIONS.search(text)))
