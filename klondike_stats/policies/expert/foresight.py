"""Lookahead: a search over the known cards for a line of plans that turns one card, then another.

The network judges one plan at a time, so it can spend the stock card that a later play needs. Here
lines are tried best-first, in order of their regret: how far their logits fall short of the
network's favourites. A card that a line shows is taken to be a blank, of no use at all.

When it plays for points, a line is worth less by the price of each of its recycles and take-backs.
"""

import numpy as np

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import highest, lowest, only, size, without_lowest
from klondike_stats.engine.candidates import NO_SLOT, Plan, copy_plan
from klondike_stats.engine.cards import DECK, UNSEEN, hosts
from klondike_stats.engine.moves import count_of
from klondike_stats.engine.placing import SPACE, accepted
from klondike_stats.engine.play import play_move
from klondike_stats.engine.rng import scramble
from klondike_stats.engine.state import (
    LARGEST_DEAL,
    State,
    card_at,
    columns_holding,
    is_won,
    returnable,
)
from klondike_stats.policies.expert.logits import EXCLUDED, favourite, weigh_plans
from klondike_stats.policies.expert.plans import STOP, TURN_STOCK, list_plans, obvious_move
from klondike_stats.policies.expert.prices import plan_price, recycle_price, recycles_freely
from klondike_stats.policies.expert.recall import Recall, invalidate
from klondike_stats.policies.expert.records import (
    DOLLARS,
    MAX_FORKS,
    NO_FORK,
    SCORE,
    WAYS,
    WINS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
    Foresight,
)

_TURN_WORTH = 128  # a turned card's worth, in cards home: more than any number of them
_TURN_WORTH_IN_POINTS = 40  # the same when it plays for points, where a line can cost more
_EXHAUSTED = 1 << 20  # the regret of a fork with no plan left to try


