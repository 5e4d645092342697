"""Lookahead: a search over the known cards for a line of plans that turns one card, then another.

The network judges one plan at a time, so it can spend the stock card that a later play needs. Here
lines are tried best-first, in order of their regret: how far their logits fall short of the
network's favourites. A card that a line shows is taken to be a blank, of no use at all.
"""

import numpy as np

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import highest, lowest, only, size, without_lowest
from klondike_stats.engine.candidates import NO_SLOT, Plan, copy_plan
from klondike_stats.engine.cards import UNSEEN
from klondike_stats.engine.moves import count_of
from klondike_stats.engine.play import play_move
from klondike_stats.engine.rng import scramble
from klondike_stats.engine.state import LARGEST_DEAL, State, is_won
from klondike_stats.policies.expert.logits import EXCLUDED, favourite, weigh_plans
from klondike_stats.policies.expert.plans import STOP, TURN_STOCK, list_plans, obvious_move
from klondike_stats.policies.expert.recall import has_passes_to_spare, invalidate
from klondike_stats.policies.expert.records import (
    DOLLARS,
    MAX_FORKS,
    NO_FORK,
    WAYS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
    Foresight,
)

_TURN_WORTH = 128  # the worth of a turned card: more than any number of cards home
_EXHAUSTED = 1 << 20  # the regret of a fork with no plan left to try


