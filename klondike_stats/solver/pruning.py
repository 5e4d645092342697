"""Moves that need not be tried, each with the reason. All can be switched off."""

from klondike_stats.compiled.declare import hot_kernel, kernel
from klondike_stats.engine.bits import lowest, only, size, without_lowest
from klondike_stats.engine.cards import DECK, guests, hosts, next_up, twins
from klondike_stats.solver.node import PLENTY, UP, Node, Problem, make_move
from klondike_stats.solver.relaxation import (
    ghosts_of,
    holds_together,
    settle_with_room,
    spare_columns,
    standing,
    uncoverable,
    with_free_host,
)

_HALF = 0x5A5A5A5A5A5A5  # the black aces, the red twos, the black threes and so on

PRUNINGS = {
    "safe_cards": "put a card up, and leave it there, when nothing can need it as a host",
    "lazy_stock": "in unlimited draw 1, place a stock card only when the next move needs it",
    "same_reach": "merge positions whose stock reaches no more cards, and moves that commute",
    "easier_games": "give up a position that is lost even in a relaxation of the game",
}


@hot_kernel
def safe_cards(home: int, problem: Problem) -> int:
    """Return the cards that are never needed in a column.

    A card is in a column only to host others. If its guests could go straight up instead, and so
    could theirs, then any line still works with it at home: put up whatever would have come to lie
    on it. That is Blake and Gent's rule, which they prove for wins. For the most cards we ask that
    those cards be home already, so that no card goes up that the line would have left down.
    """
    return unneeded(home, problem.for_cards) if problem.safe_cards else 0


@hot_kernel
def unneeded(home: int, for_cards: bool) -> int:
    """Return the cards of `safe_cards`, whether or not that pruning is on."""
    blocked = DECK & ~(home if for_cards else home | next_up(home))
    return ~(hosts(blocked) | hosts(hosts(blocked)))


@kernel
def settle(node: Node, problem: Problem) -> None:
    """Put up every card for which there is no better move.

    A stock card counts only if the stock is free, since otherwise playing it shifts the others.
    With ghosts every placed card counts, as its ghost can do all that it could. A lead does not:
    it hosts cards without needing a host itself.
    """
    if problem.roomy:
        settle_with_room(node, problem)
    while not problem.roomy:
        loose = node.placed | (node.talon if problem.free_stock else 0)
        safe = (loose | node.leads) & safe_cards(node.home, problem)
        card = _first_uncoverable(
            node, problem, next_up(node.home) & (safe | (loose if problem.ghosts else 0))
        )
        if card < 0:
            break
        make_move(node, problem, card | UP)
        node.awaited = DECK
    if problem.same_reach:
        _simplify_stock(node, problem)


@hot_kernel
def _first_uncoverable(node: Node, problem: Problem, cards: int) -> int:
    """Return the first of these wanted cards that can be uncovered, or -1."""
    if cards == 0:
        return -1
    face_up, ghosts = node.leads | node.placed, ghosts_of(node, problem)
    one, two = standing(problem, node.leads, node.placed, ghosts)
    spare = spare_columns(node, face_up | ghosts, one, two)
    sure = cards & (node.talon | uncoverable(problem, with_free_host(face_up, one, two), spare))
    if sure:
        return lowest(sure)
    cards &= with_free_host(face_up | ghosts, one, two)
    while cards:
        others = ~only(lowest(cards))
        if holds_together(node, problem, node.leads & others, node.placed & others):
            return lowest(cards)
        cards = without_lowest(cards)
    return -1


@hot_kernel
def _simplify_stock(node: Node, problem: Problem) -> None:
    """Give one form to stocks that reach the same cards now and later.

    A useful recycle is followed by playing a card, so more recycles than cards cannot run out.
    With recycles to spare, a waste that ends on the beat, or holds every card, reaches just what a
    fresh pass does.
    """
    count = size(node.slots)
    if node.recycles >= count:
        node.recycles = PLENTY
        if node.turned == count or problem.beat << 1 & only(node.turned):
            node.turned = 0


@hot_kernel
def useful_hosts(node: Node, problem: Problem, in_spaces: int) -> int:
    """Return the cards worth placing: each starts a chain that ends in another kind of move.

    When the stock is free, placing one of its cards can wait until just before the first move
    that needs it: until then it only takes up room. That move puts a card on it, or shifts one
    onto it so that its twin can go up. So lines of such chains reach all that any line does.
    Where a space takes any card, hosting one that may be `in_spaces` is a third such need.
    """
    uncovered_by_twin = twins(next_up(node.home) & (node.leads | node.placed))
    useful = (
        hosts(node.leads | in_spaces | (node.home if problem.take_backs else 0)) | uncovered_by_twin
    )
    links = node.talon | ghosts_of(node, problem)
    while hosts(useful & links) & ~useful:
        useful |= hosts(useful & links)
    return useful


@hot_kernel
def users_of(node: Node, problem: Problem, card: int) -> int:
    """Return the cards whose moves can need this card, directly or through ghosts on it."""
    below = guests(card)
    users = twins(card) | below
    while below & ghosts_of(node, problem):
        below = guests(below & node.home)
        users |= below
    return users


@hot_kernel
def commuting_with(node: Node, problem: Problem, move: int) -> tuple[int, int]:
    """Return the cards whose moves to a column, and whose moves up, commute with this move.

    Cards build only within their half of the deck: the red odd ranks with the black even ones, or
    the reverse. The halves meet only over spaces and in the stock. Within a half, two cards with no
    ghost among their hosts compete only if they are twins.
    """
    card = only(move & ~UP)
    if problem.any_space or problem.roomy or node.home & problem.kings:
        return 0, 0
    apart = ~(node.talon if card & node.talon else 0) & ~(
        problem.kings if card & problem.kings else 0
    )
    other_half = ~_HALF if card & _HALF else _HALF
    plain = ~guests(node.home)
    beside = plain & ~card & ~twins(card) if card & plain and not move & UP else 0
    return apart & (other_half | beside), apart & other_half
