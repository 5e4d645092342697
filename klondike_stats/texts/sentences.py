"""Sentences that are made from rows: verdicts, reviews and records."""

import re
from collections.abc import Sequence
from itertools import groupby

from klondike_stats.advice.review import ending, mistakes
from klondike_stats.game.rules import GOALS
from klondike_stats.questions.differences import NEGLIGIBLE, lead_in
from klondike_stats.questions.facts import FACTS, WINNABLE
from klondike_stats.stats.intervals import Estimate, Row, sum_of
from klondike_stats.texts.language import Language


def lead_of_side(pair: Row, side: str) -> tuple[Estimate, float, str]:
    """Return the lead of side `a` or `b`, the most that undecided deals allow, and its kind."""
    lead, kind = lead_in(pair)
    upper = pair.get(f"{GOALS[pair['goal']].difference}_upper")
    upper = lead.value if upper is None else upper
    if side == "a":
        return lead, upper, kind
    return lead._replace(value=upper).scaled(-1), -lead.value, kind


def conclusion(pair: Row, say: Language, a: str, b: str) -> str:
    """Return a pair's verdict, and what would settle an open one. `a` and `b` name its sides."""
    (lead, upper, kind), verdict = lead_of_side(pair, "a"), pair["verdict"]
    undecided = pair.get("undecided")
    if lead.value + upper < 0:
        a, b, (lead, upper, _) = b, a, lead_of_side(pair, "b")
    if verdict in ("better", "worse"):
        key = pair["goal"]
    elif verdict == "open":
        key = "unsettled" if pair["deals_needed"] else "undecided" if undecided else "tied"
    else:
        key = verdict
    values = {
        "lead": say(f"comparison.in_{pair['goal']}", amount=say.bracket(lead, upper, kind)),
        "small": say.estimate(NEGLIGIBLE[pair["goal"]], kind).lstrip("+"),
        "needed": pair["deals_needed"],
        "undecided": undecided,
    }
    text = say(f"comparison.{key}", better=a, worse=b, deals=pair["deals"], **values)
    if key == "unsettled" and undecided:
        return f"{text} {say('comparison.budget', undecided=undecided)}"
    is_strict = key in ("unsettled", "tied") and lead.bounds[0] > 0
    return f"{text} {say('comparison.strict')}" if is_strict else text


def findings(rows: Sequence[Row], say: Language) -> list[str]:
    """Return sentences on a reviewed game's costliest mistake and its end, the headline first."""
    key, last = ending(rows)
    sentences = [say(f"review.{key}", **last, chance=Estimate.of(last, "odds"))]
    for worst in mistakes(rows)[:1]:
        cost = cost_in_words(Estimate.of(worst, "odds_lost"), worst["goal"], say)
        lead = say(
            "review.fatal_mistake" if worst["fatal"] else "review.mistake", **worst, cost=cost
        )
        sentences = [lead] if worst["fatal"] else [lead, *sentences]
    if (end := rows[-1])["goal"] == "dollars" and not end["won"]:
        ahead = sum_of([Estimate.of(end, "vegas_ev"), Estimate.of(end, "luck")])
        stops_early = not end["over"] and ahead.bounds[0] > end["vegas"] + 0.005
        sentences.append(say("review.left" if stops_early else "review.net", **end, ahead=ahead))
    return sentences


def luck_in_words(rows: Sequence[Row], say: Language) -> list[str]:
    """Return sentences on a reviewed game's worst card, and on its luck and mistakes in all."""
    goal, worst = GOALS[rows[0]["goal"]], min(rows, key=lambda row: row["luck"])
    sentences = []
    if Estimate.of(worst, "luck").bounds[1] < 0:
        before = Estimate.of(worst, "odds" if goal.name == "wins" else goal.measure)
        after = before.scaled(1, worst["luck"])
        was, now = (say.estimate(each, goal.kind, False) for each in (before, after))
        sentences.append(say("terminal.worst_luck", **worst, before=was, after=now))
    luck = sum_of([Estimate.of(row, "luck") for row in rows])
    lost = sum_of([Estimate.of(row, "odds_lost") for row in mistakes(rows)]).scaled(-1)
    by_luck, by_mistakes = (say.estimate(each, goal.difference_kind) for each in (luck, lost))
    key = "terminal.totals" if mistakes(rows) else "terminal.totals_no_mistake"
    return [*sentences, say(key, luck=by_luck, mistakes=by_mistakes)]


def plan_in_words(plan: list[str]) -> str:
    """Return a plan in words, as in "draw twice, then 4H to column 3 (4H:W>3)"."""
    steps = []
    for move, repeats in groupby(plan):
        if card_move := re.fullmatch(r"(.+):.>(.)", move):
            card, target = card_move.groups()
            place = "its foundation" if target == "F" else f"column {target}"
            steps.append(f"{card} to {place} ({move})")
        else:
            times = len([*repeats])
            steps.append(move + {1: "", 2: " twice"}.get(times, f" {times} times"))
    return ", then ".join(steps)


def cost_in_words(cost: Estimate, goal: str, say: Language) -> str:
    return say(f"review.cost_{goal}", value=cost.scaled(100) if goal == "wins" else cost)


def way_in_words(row: Row, say: Language) -> str:
    """Return how the games of a row of `record` were played."""
    undo = say("rules.retries", count=row["retries"]) if row["retries"] else say("way.no_undo")
    kinds = [f"{name} = {row[name]}" for name in FACTS if name in row]
    if row.get("where") not in (None, "", WINNABLE):
        kinds.append(row["where"])
    if row["winnable_only"]:
        return ", ".join([say("way.winnable"), undo, *kinds])
    return ", ".join([*(kinds or [say("way.any_deal")]), undo])
