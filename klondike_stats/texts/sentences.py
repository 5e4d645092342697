"""Sentences that are made from rows: verdicts, reviews, and the terms under a chart's title."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from klondike_stats.advice.review import ending, mistakes
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import GOALS, Rules
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.differences import NEGLIGIBLE, lead_in
from klondike_stats.questions.facts import FACTS, WINNABLE
from klondike_stats.stats.intervals import Estimate, Row
from klondike_stats.texts.labels import capitalized, name_of, terms_in
from klondike_stats.texts.language import Language


def conclusion(pair: Row, say: Language, a: str, b: str) -> str:
    """Return a pair's verdict, and what would settle an open one. `a` and `b` name its sides."""
    (lead, kind), verdict = lead_in(pair), pair["verdict"]
    undecided = pair.get("undecided")
    upper = pair.get(f"{GOALS[pair['goal']].difference}_upper")
    upper = lead.value if upper is None else upper
    if lead.value + upper < 0:
        a, b, lead, upper = b, a, lead._replace(value=upper).scaled(-1), -lead.value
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
        ahead = Estimate.of(end, "vegas_ev")
        stops_early = not end["over"] and ahead.bounds[0] > end["vegas"] + 0.005
        sentences.append(say("review.left" if stops_early else "review.net", **end, ahead=ahead))
    return sentences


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


_VEGAS = ("vegas3", "vegas1")  # whose names do not say their passes


def conditions_of(answer: Answer, plotted: list[str], say: Language) -> list[str]:
    """Return sentences on the rules, the player, what it knows and the deal count."""
    return [
        *_of_rules(answer.rule_sets, plotted, say),
        *_of_players(replace(answer, axes=plotted).by_family(), say),
        *_of_sample(answer.table, plotted, say),
    ]


def which_vegas(answer: Answer, title: str, say: Language) -> str:
    """Return what a title must add to say which of the two Vegas games it is true of."""
    games = set(map(_vegas_game, answer.rule_sets))
    if len(games) != 1 or not (name := games.pop()) or say.rules(name) in title:
        return ""
    is_said = "vegas" in terms_in(title, say)
    return f" ({say.draw(Rules(name).draw).lower() if is_said else say.rules(name)})"


def _vegas_game(rules: Rules) -> str:
    is_one = rules.preset in _VEGAS and rules.passes == Rules(rules.preset).passes
    return rules.preset if is_one else ""


def _of_rules(rule_sets: set[Rules], plotted: list[str], say: Language) -> Iterator[str]:
    apart = [name for name in plotted if name in SETTINGS]
    shared = {say.rules(rules, apart=apart) for rules in rule_sets}
    games = {_vegas_game(rules) for rules in rule_sets if "passes" not in plotted}
    vegas = [say(f"page.{name}") for name in _VEGAS if name in games]
    named = [say.rules(name) for name in _VEGAS]
    if len(shared) == 1 and (words := shared.pop()) and not (vegas and words in named):
        yield f"{capitalized(words)}."
    yield from vegas
    unusual = {
        "page.retry": any(rules.retries for rules in rule_sets),
        "page.take_back": not all(rules.take_backs for rules in rule_sets),
        "page.jokers": any(rules.jokers for rules in rule_sets),
    }
    yield from (say(key) for key in unusual if unusual[key])


def _of_players(answer: Answer, say: Language) -> Iterator[str]:
    policies = set(map(str, answer.table.get_column("policy", default=[])))
    if policies == {"solver"} or answer.kind == "winnability":
        return
    if len(policies) == 1 and "deals" in answer.table.columns and "a" not in answer.axes:
        yield say("page.played_by", policy=name_of(min(policies), say.knowing({}, answer.players)))
    if sights := {rules.sight for rules in answer.rule_sets}:
        sees = "but_one" if "solver" in policies else "top" if sights == {"top"} else "packet"
        yield say(f"page.knows_{sees}")


def _of_sample(table: pl.DataFrame, plotted: list[str], say: Language) -> Iterator[str]:
    basis = "all_deals" if "share" in plotted and "all_deals" in table.columns else "deals"
    if counts := sorted(filter(None, table.get_column(basis, default=[]))):
        key = "page.deals" if counts[0] == counts[-1] else "page.deals_range"
        yield say(key, fewest=counts[0], deals=counts[-1])
    elif "reshuffles" in table.columns:
        yield say("page.reshuffles", count=table["reshuffles"].min())
