"""`search`: try each of `expert`'s plans on reshuffles of the unseen cards, and take the best.

All plans meet the same reshuffles, so their differences are measured with little noise. `expert`'s
own opinion counts as some reshuffles in advance, so its choice is left only for a clear gain. A
plan is dropped once it is unlikely to turn out better than the leader by enough to matter.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from klondike_stats.compiled.declare import Array, Grid, Pair, Record, hot_kernel, inline, kernel
from klondike_stats.engine.bits import lowest, only, size, without_lowest
from klondike_stats.engine.candidates import Plan, copy_plan, named_after, next_step, nth_candidate
from klondike_stats.engine.loop import Kernels, Table, game_loop, game_player
from klondike_stats.engine.moves import Moves
from klondike_stats.engine.shuffle import Determinization, gather_unseen, keep_in_place, reshuffle
from klondike_stats.engine.state import State, deal_size
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_MOVE_CAP, MAX_ROLL_OUTS, whole_number
from klondike_stats.policies.expert.logits import EXCLUDED, favourite
from klondike_stats.policies.expert.network import UNIT
from klondike_stats.policies.expert.plans import STOP, obvious_move
from klondike_stats.policies.expert.player import (
    EXPERT,
    PLAN_SETTINGS,
    begin,
    best_plan,
    last_resort,
    new_expert,
    rank_first,
    reward,
)
from klondike_stats.policies.expert.records import (
    DOLLARS,
    MAX_PLANS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.policy import Player, Setting

_SHORTLIST = 8  # the plans that are tried: those with the highest logits
_PRUNE_EVERY = 8  # reshuffles between one look at the standings and the next
_PRIOR_RESHUFFLES = 24.0  # how many reshuffles `expert`'s opinion counts as
_GAIN_A_UNIT = 0.01  # the reward that a unit of logit is taken to stand for
_DOLLAR_GAIN_A_UNIT = 0.004  # cards home vary less than wins, so trials overrule the opinion sooner
_STANDARD_ERRORS = 1.6  # standard errors
_SHAPING = 0.2  # see `reward`


class SearchSettings(Record):
    expert: ExpertSettings
    budget: int


class Trials(Record):
    """The scratch space for one decision's roll-outs, with each shortlisted plan's results."""

    live: int  # the places of the shortlist that are still tried
    leader: int
    spent: int  # roll-outs
    reshuffles: int
    memory: ExpertMemory  # of the player in a roll-out
    shortlist: Array[Plan] = inline(Plan, _SHORTLIST)
    sums: Array[float] = inline(np.float64, _SHORTLIST)  # of rewards, with the opinion's share
    rewards: Array[float] = inline(np.float64, _SHORTLIST)  # on the latest reshuffle
    squares: Grid[float] = inline(np.float64, _SHORTLIST, _SHORTLIST)  # of differences, by pair
    sample: Determinization
    offered: Array[int] = inline(np.int64, MAX_PLANS)  # in this decision, by their place
    listed: Array[int] = inline(np.int64, _SHORTLIST)
    table: Table
    line: Moves = inline(np.int32, MAX_MOVE_CAP)
    expert: ExpertScratch


@cache
def _search_kernels(follower_begin: Any, follower_candidate: Any) -> Kernels:
    """Return the kernels of `search`, given those of the follower that plays its roll-outs.

    The follower is `expert`, with any rule list that lies on top.
    """
    play_on = game_player(follower_candidate)

    def roll_out(
        state: State, settings: Any, trials: Trials, scratch: Any, plan: Plan, joker_moves: int
    ) -> None:
        """Play a reshuffle to its end. The follower sees its cards only as they turn."""
        trials.table.states[0], trials.table.finishes_plans = state, True
        follower_begin(trials.memory, scratch)
        trials.memory.joker_moves = joker_moves
        copy_plan(trials.memory.plan, plan)
        if plan.kind != STOP:
            deal = trials.sample.deal[: deal_size(state)]
            play_on(trials.table, settings, trials.memory, scratch, deal, trials.line)

    rolls_out = kernel(named_after(follower_candidate, roll_out))

    def offer(
        state: State,
        settings: Pair[SearchSettings, Any],
        memory: ExpertMemory,
        scratch: Pair[Trials, Any],
    ) -> int:
        """Offer the plan that wins fresh trials among those that have not been refused."""
        own, trials = settings.first, scratch.first
        move = obvious_move(state, own.expert, memory)
        if move:
            return move
        if not _make_shortlist(state, own, memory, trials):
            return last_resort(state, memory.queue.refused - trials.expert.count)
        while without_lowest(trials.live) and trials.spent + size(trials.live) <= own.budget:
            reshuffle(trials.sample, memory.stream)
            for place in range(_SHORTLIST):
                if trials.live & only(place):
                    plan, jokers = trials.shortlist[place], memory.joker_moves
                    rolls_out(state, settings.second, trials, scratch.second, plan, jokers)
                    ended = trials.table.states[0]
                    trials.rewards[place] = reward(ended, own.expert.goal, _SHAPING)
            _add_to_standings(own, trials)
        trials.offered[memory.queue.refused] = trials.listed[trials.leader]
        copy_plan(memory.plan, trials.shortlist[trials.leader])
        return next_step(state, memory.plan)

    candidate = nth_candidate(kernel(named_after(follower_candidate, offer)))
    return Kernels(_begin, candidate, game_loop(_begin, game_player(candidate)))


@hot_kernel
def _begin(memory: ExpertMemory, scratch: Pair[Trials, Any]) -> None:
    begin(memory, scratch.first.expert)


@kernel
def _make_shortlist(
    state: State, settings: SearchSettings, memory: ExpertMemory, trials: Trials
) -> bool:
    """Shortlist the best unrefused plans, `expert`'s choice first. Return False if none is left."""
    expert, refused = trials.expert, memory.queue.refused
    rank_first(state, settings.expert, expert, best_plan(state, settings.expert, memory, expert))
    if refused >= expert.count:
        return False
    for earlier in range(refused):
        expert.logits[trials.offered[earlier]] = EXCLUDED
    most = expert.logits[favourite(expert)]
    gain = _DOLLAR_GAIN_A_UNIT if settings.expert.goal == DOLLARS else _GAIN_A_UNIT
    listed = min(expert.count - refused, _SHORTLIST)
    for place in range(listed):
        best = trials.listed[place] = favourite(expert)
        trials.shortlist[place] = expert.plans[best]
        behind = (most - expert.logits[best]) / UNIT
        trials.sums[place] = -_PRIOR_RESHUFFLES * gain * math.sqrt(behind)
        expert.logits[best] = EXCLUDED
        for other in range(listed):
            trials.squares[place, other] = 0.0
    trials.live, trials.leader, trials.spent, trials.reshuffles = only(listed) - 1, 0, 0, 0
    gather_unseen(trials.sample, state)
    keep_in_place(trials.sample, memory.seen)
    return True


