"""Sentences that both the terminal and the reports use."""

from klondike_stats.analysis.intervals import Row
from klondike_stats.analysis.paired import NEGLIGIBLE, worth_of
from klondike_stats.game.goals import GOALS
from klondike_stats.texts.language import Language


def conclusion(pair: Row, say: Language, a: str, b: str) -> str:
    """A contrast's verdict, and what would settle it if it is open. `a` and `b` name its sides."""
    (lead, kind), verdict = worth_of(pair), pair["verdict"]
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
