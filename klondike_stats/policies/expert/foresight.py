"""Lookahead: a search over the known cards for a line of plans that turns one card, then another.

The network judges one plan at a time, so it can spend the stock card that a later play needs. Here
lines are tried best-first, in order of their regret: how far their logits fall short of the
network's favourites. A card that a line shows is taken to be a blank, of no use at all.
"""

import numpy as np

from klondike_stats.compiled import hot_kernel, kernel
from klondike_stats.engine.bits import highest, lowest, only, size, without_lowest
from klondike_stats.engine.candidates import NO_SLOT, Plan, adopt
from klondike_stats.engine.cards import UNSEEN
from klondike_stats.engine.moves import count_of
from klondike_stats.engine.play import play_move
from klondike_stats.engine.state import LARGEST_DEAL, State, is_won
from klondike_stats.engine.stream import scramble
from klondike_stats.policies.expert.plans import STOP, TURN_STOCK, list_plans, obvious_move
from klondike_stats.policies.expert.preference import OUT_OF_THE_RUNNING, favourite, weigh_plans
from klondike_stats.policies.expert.recall import forget, has_passes_to_spare
from klondike_stats.policies.expert.records import (
    DOLLARS,
    MOST_FORKS,
    NO_FORK,
    WAYS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
    Foresight,
)

_A_TURN = 128  # the worth of a turned card: more than any number of cards home
_NEVER = 1 << 20  # the regret of a fork with no plan left to try


