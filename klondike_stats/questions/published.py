"""The published share of deals that can be won, which spares the solver where it applies.

Every win is on a winnable deal, so the win rate on those is the rate on all deals over this share.
"""

from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules
from klondike_stats.runs.verdicts import bare_game
from klondike_stats.stats.intervals import Estimate, Row, ratio_of, z_score

SOURCE = "Blake, Gent 2026"
CREDIT = {"seed": None, "source": SOURCE, "cited": True}  # for a row that is wholly theirs

# From "The Winnability of Klondike Solitaire and Many Other Patience Games", arXiv 1906.12314: the
# percentage and its 95% margin on a million deals, by the draw and whether cards may be taken back.
_PERCENTAGES = {
    Rules(draw=draw, take_backs=take_backs): figures
    for draw, with_them, without in (
        (1, (90.480, 0.116), (90.204, 0.093)),
        (2, (88.620, 0.135), (88.289, 0.112)),
        (3, (81.945, 0.084), (81.524, 0.089)),
        (4, (69.337, 0.098), (68.723, 0.095)),
        (5, (53.434, 0.099), (52.638, 0.099)),
    )
    for take_backs, figures in ((True, with_them), (False, without))
}


def is_published(rules: Rules) -> bool:
    return bare_game(rules) in _PERCENTAGES


def winnable_share(rules: Rules, confidence: float) -> Estimate:
    """Return the share of deals that can be won with every card known."""
    if not is_published(rules):
        raise InputError(
            f"No share of winnable deals is published for {rules}, only for draws of 1 to 5 with "
            "unlimited passes and the usual pack and columns. Leave out `published`, to solve them."
        )
    share, margin = _PERCENTAGES[bare_game(rules)]
    margin *= z_score(confidence) / z_score(0.95)
    return Estimate(*(round(each / 100, 7) for each in (share, share - margin, share + margin)))


def on_winnable_deals(on_all: Row, rules: Rules, confidence: float) -> Row:
    """Return a player's win rate on winnable deals, from its row on all deals."""
    share = winnable_share(rules, confidence)
    rate = ratio_of(Estimate.of(on_all, "win_rate"), share)
    rate = Estimate(*(min(each, 1.0) for each in (rate.value, *rate.bounds)))  # of a lucky sample
    row = {"deals": on_all["deals"], "source": SOURCE} | share.named("winnable_share")
    return row | rate.named("win_rate")
