"""What recycles and take-backs cost `expert`, in passes and in points."""

from klondike_stats.compiled.declare import hot_kernel
from klondike_stats.engine.candidates import Plan
from klondike_stats.engine.moves import FOUNDATION, source_of
from klondike_stats.engine.state import State
from klondike_stats.policies.expert.records import SCORE, ExpertSettings

SPARE_RECYCLES = 8


@hot_kernel
def recycles_left(state: State) -> int:
    return state.rules.max_recycles - state.recycles


@hot_kernel
def has_passes_to_spare(state: State) -> bool:
    return recycles_left(state) >= SPARE_RECYCLES


@hot_kernel
def recycles_freely(state: State, settings: ExpertSettings) -> bool:
    """Return whether going through the stock again costs nothing that it plays for."""
    is_charged = settings.goal == SCORE and state.rules.charge_a_recycle > 0
    return has_passes_to_spare(state) and not is_charged


@hot_kernel
def recycle_price(state: State) -> int:
    """Return the points that a recycle would take now. Free ones and a floor can spare them."""
    due = state.rules.charge_a_recycle * (state.recycles >= state.rules.free_recycles)
    return min(due, state.score - state.rules.lowest_score)


@hot_kernel
def plan_price(state: State, settings: ExpertSettings, plan: Plan, recycles: bool) -> int:
    """Return the points that a plan's recycle and take-back cost, if it plays for points."""
    if settings.goal != SCORE:
        return 0
    takes_back = source_of(plan.preparation) == FOUNDATION
    return recycles * recycle_price(state) + takes_back * state.rules.take_back_penalty


@hot_kernel
def price_class(settings: ExpertSettings, points: int) -> int:
    """Return a price as a number from 0 to 6, by how many cards must go home to pay it."""
    if settings.goal != SCORE:
        return 0
    dearness = 0
    for half_cards in (0, 2, 5, 9, 14, 28):
        dearness += 2 * points > half_cards * settings.card_points
    return dearness
