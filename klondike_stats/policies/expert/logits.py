"""The logit of each of `expert`'s plans, and the four beginners' mistakes that can bias it."""

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.candidates import Plan
from klondike_stats.engine.cards import KINGS
from klondike_stats.engine.moves import card_of, source_of
from klondike_stats.engine.state import State, run_length
from klondike_stats.policies.expert.features import describe_plan, describe_position
from klondike_stats.policies.expert.network import weigh_plan, weigh_position
from klondike_stats.policies.expert.plans import COLUMN_UP, MOVE_RUN, STOCK_UP, STOP, UNCOVER_AND_UP
from klondike_stats.policies.expert.records import ExpertScratch, ExpertSettings

MISTAKES = {
    "leave_low_cards": "put a column's ace or two up only to turn a card or as a last resort",
    "empty_without_king": "empty a column at once even when no king is ready",
    "recycle_first": "with the stock empty, recycle before any column move",
    "rush_middle_cards": "put every five to nine up at once",
}
LEAVE_LOW_CARDS, EMPTY_WITHOUT_KING, RECYCLE_FIRST, RUSH_MIDDLE_CARDS = (1, 2, 4, 8)

_FORCED = 1 << 24  # more than any difference in logit
EXCLUDED = -(1 << 62)


@hot_kernel
def favourite(scratch: ExpertScratch) -> int:
    """Return the index of the first plan with the highest logit."""
    best = 0
    for index in range(scratch.count):
        best = index if scratch.logits[index] > scratch.logits[best] else best
    return best


@kernel
def weigh_plans(state: State, settings: ExpertSettings, scratch: ExpertScratch) -> int:
    """Fill `scratch.logits`, and return the index of the first plan with the highest."""
    weigh_position(settings.weights, describe_position(state, settings, scratch), scratch.layer)
    best = 0
    for index in range(scratch.count):
        plan = scratch.plans[index]
        logit = weigh_plan(
            settings.weights, describe_plan(state, settings, scratch, plan), scratch.layer
        )
        scratch.logits[index] = logit + (
            _mistake_bias(state, settings, plan) if settings.mistakes else 0
        )
        best = index if scratch.logits[index] > scratch.logits[best] else best
    return best


@kernel
def _mistake_bias(state: State, settings: ExpertSettings, plan: Plan) -> int:
    """Return what mistakes add to a plan's logit: a huge amount to force it, or to put it off."""
    rank, source = (card_of(plan.move) >> 2) + 1, source_of(plan.move)
    if plan.kind == STOP:  # what is put off is still done before giving up
        return -_FORCED if settings.mistakes & LEAVE_LOW_CARDS else 0
    if plan.kind <= STOCK_UP and settings.mistakes & RUSH_MIDDLE_CARDS and 5 <= rank <= 9:
        return _FORCED
    if (
        plan.kind in (COLUMN_UP, UNCOVER_AND_UP)
        and settings.mistakes & LEAVE_LOW_CARDS
        and rank <= 2
    ):
        turns_card = state.face_down[source] > 0 and run_length(state, source) == 1
        return 0 if turns_card else -_FORCED
    if plan.kind == MOVE_RUN and settings.mistakes & EMPTY_WITHOUT_KING:
        king_ready = (state.leads | state.waste_top) & KINGS
        if state.face_down[source] == 0 and not king_ready:
            return _FORCED
    return 0
