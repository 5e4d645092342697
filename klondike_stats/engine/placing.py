"""What may go where in the columns. A house rule about that changes this file alone."""

from klondike_stats.compiled.declare import hot_kernel
from klondike_stats.engine.bits import only
from klondike_stats.engine.cards import ACES, DECK, FIRST_JOKER, JOKERS, guests, hosts
from klondike_stats.engine.state import Rulebook, State, columns_holding

SPACE = 1 << 52  # what an empty column has on top. It is no card, and nothing is a guest of it


@hot_kernel
def accepted(rules: Rulebook, tops: int) -> int:
    """Return the cards that columns with these tops take, jokers aside."""
    return guests(tops) | (rules.fills_space if tops & SPACE else 0)


@hot_kernel
def placeable(state: State) -> int:
    """Return the cards that some column takes, with the help of a joker or without."""
    return (DECK if state.tops & JOKERS else state.fitting) | JOKERS


@hot_kernel
def legal_targets(state: State, card: int) -> int:
    """Return the columns that take this card."""
    if card >= FIRST_JOKER:
        return only(state.rules.columns) - 1
    return columns_holding(state.top, hosts(only(card)) | _space_for(state, card) | JOKERS)


@hot_kernel
def natural_targets(state: State, card: int) -> int:
    """Return the columns topped by a card's hosts or, if there are none, the spaces it may fill."""
    on_top = hosts(only(card)) & state.tops
    return columns_holding(state.top, on_top if on_top else _space_for(state, card))


@hot_kernel
def spaces(state: State) -> int:
    """Return the empty columns."""
    return columns_holding(state.top, SPACE)


@hot_kernel
def can_lift(state: State, column: int, depth: int) -> bool:
    """Return whether the face-up cards from this depth up may go to another column."""
    return not state.rules.whole_runs or depth == state.face_down[column]


@hot_kernel
def has_free_spaces(rules: Rulebook) -> bool:
    """Return whether any card may fill a space, so that a move into one can be undone."""
    return rules.fills_space & ACES != 0


@hot_kernel
def _space_for(state: State, card: int) -> int:
    return SPACE if only(card) & state.rules.fills_space else 0