@hot_kernel
def foreseen_plan(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> int:
    """Return the index of the plan to play next.

    The search is rerun only when a new card shows, one is forgotten, or the line is overruled.
    """
    sight = scratch.foresight
    if sight.at != NO_FORK and state.moves > sight.forks[sight.at].states[0].moves:
        sight.at = sight.forks[sight.at].next
    if sight.at == NO_FORK or not _was_foreseen(state, memory, sight):
        _think_ahead(state, settings, memory, scratch)
    fork = sight.forks[sight.at]
    return fork.places[fork.chosen]


@hot_kernel
def _was_foreseen(state: State, memory: ExpertMemory, sight: Foresight) -> bool:
    """Return whether the game is still on the line that the last search chose."""
    knows_the_same = state.unseen == sight.forks[0].states[0].unseen
    knows_the_same &= memory.forgotten == sight.memory.forgotten
    on_time = state.moves == sight.forks[sight.at].states[0].moves
    return knows_the_same and on_time and bool(_key(state) == sight.keys[sight.at])


@kernel
def _think_ahead(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> None:
    """Search, and mark the line of least regret among those that get furthest."""
    sight, enough = scratch.foresight, _enough(state, settings)
    _plant(sight, state, memory)
    _open(settings, scratch, NO_FORK, 0, 0)
    at, most = 0, -1
    while sight.count <= settings.foresight and most < enough:
        at = _least_regret(sight) if sight.regrets[at] else at
        fork, regret = sight.forks[at], sight.regrets[at]
        if regret == _NEVER:
            break
        way, fork.tried = fork.tried, fork.tried + 1
        sight.regrets[at] = fork.regrets[fork.tried]
        plan = fork.plans[way]
        sight.forks[sight.count].states[0] = fork.states[0]
        after = sight.forks[sight.count].states[0]
        _carry_out(after, settings, sight, plan)
        worth = _worth(state, after, settings, plan, regret)
        if worth > most:
            most = worth
            _choose(sight, at, way)
        if plan.kind == STOP or most >= enough:
            continue
        if _is_new(sight, after) or plan.kind == TURN_STOCK:  # which need not change the key
            _open(settings, scratch, at, way, regret)
            at = sight.count - 1
    forget(scratch.recall)  # which now holds blanks


@hot_kernel
def _enough(state: State, settings: ExpertSettings) -> int:
    """Return the worth at which the search stops.

    A turned card is a blank that blocks its column, so each turn needs another column.
    """
    covered = 0
    for column in range(state.rules.columns):
        covered += state.face_down[column] > 0
    return max(1, min(covered, settings.turns)) * _A_TURN


@hot_kernel
def _worth(start: State, state: State, settings: ExpertSettings, plan: Plan, regret: int) -> int:
    """Return the worth of a line that ends with this plan, or -1 if it cannot end there.

    An unknown stock card may change everything, so the network's own way to one is followed. Any
    other way to one counts as a turn.
    """
    looks = state.waste_top == only(UNSEEN)
    if is_won(state) or (looks and regret == 0):
        return settings.turns * _A_TURN
    turns = max(start.cards_face_down - state.cards_face_down, int(looks))
    if turns:
        return turns * _A_TURN
    return -1 if plan.kind != STOP else state.cards_home if settings.goal == DOLLARS else 0


@hot_kernel
def _plant(sight: Foresight, state: State, memory: ExpertMemory) -> None:
    """Start a search from this state, with the forgotten cards blanked out."""
    sight.forks[0].states[0] = state
    sight.count, sight.at, sight.keys[0] = 0, 0, _key(state)
    sight.memory.joker_moves = memory.joker_moves
    slots = sight.memory.forgotten = memory.forgotten
    while slots:
        sight.forks[0].states[0].talon[lowest(slots)] = UNSEEN
        slots = without_lowest(slots)
    for place in range(LARGEST_DEAL):
        sight.blanks[place] = UNSEEN


@kernel
def _open(
    settings: ExpertSettings, scratch: ExpertScratch, parent: int, way: int, regret: int
) -> None:
    """Add the fork whose state is already written, with its best plans in order."""
    sight = scratch.foresight
    fork = sight.forks[sight.count]
    fork.parent, fork.way, fork.tried, fork.chosen, fork.next = parent, way, 0, 0, NO_FORK
    if parent != NO_FORK and sight.forks[parent].chosen == way:
        sight.forks[parent].next = sight.count
    sight.regrets[sight.count], sight.count = regret, sight.count + 1
    count = list_plans(fork.states[0], settings, sight.memory, scratch)
    most = scratch.logits[weigh_plans(fork.states[0], settings, scratch) if count > 1 else 0]
    for nth in range(min(count, WAYS)):
        best = fork.places[nth] = favourite(scratch)
        adopt(fork.plans[nth], scratch.plans[best])
        fork.regrets[nth] = min(regret + most - scratch.logits[best] + nth, _NEVER)
        scratch.logits[best] = OUT_OF_THE_RUNNING
    fork.regrets[min(count, WAYS)] = _NEVER


@hot_kernel
def _least_regret(sight: Foresight) -> int:
    """Return the fork whose next plan has the least regret.

    Regret and index are packed into one word, so that the loop compiles to vector instructions.
    """
    least = np.int32(_NEVER * MOST_FORKS)
    for index in range(sight.count):
        least = min(least, np.int32(sight.regrets[np.uint64(index)] * MOST_FORKS + index))
    return int(least) & MOST_FORKS - 1


@hot_kernel
def _choose(sight: Foresight, at: int, way: int) -> None:
    """Mark as chosen the line that ends with this plan of this fork."""
    following = NO_FORK
    while at != NO_FORK:
        fork = sight.forks[at]
        fork.chosen, fork.next = way, following
        following, at, way = at, fork.parent, fork.way


@hot_kernel
def _is_new(sight: Foresight, state: State) -> bool:
    """Record the next fork's key, and return whether no earlier fork has it."""
    key, known = _key(state), False
    sight.keys[sight.count] = key
    for index in range(sight.count):
        known |= bool(sight.keys[np.uint64(index)] == key)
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
def _carry_out(state: State, settings: ExpertSettings, sight: Foresight, plan: Plan) -> None:
    """Play a plan, and then put up any safe cards."""
    if plan.slot != NO_SLOT and plan.slot != highest(state.waste):
        _turn_to(state, plan.slot)
    sight.memory.plan.kind = plan.kind
    move, then = (plan.preparation, plan.move) if plan.preparation else (plan.move, 0)
    while move:
        play_move(state, sight.blanks, move)
        move, then = then or obvious_move(state, settings, sight.memory), 0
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