@hot_kernel
def foreseen_plan(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> int:
    """Return the index of the plan to play next, among those just listed.

    The search is rerun only when a new card shows, one is forgotten, or the line is overruled.
    """
    tree = scratch.foresight
    while tree.at != NO_FORK and state.moves > tree.forks[tree.at].states[0].moves:
        tree.at = tree.forks[tree.at].next
    if tree.at == NO_FORK or not _was_foreseen(state, settings, memory, tree):
        _think_ahead(state, settings, memory, scratch)
        list_plans(state, settings, memory, scratch)  # in place of those of the last fork
    fork = tree.forks[tree.at]
    return min(fork.places[fork.chosen], scratch.count - 1)


@hot_kernel
def _was_foreseen(
    state: State, settings: ExpertSettings, memory: ExpertMemory, tree: Foresight
) -> bool:
    """Return whether the game is still on the line that the last search chose."""
    knows_the_same = state.unseen == tree.forks[0].states[0].unseen
    knows_the_same &= memory.forgotten == tree.memory.forgotten
    on_time = state.moves == tree.forks[tree.at].states[0].moves
    return knows_the_same and on_time and bool(position_key(state, settings) == tree.keys[tree.at])


@kernel
def _think_ahead(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> None:
    """Search, and mark the line of least regret among those that are worth most."""
    tree, target = scratch.foresight, _target_worth(state, settings, scratch.recall)
    _start_search(tree, state, settings, memory)
    _add_fork(settings, scratch, NO_FORK, 0, 0, 0)
    at, most = 0, -1
    while tree.count <= settings.foresight and most < target:
        at = _least_regret(tree) if tree.regrets[at] else at
        fork, regret = tree.forks[at], tree.regrets[at]
        if regret == _EXHAUSTED:
            break
        way, fork.tried = fork.tried, fork.tried + 1
        tree.regrets[at] = fork.regrets[fork.tried]
        plan, before = fork.plans[way], fork.states[0]
        tree.forks[tree.count].states[0] = before
        after = tree.forks[tree.count].states[0]
        _play_plan(after, settings, tree, plan)
        paid = fork.paid + plan_price(before, settings, plan, after.recycles > before.recycles)
        worth = _worth(state, after, settings, plan, regret, paid)
        if worth > most:
            most = worth
            _mark_line(tree, at, way)
        if plan.kind == STOP or _shows_unknown(after) or most >= target - paid:
            continue
        if (
            _is_new(tree, after, settings) or plan.kind == TURN_STOCK
        ):  # which need not change the key
            _add_fork(settings, scratch, at, way, regret, paid)
            at = tree.count - 1
    if tree.count > 1:
        invalidate(scratch.recall)  # which now holds blanks


@hot_kernel
def _target_worth(state: State, settings: ExpertSettings, recall: Recall) -> int:
    """Return the worth at which the search stops.

    A turned card is a blank that blocks its column, so each turn needs another column.
    """
    turns = min(_columns_in_hope(state, recall.cards), settings.turns)
    if turns or recall.indices[UNSEEN] or not state.cards_face_down:
        return max(turns, 1) * _turn_worth(settings)
    return 0 if settings.goal == WINS else _turn_worth(settings)  # only the ending is left to find


@kernel
def _columns_in_hope(state: State, talon: int) -> int:
    """Return how many columns could turn a card, if every known stock card were in reach.

    No card is used up here, so a search can hardly do better, and need not try to.
    """
    bare = 0  # the cards that lie on the table
    for column in range(state.rules.columns):
        if state.height[column] and not state.face_down[column]:
            bare |= only(card_at(state, column, 0))
    tops, up, loose = (
        DECK | SPACE if state.rules.jokers else state.tops,
        0,
        talon | returnable(state),
    )
    while True:
        fitting = accepted(state.rules, tops)
        going_up = (state.wanted | up << 4) & (talon | tops | state.face_up & hosts(fitting))
        uncovered = state.face_up & hosts(going_up & state.face_up & ~state.leads)
        space = SPACE if bare & (going_up | fitting & state.leads) else 0
        more = tops | fitting & loose | uncovered | space
        if more == tops and going_up == up:
            break
        tops, up = more, going_up
    return size(columns_holding(state.lead, (fitting | up) & ~bare))


@hot_kernel
def _turn_worth(settings: ExpertSettings) -> int:
    return _TURN_WORTH_IN_POINTS * settings.card_points if settings.goal == SCORE else _TURN_WORTH


@hot_kernel
def _shows_unknown(state: State) -> bool:
    return state.waste_top == only(UNSEEN)


@hot_kernel
def _worth(
    start: State, state: State, settings: ExpertSettings, plan: Plan, regret: int, paid: int
) -> int:
    """Return the worth of a line that ends with this plan, or -1 if it cannot end there.

    An unknown stock card may change everything, so the network's own way to one is followed. Any
    other way to one counts as a turn.
    """
    if _shows_unknown(state) and regret == 0:
        return settings.turns * _turn_worth(settings)
    turns = max(start.cards_face_down - state.cards_face_down, int(_shows_unknown(state)))
    if is_won(state) or turns:
        return (settings.turns if is_won(state) else turns) * _turn_worth(settings) - paid
    if plan.kind != STOP:
        return -1
    if settings.goal == SCORE:
        return state.kept_score - start.kept_score
    return state.cards_home if settings.goal == DOLLARS else 0


@hot_kernel
def _start_search(
    tree: Foresight, state: State, settings: ExpertSettings, memory: ExpertMemory
) -> None:
    """Start a search from this state, with the forgotten cards blanked out."""
    tree.forks[0].states[0] = state
    tree.count, tree.at, tree.keys[0] = 0, 0, position_key(state, settings)
    tree.memory.joker_moves = memory.joker_moves
    slots = tree.memory.forgotten = memory.forgotten
    while slots:
        tree.forks[0].states[0].talon[lowest(slots)] = UNSEEN
        slots = without_lowest(slots)
    for place in range(LARGEST_DEAL):
        tree.blanks[place] = UNSEEN


@kernel
def _add_fork(
    settings: ExpertSettings, scratch: ExpertScratch, parent: int, way: int, regret: int, paid: int
) -> None:
    """Add the fork whose state is already written, with its best plans in order."""
    tree = scratch.foresight
    fork = tree.forks[tree.count]
    fork.parent, fork.way, fork.tried, fork.chosen, fork.next = parent, way, 0, 0, NO_FORK
    fork.paid = paid
    if parent != NO_FORK and tree.forks[parent].chosen == way:
        tree.forks[parent].next = tree.count
    tree.regrets[tree.count], tree.count = regret, tree.count + 1
    count = list_plans(fork.states[0], settings, tree.memory, scratch)
    most = scratch.logits[weigh_plans(fork.states[0], settings, scratch) if count > 1 else 0]
    for nth in range(min(count, WAYS)):
        best = fork.places[nth] = favourite(scratch)
        copy_plan(fork.plans[nth], scratch.plans[best])
        fork.regrets[nth] = min(regret + most - scratch.logits[best] + nth, _EXHAUSTED)
        scratch.logits[best] = EXCLUDED
    fork.regrets[min(count, WAYS)] = _EXHAUSTED


@hot_kernel
def _least_regret(tree: Foresight) -> int:
    """Return the fork whose next plan has the least regret.

    Regret and index are packed into one word, so that the loop compiles to vector instructions.
    """
    least = np.int32(_EXHAUSTED * MAX_FORKS)
    for index in range(tree.count):
        least = min(least, np.int32(tree.regrets[np.uint64(index)] * MAX_FORKS + index))
    return int(least) & MAX_FORKS - 1


@hot_kernel
def _mark_line(tree: Foresight, at: int, way: int) -> None:
    """Mark as chosen the line that ends with this plan of this fork."""
    following = NO_FORK
    while at != NO_FORK:
        fork = tree.forks[at]
        fork.chosen, fork.next = way, following
        following, at, way = at, fork.parent, fork.way


@hot_kernel
def _is_new(tree: Foresight, state: State, settings: ExpertSettings) -> bool:
    """Record the next fork's key, and return whether no earlier fork has it."""
    key, known = position_key(state, settings), False
    tree.keys[tree.count] = key
    for index in range(tree.count):
        known |= bool(tree.keys[np.uint64(index)] == key)
    return not known


@hot_kernel
def position_key(state: State, settings: ExpertSettings) -> np.uint64:
    """Return a hash of a position.

    Where recycles are free, all places in the stock that a fresh pass stops at count as the same.
    """
    turned = size(state.waste)
    place = state.recycles << 6 | turned
    if recycles_freely(state, settings):
        place = turned if state.stock and turned % state.rules.draw else 0
    piles = scramble(state.stock | state.waste) + np.uint64(state.face_up)
    columns = state.leads + 3 * state.tops
    return scramble(piles) + scramble(columns) + scramble(state.home << 11 ^ place)


@hot_kernel
def _play_plan(state: State, settings: ExpertSettings, tree: Foresight, plan: Plan) -> None:
    """Play a plan, and then put up any safe cards."""
    if plan.slot != NO_SLOT and plan.slot != highest(state.waste):
        _turn_to(state, settings, plan.slot)
    tree.memory.plan.kind = plan.kind
    move, then = (plan.preparation, plan.move) if plan.preparation else (plan.move, 0)
    while move:
        play_move(state, tree.blanks, move)
        move, then = then or obvious_move(state, settings, tree.memory), 0
        if count_of(move) == 0:
            return


@hot_kernel
def _turn_to(state: State, settings: ExpertSettings, slot: int) -> None:
    """Draw up to a slot in one go, without showing the cards that are passed."""
    talon, draw = state.stock | state.waste, state.rules.draw
    waste = talon & only(slot + 1) - 1
    drawn = size(waste & state.stock)
    if drawn == 0 or (drawn % draw and waste != talon):  # it comes on top in the next pass
        state.moves += (size(state.stock) + draw - 1) // draw + 1
        state.score -= recycle_price(state, settings)
        state.recycles, drawn = state.recycles + 1, size(waste)
    state.moves += (drawn + draw - 1) // draw
    state.stock, state.waste = talon ^ waste, waste