@hot_kernel
def foreseen_plan(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> int:
    """Return the index of the plan to play next.

    The search is rerun only when a new card shows, one is forgotten, or the line is overruled.
    """
    tree = scratch.foresight
    if tree.at != NO_FORK and state.moves > tree.forks[tree.at].states[0].moves:
        tree.at = tree.forks[tree.at].next
    if tree.at == NO_FORK or not _was_foreseen(state, memory, tree):
        _think_ahead(state, settings, memory, scratch)
    fork = tree.forks[tree.at]
    return fork.places[fork.chosen]


@hot_kernel
def _was_foreseen(state: State, memory: ExpertMemory, tree: Foresight) -> bool:
    """Return whether the game is still on the line that the last search chose."""
    knows_the_same = state.unseen == tree.forks[0].states[0].unseen
    knows_the_same &= memory.forgotten == tree.memory.forgotten
    on_time = state.moves == tree.forks[tree.at].states[0].moves
    return knows_the_same and on_time and bool(_key(state) == tree.keys[tree.at])


@kernel
def _think_ahead(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> None:
    """Search, and mark the line of least regret among those that get furthest."""
    tree, target = scratch.foresight, _target_worth(state, settings)
    _start_search(tree, state, memory)
    _add_fork(settings, scratch, NO_FORK, 0, 0)
    at, most = 0, -1
    while tree.count <= settings.foresight and most < target:
        at = _least_regret(tree) if tree.regrets[at] else at
        fork, regret = tree.forks[at], tree.regrets[at]
        if regret == _EXHAUSTED:
            break
        way, fork.tried = fork.tried, fork.tried + 1
        tree.regrets[at] = fork.regrets[fork.tried]
        plan = fork.plans[way]
        tree.forks[tree.count].states[0] = fork.states[0]
        after = tree.forks[tree.count].states[0]
        _play_plan(after, settings, tree, plan)
        worth = _worth(state, after, settings, plan, regret)
        if worth > most:
            most = worth
            _mark_line(tree, at, way)
        if plan.kind == STOP or most >= target:
            continue
        if _is_new(tree, after) or plan.kind == TURN_STOCK:  # which need not change the key
            _add_fork(settings, scratch, at, way, regret)
            at = tree.count - 1
    invalidate(scratch.recall)  # which now holds blanks


@hot_kernel
def _target_worth(state: State, settings: ExpertSettings) -> int:
    """Return the worth at which the search stops.

    A turned card is a blank that blocks its column, so each turn needs another column.
    """
    covered = 0
    for column in range(state.rules.columns):
        covered += state.face_down[column] > 0
    return max(1, min(covered, settings.turns)) * _TURN_WORTH


@hot_kernel
def _worth(start: State, state: State, settings: ExpertSettings, plan: Plan, regret: int) -> int:
    """Return the worth of a line that ends with this plan, or -1 if it cannot end there.

    An unknown stock card may change everything, so the network's own way to one is followed. Any
    other way to one counts as a turn.
    """
    looks = state.waste_top == only(UNSEEN)
    if is_won(state) or (looks and regret == 0):
        return settings.turns * _TURN_WORTH
    turns = max(start.cards_face_down - state.cards_face_down, int(looks))
    if turns:
        return turns * _TURN_WORTH
    return -1 if plan.kind != STOP else state.cards_home if settings.goal == DOLLARS else 0


@hot_kernel
def _start_search(tree: Foresight, state: State, memory: ExpertMemory) -> None:
    """Start a search from this state, with the forgotten cards blanked out."""
    tree.forks[0].states[0] = state
    tree.count, tree.at, tree.keys[0] = 0, 0, _key(state)
    tree.memory.joker_moves = memory.joker_moves
    slots = tree.memory.forgotten = memory.forgotten
    while slots:
        tree.forks[0].states[0].talon[lowest(slots)] = UNSEEN
        slots = without_lowest(slots)
    for place in range(LARGEST_DEAL):
        tree.blanks[place] = UNSEEN


@kernel
def _add_fork(
    settings: ExpertSettings, scratch: ExpertScratch, parent: int, way: int, regret: int
) -> None:
    """Add the fork whose state is already written, with its best plans in order."""
    tree = scratch.foresight
    fork = tree.forks[tree.count]
    fork.parent, fork.way, fork.tried, fork.chosen, fork.next = parent, way, 0, 0, NO_FORK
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
def _is_new(tree: Foresight, state: State) -> bool:
    """Record the next fork's key, and return whether no earlier fork has it."""
    key, known = _key(state), False
    tree.keys[tree.count] = key
    for index in range(tree.count):
        known |= bool(tree.keys[np.uint64(index)] == key)
    return not known


@hot_kernel
def _key(state: State) -> np.uint64:
    """Return a hash of a position.

    With passes to spare, all places in the stock that a fresh pass stops at count as the same.
    """
    turned = size(state.waste)
    place = state.recycles << 6 | turned
    if has_passes_to_spare(state):
        place = turned if state.stock and turned % state.rules.draw else 0
    piles = scramble(state.stock | state.waste) + np.uint64(state.face_up)
    columns = state.leads + 3 * state.tops
    return scramble(piles) + scramble(columns) + scramble(state.home << 11 ^ place)


@hot_kernel
def _play_plan(state: State, settings: ExpertSettings, tree: Foresight, plan: Plan) -> None:
    """Play a plan, and then put up any safe cards."""
    if plan.slot != NO_SLOT and plan.slot != highest(state.waste):
        _turn_to(state, plan.slot)
    tree.memory.plan.kind = plan.kind
    move, then = (plan.preparation, plan.move) if plan.preparation else (plan.move, 0)
    while move:
        play_move(state, tree.blanks, move)
        move, then = then or obvious_move(state, settings, tree.memory), 0
        if count_of(move) == 0:
            return


@hot_kernel
def _turn_to(state: State, slot: int) -> None:
    """Draw up to a slot in one go, without showing the cards that are passed."""
    talon, draw = state.stock | state.waste, state.rules.draw
    waste = talon & only(slot + 1) - 1
    drawn = size(waste & state.stock)
    if drawn == 0 or (drawn % draw and waste != talon):  # it comes on top in the next pass
        state.moves += (size(state.stock) + draw - 1) // draw + 1
        state.recycles, drawn = state.recycles + 1, size(waste)
    state.moves += (drawn + draw - 1) // draw
    state.stock, state.waste = talon ^ waste, waste