@kernel
def _add_to_standings(settings: SearchSettings, trials: Trials) -> None:
    """Add one reshuffle's rewards to the sums, update the leader, and drop beaten plans."""
    trials.spent += size(trials.live)
    trials.reshuffles += 1
    for place in range(_SHORTLIST):
        trials.sums[place] += trials.rewards[place]
        for other in range(_SHORTLIST):
            trials.squares[place, other] += (trials.rewards[place] - trials.rewards[other]) ** 2
    if trials.sample.count <= 1:  # nothing is in doubt, so one trial is exact
        trials.leader, trials.live = _leader(trials.rewards, trials.live), 0
        return
    trials.leader = _leader(trials.sums, trials.live)
    if trials.reshuffles % _PRUNE_EVERY == 0:
        _drop_the_beaten(settings, trials)


@hot_kernel
def _leader(values: Array[float], live: int) -> int:
    best = lowest(live)
    for place in range(_SHORTLIST):
        best = place if live & only(place) and values[place] > values[best] else best
    return best


@hot_kernel
def _drop_the_beaten(settings: SearchSettings, trials: Trials) -> None:
    # A larger budget is spent on finer differences. The 0.5 allows for one that has not shown yet.
    too_small_to_matter = 0.2 / math.sqrt(settings.budget) * (trials.reshuffles + _PRIOR_RESHUFFLES)
    for place in range(_SHORTLIST):
        behind = trials.sums[trials.leader] - trials.sums[place]
        margin = _STANDARD_ERRORS * math.sqrt(trials.squares[trials.leader, place] + 0.5)
        if place != trials.leader and margin - behind < too_small_to_matter:
            trials.live &= ~only(place)


def _new_follower(
    settings: Mapping[str, Any], rules: Rules
) -> tuple[ExpertSettings, ExpertMemory, ExpertScratch]:
    """Return the records of the `expert` that plays the roll-outs.

    It looks ahead to one turned card only, which allows over three times as many roll-outs.
    """
    own, memory, scratch = new_expert(settings, rules)
    own.turns, own.foresight = 1, own.foresight // 2
    return own, memory, scratch


def _searcher(settings: Mapping[str, Any], rules: Rules, follower: Player) -> Player:
    budget = default_budget(rules) if settings["budget"] == "auto" else settings["budget"]
    own = SearchSettings.new(expert=new_expert(settings, rules)[0], budget=budget)
    kernels = _search_kernels(follower.kernels.begin, follower.kernels.candidate)
    return Player(kernels, Pair.of(own, follower.settings), Pair.of(Trials, follower.scratch))


def default_budget(rules: Rules) -> int:
    """Return the roll-outs a decision that `budget=auto` stands for.

    Games with limited passes are short and their choices close, so they get more.
    """
    return 2000 if rules.passes is None else 64_000 if rules.passes == 1 else 16_000


def _checked_budget(name: str, value: Any) -> Any:
    return value if value == "auto" else whole_number(name, value, 1, MAX_ROLL_OUTS)


SEARCH = replace(
    EXPERT,
    name="search",
    summary="Tries expert's plans on reshuffles of the unseen cards. Fair, and slow.",
    version=5,
    pace=2,
    uses_chance=True,
    new_player=_new_follower,
    searcher=_searcher,
    settings={
        "budget": Setting(
            "auto",
            "the most roll-outs for one decision; auto is 2,000 to 64,000, by the passes",
            _checked_budget,
        ),
        **PLAN_SETTINGS,
    },
)
