"""A study's `[[contrast]]` and `[[tip]]` blocks: two sides, for each of its players and rules."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from klondike_stats.analysis.facts import condition
from klondike_stats.analysis.paired import shared_goal
from klondike_stats.analysis.questions import facts_to_group_by
from klondike_stats.errors import InputError, shorten, unknown
from klondike_stats.game.rules import Rules
from klondike_stats.limits import switch
from klondike_stats.policyfiles.resolve import players_of
from klondike_stats.runs.games import GamesJob
from klondike_stats.texts.language import worded

_SIDE_KEYS = ["policy", "follow", *vars(Rules())]


class Case(NamedTuple):
    """A `Declared`, before it is played."""

    name: str
    a: GamesJob
    b: GamesJob
    already: bool | None
    goal: str
    where: str
    by: list[str]


def names_a_player(side: object) -> bool:
    return isinstance(side, str) or (isinstance(side, Mapping) and "policy" in side)


def cases_of(kind: str, block: dict[str, Any], jobs: list[GamesJob], folder: Path) -> list[Case]:
    """A tip is a contrast whose sides follow from `follow`, `break` and `already`."""
    needed, example = ("follow", '"FILE.toml"') if kind == "tip" else ("a", "{ passes = 3 }")
    if not isinstance(block.get("name"), str | Mapping) or needed not in block:
        raise InputError(f'A {kind} needs name = "..." and {needed} = {example}.')
    where = condition(
        block.get("where"), switch("`winnable_only`", block.get("winnable_only", False))
    )
    by = facts_to_group_by(block.get("by"))
    name, goal, cases = worded(block["name"], "en"), block.get("goal", "auto"), {}
    followed = _followed(block, jobs)
    for job in jobs:
        already = (job.policy.argument, job.rules) in followed if kind == "tip" else None
        if kind == "contrast":
            sides = block["a"], block.get("b", {})
        else:
            sides = (
                ({}, {"follow": block["break"]}) if already else ({"follow": block["follow"]}, {})
            )
        a, b = (changed(job, side, goal, folder) for side in sides)
        if (a.rules.decks, a.rules.jokers) != (b.rules.decks, b.rules.jokers):
            raise InputError("The sides use different packs, so they have no deals in common.")
        if kind == "contrast" and a.run == b.run:
            raise InputError(
                f"Both sides are {a.name} under {a.rules}. Let `a` and `b` differ in every case."
            )
        cases[a.run, b.run] = Case(
            name, a, b, already, shared_goal((a.rules, b.rules), goal).name, where, by
        )
    return list(cases.values())


def changed(job: GamesJob, side: object, goal: str, folder: Path) -> GamesJob:
    """The job with a side's player, its rule list on top of that, and its changes to the rules."""
    if not isinstance(side, str | Mapping):
        raise InputError(
            f'A side cannot be {shorten(side)}. Write "expert", or a table like {{ passes = 3 }}.'
        )
    changes = {"policy": side} if isinstance(side, str) else dict(side)
    for key in changes.keys() - _SIDE_KEYS:
        raise unknown("key", key, _SIDE_KEYS, "a side")
    players = players_of(changes.pop("policy", job.policy), folder)
    if "follow" in changes:
        listed = changes.pop("follow")
        players = [
            p for base in players for p in players_of(listed, folder, {"base": base.argument})
        ]
    if len(players) > 1:
        raise InputError(f"{players[0].label} is one of a range. Give each parameter one value.")
    rules = Rules.parse(job.rules, **changes)
    player = players[0].for_goal(shared_goal([rules], goal).name, rules)
    return GamesJob(rules.played_for(goal), player, job.seed, 0)


def _followed(block: dict[str, Any], jobs: list[GamesJob]) -> set[tuple[str, Rules]]:
    """The players that follow the tip by themselves, each with the rules under which it does."""
    already, players = block.get("already", {}), dict.fromkeys(job.policy.argument for job in jobs)
    if not isinstance(already, dict) or not all(
        isinstance(each, list) for each in already.values()
    ):
        raise InputError(
            f'`already` cannot be {shorten(already)}. Write {{ classic = ["draw3"] }}.'
        )
    if bool(already) != ("break" in block):
        raise InputError("`already` and `break` go together. Give both, or neither.")
    for name in already.keys() - players.keys():
        raise unknown("player", name, players, "`already`")
    return {(name, Rules.parse(label)) for name, labels in already.items() for label in labels}
