"""Warnings for settings that can have no effect."""

from collections.abc import Collection

from klondike_stats.errors import warn
from klondike_stats.game.rules import Rules, flag

SCORE_SETTINGS = ("recycle_penalty", "free_recycles", "score_floor", "scoring")
VEGAS_SETTINGS = ("stake", "card_price")


def warn_of_idle_rules(rules: Rules, reader: str = "", unread: Collection[str] = ()) -> None:
    """Warn of settings that the other rules make idle, and of those that `reader` does not read."""
    reasons = _idle_settings(rules) | dict.fromkeys(unread, f"{reader} does not depend on it")
    for name, value in rules.overrides.items():
        if name in reasons:
            warn_of_idle_flag(flag(name, value), reasons[name])


def warn_of_idle_flag(typed: str, reason: str) -> None:
    warn(f"{typed} has no effect: {reason}.")


def _idle_settings(rules: Rules) -> dict[str, str]:
    reasons = {}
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
    if (uncharged or all_free or not rules.recycle_penalty) and not rules.take_backs:
        reasons["score_floor"] = "no move loses points"
    if uncharged and not rules.take_backs:
        reasons["scoring"] = "no move loses points"
    return reasons
