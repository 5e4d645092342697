"""The plans that `expert` and `search` choose among.

A plan is a card move, perhaps after one move that prepares it and the draws that reach its card.
Every plan turns a card, empties a column, plays a stock card or puts a card up, so games end.
"""

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import highest, lowest, only, size, without_lowest
from klondike_stats.engine.candidates import NO_SLOT, in_turn
from klondike_stats.engine.cards import ACES, CLUBS, DECK, JOKERS, UNSEEN, guests, hosts
from klondike_stats.engine.moves import (
    DRAW,
    FOUNDATION,
    NO_MOVE,
    WASTE,
    column_card_up,
    move_of,
    turn_stock,
)
from klondike_stats.engine.placing import natural_targets
from klondike_stats.engine.state import (
    MAX_COLUMNS,
    State,
    card_at,
    columns_holding,
    returnable,
    run_length,
)
from klondike_stats.policies.expert.network import KINDS
from klondike_stats.policies.expert.prices import (
    has_passes_to_spare,
    may_look_first,
    may_recycle,
    recycles_freely,
)
from klondike_stats.policies.expert.recall import Recall, before_a_look, reachable_indices, refresh
from klondike_stats.policies.expert.records import (
    DOLLARS,
    SCORE,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.tactics import (
    first_card_up,
    hosts_for_a_column,
    natural_move_from,
    parking_place,
    use_jokers,
    worth_a_take_back,
)

(
    COLUMN_UP,
    UNCOVER_AND_UP,
    STOCK_UP,
    MOVE_RUN,
    TAKE_BACK_FOR_RUN,
    STOCK_TO_COLUMN,
    TAKE_BACK_FOR_STOCK,
    USE_JOKER,
    TURN_STOCK,
    STOP,
) = range(KINDS)

_NO_INDEX = -1
_JOKER_MOVES_IN_A_ROW = 2


@hot_kernel
def obvious_move(state: State, settings: ExpertSettings, memory: ExpertMemory) -> int:
    """Return a move that needs no weighing: a first look through the stock, or a safe card up."""
    if memory.queue.refused == 0:
        memory.joker_moves = memory.joker_moves + 1 if memory.plan.kind == USE_JOKER else 0
    memory.plan.kind = STOP
    looks_first = state.recycles == 0 and may_look_first(state, settings)
    if state.stock and looks_first and in_turn(memory.queue, DRAW):
        return DRAW
    safe = state.tops & _safe_to_put_up(state)
    if safe and settings.forces_low_cards:
        return first_card_up(state, memory.queue, safe)
    return NO_MOVE


@hot_kernel
def _safe_to_put_up(state: State) -> int:
    """Return the cards that can go up and whose guests are all home, or are aces."""
    settled = (state.home_twice if state.rules.decks == 2 else state.home) | ACES
    return state.wanted & ~hosts(DECK & ~settled)


@kernel
def list_plans(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> int:
    """Fill `scratch.plans`, and return how many there are."""
    refresh(scratch.recall, state, state.unseen | memory.forgotten)
    scratch.count = 0
    if _add_stock_plans(state, settings, memory, scratch):
        return 1
    _add_cards_up(state, scratch)
    _add_run_moves(state, scratch)
    if state.rules.jokers and _may_use_a_joker(state, memory):
        move = use_jokers(state, scratch.first_only)
        if move:
            _add(scratch, USE_JOKER, NO_MOVE, move, _NO_INDEX)
    _add_turn_or_stop(state, settings, scratch)
    return scratch.count


@hot_kernel
def _may_use_a_joker(state: State, memory: ExpertMemory) -> bool:
    if memory.joker_moves and state.tops & state.wanted:  # a second move could cover it again
        return False
    return memory.joker_moves < _JOKER_MOVES_IN_A_ROW


@hot_kernel
def let_memory_fade(state: State, settings: ExpertSettings, memory: ExpertMemory) -> None:
    """Forget the stock cards that a limited memory cannot hold."""
    if settings.recalls < state.rules.stock_size:
        _forget_the_oldest(state, settings.recalls, memory)


@kernel
def _forget_the_oldest(state: State, recalls: int, memory: ExpertMemory) -> None:
    """Forget all but the waste's top card and the `recalls` cards seen last before it.

    The cards that the stock will show next are those seen longest ago.
    """
    top = only(highest(state.waste)) if state.waste else 0
    recycled = state.recycles != memory.last_recycles
    turned_since = memory.last_stock | state.waste if recycled else memory.last_stock & state.waste
    talon = state.stock | state.waste
    known = talon & ~state.unseen & ~top & (turned_since | ~memory.forgotten)
    while size(known) > recalls:
        known ^= only(lowest(known & state.stock or known))
    memory.forgotten = talon & ~(state.unseen | known | top)
    memory.last_stock, memory.last_recycles = state.stock, state.recycles


@hot_kernel
def _add(scratch: ExpertScratch, kind: int, preparation: int, move: int, index: int) -> None:
    plan = scratch.plans[scratch.count]
    plan.kind, plan.preparation, plan.move = kind, preparation, move
    plan.slot = NO_SLOT if index == _NO_INDEX else scratch.recall.slot[index]
    scratch.count += 1


@hot_kernel
def _add_stock_plans(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> bool:
    """Add the plans for stock cards. Return True if one is so safe that it is the only plan."""
    recall = scratch.recall
    this_pass, next_pass = _worth_drawing_to(state, settings, recall)
    # In draw 1, playing a card hides no other, so a safe card is as safe as on a column.
    free = state.rules.draw == 1 and settings.goal != SCORE
    safe = _safe_to_put_up(state) if free else 0
    safe &= DECK if has_passes_to_spare(state) else state.waste_top
    after_take_back = guests(returnable(state) & state.fitting) & ~state.fitting
    cards = recall.cards & (state.wanted | state.fitting | after_take_back | JOKERS)
    while cards:
        card = lowest(cards)
        cards = without_lowest(cards)
        indices = recall.indices[card] & this_pass or recall.indices[card] & next_pass
        if indices == 0:
            continue
        index, bit = lowest(indices), only(card)
        if bit & state.wanted:
            up = move_of(card, WASTE, FOUNDATION, 1)
            if bit & safe == 0:
                _add(scratch, STOCK_UP, NO_MOVE, up, index)
            elif in_turn(memory.queue, up):
                scratch.count = 0
                _add(scratch, STOCK_UP, NO_MOVE, up, index)
                return True
        if bit & (state.fitting | JOKERS):
            target = parking_place(state, WASTE) if bit & JOKERS else _best_target(state, card, -1)
            _add(scratch, STOCK_TO_COLUMN, NO_MOVE, move_of(card, WASTE, target, 1), index)
        elif bit & after_take_back & ~state.wanted:
            host = lowest(hosts(bit) & returnable(state) & state.fitting)
            target = _best_target(state, host, -1)
            back = move_of(host, FOUNDATION, target, 1)
            _add(scratch, TAKE_BACK_FOR_STOCK, back, move_of(card, WASTE, target, 1), index)
    return False


@hot_kernel
def _worth_drawing_to(state: State, settings: ExpertSettings, recall: Recall) -> tuple[int, int]:
    """Return the indices that a plan may draw to, in this pass and in the next.

    Where recycles are dear, a plan does not run past an unknown card, which may be a better one.
    """
    this_pass, next_pass = reachable_indices(recall, state.rules.draw)
    if recycles_freely(state, settings):
        return this_pass, next_pass
    if _draws_singly(state, settings):
        return only(recall.turned) >> 1, 0
    if recall.indices[UNSEEN] & this_pass or not may_recycle(state, settings):
        next_pass = 0
    return before_a_look(recall, this_pass), before_a_look(recall, next_pass)


@hot_kernel
def _draws_singly(state: State, settings: ExpertSettings) -> bool:
    return settings.draws_singly and not has_passes_to_spare(state)


@hot_kernel
def _add_cards_up(state: State, scratch: ExpertScratch) -> None:
    sources = columns_holding(state.top, state.wanted)
    while sources:
        _add(scratch, COLUMN_UP, NO_MOVE, column_card_up(state, lowest(sources)), _NO_INDEX)
        sources = without_lowest(sources)
    covered = state.face_up & state.wanted & hosts(state.fitting) & ~state.tops
    if covered:
        _add_uncoverings(state, scratch, covered)


@kernel
def _add_uncoverings(state: State, scratch: ExpertScratch, covered: int) -> None:
    for source in range(state.rules.columns):
        if state.run[source] & covered:
            for depth in range(state.face_down[source] + 1, state.height[source]):
                card = card_at(state, source, depth - 1)
                if only(card) & covered:
                    lift = natural_move_from(state, source, depth)
                    if lift:
                        up = move_of(card, source, FOUNDATION, 1)
                        _add(scratch, UNCOVER_AND_UP, lift, up, _NO_INDEX)


@hot_kernel
def _add_run_moves(state: State, scratch: ExpertScratch) -> None:
    helpers = returnable(state) & state.fitting
    sources = columns_holding(state.lead, state.fitting | guests(helpers))
    while sources:
        source = lowest(sources)
        sources = without_lowest(sources)
        card = lowest(state.lead[source])
        fits = only(card) & (
            state.fitting if state.face_down[source] else guests(hosts_for_a_column(state))
        )
        if not fits and not (
            only(card) & guests(helpers) and worth_a_take_back(state) & only(source)
        ):
            continue
        placed = card if fits else lowest(hosts(only(card)) & helpers)
        target = _best_target(state, placed, source)
        if target >= 0:
            back = NO_MOVE if fits else move_of(placed, FOUNDATION, target, 1)
            move = move_of(card, source, target, run_length(state, source))
            _add(scratch, MOVE_RUN if fits else TAKE_BACK_FOR_RUN, back, move, _NO_INDEX)


@hot_kernel
def _add_turn_or_stop(state: State, settings: ExpertSettings, scratch: ExpertScratch) -> None:
    others = scratch.count
    if _worth_turning(state, settings, scratch, others):
        _add(scratch, TURN_STOCK, NO_MOVE, turn_stock(state), _NO_INDEX)
    # Playing on can only help to win, but a take-back can cost dollars and a recycle points.
    may_stop = settings.goal == SCORE or (settings.goal == DOLLARS and scratch.count == others)
    if scratch.count == 0 or (may_stop and not (state.tops | state.waste_top) & state.wanted):
        _add(scratch, STOP, NO_MOVE, NO_MOVE, _NO_INDEX)


@hot_kernel
def _worth_turning(
    state: State, settings: ExpertSettings, scratch: ExpertScratch, others: int
) -> bool:
    if turn_stock(state) == NO_MOVE:
        return False
    if not _draws_singly(state, settings):  # it has a plan for each card that it knows
        this_pass, next_pass = reachable_indices(scratch.recall, state.rules.draw)
        in_reach = this_pass | next_pass if may_recycle(state, settings) else this_pass
        if not scratch.recall.indices[UNSEEN] & in_reach:
            return False
    # After a whole idle pass it takes any plan, and after a second there is none to take.
    idle = state.recycles - state.kept_recycles
    return bool(idle < 2 or (others == 0 and state.stock))


@hot_kernel
def _best_target(state: State, card: int, source: int) -> int:
    """Return the column for a card, or -1. Of two, cover the card that will go up later."""
    targets = natural_targets(state, card) & ~(only(source + 1) >> 1)
    left, right = lowest(targets | only(MAX_COLUMNS)), highest(targets)
    if right <= left:
        return right
    return (
        right
        if suit_height(state, state.top[right]) < suit_height(state, state.top[left])
        else left
    )


@hot_kernel
def suit_height(state: State, cards: int) -> int:
    """Return the height of the foundation of the lowest of these cards."""
    return size(state.home & CLUBS << (lowest(cards) & 3))
