"""How `expert` picks a plan, and the others if that one is refused."""

from klondike_stats.compiled import hot_kernel, kernel
from klondike_stats.engine.candidates import Plan, copy_plan, in_turn, next_step
from klondike_stats.engine.moves import NO_MOVE, RECYCLE
from klondike_stats.engine.state import State, can_recycle
from klondike_stats.policies.expert.foresight import foreseen_plan
from klondike_stats.policies.expert.plans import (
    COLUMN_UP,
    MOVE_RUN,
    STOP,
    TAKE_BACK_FOR_RUN,
    UNCOVER_AND_UP,
    let_memory_fade,
    list_plans,
    obvious_move,
)
from klondike_stats.policies.expert.preference import (
    EXCLUDED,
    RECYCLE_FIRST,
    favourite,
    weigh_plans,
)
from klondike_stats.policies.expert.recall import invalidate
from klondike_stats.policies.expert.records import (
    NO_FORK,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.steps import turn_unless_idle


@hot_kernel
def begin(memory: ExpertMemory, scratch: ExpertScratch) -> None:
    memory.plan.kind = STOP
    memory.joker_moves = memory.forgotten = memory.last_stock = 0
    scratch.foresight.at = NO_FORK
    invalidate(scratch.recall)


@hot_kernel
def offer(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> int:
    """Offer an obvious move if there is one, and otherwise the plans, best first."""
    return obvious_move(state, settings, memory) or _offer_a_plan(state, settings, memory, scratch)


@kernel
def _offer_a_plan(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> int:
    best = best_plan(state, settings, memory, scratch)
    recycles_first = settings.mistakes & RECYCLE_FIRST and _starts_in_columns(scratch.plans[best])
    if recycles_first and can_recycle(state) and in_turn(memory.queue, RECYCLE):
        return RECYCLE
    if memory.queue.refused >= scratch.count:
        return last_resort(state, memory.queue.refused - scratch.count)
    if memory.queue.refused:
        rank_first(state, settings, scratch, best)
    for _ in range(memory.queue.refused):
        scratch.logits[best] = EXCLUDED
        best = favourite(scratch)
    copy_plan(memory.plan, scratch.plans[best])
    return next_step(state, memory.plan)


@hot_kernel
def best_plan(
    state: State, settings: ExpertSettings, memory: ExpertMemory, scratch: ExpertScratch
) -> int:
    """List the plans, and return the index of the one to follow."""
    let_memory_fade(state, settings, memory)
    if settings.foresight:
        best = foreseen_plan(state, settings, memory, scratch)
        return min(best, list_plans(state, settings, memory, scratch) - 1)
    has_choice = list_plans(state, settings, memory, scratch) > 1
    return weigh_plans(state, settings, scratch) if has_choice else 0


@hot_kernel
def rank_first(state: State, settings: ExpertSettings, scratch: ExpertScratch, best: int) -> None:
    """Fill the logits, and raise that of plan `best` above all the others."""
    liked = weigh_plans(state, settings, scratch)
    scratch.logits[best] = scratch.logits[liked] + (best != liked)


@hot_kernel
def last_resort(state: State, refused: int) -> int:
    """Return the move for when every plan is refused: finish the pass, and then resign."""
    return NO_MOVE if refused else turn_unless_idle(state)


@hot_kernel
def _starts_in_columns(plan: Plan) -> bool:
    return plan.kind in (COLUMN_UP, UNCOVER_AND_UP, MOVE_RUN, TAKE_BACK_FOR_RUN)
