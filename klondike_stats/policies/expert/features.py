"""The network's inputs: what `expert` notices about a position and about each plan.

Each feature is a small whole number, and each of its values has a row of weights.
"""

from typing import TypeAlias

from klondike_stats.compiled.declare import hot_kernel
from klondike_stats.engine.bits import highest, lowest, only, size, without_lowest
from klondike_stats.engine.candidates import NO_SLOT, Plan
from klondike_stats.engine.cards import CLUBS, DECK, KINGS, guests, hosts, twins
from klondike_stats.engine.moves import FOUNDATION, WASTE, card_of, count_of, source_of, target_of
from klondike_stats.engine.placing import SPACE, accepted, has_free_spaces, spaces
from klondike_stats.engine.state import (
    Rulebook,
    State,
    card_at,
    columns_holding,
    lowest_foundation,
    run_length,
)
from klondike_stats.policies.expert.network import Values
from klondike_stats.policies.expert.plans import STOP, TURN_STOCK, UNCOVER_AND_UP, suit_height
from klondike_stats.policies.expert.prices import (
    free_recycles_left,
    has_passes_to_spare,
    plan_price,
    price_class,
    recycle_price,
    recycles_left,
)
from klondike_stats.policies.expert.recall import (
    card_at_index,
    cards_before,
    reach,
    reach_after_playing,
    reach_by_shifting,
    reachable_indices,
)
from klondike_stats.policies.expert.records import SCORE, ExpertScratch, ExpertSettings

Sets: TypeAlias = tuple[int, int, int]  # of cards


@hot_kernel
def describe_position(state: State, settings: ExpertSettings, scratch: ExpertScratch) -> Values:
    """Return the position's features, and note where each card is for `describe_plan`."""
    recall = scratch.recall
    now, later, near = _within_passes(state, reach(recall, state.rules.draw, recall.turned - 1))
    _note_whereabouts(state, scratch, now, later)
    idle = min(state.recycles - state.kept_recycles, 2)
    empty = min(size(spaces(state)), 2)
    decks = state.rules.decks - 1  # as a shift, it halves the counts of two decks
    position = (
        min(state.cards_face_down >> decks, 21),
        min(recall.count >> 1 + decks, 12),
        min(recall.count - recall.turned + 1 >> 1 + decks, 12),
        min(recycles_left(state), 3) * 6 + idle * 2 + (state.unseen != 0),
        min(state.cards_home >> 1 + decks, 10),
        empty * 4 + (state.leads & KINGS != 0) * 2 + (recall.cards & KINGS != 0),
    )
    columns = state.tops, state.leads, state.wanted
    prospects = _prospects(state.rules, columns, (now, later, near), recall.cards)
    return describe_setting(state, settings, scratch) + position + prospects


@hot_kernel
def describe_plan(
    state: State, settings: ExpertSettings, scratch: ExpertScratch, plan: Plan
) -> Values:
    """Return a plan's features, in the order of `PLAN_FEATURES`."""
    recall, draw = scratch.recall, state.rules.draw
    moves_card = plan.kind < TURN_STOCK
    card = only(card_of(plan.move)) if moves_card else 0
    source, target = source_of(plan.move), target_of(plan.move)
    tops, leads, wanted, effect = _columns_after(state, plan)
    if plan.slot == NO_SLOT:
        top = min(recall.turned + draw * (plan.kind == TURN_STOCK), recall.count) - 1
        top = min(draw, recall.count) - 1 if plan.kind == TURN_STOCK and not state.stock else top
        reached, place, around = reach(recall, draw, top), 36, 9
    else:
        index = size((state.stock | state.waste) & only(plan.slot) - 1)
        top, reached = index - 1, reach_after_playing(recall, draw, index)
        place, around = _talon_place(state, scratch, index)
    now, later, near = _within_passes(state, reached)
    way = 0 if target == FOUNDATION else 1 if source < WASTE else 2
    column = source if source < WASTE else target if target < WASTE else 0
    fitting, hosting, lower = accepted(state.rules, tops), hosts(leads), guests(card)
    host = state.top[target] & DECK if target < WASTE else 0
    values = (
        plan.kind * 3 + effect,
        way * 15 + (card_of(plan.move) >> 2),
        way * 7 + min(state.face_down[column], 6),
        _steps_from_home(state, card, 5) * 5 + _steps_from_home(state, host, 4),
        way * 8 + whereabouts(scratch, twins(card)),
        way * 8 + whereabouts(scratch, card << 4),
        way * 8
        + min(whereabouts(scratch, lower & -lower), whereabouts(scratch, lower & lower - 1)),
        way * 8
        + max(whereabouts(scratch, lower & -lower), whereabouts(scratch, lower & lower - 1)),
        place,
        around,
        _uses_of(card_at_index(recall, top), fitting, wanted, hosting),
        _uses_of(card_at_index(recall, top - 1), fitting, wanted, hosting),
    )
    columns, reached = (tops, leads, wanted), (now, later, near)
    unreached = recall.cards & ~(now | later)
    return (
        values
        + _prospects(state.rules, columns, reached, recall.cards & ~card)
        + describe_card(state, scratch, card, host, way)
        + describe_outlook(state, scratch, columns, reached, card, top)
        + describe_route(state, settings, scratch, plan, top, now)
        + (
            way * 12 + _way_home(scratch, card, unreached),
            _way_home(scratch, host, unreached) if host else 12,
        )
    )


