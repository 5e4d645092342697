"""What can be said of a deal before the first move."""

from typing import Any

import numpy as np

from klondike_stats.engine.cards import FIRST_JOKER
from klondike_stats.engine.shuffle import Cards
from klondike_stats.game.rules import Rules


def opening_traits(deals: Cards, rules: Rules) -> dict[str, Any]:
    """For each deal, the face-down aces, and the face-up cards that can move at once."""
    last_of_each = np.cumsum(np.arange(1, rules.columns + 1)) - 1
    tableau, tops = deals[:, : last_of_each[-1] + 1], deals[:, last_of_each]
    card, host = tops[:, :, None], tops[:, None, :]
    fits = ((card >> 2) + 1 == host >> 2) & ((card ^ host) & 1 == 1)
    fits |= (card >= FIRST_JOKER) | (host >= FIRST_JOKER)
    return {
        "buried_aces": (tableau < 4).sum(axis=1) - (tops < 4).sum(axis=1),
        "opening_moves": (fits.any(axis=2) | (tops < 4)).sum(axis=1),
    }
