"""`expert` as a built-in: how it picks its plans, its settings, and what it plays for."""

import hashlib
from collections.abc import Mapping
from typing import Any

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.candidates import Plan, copy_plan, in_turn, next_step
from klondike_stats.engine.moves import NO_MOVE, RECYCLE
from klondike_stats.engine.state import MAX_STOCK, State, can_recycle, is_won
from klondike_stats.errors import InputError, check_known
from klondike_stats.game.rules import Rules, goal_of
from klondike_stats.limits import MAX_FORESIGHT, switch, whole_number
from klondike_stats.policies.expert.foresight import foreseen_plan
from klondike_stats.policies.expert.logits import (
    EXCLUDED,
    LEAVE_LOW_CARDS,
    MISTAKES,
    RECYCLE_FIRST,
    favourite,
    weigh_plans,
)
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
from klondike_stats.policies.expert.recall import invalidate
from klondike_stats.policies.expert.records import (
    DOLLARS,
    GOALS,
    NO_FORK,
    WINS,
    ExpertMemory,
    ExpertScratch,
    ExpertSettings,
)
from klondike_stats.policies.expert.weights import (
    Matrix,
    as_matrix,
    checked_weights,
    is_narrow,
    shipped,
)
from klondike_stats.policies.policy import BuiltIn, Setting
from klondike_stats.policies.tactics import turn_unless_idle

LARGEST_DRAW_PRACTISED = 5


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
    if list_plans(state, settings, memory, scratch) == 1:
        return 0
    if settings.foresight:
        return foreseen_plan(state, settings, memory, scratch)
    return weigh_plans(state, settings, scratch)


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


@hot_kernel
def reward(state: State, goal: int, shaping: float) -> float:
    """Return what a finished game is worth to a practice game or a roll-out: about 1 for a win.

    `shaping` charges for each card left face down, which tells which of two losses came nearer.
    """
    if goal == WINS:
        return is_won(state) - shaping * state.cards_face_down / state.rules.cards_to_win
    if goal == DOLLARS:
        return state.cards_home / state.rules.cards_to_win
    rules = state.rules
    a_card = rules.foundation_points + (rules.waste_points + rules.turn_points) / 5  # roughly
    return state.kept_score / (max(1.0, a_card) * rules.cards_to_win)


def new_expert(
    settings: Mapping[str, Any], rules: Rules
) -> tuple[ExpertSettings, ExpertMemory, ExpertScratch]:
    return (
        expert_settings(settings, rules, _weights(settings, rules)),
        ExpertMemory.new(),
        ExpertScratch.new(),
    )


def _weights(settings: Mapping[str, Any], rules: Rules) -> Matrix:
    return as_matrix(settings["weights"]) if settings["weights"] else shipped(rules)


def _network_hash(settings: Mapping[str, Any], rules: Rules) -> dict[str, str]:
    """Return a hash of the weights, for a run's identity."""
    weights = _weights(settings, rules).astype("<i2")
    return {"network": hashlib.sha256(weights.tobytes()).hexdigest()[:16]}


def expert_settings(settings: Mapping[str, Any], rules: Rules, weights: Matrix) -> ExpertSettings:
    """Return the record of settings that `expert`'s kernels read."""
    memory, goal = settings.get("memory", True), goal_of(rules, settings["goal"]).name
    mistakes = sum(settings.get(name, False) << bit for bit, name in enumerate(MISTAKES))
    return ExpertSettings.new(
        weights=weights,
        goal=GOALS.index(goal),
        card_points=_card_points(rules),
        recycle_charge=_heeded_charge(rules) if goal == "score" else 0,
        point_table=_point_table(rules) if goal == "score" else 0,
        recalls=MAX_STOCK if memory is True else int(memory),
        foresight=settings.get("foresight", 0),
        turns=2,  # a third wins under a point more, in over twice the time
        mistakes=mistakes,
        forces_low_cards=not mistakes & LEAVE_LOW_CARDS,
        draws_singly=is_narrow(settings.get("weights", {})),
    )


def _card_points(rules: Rules) -> int:
    return max(1, rules.foundation_points, rules.waste_points, rules.turn_points)


def _heeded_charge(rules: Rules) -> int:
    """Return a recycle's charge, or 0 if one card pays for it: thrift would then lose points."""
    return rules.charge_a_recycle if rules.charge_a_recycle >= _card_points(rules) else 0


def _point_table(rules: Rules) -> int:
    """Return the feature of a score's table: its other points, each beside a card's, in 3 steps."""
    card, table = _card_points(rules), 0
    for points, much in (
        (rules.take_back_penalty, 1.1),
        (rules.turn_points, 0.75),
        (rules.waste_points, 0.75),
    ):
        table = table * 3 + (points > card / 4) + (points > card * much)
    return table + 1


def _unfitted_warning(settings: Mapping[str, Any], rules: Rules) -> str:
    """Return a warning if the shipped weights never practised such rules, or else nothing."""
    if settings["weights"] or rules.draw <= LARGEST_DRAW_PRACTISED:
        return ""
    goal = goal_of(rules, settings["goal"]).name
    command = f"klondike-stats tune --rules {rules} --goal {goal} --start expert"
    return f"was not fitted for these rules, and may play them weakly. To fit it, run: {command}"


def _checked_memory(name: str, memory: Any) -> bool | int:
    if isinstance(memory, bool):
        return memory
    try:
        return whole_number(name, memory, 0, MAX_STOCK)
    except InputError as error:
        raise InputError(f"{str(error).removesuffix('.')}, or true or false.") from None


def _checked_goal(name: str, goal: Any) -> str:
    check_known("goal", [goal], ("auto", *GOALS), name)
    return str(goal)


PLAN_SETTINGS = {
    "foresight": Setting(
        100,
        "how many positions it may think through for one line; 0 is quickest",
        lambda name, value: whole_number(name, value, 0, MAX_FORESIGHT),
    ),
    "goal": Setting("auto", "wins, dollars or score; auto is the goal of the rules", _checked_goal),
    "weights": Setting({}, "weights by feature, in place of the shipped ones", checked_weights),
}

EXPERT = BuiltIn(
    name="expert",
    summary="A trained player that remembers the stock, and thinks ahead over the cards it knows.",
    version=5,
    pace=10_000,
    begin=begin,
    offer=offer,
    caution=_unfitted_warning,
    depends_on=_network_hash,
    new_player=new_expert,
    settings={
        **PLAN_SETTINGS,
        "memory": Setting(
            True, "true, false, or how many of the last stock cards it recalls", _checked_memory
        ),
        **{name: Setting(False, f"mistake: {what}", switch) for name, what in MISTAKES.items()},
    },
)