@hot_kernel
def _columns_after(state: State, plan: Plan) -> tuple[int, int, int, int]:
    """Return the known tops, leads and wanted cards after a plan, and its effect.

    The effect is 1 if it turns a card, 2 if it empties a column, and otherwise 0.
    """
    tops, leads, wanted, effect = state.tops, state.leads, state.wanted, 0
    if plan.kind in (TURN_STOCK, STOP):
        return tops, leads, wanted, effect
    card, source, target = only(card_of(plan.move)), source_of(plan.move), target_of(plan.move)
    lifted = count_of(plan.move)
    if plan.kind == UNCOVER_AND_UP:
        lifted += count_of(plan.preparation)
        tops &= ~state.top[target_of(plan.preparation)]
    elif plan.preparation:
        taken_back = only(card_of(plan.preparation))
        wanted = wanted & ~(taken_back << 4) | taken_back
    if target == FOUNDATION:
        wanted = wanted & ~card | card << 4 & DECK
        tops &= ~card
    else:
        another_empty = size(spaces(state)) > 1
        tops = tops & ~state.top[target] | (SPACE if another_empty else 0)
        tops |= card if source == WASTE else 0
    if source < WASTE:
        if lifted < run_length(state, source):
            tops |= only(card_at(state, source, state.height[source] - lifted - 1))
        else:
            leads &= ~card
            effect = 1 if state.face_down[source] else 2
            tops |= SPACE if effect == 2 else 0
    return tops, leads, wanted, effect


@hot_kernel
def _prospects(rules: Rulebook, columns: Sets, reach: Sets, talon: int) -> Values:
    """Return the features that count the moves which could follow.

    `reach` holds the stock cards that come on top in this pass, those that do in the next, and
    those that a shift by one place would bring.
    """
    (tops, leads, wanted), (now, later, near) = columns, reach
    fitting, hosting, reached = accepted(rules, tops), hosts(leads), now | later
    after_one = guests(reached & fitting)
    after_two = guests(reached & after_one)
    after_more = after_two | guests(reached & after_two)
    unreached = talon & ~reached
    return (
        count_up_to(leads & fitting, 2) * 6
        + count_up_to(tops & wanted, 2) * 2
        + (tops & SPACE != 0),
        count_up_to(leads & after_one, 2) * 6
        + count_up_to(leads & after_more, 2) * 2
        + (tops & (reached & wanted) << 4 & DECK != 0),
        count_up_to(now & wanted, 2) * 9
        + count_up_to(later & wanted, 2) * 3
        + count_up_to(unreached & wanted, 2),
        count_up_to(now & fitting, 2) * 9
        + count_up_to(later & fitting, 2) * 3
        + count_up_to(unreached & fitting, 2),
        count_up_to(reached & hosting, 3) * 6
        + count_up_to(unreached & hosting & fitting, 2) * 2
        + (near & unreached & (hosting & fitting | wanted) != 0),
        count_up_to(reached & wanted << 4, 3) * 4 + count_up_to(reached & after_one, 3),
    )


@hot_kernel
def _within_passes(state: State, reached: tuple[int, int, int]) -> tuple[int, int, int]:
    """Return the reachable cards, without those of the next pass if this one is the last."""
    return reached if recycles_left(state) else (reached[0], 0, 0)


@hot_kernel
def _talon_place(state: State, scratch: ExpertScratch, index: int) -> tuple[int, int]:
    """Return two features: where a stock card lies, and the playable cards before and after."""
    recall = scratch.recall
    on_the_beat = recall.beat << state.rules.draw - 1 >> index & 1
    place = min(recall.count - 1 - index + 2 >> 1, 9) - 1
    playable = recall.cards & (state.fitting | state.wanted) & ~card_at_index(recall, index)
    earlier = cards_before(recall, index)
    return (
        place * 4 + on_the_beat * 2 + (index < recall.turned - 1),
        count_up_to(playable & earlier, 2) * 3 + count_up_to(playable & ~earlier, 2),
    )


