"""What a player who remembers the stock can work out about it."""

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import highest, lowest, only, without_lowest
from klondike_stats.engine.candidates import NO_SLOT
from klondike_stats.engine.cards import DECK, JOKERS, next_up
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    RECYCLE,
    WASTE,
    card_of,
    source_of,
    target_of,
)
from klondike_stats.engine.placing import accepted
from klondike_stats.engine.state import UNLIMITED, State, after_draw


@hot_kernel
def reachable_slots(state: State) -> tuple[int, int]:
    """Return the slots that come on top of the waste in this pass, and those that do in the next.

    With limited passes a plan would spend them, so only the waste's top card counts.
    """
    on_top = only(highest(state.waste)) if state.waste else 0
    if state.rules.max_recycles != UNLIMITED:
        return on_top, 0
    this_pass = on_top | _packet_ends(state.stock, state.rules.draw)
    return this_pass, _packet_ends(state.stock | state.waste, state.rules.draw)


@hot_kernel
def _packet_ends(stock: int, draw: int) -> int:
    """Return the slots that come on top of the waste as this stock is drawn."""
    if draw == 1:
        return stock
    ends = 0
    while stock:
        rest = after_draw(stock, draw)
        ends |= only(highest(stock ^ rest))
        stock = rest
    return ends


@hot_kernel
def nearest_slot(state: State, reachable: tuple[int, int], cards: int) -> int:
    """Return the first slot that turning reaches and that is known to hold one of these cards."""
    for slots in reachable:
        known = slots & ~state.unseen
        while known:
            if only(state.talon[lowest(known)]) & cards:
                return lowest(known)
            known = without_lowest(known)
    return NO_SLOT


@hot_kernel
def plays_in_reach(state: State) -> int:
    """Return how many seen talon cards can be drawn to, within the passes, and then played."""
    may_recycle = state.recycles < state.rules.max_recycles
    return _plays(state, state.stock, state.waste, may_recycle, state.tops, state.wanted)


@hot_kernel
def plays_in_reach_after(state: State, move: int, uncovered: int) -> int:
    """Return `plays_in_reach` as it would be after a move.

    `uncovered` is the face-up card or the space that the move leaves on top of its column.
    """
    stock, waste, source, target = state.stock, state.waste, source_of(move), target_of(move)
    if move in (DRAW, RECYCLE):
        stock = after_draw(stock, state.rules.draw) if move == DRAW else waste
        waste = (state.stock | state.waste) ^ stock
    elif source == WASTE:
        waste ^= only(highest(waste))
    tops, card = uncovered, only(card_of(move))
    for column in range(state.rules.columns):
        tops |= 0 if column in (source, target) else state.top[column]
    if target < WASTE:
        tops |= state.top[source] if source < WASTE else card
    may_recycle = state.recycles + (move == RECYCLE) < state.rules.max_recycles
    return _plays(state, stock, waste, may_recycle, tops, _wanted_after(state, move))


@hot_kernel
def _wanted_after(state: State, move: int) -> int:
    card, home, twice = only(card_of(move)), state.home, state.home_twice
    if target_of(move) == FOUNDATION:
        home, twice = home | card, twice | home & card
    elif source_of(move) == FOUNDATION:
        home, twice = home & ~(card & ~twice), twice & ~card
    return next_up(home) | (next_up(twice) if state.rules.decks == 2 else 0)


@kernel
def _plays(state: State, stock: int, waste: int, may_recycle: bool, tops: int, wanted: int) -> int:
    slots = (only(highest(waste)) if waste else 0) | _packet_ends(stock, state.rules.draw)
    slots |= _packet_ends(stock | waste, state.rules.draw) if may_recycle else 0
    playable = (DECK if tops & JOKERS else accepted(state.rules, tops)) | wanted | JOKERS
    known, count = slots & ~state.unseen, 0
    while known:
        count += only(state.talon[lowest(known)]) & playable != 0
        known = without_lowest(known)
    return count
