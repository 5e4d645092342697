"""Sentences that both the terminal and the reports use."""

from klondike_stats.analysis.highlights import lead_in
from klondike_stats.analysis.intervals import Row
from klondike_stats.texts.language import Language
from klondike_stats.texts.players import name_of


def conclusion(pair: Row, say: Language, plain_names: bool = False) -> str:
    """Whether a difference in win rate is established and, if not, what would settle it."""
    better, worse, lead = lead_in(pair)
    if plain_names:
        better, worse = name_of(better, say), name_of(worse, say)
    if pair["established"]:
        key = "established"
    elif pair["deals_needed"]:
        key = "open"
    else:
        key = "level" if pair["only_a"] else "alike"
    values = {"better": better, "worse": worse, "lead": lead, "needed": pair["deals_needed"]}
    return say(f"comparison.{key}", deals=pair["deals"], **values)
