"""A rule list as data, and the checks on what a user wrote."""

import hashlib
import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from klondike_stats.errors import InputError, check_known, is_one_line, located, shorten
from klondike_stats.limits import as_list, whole_number
from klondike_stats.policies.lists.conditions import LARGEST, NUMBERS, checked_condition
from klondike_stats.policies.lists.facts import FACTS

MAX_RULES = 50
MAX_KEYS = 3

_KEYS = ("play", "avoid", "most", "least", "says")


class Rule(NamedTuple):
    verb: str  # "play" or "avoid"
    condition: str
    order: str = ""  # "most" or "least"
    keys: tuple[str, ...] = ()  # what it ranks by; each later one breaks ties
    says: str = ""  # the rule in plain words

    def to_dict(self) -> dict[str, Any]:
        keys = (
            {self.order: self.keys[0] if len(self.keys) == 1 else list(self.keys)}
            if self.keys
            else {}
        )
        return ({"says": self.says} if self.says else {}) | {self.verb: self.condition} | keys

    def __str__(self) -> str:
        ranked = f", {self.order} {', then '.join(self.keys)}" if self.keys else ""
        return self.says or f"{self.verb} {self.condition}{ranked}"


@dataclass(frozen=True)
class RuleList:
    rules: tuple[Rule, ...] = ()
    parameters: tuple[tuple[str, int], ...] = ()

    @classmethod
    def read(cls, rules: object, parameters: Mapping[str, Any], where: str) -> "RuleList":
        values = {name: _parameter(name, value, where) for name, value in parameters.items()}
        if isinstance(rules, str) or not isinstance(rules, Sequence):
            raise InputError(f"`rule` in {where} must be a list. Start each rule with [[rule]].")
        whole_number(f"The number of rules in {where}", len(rules), 0, MAX_RULES)
        read = []
        for number, rule in enumerate(rules, 1):
            with located(f"{where}, rule {number}"):
                read.append(_rule(rule, values))
        return cls(tuple(read), tuple(values.items()))

    def words(self) -> set[str]:
        texts = (text for rule in self.rules for text in (rule.condition, *rule.keys))
        return set(re.findall(r"\w+", " ".join(texts)))

    def digest(self) -> str:
        """Return a hash of the rules, which ignores their `says` and the parameters' values."""
        spelled = repr([tuple(rule._replace(says="")) for rule in self.rules])
        return hashlib.sha256(spelled.encode()).hexdigest()[:16]

    def then(self, other: "RuleList") -> "RuleList":
        """Return this list followed by another, which must have no parameters."""
        return replace(self, rules=self.rules + other.rules)


def lower_keys(table: Mapping[Any, Any], where: str) -> dict[str, Any]:
    lowered = {str(key).lower(): value for key, value in table.items()}
    if len(lowered) < len(table):
        raise InputError(f"{where} has a key twice, in other letter case. Give each once.")
    return lowered


def _parameter(name: str, value: object, where: str) -> int:
    if name in FACTS or name in NUMBERS or keyword.iskeyword(name) or name in ("base", "is"):
        raise InputError(f"The parameter `{name}` in {where} has a reserved name. Rename it.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise InputError(f"The parameter {shorten(name)} in {where} needs a name such as `reach`.")
    value = int(value) if isinstance(value, bool) else value
    return whole_number(f"`{name}` in {where}", value, -LARGEST, LARGEST)


def _rule(given: object, parameters: Mapping[str, int]) -> Rule:
    if not isinstance(given, Mapping):
        raise InputError(f'{shorten(given)} is no rule. Write one as {{play = "turns_card"}}.')
    rule = lower_keys(given, "it")
    check_known("key", rule, _KEYS)
    verbs, orders = ([key for key in keys if key in rule] for keys in (_KEYS[:2], _KEYS[2:4]))
    if len(verbs) != 1:
        raise InputError("it must have either `play` or `avoid`. Start each rule with [[rule]].")
    if len(orders) > ("play" in rule):
        raise InputError("only a `play` rule can rank its moves, by either `most` or `least`.")
    keys = as_list(rule[orders[0]]) if orders else []
    if orders:
        whole_number(f"The number of facts in `{orders[0]}`", len(keys), 1, MAX_KEYS)
    says = rule.get("says", "")
    if not isinstance(says, str) or (says and not is_one_line(says)):
        raise InputError(f"`says` cannot be {shorten(says)}. Give one line of text.")
    ranked = tuple(checked_condition(key, parameters, is_sum=True) for key in keys)
    return Rule(
        verbs[0], checked_condition(rule[verbs[0]], parameters), "".join(orders), ranked, says
    )
