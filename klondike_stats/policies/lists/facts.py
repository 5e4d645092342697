"""What a rule can ask about a move. A fact is a function, and its docstring is its description.

Facts get the fair state, so none can tell of a card that the player has not seen.
"""

from collections.abc import Callable
from typing import NamedTuple

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine import placing
from klondike_stats.engine import state as states
from klondike_stats.engine.bits import highest, lowest, only, size, without_lowest
from klondike_stats.engine.cards import (
    ACES,
    ANY_CARD,
    DECK,
    FIRST_JOKER,
    JOKERS,
    KINGS,
    UNSEEN,
    guests,
    hosts,
    twins,
)
from klondike_stats.engine.moves import (
    FOUNDATION,
    WASTE,
    card_of,
    count_of,
    source_of,
    takes_whole_run,
    target_of,
)
from klondike_stats.engine.placing import SPACE, accepted
from klondike_stats.engine.state import State, card_at, columns_holding
from klondike_stats.policies.lists import kinds
from klondike_stats.policies.tactics import turn_unless_idle
from klondike_stats.policies.talon import plays_in_reach, plays_in_reach_after

Reader = Callable[[State, int], int]


class Fact(NamedTuple):
    meaning: str
    read: Reader | None = None
    kinds: int = 0  # of move, of which it is true without being read
    never: int = 0  # the kinds for which it is 0 without being read
    # A draw that leaves cards in the stock changes it only if one of these cards comes to the top
    # of the waste, or leaves it.
    watches: int = 0

    def is_read_for(self, kind: int) -> bool:
        return bool(self.read) and not (self.kinds | self.never) & kind


FACTS = {
    "from_column": Fact("It leaves a column", kinds=kinds.COLUMN_UP | kinds.ACROSS),
    "from_waste": Fact("It plays the waste's top card", kinds=kinds.FROM_WASTE),
    "to_column": Fact(
        "It goes to a column", kinds=kinds.ACROSS | kinds.WASTE_TO_COLUMN | kinds.TAKE_BACK
    ),
    "to_foundation": Fact("It goes to a foundation", kinds=kinds.COLUMN_UP | kinds.WASTE_UP),
    "turns_card": Fact(
        "It uncovers a face-down card", kinds=kinds.UP_AND_TURN | kinds.ACROSS_AND_TURN
    ),
    "empties_column": Fact(
        "It leaves its column empty",
        kinds=kinds.UP_AND_EMPTY | kinds.ACROSS_AND_EMPTY | kinds.SPACE_TO_SPACE,
    ),
    "splits_run": Fact("It moves a part of a run to another column", kinds=kinds.SPLIT_A_RUN),
    "is_take_back": Fact("It comes back from a foundation", kinds=kinds.TAKE_BACK),
    "is_draw": Fact("It draws from the stock", kinds=kinds.A_DRAW),
    "is_recycle": Fact("It turns the waste over", kinds=kinds.A_RECYCLE),
}


def fact_watching(cards: int) -> Callable[[Reader], Reader]:
    """Return a decorator that registers a fact, with its docstring as what users see of it."""

    def register(read: Reader) -> Reader:
        meaning = " ".join(str(read.__doc__).split())[:-1]
        FACTS[read.__name__] = Fact(meaning, kernel(read), watches=cards)
        return read

    return register


fact = fact_watching(ANY_CARD)
steady_fact = fact_watching(0)  # which ignores the waste and the stock


@hot_kernel
def _card(move: int) -> int:
    """Return a move's card as a set, which is empty for a draw, a recycle or a joker."""
    return only(card_of(move)) & DECK if count_of(move) else 0


@hot_kernel
def _uncovered(state: State, move: int) -> int:
    """Return the face-up card or the space that a move leaves on top of its column."""
    column = source_of(move)
    if column >= WASTE:
        return 0
    if takes_whole_run(state, move):
        return 0 if state.face_down[column] else SPACE
    return only(card_at(state, column, state.height[column] - count_of(move) - 1))


