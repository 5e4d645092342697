"""The solver's lines: turning its path into moves on a real layout, and removing detours.

To find a detour, `tidy` leaves a move out and plays the rest as nearly as it can: each card goes
where it went if it still can, and the stock is turned only as far as needed. If as many cards go up
in fewer moves, the move was a detour. Every move is checked, so the result is always legal.
"""

from klondike_stats.compiled import entry_point, kernel
from klondike_stats.engine.bits import lowest, only, without_lowest
from klondike_stats.engine.cardsets import guests
from klondike_stats.engine.legal import Moves, turn_stock
from klondike_stats.engine.moves import FOUNDATION, NO_MOVE, WASTE, move_of
from klondike_stats.engine.placing import has_free_spaces, natural_targets
from klondike_stats.engine.play import play_into_line
from klondike_stats.engine.shuffle import Cards
from klondike_stats.engine.state import State, card_at, columns_holding
from klondike_stats.solver.node import UP
from klondike_stats.solver.pruning import safe_cards
from klondike_stats.solver.search import Search


@entry_point
def path_to_moves(search: Search, state: State, deal: Cards, line: Moves) -> int:
    """Write the moves of the path that a search kept, and return how many there are."""
    for step in range(search.steps):
        if step:
            _move_card(state, deal, line, search.path[step, 0])
        settled = search.path[step, 1] & ~state.home
        while settled:
            safe = settled & safe_cards(state.home, search.levels[0].problem)
            settled ^= _settle_one(state, deal, line, safe)
    return state.moves


@kernel
def _settle_one(state: State, deal: Cards, line: Moves, cards: int) -> int:
    """Put up the same one of these cards as `settle` did, and return it as a set."""
    ready = cards & state.wanted
    while without_lowest(ready) and not _can_reach(state, deal, lowest(ready)):
        ready = without_lowest(ready)
    _move_card(state, deal, line, lowest(ready) | UP)
    return only(lowest(ready))


@kernel
def _can_reach(state: State, deal: Cards, card: int) -> bool:
    """Return whether a card is in the talon, or is face up and can be uncovered."""
    if only(card) & state.face_up:
        source = lowest(columns_holding(state.run, only(card)))
        cover = depth_of(state, source, card) + 1
        if cover == state.height[source] or natural_targets(state, card_at(state, source, cover)):
            return True
        return has_free_spaces(state.rules) and _freeing_move(state) != NO_MOVE
    return talon_holds(state, deal, card)


@kernel
def talon_holds(state: State, deal: Cards, card: int) -> bool:
    slots = state.stock | state.waste
    while slots:
        slot = lowest(slots)
        unseen = deal[len(deal) - state.rules.stock_size + slot]
        if card == (unseen if state.unseen & only(slot) else state.talon[slot]):
            return True
        slots = without_lowest(slots)
    return False


@kernel
def _move_card(state: State, deal: Cards, line: Moves, move: int) -> None:
    card = move & ~UP
    if move & UP and only(card) & state.face_up & ~state.tops:  # its cover moves off first
        source = lowest(columns_holding(state.run, only(card)))
        _move_card_itself(
            state, deal, line, card_at(state, source, depth_of(state, source, card) + 1)
        )
    _move_card_itself(state, deal, line, move)


@kernel
def _move_card_itself(state: State, deal: Cards, line: Moves, move: int) -> None:
    card = move & ~UP
    if not move & UP and not natural_targets(state, card):
        play_into_line(state, deal, line, _freeing_move(state))
    source, count = FOUNDATION if only(card) & state.home else WASTE, 1
    if only(card) & state.face_up:
        source = lowest(columns_holding(state.run, only(card)))
        count = state.height[source] - depth_of(state, source, card)
    while source == WASTE and state.waste_top != only(card) and state.moves < len(line) - 1:
        play_into_line(state, deal, line, turn_stock(state))
    target = FOUNDATION if move & UP else _first_target(state, card)
    play_into_line(state, deal, line, move_of(card, source, target, count))


@kernel
def _freeing_move(state: State) -> int:
    """Return a move of a whole column onto a host, to make a space that the search counted on."""
    for column in range(state.rules.columns):
        if state.face_down[column] == 0 and state.lead[column] & guests(state.tops):
            card = card_at(state, column, 0)
            return move_of(card, column, _first_target(state, card), state.height[column])
    return NO_MOVE


@kernel
def _first_target(state: State, card: int) -> int:
    return lowest(natural_targets(state, card))


@kernel
def depth_of(state: State, column: int, card: int) -> int:
    depth = state.height[column] - 1
    while card_at(state, column, depth) != card:
        depth -= 1
    return depth
