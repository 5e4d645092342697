"""Players, columns, values and the game's terms in a reader's words. A user's own names stay."""

import re
from collections.abc import Collection, Container, Sequence
from contextlib import suppress
from typing import Self

import polars as pl

from klondike_stats.errors import InputError, harmless
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import Rules, read_number
from klondike_stats.questions.claims import as_typed
from klondike_stats.questions.facts import CARD_GROUPS, FACTS, GROUPINGS, REACHED, WINNABLE
from klondike_stats.questions.measures import KINDS
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.language import Language


class Name(str):
    """A player's name as it stands within a sentence."""

    first: str  # at the start of one
    label: str  # in a chart or a table
    is_users = False

    @classmethod
    def ours(cls, text: str, label: str = "") -> Self:
        name = cls(text)
        name.first, name.label = capitalized(text), label or text
        return name

    @classmethod
    def users(cls, text: str) -> Self:
        """Return a name that stays as it was typed."""
        name = cls(text)
        name.first, name.label, name.is_users = text, text, True
        return name


def name_of(label: str, say: Language) -> Name:
    """Return the name of the player that has this label in a table."""
    player = say.players.get(label) or Player.from_argument(label)
    if not (player.is_ours and say.has(f"player.{player.name}.name")):
        return Name.users(say.own_name(*aliases_of("policy", label)) or label)
    notes = [_setting_in_words(*each, say) for each in player.settings.items()]
    note = ", ".join(filter(None, [*notes, player.mark.strip().replace("--", "")]))
    in_brackets, after_comma = (f" ({note})", f", {note}") if note else ("", "")
    family = say(f"player.{player.name}.label")
    if own := say.own_name(*aliases_of("policy", label), family + after_comma):
        return Name.users(own)
    if own := say.own_name(*aliases_of("policy", player.name), family):
        return Name.users(own + in_brackets)
    return Name.ours(say(f"player.{player.name}.name") + in_brackets, family + after_comma)


def aliases_of(column: str, value: object) -> list[str]:
    """Return what a user may call a value, besides its label: `draw=3`, `draw3` or `3`."""
    typed = as_typed(column, value)
    return [f"{column}={typed}", *([column + typed, typed] if typed else [])]


def side_of(pair: Row, side: str, say: Language, with_rules: bool = False) -> Name:
    """Return the name of side `a` or `b` of a pair, with its rules if the sides' differ."""
    name = name_of(pair.get(f"policy_{side}") or pair[side], say)
    if not with_rules and pair["rules_a"] == pair["rules_b"]:
        return name
    return Name.users(f"{name.label} ({say.rules(pair[f'rules_{side}'])})")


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
    heading = say.message(f"column.{column}") if column in KINDS else ""
    words = say.message(f"axis.{column}") or heading or _one_line(column)
    words = capitalized(_fact_in_words(column, say)) if column in GROUPINGS else words
    return say.renamed(words, column)


def heading_of(column: str, say: Language) -> str:
    """Return a column's name at the head of a table, which may be shorter than in a title."""
    return say.message(f"column.{column}") or column_in_words(column, say)


def _fact_in_words(fact: str, say: Language) -> str:
    rank, _, place = fact.partition("_")
    if rank in CARD_GROUPS:
        return say(f"fact.{place}", cards=say(f"rank.{rank}"))
    return say(f"fact.{fact}") if say.has(f"fact.{fact}") else fact


def condition_in_words(where: object, say: Language) -> str:
    key = "any" if where is None else "winnable" if where == WINNABLE else "other"
    words = say(f"where.{key}", condition=_one_line(str(where)))
    return say.renamed(words, *aliases_of("where", where))


def shared_condition(table: pl.DataFrame, say: Language) -> str:
    """Return the condition that all the rows' deals meet, if there is one."""
    if not {"where", "deals"} <= {*table.columns} or table["where"].n_unique() > 1:
        return ""
    return condition_in_words(where, say) if (where := table["where"][0]) else ""


def moments_in_words(table: pl.DataFrame, say: Language) -> list[str]:
    """Return a sentence on the moment of the games that a table's facts are of, if it has one."""
    conditions = (
        table["when"].unique(maintain_order=True) if {"when", REACHED} <= {*table.columns} else ()
    )
    return [say.message(f"when.{each}") or say("when.other", condition=each) for each in conditions]


def kind_in_words(row: Row, say: Language) -> str:
    """Return the group of deals that a row is about, to stand before a sentence."""
    facts = [name for name in row if name in FACTS and row[name] is not None]
    words = (f"{column_in_words(n, say)}: {value_in_words(n, row[n], say)}. " for n in facts)
    return "".join(words)


def value_in_words(column: str, value: object, say: Language) -> str:
    if column == "where":
        return condition_in_words(value, say)
    if column == "policy" and isinstance(value, str):
        return _one_line(name_of(value, say).label)
    return _one_line(say.renamed(_usual_words(column, value, say), *aliases_of(column, value)))


def _usual_words(column: str, value: object, say: Language) -> str:
    if value is None:
        return "∞" if column == "passes" else "–"
    if words := say.message(f"value.{column}_{as_typed(column, value)}"):
        return words
    if isinstance(value, bool):
        return say("word.yes" if value else "word.no")
    is_year = isinstance(value, int) and 0 < value < 10_000 and not say.has(f"axis.{column}")
    if isinstance(value, int | float) and not (is_year or column == "seed"):
        return say.estimate(value, "rate" if column == "slips" else "number")
    if column == "rules":
        with suppress(InputError):  # a column of the user's own
            return say.rules(str(value))
    return str(value)


def label_of(row: Row, column: str, say: Language, axes: Container[str] = ()) -> str:
    """Return a row's value in words. Its rules are named less the settings among the axes."""
    if column in ("a", "b") and "rules_a" in row:
        return side_of(row, column, say).label
    if column == "rules" and "run" in row and (apart := [n for n in SETTINGS if n in axes]):
        words = say.rules(row[column], apart=apart) or say("rules.usual")
        return say.renamed(words, rules_apart(row, apart))
    return value_in_words(column, row.get(column), say)


def rules_apart(row: Row, axes: Container[str]) -> str:
    """Return the label of a run's rules less the settings among the axes, as for a whole line."""
    if not ({"run", "rules"} <= row.keys() and any(name in axes for name in SETTINGS)):
        return ""
    usual = Rules(Rules.parse(row["rules"]).preset)
    return Rules.parse(row["rules"], **{n: getattr(usual, n) for n in SETTINGS if n in axes}).label


def listed_in_words(columns: Sequence[str], say: Language) -> str:
    """Return the things that a chart goes by, to stand after "by"."""
    *others, last = (_thing(column, say) for column in columns)
    return say("chart.and", first=", ".join(others), last=last) if others else last


def _thing(column: str, say: Language) -> str:
    if say.has(f"by.{column}") and not say.own_name(column):
        return say(f"by.{column}")
    if column in GROUPINGS and not say.own_name(column):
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
