"""A reviewed game in sentences."""

from collections.abc import Sequence

from klondike_stats.analysis.facts import FACTS, WINNABLE
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.review import ending, mistakes
from klondike_stats.texts.language import Language


def findings(rows: Sequence[Row], say: Language) -> list[str]:
    """The costliest mistake if there is one, then how the game ended. The first is the headline."""
    key, last = ending(rows)
    sentences = [say(f"review.{key}", **last, chance=Estimate.of(last, "odds"))]
    for worst in mistakes(rows)[:1]:
        cost = cost_in_words(Estimate.of(worst, "odds_lost"), worst["goal"], say)
        lead = say(
            "review.fatal_mistake" if worst["fatal"] else "review.mistake", **worst, cost=cost
        )
        sentences = [lead] if worst["fatal"] else [lead, *sentences]
    if (end := rows[-1])["goal"] == "dollars" and not end["won"]:
        ahead = Estimate.of(end, "vegas_ev")
        stops_early = not end["over"] and ahead.bounds[0] > end["vegas"] + 0.005
        sentences.append(say("review.left" if stops_early else "review.net", **end, ahead=ahead))
    return sentences


def cost_in_words(cost: Estimate, goal: str, say: Language) -> str:
    return say(f"review.cost_{goal}", value=cost.scaled(100) if goal == "wins" else cost)


def way_in_words(row: Row, say: Language) -> str:
    """How the games of a row of `record` were played."""
    undo = say("rules.retries", count=row["retries"]) if row["retries"] else say("way.no_undo")
    kinds = [f"{name} = {row[name]}" for name in FACTS if name in row]
    if row.get("where") not in (None, "", WINNABLE):
        kinds.append(row["where"])
    if row["winnable_only"]:
        return ", ".join([say("way.winnable"), undo, *kinds])
    return ", ".join([*(kinds or [say("way.any_deal")]), undo])
