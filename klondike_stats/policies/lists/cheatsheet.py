"""`cheatsheet`: the best rule lists that we found for a person with no memory of the stock."""

import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib.resources import files
from typing import Any

from klondike_stats.game.rules import Rules
from klondike_stats.limits import whole_number
from klondike_stats.policies.lists.rulelist import RuleList
from klondike_stats.policies.policy import NO_BASE, Setting

_MOST_RULES = 10


def sheet_for(settings: Mapping[str, Any], rules: Rules) -> RuleList:
    """Return the cheat sheet for these rules, less any rule that `without` leaves out."""
    name = "vegas" if rules.passes is not None else "draw1" if rules.draw == 1 else "draw3"
    numbered = enumerate(_sheet(name).rules, 1)
    return RuleList(tuple(rule for number, rule in numbered if number != settings.get("without")))


@cache
def _sheet(name: str) -> RuleList:
    text = (files(__package__) / "sheets" / f"{name}.toml").read_text(encoding="utf-8")
    return RuleList.read(tomllib.loads(text)["rule"], {}, name)


CHEATSHEET = replace(
    NO_BASE,
    name="cheatsheet",
    summary="At most ten rules that a person can follow. It remembers nothing.",
    own_list=sheet_for,
    settings={
        "without": Setting(
            0,
            "the number of a rule to leave out, or 0",
            lambda name, value: whole_number(name, value, 0, _MOST_RULES),
        )
    },
)
