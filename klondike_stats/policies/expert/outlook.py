"""More that `expert` notices: its rules, the hidden cards, and what a second play would reach."""

from typing import TypeAlias

from klondike_stats.compiled import hot_kernel
from klondike_stats.engine.bits import highest, lowest, size, without_lowest
from klondike_stats.engine.cardsets import DECK, KINGS, guests, hosts, twins
from klondike_stats.engine.placing import accepted, has_free_spaces
from klondike_stats.engine.state import State, columns_holding, lowest_foundation
from klondike_stats.policies.expert.network import Values
from klondike_stats.policies.expert.recall import (
    cards_before,
    has_passes_to_spare,
    reach_by_shifting,
)
from klondike_stats.policies.expert.records import ExpertScratch, ExpertSettings

Sets: TypeAlias = tuple[int, int, int]  # of cards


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
    return (
        (min(rules.draw, 5) - 1) * 3 + memory,
        passes * 3 + settings.goal,
        rules.sees_packet
        + rules.take_backs * 2
        + has_free_spaces(rules) * 4
        + rules.whole_runs * 8,
        min(buried, 6) * 7 + min(deepest, 6),
        min(lowest_foundation(state), 7) * 3 + count_up_to(scratch.hidden & KINGS, 2),
    )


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
