"""The page on which readers pick how they play. All its figures are in its table's rows.

Each of those is a way to play, named by the choices that a reader can make.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from markupsafe import Markup

from klondike_stats.errors import warn
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import APPS, POINT_SETTINGS, PRESETS, Rules
from klondike_stats.limits import MAX_RECORD
from klondike_stats.questions.claims import as_typed
from klondike_stats.questions.facts import FACTS, WINNABLE
from klondike_stats.reports.markup import TEMPLATES, House, house_of
from klondike_stats.reports.report import PREVIEW, Report
from klondike_stats.reports.topics import command_of, descriptions_of_players, language_for
from klondike_stats.runs.spec import Player
from klondike_stats.stats.intervals import Row, z_score
from klondike_stats.texts.labels import (
    column_in_words,
    condition_in_words,
    kind_in_words,
    meanings,
    name_of,
    value_in_words,
)
from klondike_stats.texts.language import Language
from klondike_stats.texts.rounding import plain_fraction
from klondike_stats.texts.wording import worded

EXPLORER = "explorer.html"
MOST_BYTES = 300_000
_POINTS = ("scoring", *POINT_SETTINGS)


class Way(NamedTuple):
    choice: dict[str, Any]
    rules: Rules
    player: Player
    row: Row  # of one of the report's tables, as it stands there


def ways_in(report: Report) -> list[Way]:
    """Return each player under each rule set on each kind of deal, from its largest sample."""
    largest: dict[tuple[Any, ...], Row] = {}
    parameters: dict[str, dict[str, float]] = {}  # for each that varies, each player's value
    for topic in sorted(report.topics, key=lambda topic: topic.section == "questions"):
        is_of_play = topic.section in ("explorer", "questions") and topic.table in report.tables
        for row in report.answer(topic).rows if is_of_play else ():
            key = row["run"], *map(row.get, ("where", *FACTS))
            has_rate = row.get("wins") is not None or row.get("winnable_share")
            is_a_players = row["run"] and has_rate and not row.get("when")
            if is_a_players and _deals(row) > _deals(largest.get(key, {})):
                largest[key] = row
            for name in topic.question.varies:
                if name not in SETTINGS and row[name] is not None:
                    parameters.setdefault(name, {})[row["policy"]] = row[name]
    rule_sets = [Rules.parse(row["rules"]) for row in largest.values()]
    # The others only follow from these, as the stake does from the decks.
    stated = {name for each in rule_sets for name in (*PRESETS[each.preset], *each.overrides)}
    only_winnable = {row.get("where") for row in largest.values()} <= {None, WINNABLE}
    ways = []
    for row, rules in zip(largest.values(), rule_sets, strict=True):
        player, where = report.players.get(row["policy"]) or Player(row["policy"]), row.get("where")
        own = {name: values.get(row["policy"]) for name, values in parameters.items()}
        family = player.without([name for name in own if own[name] is not None])
        choice = {name: getattr(rules, name) for name in SETTINGS if name in stated}
        choice |= {"winnable_only": bool(where)} if only_winnable else {"where": where}
        choice |= {name: row.get(name) for name in FACTS} | {"policy": family.label} | own
        ways.append(Way(choice, rules, player, row))
    return ways


def _deals(row: Row) -> int:
    return int(row.get("deals", 0) + (row.get("undecided") or 0))


def options_in(ways: Sequence[Way]) -> dict[str, list[Any]]:
    """Return the values of each choice that varies: numbers upwards, words in the study's order."""
    options = {}
    for name in ways[0].choice if ways else ():
        values = [*dict.fromkeys(way.choice[name] for way in ways)]
        if not any(isinstance(value, str | bool) for value in values):
            values.sort(key=lambda value: (value is None, value))
        if len(values) > 1:
            options[name] = values
    return options


def apps_among(ways: Sequence[Way]) -> Iterator[tuple[str, Rules, Way]]:
    """Yield each rule set of another program that was played, with a way that has it."""
    # A built-in that is after wins makes the same moves however the points are counted.
    heed_points = any(not way.player.is_ours or "goal" in way.player.settings for way in ways)
    for app, labels in APPS.items():
        for rules in map(Rules.parse, labels):
            alike = [
                way for way in ways if _game(way.rules, heed_points) == _game(rules, heed_points)
            ]
            exact = [way for way in alike if _game(way.rules, True) == _game(rules, True)]
            yield from ((app, rules, way) for way in (exact or alike)[:1])


def _game(rules: Rules, with_points: bool) -> dict[str, Any]:
    """Return what makes the game, less the retries, which are the reader's own habit."""
    ignored = ("retries", *(() if with_points else _POINTS))
    return vars(rules) | dict.fromkeys(ignored) | {"goal": rules.goal}


