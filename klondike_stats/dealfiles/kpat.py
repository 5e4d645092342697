"""KPat's saved games: XML that lists, for each move, where the cards went."""

from collections.abc import Iterator
from xml.etree import ElementTree

from klondike_stats.dealfiles.spelling import at
from klondike_stats.engine.cards import RANKS
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.deal import Deal
from klondike_stats.game.given import Given, saved, start_of
from klondike_stats.game.piles import Pile
from klondike_stats.game.position import Position
from klondike_stats.game.rules import Rules, read_number
from klondike_stats.limits import whole_number

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_RANKS = dict(zip(_RANK_WORDS.split(), RANKS, strict=True))
_SUITS = {"clubs": "C", "diamonds": "D", "hearts": "H", "spades": "S"}

Places = dict[str, tuple[str, int]]  # each card's pile, and its place from the bottom
Table = tuple[tuple[Pile, ...], Pile, Pile]  # the columns, the stock and the waste


def is_kpat(text: str) -> bool:
    return "<kpat-game" in text.lower()


def kpat_draw(text: str, rules: Rules | None) -> int:
    options = _root(text).get("game-type-options", "1")
    return whole_number("game-type-options", read_number(options), 1, 24)


def kpat_games(text: str, rules: Rules, skipped: list[int]) -> Iterator[tuple[str, Given]]:
    """The states after the current one were undone."""
    root = _root(text)
    tables = _tables(root)
    columns, stock, _ = next(tables, ((), (), ()))
    number = root.get("deal-number")
    deal, line = Deal(columns, stock, id=number and f"kpat-{number}"), []
    with at("its first state"):
        deal.check(rules)
    position = start_of(deal, rules)
    for count, table in enumerate(tables, 2):
        if table == _table_of(position):  # an ace went from one foundation to another
            continue
        move = next((m for m in position.moves if _table_of(position.after(m)) == table), None)
        if move is None:
            raise InputError(
                f"state {count} is no legal move under {rules}. Give the rules that it was played "
                f"with: --rules draw{kpat_draw(text, None)}."
            )
        position = position.after(move)
        line.append(move)
    yield "the game", saved(deal, rules, line)


def _root(text: str) -> ElementTree.Element:
    if "<!" in text.replace("<!--", "").replace("<!DOCTYPE kpat>", ""):
        raise InputError("it declares XML entities, which KPat never does. Save the game again.")
    start = text.lower().index("<kpat-game")
    try:
        root = ElementTree.fromstring("\n" * text.count("\n", 0, start) + text[start:])
    except ElementTree.ParseError as error:
        raise InputError(f"broken XML ({error}). Save the game again.") from None
    if (game := root.get("game-type")) != "klondike":
        raise InputError(f"it is a game of {shorten(game)}. Give a game of Klondike.")
    return root


def _tables(root: ElementTree.Element) -> Iterator[Table]:
    places: Places = {}
    for count, state in enumerate(root.iter("state"), 1):
        with at(f"state {count}"):
            for move in state.iter("move"):
                first = whole_number("position", read_number(move.get("position")), 0, 52)
                for place, card in enumerate(move.iter("card"), first):
                    places[_card(card)] = move.get("pile", ""), place
        columns = tuple(_pile(places, f"play{column}") for column in range(7))
        yield columns, _pile(places, "talon")[::-1], _pile(places, "pile")
        if state.get("current") == "true":
            return


def _card(card: ElementTree.Element) -> str:
    rank, suit = card.get("rank", ""), card.get("suit", "")
    if rank not in _RANKS or suit not in _SUITS:
        raise InputError(f"unknown card {shorten(f'{rank} of {suit}')}. Save the game again.")
    return _RANKS[rank] + _SUITS[suit]


def _pile(places: Places, name: str) -> Pile:
    return tuple(
        sorted((card for card in places if places[card][0] == name), key=places.__getitem__)
    )


def _table_of(position: Position) -> Table:
    piles = position.piles()
    return piles.tableau, piles.stock, piles.waste
