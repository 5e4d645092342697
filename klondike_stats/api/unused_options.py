"""Options that can have no effect. Every public function is checked here, and nowhere else."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import wraps
from numbers import Integral
from typing import Any, ParamSpec, TypeVar

from klondike_stats.errors import warn
from klondike_stats.game.ranges import expand_ranges
from klondike_stats.game.rules import POINT_SETTINGS, Rules, flag
from klondike_stats.limits import FACT_BUDGET
from klondike_stats.policyfiles.resolve import resolve_policies

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Given = Mapping[str, Any]

_POINTS = {*POINT_SETTINGS, "--scoring windows"}
_DOLLARS = {"stake", "card_price"}
_PLAYERS = {"sight", "retries", "retry_goal", "--scoring vegas"}
_SCORES = _POINTS | _DOLLARS
# The rule settings that each function's answer does not depend on.
_UNREAD: dict[str, Callable[[Given, Rules], set[str]]] = {
    "deal": lambda given, rules: (
        set() if given["file"] or given["line"] else vars(rules).keys() - {"decks", "jokers"}
    ),
    "grade": lambda given, rules: _SCORES,
    "odds": lambda given, rules: _beside_the_goal(given, rules) - _DOLLARS,
    "record": lambda given, rules: _POINTS if rules.goal == "dollars" or given["file"] else _SCORES,
    "review": lambda given, rules: _beside_the_goal(given, rules),
    "solve": lambda given, rules: (
        (_POINTS if given["summary"] and given["goal"] == "cards" else _SCORES)
        | _PLAYERS
        | {"move_cap"}
    ),
    "tune": lambda given, rules: _beside_the_goal(given, rules) | _DOLLARS,
    "winnable_deals": lambda given, rules: (
        _SCORES if given["graded"] or given["quota"] else _SCORES | _PLAYERS
    ),
}


def warn_unused_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a function warn of each argument that cannot change its answer."""
    signature = inspect.signature(function)

    @wraps(function)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        name, given = function.__name__, call.arguments
        for key in ("rules", "policy", "policy_seed"):
            if isinstance(given.get(key), Iterator):  # or the check would use it up
                given[key] = list(given[key])
        for typed, reason in (*_unused_rules(name, given), *_unused_options(name, given)):
            warn(f"{typed} has no effect: {reason}.")
        return function(*call.args, **call.kwargs)

    return checked


def _unused_options(name: str, given: Given) -> Iterator[tuple[str, str]]:
    if given.get("seed") and "deal" in given and not _are_shuffled(given):
        yield "--seed", "these deals are given, not shuffled"
    if given.get("jobs") and given.get("scheduler"):
        yield "--jobs", "on a cluster, every worker is used"
    if name == "compare" and given["style"] is not None and given["report_to"] is None:
        yield "style", "without `report_to` there is no page"
    if name == "solve" and given["confidence"] != 0.95 and not given["summary"]:
        yield "--confidence", "single verdicts have no interval"
    # `record` may always need the solver, to tell a record that is too good to be true.
    if name in ("simulate", "compare") and given["budget"] != FACT_BUDGET:
        asked = f"{given.get('where')} {given.get('by')}".lower()
        if not given["winnable_only"] and "winnable" not in asked:
            yield "--budget", "only the fact `winnable` needs the solver"
    if name in ("simulate", "compare", "replay") and given["policy_seed"]:
        players = resolve_policies(given["policy"] or "classic")
        if not any(player.uses_chance for player in players):
            yield "--policy-seed", "no player here uses chance"


def _are_shuffled(given: Given) -> bool:
    brought = (given.get(way) for way in ("file", "game", "position"))
    return all(each is None for each in brought) and isinstance(given["deal"], Integral | None)


def _unused_rules(name: str, given: Given) -> Iterator[tuple[str, str]]:
    """Yield each unused rule flag with the reason. It must be unused in every rule set given."""
    found: dict[str, list[str | None]] = {}
    for rules in map(Rules.parse, expand_ranges(given["rules"]) if given.get("rules") else ()):
        unread = _UNREAD[name](given, rules) if name in _UNREAD else ()
        reasons = _ruled_out(rules) | dict.fromkeys(unread, "this answer does not depend on it")
        for setting, value in rules.overrides.items():
            typed = flag(setting, value)
            found.setdefault(typed, []).append(reasons.get(setting) or reasons.get(typed))
    yield from ((typed, str(reasons[0])) for typed, reasons in found.items() if all(reasons))


def _beside_the_goal(given: Given, rules: Rules) -> set[str]:
    goal = rules.goal if given.get("goal", "auto") == "auto" else given["goal"]
    return {"dollars": _POINTS, "score": _DOLLARS}.get(goal, _SCORES)


def _ruled_out(rules: Rules) -> dict[str, str]:
    """Return the settings that the other rules leave nothing to do, each with the reason."""
    reasons = {}
    if not rules.retries:
        reasons["retry_goal"] = "without --retries a game has one attempt"
    if rules.draw == 1:
        reasons["sight"] = "a draw of one card is always seen whole"
    if not rules.charges_recycles:
        uncharged = "only draw 3, and draw 1 with --scoring windows, charge for a recycle"
    elif rules.passes == 1:
        uncharged = "a single pass has no recycle"
    else:
        uncharged = ""
    all_free = rules.passes is not None and rules.free_recycles >= rules.passes - 1
    if uncharged or all_free:
        reasons["recycle_penalty"] = uncharged or "every recycle that the passes allow is free"
    if uncharged or not rules.recycle_penalty:
        reasons["free_recycles"] = uncharged or "recycles cost nothing anyway"
    if not rules.take_backs:
        reasons["take_back_penalty"] = "no card may be taken back"
    free_take_backs = not (rules.take_backs and rules.take_back_penalty)
    if (uncharged or all_free or not rules.recycle_penalty) and free_take_backs:
        reasons["score_floor"] = "no move loses points"
    if uncharged and free_take_backs:
        reasons["--scoring windows"] = "no move loses points"
    return reasons