@kernel
def _newly_fitting(state: State, move: int) -> int:
    """Return the cards that fit on what a move places on a column, or uncovers in one."""
    if count_of(move) == 0:
        return 0
    placed = only(card_of(move)) if target_of(move) < WASTE <= source_of(move) else 0
    opened = placed | _uncovered(state, move)
    return DECK if opened & JOKERS else accepted(state.rules, opened)


@hot_kernel
def _runs_freed(state: State, move: int) -> int:
    """Return the columns whose whole run could move after this move.

    A whole column that could only go to a space does not count.
    """
    runs = columns_holding(state.lead, _newly_fitting(state, move)) & ~only(source_of(move))
    if target_of(move) < WASTE <= source_of(move):
        return runs & ~only(target_of(move))
    for column in range(state.rules.columns if _uncovered(state, move) == SPACE else 0):
        runs &= ~(int(state.face_down[column] == 0) << column)
    return runs


@hot_kernel
def _under_the_top(state: State) -> int:
    rest = state.waste ^ only(highest(state.waste)) if state.waste else 0
    card = state.talon[highest(rest)] if rest else UNSEEN
    return 0 if card == UNSEEN else only(card)


@hot_kernel
def whole_idle_passes(state: State) -> int:
    """Return how many whole passes with no card move came just before the present one."""
    return max(0, state.recycles - state.kept_recycles - (state.kept_moves > 0))


