"""Practice games, which give the gradient that `tune` follows.

A deal is played with the network's favourite plans. At some choices, the closer the likelier, the
game is then played again with another plan and the same cards. That takes the luck of the deal out,
and the difference in reward is the work of that one choice. The better plan's logit is pushed up
by so much, and the other's down.
"""

import math

import numpy as np

from klondike_stats.compiled.declare import (
    Array,
    Grid,
    Record,
    entry_point,
    hot_kernel,
    inline,
    kernel,
)
from klondike_stats.engine.candidates import Plan, copy_plan, drop_plan, next_step, nth_candidate
from klondike_stats.engine.loop import Table, game_player
from klondike_stats.engine.moves import NO_MOVE, Moves
from klondike_stats.engine.play import lay_out
from klondike_stats.engine.rng import FOR_POLICY, random_below, start_stream
from klondike_stats.engine.state import Cards, State, States
from klondike_stats.policies.expert.features import describe_plan, describe_position
from klondike_stats.policies.expert.foresight import position_key
from klondike_stats.policies.expert.network import (
    FIRST_GAIN_FEATURE,
    FIRST_PLAN_FEATURE,
    FIRST_ROWS,
    ROWS,
    UNIT,
    UNIT_GAIN,
    WIDTH,
    weigh_plan,
    weigh_position,
)
from klondike_stats.policies.expert.plans import STOP, list_plans, obvious_move
from klondike_stats.policies.expert.player import begin, best_plan, offer, reward
from klondike_stats.policies.expert.records import (
    SCORE,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)

_GAINS = len(FIRST_ROWS) - FIRST_GAIN_FEATURE
_MOST_CHOICES = 512  # later ones of a very long game are played but not learned from
_MOST_BRANCHES = 128
_TRIED_IF_LEVEL = 0.75  # the chance of trying a plan whose logit equals the favourite's
_TEMPERATURE = 3.3 * UNIT  # each such gap in logit makes the odds of it about e times smaller
_TICKETS = 1 << 30


class Branch(Record):
    """A choice of the first game, with the plan to try there in place of the favourite."""

    favourite: int  # both are places in the list of plans
    other: int
    plan: Plan
    choices_before: int
    joker_moves: int  # these four are of `ExpertMemory`
    forgotten: int
    last_stock: int
    last_recycles: int
    states: States = inline(State, 1)


class Practice(Record):
    """The first game of a deal with its branches, and the gradient of all deals so far."""

    gradient: Grid[float] = inline(np.float32, ROWS, WIDTH)
    # The gradient of one pair of plans: for the rows of a plan, of the position, and of the gains.
    of_plan: Array[float] = inline(np.float32, WIDTH)
    of_position: Array[float] = inline(np.float32, WIDTH)
    of_gains: Array[float] = inline(np.float32, WIDTH)
    expert: ExpertScratch
    choices: int
    keys: Array[np.uint64] = inline(np.uint64, _MOST_CHOICES)  # of the position at each choice
    count: int
    branches: Array[Branch] = inline(Branch, _MOST_BRANCHES)
    at: int  # the branch that is being played, or -1 in the first game
    has_rejoined: bool


@entry_point
def practise(
    table: Table,
    settings: ExpertSettings,
    memory: ExpertMemory,
    practice: Practice,
    start: int,
    deals: Cards,
    line: Moves,
    shaping: float,
) -> None:
    """Play each deal and its branches, and add to the gradient. See `reward` for `shaping`."""
    state, table.finishes_plans = table.states[0], True
    for row in range(len(deals)):
        start_stream(memory.stream, FOR_POLICY, 0, start + row)
        lay_out(state, deals[row])
        drop_plan(memory.plan)
        begin(memory, practice.expert)
        practice.at, practice.choices, practice.count = -1, 0, 0
        _play_on(table, settings, memory, practice, deals[row], line)
        first = reward(state, settings.goal, shaping)
        for at in range(practice.count):
            branch, practice.at, practice.has_rejoined = practice.branches[at], at, False
            _go_back(table, memory, practice.expert, branch)
            if branch.plan.kind != STOP:
                _play_on(table, settings, memory, practice, deals[row], line)
            gain = reward(state, settings.goal, shaping) - first
            if gain and not practice.has_rejoined:
                _go_back(table, memory, practice.expert, branch)
                _add_gradient(state, settings, memory, practice, branch, gain)


