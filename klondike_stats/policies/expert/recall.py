"""The remembered order of the stock and waste, and which cards drawing can reach.

The cards that are left are indexed in dealt order: first the waste, bottom to top, then the stock.
A draw brings every `draw`-th of them to the top, so cards are grouped by index modulo `draw`.
Playing a card moves all later ones into the group below, which changes what the next pass reaches.
"""

import numpy as np

from klondike_stats.compiled.declare import Array, Record, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, size, without_lowest
from klondike_stats.engine.cards import DECK, JOKERS, UNSEEN
from klondike_stats.engine.state import MAX_STOCK, State


class Recall(Record):
    as_of_slots: int
    as_of_unseen: int
    count: int
    turned: int  # how many of them are in the waste
    cards: int  # all that are known
    beat: int  # the indices 0, draw, 2 * draw and so on
    group: Array[int] = inline(np.int64, 25)  # the cards of each; group[draw] repeats group[0]
    # These three have two blank entries first, so that looking under a card needs no test.
    card: Array[int] = inline(np.int64, MAX_STOCK + 3)  # as a set, empty for an unseen card
    before: Array[int] = inline(np.int64, MAX_STOCK + 3)
    group_of: Array[int] = inline(np.int64, MAX_STOCK + 3)
    slot: Array[int] = inline(np.int64, MAX_STOCK)
    indices: Array[int] = inline(np.int64, 64)  # where each card is


_BLANKS = 2
_NO_CARD = 62


@hot_kernel
def refresh(recall: Recall, state: State, unknown: int) -> None:
    """Bring the recall up to date. `unknown` holds the slots that are unseen or forgotten."""
    slots = state.stock | state.waste
    if slots != recall.as_of_slots or unknown != recall.as_of_unseen:
        recall.as_of_slots, recall.as_of_unseen = slots, unknown
        _index_cards(recall, state)
    recall.turned = size(state.waste)


@hot_kernel
def invalidate(recall: Recall) -> None:
    """Mark the recall as stale, so that `refresh` rebuilds it."""
    recall.as_of_slots = -1


@kernel
def _index_cards(recall: Recall, state: State) -> None:
    draw, slots = state.rules.draw, recall.as_of_slots
    for card in range(64):
        recall.indices[card] = 0
    for group in range(25):
        recall.group[group] = 0
    index = group = cards = beat = 0
    while slots:
        slot = lowest(slots)
        card = (state.talon[slot] | -(recall.as_of_unseen >> slot & 1)) & UNSEEN
        known = only(card) & (DECK | JOKERS)
        recall.slot[index] = slot
        recall.indices[card] |= only(index)
        recall.card[index + _BLANKS] = known
        recall.before[index + _BLANKS] = cards
        recall.group_of[index + _BLANKS] = group
        recall.group[group] |= known
        cards |= known
        beat |= (group == 0) << index
        index, group = index + 1, 0 if group + 1 == draw else group + 1
        slots = without_lowest(slots)
    recall.group[draw] = recall.group[0]
    recall.card[index + _BLANKS], recall.before[index + _BLANKS] = 0, cards
    recall.count, recall.cards, recall.beat = index, cards, beat


@hot_kernel
def card_at_index(recall: Recall, index: int) -> int:
    """Return the card at an index as a set: empty if it is unseen, or just outside the talon."""
    return recall.card[index + _BLANKS]


@hot_kernel
def cards_before(recall: Recall, index: int) -> int:
    return recall.before[index + _BLANKS]


@hot_kernel
def reachable_indices(recall: Recall, draw: int) -> tuple[int, int]:
    """Return the indices that come on top in the rest of this pass, and those in the next."""
    everything = only(recall.count) - 1
    last = everything ^ everything >> 1
    this_pass = only(recall.turned) >> 1 | recall.beat << draw - 1 << recall.turned
    return this_pass & everything | last, recall.beat << draw - 1 & everything | last


@hot_kernel
def reach(recall: Recall, draw: int, top: int) -> tuple[int, int, int]:
    """Return three card sets that drawing reaches, with index `top` on top of the waste.

    They are the cards of this pass, those of the next, and those that a shift by one place would
    bring into the next.
    """
    last = card_at_index(recall, recall.count - 1)
    next_pass = recall.group[draw - 1] | last
    ahead = recall.group[recall.group_of[top + _BLANKS]] & ~cards_before(recall, top) | last
    return ahead if top >= 0 else next_pass, next_pass, recall.group[0]


@hot_kernel
def reach_after_playing(recall: Recall, draw: int, index: int) -> tuple[int, int, int]:
    """Return the sets of `reach` once the card at this index has been played."""
    earlier = cards_before(recall, index)
    later = recall.cards & ~earlier & ~card_at_index(recall, index)
    last = card_at_index(recall, recall.count - 1 - (index == recall.count - 1))
    ahead = recall.group[recall.group_of[index + _BLANKS]] & later
    return (
        card_at_index(recall, index - 1) | ahead | last,
        recall.group[draw - 1] & earlier | recall.group[0] & later | last,
        recall.group[0] & earlier | recall.group[1] & later,
    )


@hot_kernel
def reach_by_shifting(recall: Recall, playable: int, near: int) -> int:
    """Return roughly the cards that playing one or two of `playable` would bring within reach."""
    indices = only(recall.count)
    for _ in range(3):
        indices |= recall.indices[lowest(playable | only(_NO_CARD))]
        playable = without_lowest(playable)
    first, second = lowest(indices), lowest(without_lowest(indices) | only(recall.count))
    beneath = card_at_index(recall, first - 1) | card_at_index(recall, second - 1)
    return beneath | near & ~cards_before(recall, first) | ~cards_before(recall, second)


@hot_kernel
def before_a_look(recall: Recall, indices: int) -> int:
    """Return those of these indices that come before the first with an unknown card."""
    unknown = recall.indices[UNSEEN] & indices
    return indices & (unknown & -unknown) - 1
