"""Players, columns, values and the game's terms in a reader's words. A user's own names stay."""

import re
from collections.abc import Collection, Container, Sequence
from contextlib import suppress
from typing import Self

import polars as pl

from klondike_stats.errors import InputError, harmless
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import read_number
from klondike_stats.questions.facts import FACTS, RANKS, WINNABLE
from klondike_stats.questions.measures import KINDS
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.language import Language


class Name(str):
    """A player's name as it stands within a sentence."""

    first: str  # at the start of one
    label: str  # in a chart or a table

    @classmethod
    def of(cls, text: str, first: str = "", label: str = "") -> Self:
        name = cls(text)
        name.first, name.label = first or text, label or text
        return name


def name_of(label: str, say: Language) -> Name:
    """Return the name of the player that has this label in a table."""
    player = say.players.get(label) or Player.from_argument(label)
    if label in say.names or not (player.is_ours and say.has(f"player.{player.name}.name")):
        return Name.of(say.names.get(label, label))
    notes = [_setting_in_words(*each, say) for each in player.settings.items()]
    note = ", ".join(filter(None, [*notes, player.mark.strip().replace("--", "")]))
    in_brackets, after_comma = (f" ({note})", f", {note}") if note else ("", "")
    if player.name in say.names:
        return Name.of(say.names[player.name] + in_brackets)
    text = say(f"player.{player.name}.name") + in_brackets
    return Name.of(text, capitalized(text), say(f"player.{player.name}.label") + after_comma)


def side_of(pair: Row, side: str, say: Language, with_rules: bool = False) -> Name:
    """Return the name of side `a` or `b` of a pair, with its rules if the sides' differ."""
    name = name_of(pair.get(f"policy_{side}") or pair[side], say)
    if not with_rules and pair["rules_a"] == pair["rules_b"]:
        return name
    return Name.of(f"{name.label} ({say.rules(pair[f'rules_{side}'])})")


def _setting_in_words(name: str, value: str, say: Language) -> str:
    if say.has(f"setting.{name}_{value}"):
        return say(f"setting.{name}_{value}")
    if isinstance(number := read_number(value), int | float) and say.has(f"setting.{name}"):
        return say(f"setting.{name}", value=number)
    return f"{name}={value}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def column_in_words(column: str, say: Language) -> str:
    """Return a column's name in a title. A measure with no longer one takes its table heading."""
    if column in say.names:
        return say.names[column]
    if column in FACTS:
        return capitalized(_fact_in_words(column, say))
    heading = say.message(f"column.{column}") if column in KINDS else ""
    return say.message(f"axis.{column}") or heading or _one_line(column)


def heading_of(column: str, say: Language) -> str:
    """Return a column's name at the head of a table, which may be shorter than in a title."""
    return say.message(f"column.{column}") or column_in_words(column, say)


def _fact_in_words(fact: str, say: Language) -> str:
    rank, _, place = fact.partition("_")
    if rank in RANKS:
        return say(f"fact.{place}", cards=say(f"rank.{rank}"))
    return say(f"fact.{fact}") if say.has(f"fact.{fact}") else fact


def condition_in_words(where: object, say: Language) -> str:
    if where in say.names:
        return say.names[str(where)]
    key = "any" if where is None else "winnable" if where == WINNABLE else "other"
    return say(f"where.{key}", condition=_one_line(str(where)))


def shared_condition(table: pl.DataFrame, say: Language) -> str:
    """Return the condition that all the rows' deals meet, if there is one."""
    if not {"where", "deals"} <= {*table.columns} or table["where"].n_unique() > 1:
        return ""
    return condition_in_words(where, say) if (where := table["where"][0]) else ""


def kind_in_words(row: Row, say: Language) -> str:
    """Return the group of deals that a row is about, to stand before a sentence."""
    facts = [name for name in row if name in FACTS and row[name] is not None]
    words = (f"{column_in_words(n, say)}: {value_in_words(n, row[n], say)}. " for n in facts)
    return "".join(words)


def value_in_words(column: str, value: object, say: Language) -> str:
    if column == "where":
        return condition_in_words(value, say)
    if value is None:
        return "∞" if column == "passes" else "–"
    if say.has(key := f"value.{column}_{str(value).lower()}") and value not in say.names:
        return say(key)
    if isinstance(value, bool):
        return say("word.yes" if value else "word.no")
    if isinstance(value, int | float):
        kind = "rate" if column == "slips" else "number"
        return str(value) if column == "seed" else say.estimate(value, kind)
    text = str(value)
    if column == "policy":
        return _one_line(name_of(text, say).label)
    if column == "rules" and text not in say.names:
        with suppress(InputError):  # a column of the user's own
            return say.rules(text)
    return _one_line(say.names.get(text, text))


def label_of(row: Row, column: str, say: Language, axes: Container[str] = ()) -> str:
    """Return a row's value in words. Its rules are named less the settings among the axes."""
    if column in ("a", "b") and "rules_a" in row:
        return side_of(row, column, say).label
    if column == "rules" and "run" in row and (apart := [n for n in SETTINGS if n in axes]):
        return say.rules(row[column], apart=apart) or say("rules.usual")
    return value_in_words(column, row.get(column), say)


def title_in_words(measure: str, by: Sequence[str], say: Language) -> str:
    """Return a title that says what is plotted."""
    things = [_thing(column, say) for column in by if column != "case"]
    if things[1:]:
        things = [say("chart.and", first=", ".join(things[:-1]), last=things[-1])]
    what = column_in_words(measure, say)
    return say("chart.title", measure=what, by=things[0]) if things else what


def _thing(column: str, say: Language) -> str:
    if say.has(f"by.{column}") and column not in say.names:
        return say(f"by.{column}")
    if column in FACTS and column not in say.names:
        return say("by.fact", fact=_fact_in_words(column, say))
    return say("chart.by_other", name=column_in_words(column, say))


def _one_line(text: str) -> str:
    return harmless(text.replace("\n", " ").replace("\t", " "))


TERMS = ("stock", "draw", "waste", "pass", "foundation", "vegas")  # in the order of telling


def terms_in(text: str, say: Language) -> set[str]:
    """Return the game's terms that a text uses, and those that their meanings use."""
    found = {term for term in TERMS if _uses(text, term, say)}
    return found | {term for term in TERMS if _uses(meanings(found, say), term, say)}


def meanings(terms: Collection[str], say: Language) -> str:
    return " ".join(say(f"term.{term}.means") for term in TERMS if term in terms)


def _uses(text: str, term: str, say: Language) -> bool:
    forms = (re.escape(form.strip()) for form in say(f"term.{term}.forms").split(","))
    return bool(re.search(rf"\b({'|'.join(forms)})\b", text, re.IGNORECASE))
