"""A study's or a section's text in one language, with its placeholders filled."""

import re
from collections.abc import Mapping

from klondike_stats.errors import is_one_line, shorten, warn
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.claims import PLACEHOLDER, Quoted, is_player, quoted_in
from klondike_stats.questions.measures import KINDS
from klondike_stats.questions.question import Wording, in_english
from klondike_stats.stats.intervals import Estimate
from klondike_stats.texts.labels import Name, label_of, name_of
from klondike_stats.texts.language import Language
from klondike_stats.texts.rounding import is_rough, readers_decimals


def worded(
    wording: Wording,
    say: Language,
    answer: Answer | None = None,
    decimals: Mapping[str, int] | None = None,
) -> str:
    """Return a text in this language, or else in its first, as one line of plain characters.

    A section's text has the `key` of a message in place of its translations. Any text may name
    players. With an `answer` it may quote rows too, with the `decimals` given for a measure.
    """
    if not isinstance(wording, str):
        wording = say.message(wording.get("key", "")) or wording.get(say.code, in_english(wording))
    text = "".join(letter if is_one_line(f"{letter}.") else " " for letter in wording)
    together = quoted_in(text, answer) if answer else []
    in_turn = iter(together)

    def fill(placeholder: re.Match[str]) -> str:
        if is_player(placeholder[1], say.players):
            words = _player(placeholder[1], say)
        elif answer:
            words = _quote(next(in_turn), together, say, decimals or {})
        else:
            return placeholder[0]
        before = text[: placeholder.start()]
        return words if before and not before.endswith(". ") else getattr(words, "first", words)

    return PLACEHOLDER.sub(fill, text)


def is_spoken(wording: Wording, say: Language) -> bool:
    """Return whether a text has this language, and warn if it is left out for lack of it."""
    if isinstance(wording, str) or wording.keys() & {say.code, "key"} or not in_english(wording):
        return True
    warn(
        f"{shorten(in_english(wording), 80)} was written for --lang {next(iter(wording))}, so the "
        f"usual words stand in for it. Give it again in {say.code}."
    )
    return False


def spoken(wordings: Mapping[str, Wording], say: Language) -> dict[str, str]:
    """Return those of the texts that have this language."""
    return {key: worded(each, say) for key, each in wordings.items() if is_spoken(each, say)}


def _player(placeholder: str, say: Language) -> str:
    """Return a player's name. `classic|a simple bot` has its own form, unless it was renamed."""
    label, _, form = placeholder.partition("|")
    name = name_of(label, say)
    return Name.ours(form) if form and not name.is_users else name


def _quote(
    quoted: Quoted, together: list[Quoted], say: Language, decimals: Mapping[str, int]
) -> str:
    row, measure = quoted
    kind = KINDS.get(measure, "count")
    if measure == "policy":
        return name_of(row[measure], say)
    if f"{measure}_ci" not in row:
        return (
            label_of(row, measure, say) if kind == "count" else say.estimate(row.get(measure), kind)
        )
    own = Estimate.of(row, measure)
    if own.value is None or (own.low is not None and is_rough(own, kind)):
        return say.figure(row, measure, kind)
    others = [Estimate.of(*each) for each in together if each.measure == measure]
    usual = max(readers_decimals([own], kind), readers_decimals(others, kind))
    return say.rounded(own, row.get(f"{measure}_upper"), kind, decimals.get(measure, usual))
