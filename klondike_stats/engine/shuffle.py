"""The fixed map from a seed and a deal number to cards, and reshuffles of the unseen ones."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from klondike_stats.compiled import entry_point
from klondike_stats.engine.stream import FOR_CARDS, Stream, random_below, start_stream

# A deal's cards: each column from its buried card up, then the stock, first turned first.
# A batch of deals has one such row a deal.
Cards: TypeAlias = NDArray[np.int8]


@entry_point
def shuffle(ordered: Cards, seed: int, start: int, deals: Cards, stream: Stream) -> None:
    """Fill each row of `deals` with a numbered deal, by the inside-out Fisher-Yates shuffle."""
    for row in range(len(deals)):
        start_stream(stream, FOR_CARDS, seed, start + row)
        for place in range(len(ordered)):
            other = random_below(stream, place + 1)
            deals[row, place] = deals[row, other]
            deals[row, other] = ordered[place]
