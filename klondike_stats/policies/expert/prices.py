"""What recycles and take-backs cost `expert`, in passes and in points."""

from klondike_stats.compiled.declare import hot_kernel
from klondike_stats.engine.bits import size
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
def free_recycles_left(state: State) -> int:
    return max(0, state.rules.free_recycles - state.recycles)


@hot_kernel
def recycles_freely(state: State, settings: ExpertSettings) -> bool:
    """Return whether going through the stock again costs nothing that it plays for."""
    is_free = settings.recycle_charge == 0 or free_recycles_left(state) >= SPARE_RECYCLES
    return has_passes_to_spare(state) and is_free


@hot_kernel
def recycle_price(state: State, settings: ExpertSettings) -> int:
    """Return the points that a recycle would take now. A floor can spare some of them."""
    due = 0 if free_recycles_left(state) else settings.recycle_charge
    return min(due, state.score - state.rules.lowest_score)


@hot_kernel
def may_look_first(state: State, settings: ExpertSettings) -> bool:
    """Return whether an idle pass is free. With a floor it is, while there is no score to lose."""
    is_spared = not recycle_price(state, settings) and not free_recycles_left(state)
    return recycles_freely(state, settings) or (has_passes_to_spare(state) and is_spared)


@hot_kernel
def may_recycle(state: State, settings: ExpertSettings) -> bool:
    """Return whether a recycle is left, and costs less than the rest of the game could bring."""
    rules = state.rules
    most = (rules.cards_to_win - state.cards_home) * rules.foundation_points
    most += (
        size(state.stock | state.waste) * rules.waste_points
        + state.cards_face_down * rules.turn_points
    )
    return recycles_left(state) > 0 and recycle_price(state, settings) <= most


@hot_kernel
def plan_price(state: State, settings: ExpertSettings, plan: Plan, recycles: bool) -> int:
    """Return the points that a plan's recycle and take-back cost, if it plays for points."""
    if settings.goal != SCORE:
        return 0
    takes_back = source_of(plan.preparation) == FOUNDATION
    return recycles * recycle_price(state, settings) + takes_back * state.rules.take_back_penalty


@hot_kernel
def price_class(settings: ExpertSettings, points: int) -> int:
    """Return a price as a number from 0 to 6, by how many cards must go home to pay it."""
    dearness = 0
    for half_cards in (0, 2, 5, 9, 14, 28):
        dearness += 2 * points > half_cards * settings.card_points
    return dearness