@hot_kernel
def _height(state: State, suit: int) -> int:
    return size((state.home_twice if state.rules.decks == 2 else state.home) & DECK // 0xF << suit)


@steady_fact
def rank(state: State, move: int) -> int:
    """Of the deepest card moved, from 1 to 13; 0 for a draw, a recycle or a joker."""
    return (card_of(move) >> 2) + 1 if _card(move) else 0


@steady_fact
def is_red(state: State, move: int) -> int:
    """That card is a diamond or a heart."""
    return card_of(move) & 1 if _card(move) else 0


@steady_fact
def is_joker(state: State, move: int) -> int:
    """That card is a joker."""
    return card_of(move) >= FIRST_JOKER


@steady_fact
def cards_moved(state: State, move: int) -> int:
    """How many cards go; 0 for a draw or a recycle."""
    return count_of(move)


@steady_fact
def source(state: State, move: int) -> int:
    """The number of the column that it leaves; 0 if it leaves none."""
    return source_of(move) + 1 if source_of(move) < WASTE else 0


@steady_fact
def target(state: State, move: int) -> int:
    """The number of the column that it goes to; 0 if it goes to none."""
    return target_of(move) + 1 if target_of(move) < WASTE else 0


@steady_fact
def face_down(state: State, move: int) -> int:
    """Face-down cards in the column that it leaves; 0 if it leaves none."""
    return state.face_down[source_of(move)] if source_of(move) < WASTE else 0


@steady_fact
def target_face_down(state: State, move: int) -> int:
    """Face-down cards in the column that it goes to; 0 if it goes to none."""
    return state.face_down[target_of(move)] if target_of(move) < WASTE else 0


@steady_fact
def target_height(state: State, move: int) -> int:
    """All the cards in the column that it goes to; 0 if it goes to none."""
    return state.height[target_of(move)] if target_of(move) < WASTE else 0


@steady_fact
def to_space(state: State, move: int) -> int:
    """It goes to an empty column."""
    return target_of(move) < WASTE and state.height[target_of(move)] == 0


@steady_fact
def safe(state: State, move: int) -> int:
    """It puts up an ace, a two, or a card on which nothing could be built: those cards are home."""
    settled = (state.home_twice if state.rules.decks == 2 else state.home) | ACES
    return target_of(move) == FOUNDATION and _card(move) & ~hosts(DECK & ~settled) != 0


@steady_fact
def frees_run(state: State, move: int) -> int:
    """Another column's whole run can then move onto the card that it places or uncovers, or into
    the space that it makes."""
    return _runs_freed(state, move) != 0


@steady_fact
def freed_face_down(state: State, move: int) -> int:
    """The most face-down cards under such a run; 0 if there is none."""
    runs, most = _runs_freed(state, move), 0
    while runs:
        most, runs = max(most, state.face_down[lowest(runs)]), without_lowest(runs)
    return most


@fact
def frees_waste(state: State, move: int) -> int:
    """The waste's top card can then go there."""
    return state.waste_top & _newly_fitting(state, move) != 0


@steady_fact
def frees_foundation(state: State, move: int) -> int:
    """It uncovers a card that can go up, or puts up the card that a column's top card waits for."""
    following = _card(move) << 4 & DECK if target_of(move) == FOUNDATION else 0
    return _uncovered(state, move) & state.wanted | following & state.tops != 0


@steady_fact
def next_showing(state: State, move: int) -> int:
    """The next higher card of its suit is face up in a column."""
    return _card(move) << 4 & DECK & state.face_up != 0


@steady_fact
def run_two_below(state: State, move: int) -> int:
    """A whole run could go on its card, if the one card between them came."""
    return guests(guests(_card(move))) & state.leads != 0


@steady_fact
def other_colour_wanted(state: State, move: int) -> int:
    """A whole run waits for a card of this rank and the other colour."""
    card = _card(move)
    return (card | twins(card)) >> 4 & state.leads != 0


@steady_fact
def twin_showing(state: State, move: int) -> int:
    """Its card's twin, the other card of that rank and colour, is face up in a column."""
    return twins(_card(move)) & state.face_up != 0


@steady_fact
def twin_on_top(state: State, move: int) -> int:
    """The twin tops a column."""
    return twins(_card(move)) & state.tops != 0


@steady_fact
def twin_waiting(state: State, move: int) -> int:
    """The twin is the first face-up card of a column, and no king in a space."""
    return twins(_card(move)) & state.leads != 0


@steady_fact
def twin_home(state: State, move: int) -> int:
    """The twin is on a foundation."""
    return twins(_card(move)) & state.home != 0


@steady_fact
def own_foundation(state: State, move: int) -> int:
    """The height of its card's foundation; the lower one with two decks."""
    return _height(state, card_of(move) & 3) if _card(move) else 0


@steady_fact
def opposite_foundation(state: State, move: int) -> int:
    """The height of the lowest foundation of the other colour."""
    other = ~card_of(move) & 1
    return min(_height(state, other), _height(state, other + 2)) if _card(move) else 0


@steady_fact
def lowest_foundation(state: State, move: int) -> int:
    """The height of the lowest foundation."""
    return states.lowest_foundation(state)


@fact_watching(KINGS)
def king_waiting(state: State, move: int) -> int:
    """A king is the first face-up card on face-down ones, or tops the waste."""
    return (state.leads | state.waste_top) & KINGS != 0


@fact_watching(KINGS >> 4)
def queen_waiting(state: State, move: int) -> int:
    """A queen is the first face-up card of a column, or tops the waste."""
    return (state.leads | state.waste_top) & KINGS >> 4 != 0


@steady_fact
def spaces(state: State, move: int) -> int:
    """How many columns are empty."""
    return size(placing.spaces(state))


@steady_fact
def all_face_down(state: State, move: int) -> int:
    """Face-down cards in all the columns."""
    return state.cards_face_down


@steady_fact
def cards_turned(state: State, move: int) -> int:
    """Face-down cards that have turned up so far."""
    return states.dealt_before(state.rules.columns - 1) - state.cards_face_down


@steady_fact
def deepest_to_turn(state: State, move: int) -> int:
    """The most face-down cards in a column where some move turns one; 0 if no move does."""
    most, cards = 0, placing.placeable(state)
    for column in range(state.rules.columns):
        goes_up = state.wanted if states.run_length(state, column) == 1 else 0
        if state.lead[column] & (cards | goes_up):
            most = max(most, state.face_down[column])
    return most


@steady_fact
def cards_home(state: State, move: int) -> int:
    """Cards on the foundations."""
    return state.cards_home


@fact
def under_rank(state: State, move: int) -> int:
    """The rank of the card under the waste's top; 0 if there is none, or it has not been seen."""
    card = _under_the_top(state) & DECK
    return (lowest(card) >> 2) + 1 if card else 0


@fact
def under_plays(state: State, move: int) -> int:
    """It plays the waste's top card, and the one under that has been seen and plays next."""
    if source_of(move) != WASTE or count_of(move) == 0:
        return 0
    tops, wanted = state.tops, state.wanted | _card(move) << 4 & DECK
    if target_of(move) < WASTE:
        tops, wanted = only(card_of(move)), state.wanted
        for column in range(state.rules.columns):
            tops |= state.top[column] if column != target_of(move) else 0
    fitting = DECK if tops & JOKERS else accepted(state.rules, tops)
    return _under_the_top(state) & (fitting | wanted | JOKERS) != 0


@fact
def stock_plays(state: State, move: int) -> int:
    """How many of the seen stock and waste cards it can turn to, within the passes, and play."""
    return plays_in_reach(state)


@fact
def stock_plays_after(state: State, move: int) -> int:
    """The same after this move, leaving out what a card that it turns up would add."""
    return plays_in_reach_after(state, move, _uncovered(state, move))


@fact
def stock_size(state: State, move: int) -> int:
    """Cards in the stock."""
    return size(state.stock)


@fact
def waste_size(state: State, move: int) -> int:
    """Cards in the waste."""
    return size(state.waste)


@steady_fact
def moved_this_pass(state: State, move: int) -> int:
    """A card has moved since the last recycle."""
    return state.moved_this_pass


@steady_fact
def idle_passes(state: State, move: int) -> int:
    """Whole passes through the stock since a card last moved."""
    return whole_idle_passes(state) + (state.stock == 0 and not state.moved_this_pass)


@steady_fact
def stuck(state: State, move: int) -> int:
    """The stock is empty, and this pass was idle or no recycle is possible."""
    return turn_unless_idle(state) == 0


@steady_fact
def recycles(state: State, move: int) -> int:
    """How often the waste has been turned over."""
    return state.recycles


@steady_fact
def passes_left(state: State, move: int) -> int:
    """The passes that may follow this one, or 1000 if that is more."""
    return min(state.rules.max_recycles - state.recycles, 1000)


@fact
def moves_made(state: State, move: int) -> int:
    """Moves so far, with draws and recycles."""
    return state.moves


@steady_fact
def moves_since_gain(state: State, move: int) -> int:
    """Card moves since one was turned, left the waste, or brought more home than ever."""
    return state.stalled


@steady_fact
def draw_count(state: State, move: int) -> int:
    """How many cards a draw turns."""
    return state.rules.draw


FACTS |= {
    name: FACTS[name]._replace(kinds=always, never=never)
    for name, always, never in (
        ("to_space", kinds.SPACE_TO_SPACE, kinds.ACROSS_AND_EMPTY),
        ("frees_foundation", kinds.SPLIT_TO_GO_UP, kinds.IDLE_SPLIT),
        ("frees_run", 0, kinds.IDLE_TAKE_BACK | kinds.WASTE_FOR_LATER),
        ("freed_face_down", 0, kinds.IDLE_TAKE_BACK | kinds.WASTE_FOR_LATER),
        ("frees_waste", 0, kinds.IDLE_TAKE_BACK),
    )
}
READERS = {name: each.read for name, each in FACTS.items() if each.read}
# Those that describe a position, whatever the move.
POSITION_FACTS = (
    *("cards_turned", "all_face_down", "cards_home", "lowest_foundation", "spaces"),
    *("king_waiting", "queen_waiting", "deepest_to_turn", "under_rank", "stock_plays"),
    *("stock_size", "waste_size", "moved_this_pass", "idle_passes", "stuck", "recycles"),
    *("passes_left", "moves_made", "moves_since_gain", "draw_count"),
)