@kernel
def _offer_in_practice(
    state: State, settings: ExpertSettings, memory: ExpertMemory, practice: Practice
) -> int:
    """Offer what `expert` would. A branch ends where it rejoins the first game, as most do."""
    scratch = practice.expert
    if memory.queue.refused:
        return offer(state, settings, memory, scratch)
    move = obvious_move(state, settings, memory)
    if move:
        return move
    key = position_key(state, settings) + np.uint64(state.score * (settings.goal == SCORE))
    if practice.at >= 0 and _rejoins(practice, key):
        return NO_MOVE
    best = best_plan(state, settings, memory, scratch)
    if practice.at < 0 and practice.choices < _MOST_CHOICES:
        practice.keys[practice.choices] = key
        practice.choices += 1
        _pick_branches(state, memory, practice, best)
    copy_plan(memory.plan, scratch.plans[best])
    return next_step(state, memory.plan)


_play_on = game_player(nth_candidate(_offer_in_practice))


@hot_kernel
def _rejoins(practice: Practice, key: np.uint64) -> bool:
    """Note and return whether the first game came to this position after the branch left it."""
    found = False
    for choice in range(practice.branches[practice.at].choices_before, practice.choices):
        found |= bool(practice.keys[np.uint64(choice)] == key)
    practice.has_rejoined = found
    return found


@kernel
def _pick_branches(state: State, memory: ExpertMemory, practice: Practice, best: int) -> None:
    """Draw lots for each plan but the best, and keep the winners as branches."""
    scratch = practice.expert
    for other in range(scratch.count):
        if other == best or practice.count == _MOST_BRANCHES:
            continue
        gap = (scratch.logits[best] - scratch.logits[other]) / _TEMPERATURE
        chance = 2 * _TRIED_IF_LEVEL / (1 + math.exp(gap))
        if random_below(memory.stream, _TICKETS) < chance * _TICKETS:
            branch, practice.count = practice.branches[practice.count], practice.count + 1
            branch.favourite, branch.other, branch.choices_before = best, other, practice.choices
            branch.states[0] = state
            copy_plan(branch.plan, scratch.plans[other])
            _copy_memory(branch, memory)


@hot_kernel
def _go_back(table: Table, memory: ExpertMemory, scratch: ExpertScratch, branch: Branch) -> None:
    """Put the table and the player at a branch's start, with its plan in hand."""
    table.states[0] = branch.states[0]
    begin(memory, scratch)
    _copy_memory(memory, branch)
    copy_plan(memory.plan, branch.plan)


@hot_kernel
def _copy_memory(into: Branch | ExpertMemory, memory: Branch | ExpertMemory) -> None:
    into.joker_moves, into.forgotten = memory.joker_moves, memory.forgotten
    into.last_stock, into.last_recycles = memory.last_stock, memory.last_recycles


@kernel
def _add_gradient(
    state: State,
    settings: ExpertSettings,
    memory: ExpertMemory,
    practice: Practice,
    branch: Branch,
    gain: float,
) -> None:
    """Add `gain` times the gradient of the other plan's logit less the favourite's."""
    scratch, layer = practice.expert, practice.expert.layer
    list_plans(state, settings, memory, scratch)
    position = describe_position(state, settings, scratch)
    weigh_position(settings.weights, position, layer)
    for unit in range(WIDTH):
        practice.of_position[unit] = practice.of_gains[unit] = 0.0
    for index, push in ((branch.other, gain), (branch.favourite, -gain)):
        values = describe_plan(state, settings, scratch, scratch.plans[index])
        weigh_plan(settings.weights, values, layer)
        for unit in range(WIDTH):
            slope = layer.gains[unit] / UNIT_GAIN if layer.active[unit] else 0.0
            practice.of_plan[unit] = push * slope
            practice.of_position[unit] += push * slope
            practice.of_gains[unit] += push * layer.active[unit] / UNIT
        for feature, value in enumerate(values):
            _add_to_row(practice, FIRST_PLAN_FEATURE + feature, value, practice.of_plan)
    for feature, value in enumerate(position):
        _add_to_row(practice, feature, value, practice.of_position)
        if feature < _GAINS:
            _add_to_row(practice, FIRST_GAIN_FEATURE + feature, value, practice.of_gains)


@hot_kernel
def _add_to_row(practice: Practice, feature: int, value: int, change: Array[float]) -> None:
    row = np.uint64(FIRST_ROWS[feature] + value)
    for unit in range(WIDTH):
        practice.gradient[row, unit] += change[unit]
