"""`policies` and `rules`."""

from collections.abc import Mapping
from typing import Any

from klondike_stats.errors import check_known
from klondike_stats.game.rules import APPS, PRESETS, Rules


def list_policies() -> list[dict[str, Any]]:
    """Return the built-in policies, with their settings.

    Returns:
        For each, its `name`, `summary`, `version` and `settings`.

    Example:
        >>> ks.list_policies()[0]["name"]
        'random'
    """
    from klondike_stats.policies.builtin import BUILT_INS  # `rules` need not wait for Numba

    return [
        {
            "name": policy.name,
            "summary": policy.summary,
            "version": policy.version,
            "settings": {
                name: {"default": setting.default, "meaning": setting.meaning}
                for name, setting in policy.settings.items()
            },
        }
        for policy in BUILT_INS.values()
    ]


def list_rules() -> list[dict[str, Any]]:
    """Return the presets, with their settings.

    Returns:
        For each, its `name`, every setting of `Rules`, and in `apps` the rules of other programs
        that start from it.

    Example:
        >>> ks.list_rules()[0]["draw"]
        1
    """
    return [{"name": name, **vars(Rules(name)), "apps": _apps_on(name)} for name in PRESETS]


def _apps_on(preset: str) -> dict[str, str]:
    labels = ((app, label) for app, labels in APPS.items() for label in labels)
    return {app: label for app, label in labels if Rules.parse(label).preset == preset}


def list_facts(of: str = "moves") -> list[dict[str, Any]]:
    """Return what a rule of a rule list can ask about a move, or a question about a deal.

    Args:
        of: `moves`; `deals` for the facts of `where`, `by` and `with_facts`; or `positions` for
            those that `when` adds.

    Returns:
        For each, the `fact` and its `meaning`. Yes counts as 1, and no as 0.

    Example:
        >>> "turns_card" in [each["fact"] for each in ks.list_facts()]
        True
    """
    from klondike_stats.policies.lists.facts import FACTS, POSITION_FACTS
    from klondike_stats.questions.facts import FACTS as OF_DEALS

    known: dict[str, Mapping[str, Any]] = {"moves": FACTS, "deals": OF_DEALS}
    known["positions"] = {name: FACTS[name] for name in POSITION_FACTS}
    check_known("kind of fact", [of], known)
    return [{"fact": name, "meaning": fact.meaning} for name, fact in known[of].items()]