@hot_kernel
def _note_whereabouts(state: State, scratch: ExpertScratch, now: int, later: int) -> None:
    """Write the three card sets that hold the three bits of each card's `whereabouts`."""
    talon, scratch.ahead = scratch.recall.cards, now
    scratch.hidden = DECK & ~(state.home | state.face_up | talon)
    built_on = state.face_up & ~state.leads
    scratch.whereabouts[0] = state.home | built_on & state.tops | now | talon & ~later
    scratch.whereabouts[1] = built_on | talon & ~now
    scratch.whereabouts[2] = state.leads | talon


@hot_kernel
def _steps_from_home(state: State, card: int, most: int) -> int:
    """Return how many cards of a card's suit must go up before it, capped at `most`."""
    return max(0, min((lowest(card) >> 2) - suit_height(state, card), most)) if card else most


@hot_kernel
def _uses_of(card: int, fitting: int, wanted: int, hosting: int) -> int:
    """Return 1, 2 and 4 summed for a card that fits, goes up and hosts a run; 8 for no card."""
    uses = (card & fitting != 0) + (card & wanted != 0) * 2 + (card & hosting != 0) * 4
    return uses if card else 8


@hot_kernel
def describe_setting(state: State, settings: ExpertSettings, scratch: ExpertScratch) -> Values:
    """Return the features of the rules, the goal, the memory and the buried cards."""
    rules = state.rules
    passes = 4 if has_passes_to_spare(state) else min(rules.max_recycles, 3)
    forgets = scratch.recall.as_of_unseen != state.unseen
    memory = count_up_to(without_lowest(scratch.recall.cards), 1) if forgets else 2
    buried = deepest = 0
    for column in range(7):
        buried += state.face_down[column] > 0
        deepest = max(deepest, state.face_down[column])
    draw, left = min(rules.draw, 5) - 1, recycles_left(state)
    # Few passes are counted one by one, and more in ever wider steps.
    counted = min(left, 4 + left // 2, 10) + (left >= 15) + (left >= 20)
    return (
        counted * 2 + (draw == 0),
        draw * 3 + settings.goal,
        _recycle_prices(state, settings),
        settings.point_table,
        draw * 3 + memory,
        passes * 3 + settings.goal,
        rules.sees_packet
        + rules.take_backs * 2
        + has_free_spaces(rules) * 4
        + rules.whole_runs * 8,
        min(buried, 6) * 7 + min(deepest, 6),
        min(lowest_foundation(state), 7) * 3 + count_up_to(scratch.hidden & KINGS, 2),
    )


@hot_kernel
def _recycle_prices(state: State, settings: ExpertSettings) -> int:
    """Return a recycle's full price, with what the next one costs or else how many are free."""
    full, free = price_class(settings, settings.recycle_charge), free_recycles_left(state)
    now = (
        6 + min(free, 4) if full and free else price_class(settings, recycle_price(state, settings))
    )
    return now * 7 + full


@hot_kernel
def describe_card(state: State, scratch: ExpertScratch, card: int, host: int, way: int) -> Values:
    """Return the features of the card that a plan moves. `way` is 0 if it goes up."""
    host_twin = whereabouts(scratch, twins(host)) if host else 8
    return (
        host_twin * 8 + whereabouts(scratch, twins(card)) if way and card else 72,
        _run_served(state, scratch.recall.cards, card),
        _suit_to_follow(state, scratch.recall.cards, card) if card else 10,
        way * 8 + max(0, min((lowest(card) >> 2) - lowest_foundation(state), 7)),
    )


@hot_kernel
def _run_served(state: State, talon: int, card: int) -> int:
    """Return how many stock cards must follow a card before a run can, with that run's depth."""
    first = guests(card)
    second = guests(first & talon)
    third = guests(second & talon)
    served = state.leads & (first | second | third | guests(third & talon))
    nearest = served & (0xF << (highest(served) & 60))
    steps = (lowest(card) >> 2) - (highest(served) >> 2) - 1
    return steps * 7 + _depth_of(state, nearest) if served else 28


@hot_kernel
def _suit_to_follow(state: State, talon: int, card: int) -> int:
    """Return how many next cards of its suit are known, with whether one of them leads a run."""
    following = 0
    for _ in range(4):
        card = card << 4 & DECK & (talon | state.face_up)
        following |= card
    return size(following) * 2 + (following & state.leads != 0)


@hot_kernel
def describe_outlook(
    state: State, scratch: ExpertScratch, columns: Sets, reach: Sets, played: int, top: int
) -> Values:
    """Return the features of the hidden cards, and of what a second stock play would reach.

    `columns` are those after the plan, and `top` is the index that it leaves on top of the waste.
    """
    (tops, leads, wanted), (now, later, near) = columns, reach
    talon, hidden = scratch.recall.cards & ~played, scratch.hidden
    fitting, hosting, reached = accepted(state.rules, tops), hosts(leads), now | later
    after_one = guests(reached & fitting)
    shifted = talon & reach_by_shifting(scratch.recall, reached & (fitting | wanted), near)
    fresh, wider = shifted & ~reached, shifted | reached
    after_shift = guests(wider & fitting)
    known_host, any_host = KINGS | guests(talon | tops), KINGS | guests(talon | tops | hidden)
    passed = later & cards_before(scratch.recall, top + 1)
    return (
        count_up_to(hidden & fitting, 5) * 4 + count_up_to(hidden & wanted, 3),
        count_up_to(hidden & after_one & ~fitting, 5) * 3
        + count_up_to(hidden & (reached & wanted) << 4, 2),
        count_up_to(leads & after_shift, 2) * 9
        + count_up_to(fresh & wanted, 2) * 3
        + count_up_to(fresh & fitting, 2),
        count_up_to(leads & guests(wider & after_shift), 2) * 9 + min(size(talon & ~wider) >> 1, 8),
        count_up_to(talon & ~any_host, 5) * 4 + count_up_to(hidden & ~any_host, 3),
        count_up_to(leads & ~any_host, 3) * 5 + count_up_to(leads & ~known_host, 4),
        count_up_to(passed & hosting, 2) * 9
        + count_up_to(passed & wanted, 2) * 3
        + count_up_to(passed & fitting, 2),
        count_up_to(now & hosting & fitting, 2) * 3 + count_up_to(now & guests(now & fitting), 2),
        _depth_class(state, leads & fitting) * 5 + _depth_class(state, leads & after_one),
    )


@hot_kernel
def describe_route(
    state: State, settings: ExpertSettings, scratch: ExpertScratch, plan: Plan, top: int, now: int
) -> Values:
    """Return the features of a plan's draws: their length and price, and the cards that they skip.

    `top` is as for `describe_outlook`, and `now` holds the cards that it leaves in this pass.
    """
    recall, draw = scratch.recall, state.rules.draw
    recycles, length = _length_of_route(state, scratch, plan, top + 1)
    cost = int(not has_passes_to_spare(state))
    if settings.goal == SCORE:
        cost = 2 + price_class(settings, plan_price(state, settings, plan, recycles))
    played = 0 if plan.slot == NO_SLOT else card_at_index(recall, top + 1)
    skipped = scratch.ahead & ~played & ~(0 if recycles else now)
    useful = state.fitting & hosts(state.leads) | state.wanted << 4
    in_talon = recall.count - (plan.slot != NO_SLOT)
    return (
        cost * 6 + recycles * 3 + length,
        count_up_to(skipped & state.wanted, 2) * 9
        + count_up_to(skipped & state.fitting, 2) * 3
        + count_up_to(skipped & useful, 2),
        min((top + 1) % draw, 3) * 6
        + min(in_talon % draw, 2) * 2
        + (state.unseen & state.stock != 0),
    )


@hot_kernel
def _length_of_route(
    state: State, scratch: ExpertScratch, plan: Plan, index: int
) -> tuple[bool, int]:
    """Return whether a plan recycles to reach the card at this index, and 0 to 2 for how far."""
    if plan.slot == NO_SLOT:
        return plan.kind == TURN_STOCK and not state.stock, 0
    this_pass, _ = reachable_indices(scratch.recall, state.rules.draw)
    further = index - (scratch.recall.turned - 1)
    if this_pass & only(index):
        return False, (further > 0) + (further > 6)
    return True, (further > 0) + (index > 6)


@hot_kernel
def _way_home(scratch: ExpertScratch, card: int, unreached: int) -> int:
    """Return how many lower cards of a card's suit are hidden, with how many are out of reach."""
    lower = CLUBS << (lowest(card) & 3) & card - 1 if card else 0
    return count_up_to(lower & scratch.hidden, 3) * 3 + count_up_to(lower & unreached, 2)


@hot_kernel
def _depth_of(state: State, leads: int) -> int:
    """Return the face-down cards under the rightmost of these leads, usually the deepest."""
    return min(state.face_down[highest(columns_holding(state.lead, leads) | 1)], 6)


@hot_kernel
def _depth_class(state: State, leads: int) -> int:
    return _depth_of(state, leads) + 1 >> 1 if leads else 4


@hot_kernel
def whereabouts(scratch: ExpertScratch, card: int) -> int:
    """Return where a card is, as a number from 0 to 7.

    0 is unseen, 1 home, 2 inside a run, 3 on top of one, and 4 leading one. In the talon, 5 is
    reached in this pass, 6 in the next, and 7 in neither.
    """
    sets = scratch.whereabouts
    return (sets[0] & card != 0) + (sets[1] & card != 0) * 2 + (sets[2] & card != 0) * 4


@hot_kernel
def count_up_to(cards: int, most: int) -> int:
    return min(size(cards), most)