def explorer_files(report: Report, say: Language, has_preview: bool = False) -> dict[str, bytes]:
    """Return the page, if the report has that section."""
    say, layout = language_for(report, say), report.layout
    if "explorer" not in layout.sections or not (options := options_in(ways := ways_in(report))):
        return {}
    settings = [name for name in options if name in SETTINGS and name != "retries"]
    apps = [
        (app_in_words(app, rules, say), {n: as_typed(n, way.choice[n]) for n in settings})
        for app, rules, way in apps_among(ways)
    ]
    fill = partial(
        TEMPLATES.get_template("explorer.html").render,
        say=say,
        choice_in_words=choice_in_words,
        option_in_words=option_in_words,
        as_typed=as_typed,
        url=layout.address_of(EXPLORER) if layout.url else "",
        image=layout.address_of(PREVIEW) if has_preview else "",
        title=worded(layout.title, say) or say("explorer.link"),
        text=worded(layout.text, say),
        options=options,
        apps=apps if settings else [],
        rows=[_row(way, options, say) for way in ways],
        notes=_notes(ways, say),
        players=descriptions_of_players(report, say),
        first_player=name_of(ways[0].choice["policy"], say).label,
        confidence=layout.confidence,
        z=z_score(layout.confidence),
        most_games=MAX_RECORD,
        command=command_of(report, say),
    )
    page = fill(house=house_of(layout.look(), fill(house=House(Markup(), Markup()))))
    if len(data := page.encode()) > MOST_BYTES:
        warn(
            f"{EXPLORER} has {len(ways):,} ways to play, and takes {len(data) // 1000:,} KB. To "
            f"keep it under {MOST_BYTES // 1000} KB, narrow a range."
        )
    return {EXPLORER: data}


def _row(way: Way, options: dict[str, list[Any]], say: Language) -> dict[str, Any]:
    row = way.row
    rates = row["win_rate"], row.get("win_rate_upper") or row["win_rate"], *row["win_rate_ci"]
    return {
        "choice": [values.index(way.choice[name]) for name, values in options.items()],
        "cells": [option_in_words(name, way.choice[name], say) for name in options],
        "rates": rates,
        "odds": odds_in_words(way, say),
        "figure": say.figure(row, "win_rate", "rate"),
        "basis": basis_in_words(way, say),
        "deals": say.digits(row["deals"]),
        "undecided": row.get("undecided") or 0,
    }


def _notes(ways: list[Way], say: Language) -> list[str]:
    """Return sentences on what the choices mean."""
    used = {
        "page.retry": any(way.rules.retries for way in ways),
        "explorer.note.winnable": any(
            "winnable" in f"{way.row.get('where')}" or way.choice["winnable"] for way in ways
        ),
        "term.vegas.means": any(way.rules.goal == "dollars" for way in ways),
    }
    terms = (meanings(each, say) for each in (["stock", "pass"], ["draw"], ["foundation"]))
    return [*terms, *(say(key) for key in used if used[key])]


def choice_in_words(name: str, say: Language) -> str:
    key = f"explorer.choice.{name}"
    return say(key) if say.has(key) and not say.own_name(name) else column_in_words(name, say)


def option_in_words(name: str, value: object, say: Language) -> str:
    if say.has(key := f"explorer.option.{name}_{as_typed(name, value)}"):
        return say(key)
    if name == "draw" and isinstance(value, int):
        return say.draw(value)
    if value is None and name != "where":
        return say("explorer.option.any" if name in FACTS else "explorer.option.usual")
    return value_in_words(name, value, say)


def app_in_words(app: str, rules: Rules, say: Language) -> str:
    words = say("app." + re.sub(r"\W+", "_", app.lower()))
    return f"{words}, {say.draw(rules.draw).lower()}" if len(APPS[app]) > 1 else words


def odds_in_words(way: Way, say: Language) -> str:
    who = name_of(way.row["policy"], say)
    if near := plain_fraction(way.row):
        return say("explorer.about", who=who, wins=near.numerator, games=near.denominator)
    return say("explorer.wins", who=who, rate=say.figure(way.row, "win_rate", "rate", False))


def basis_in_words(way: Way, say: Language) -> str:
    """Return what follows the win rate: the net in Vegas, the terms and the deals."""
    row, parts = way.row, [f"{say.rules(way.rules, with_passes=True)}."]
    if way.rules.goal == "dollars" and row.get("vegas_ev") is not None:
        parts.insert(0, say("explorer.net", net=say.figure(row, "vegas_ev", "money")))
    if row.get("where"):
        parts.append(f"{condition_in_words(row['where'], say)}.")
    parts.append(kind_in_words(row, say) + say("page.deals", deals=row["deals"]))
    if row.get("winnable_share"):
        credit = say(
            "chart.cited", source=row["source"], label=column_in_words("winnable_share", say)
        )
        parts += [say("questions.published"), f"{credit}."]
    if undecided := row.get("undecided"):
        parts.append(say("explorer.undecided", count=undecided))
    return " ".join(parts)
