"""The fixed map from a seed and a deal number to cards, and reshuffles of the unseen ones.

A reshuffle, or determinization, fills in the cards that a fair player has not seen. It works from
the state alone, so it cannot leak the real deal.
"""

import numpy as np

from klondike_stats.compiled.declare import Array, Record, entry_point, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, without_lowest
from klondike_stats.engine.cards import FIRST_JOKER
from klondike_stats.engine.rng import FOR_CARDS, FOR_POLICY, Stream, random_below, start_stream
from klondike_stats.engine.state import LARGEST_DEAL, Cards, State, card_at, dealt_before


@entry_point
def shuffle(ordered: Cards, seed: int, start: int, deals: Cards, stream: Stream) -> None:
    """Fill each row of `deals` with a numbered deal, by the inside-out Fisher-Yates shuffle."""
    for row in range(len(deals)):
        start_stream(stream, FOR_CARDS, seed, start + row)
        for place in range(len(ordered)):
            other = random_below(stream, place + 1)
            deals[row, place] = deals[row, other]
            deals[row, other] = ordered[place]


class Determinization(Record):
    count: int
    places: Array[int] = inline(np.int64, LARGEST_DEAL)  # those of the deal that are unseen
    copies: Array[int] = inline(np.int8, 64)
    deal: Cards = inline(np.int8, LARGEST_DEAL)  # the engine reads only the unseen places


@entry_point
def determinize(
    state: State,
    policy_seed: int,
    start: int,
    deals: Cards,
    sample: Determinization,
    stream: Stream,
) -> None:
    """Fill each row of `deals` with a reshuffle of the unseen cards."""
    start_stream(stream, FOR_POLICY, policy_seed, start)
    gather_unseen(sample, state)
    for row in range(len(deals)):
        reshuffle(sample, stream)
        for place in range(deals.shape[1]):
            deals[row, place] = sample.deal[place]


@kernel
def gather_unseen(sample: Determinization, state: State) -> None:
    """List the unseen places, and fill them with the unseen cards in sorted order."""
    sample.count = 0
    for column in range(state.rules.columns):
        for depth in range(state.face_down[column]):
            _add_place(sample, state.dealt_at[column] + depth)
    slots = state.unseen
    while slots:
        _add_place(sample, dealt_before(state.rules.columns) + lowest(slots))
        slots = without_lowest(slots)
    _count_unseen_copies(sample, state)
    filled = 0
    for card in range(FIRST_JOKER + 2):
        for _ in range(sample.copies[card]):
            sample.deal[sample.places[filled]] = card
            filled += 1


@kernel
def keep_in_place(sample: Determinization, seen: Cards) -> None:
    """Fix the cards that an earlier attempt showed in their places, and out of the reshuffles."""
    for index in range(sample.count - 1, -1, -1):
        place = sample.places[index]
        if seen[place]:
            other = 0
            while sample.deal[sample.places[other]] != seen[place] - 1:
                other += 1
            sample.deal[sample.places[other]] = sample.deal[place]
            sample.deal[place] = seen[place] - 1
            sample.count -= 1
            sample.places[index] = sample.places[sample.count]


@hot_kernel
def reshuffle(sample: Determinization, stream: Stream) -> None:
    """Shuffle the unseen cards among the unseen places, uniformly."""
    for index in range(1, sample.count):
        here, there = sample.places[index], sample.places[random_below(stream, index + 1)]
        sample.deal[here], sample.deal[there] = sample.deal[there], sample.deal[here]


@hot_kernel
def _add_place(sample: Determinization, place: int) -> None:
    sample.places[sample.count] = place
    sample.count += 1


@hot_kernel
def _count_unseen_copies(sample: Determinization, state: State) -> None:
    for card in range(64):
        dealt = state.rules.decks if card < 52 else 0 <= card - FIRST_JOKER < state.rules.jokers
        sample.copies[card] = dealt - (state.home >> card & 1) - (state.home_twice >> card & 1)
    for column in range(state.rules.columns):
        for depth in range(state.face_down[column], state.height[column]):
            sample.copies[card_at(state, column, depth)] -= 1
    slots = (state.stock | state.waste) & ~state.unseen
    while slots:
        sample.copies[state.talon[lowest(slots)]] -= 1
        slots = without_lowest(slots)
