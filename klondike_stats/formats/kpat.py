"""KPat's saved games: XML that lists, for each move, where the cards went."""

from collections.abc import Iterator
from itertools import chain
from xml.etree import ElementTree

from klondike_stats.engine.cards import RANKS
from klondike_stats.errors import InputError, located, shorten, unknown
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.parsing import lines_of
from klondike_stats.game.deal import Deal
from klondike_stats.game.piles import Pile
from klondike_stats.game.position import Position, after_line, saved_game
from klondike_stats.game.rules import flag, read_number
from klondike_stats.limits import whole_number

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
_RANKS = dict(zip(_RANK_WORDS.split(), RANKS, strict=True))
_SUITS = {"clubs": "C", "diamonds": "D", "hearts": "H", "spades": "S"}
_OWN = "game-specific-state"
_PILES = ("talon", "pile", *(f"play{n}" for n in range(7)), *(f"target{n}" for n in range(4)))

Places = dict[str, tuple[str, int]]  # each card's pile, and its place from the bottom
Table = tuple[tuple[Pile, ...], Pile, Pile]  # the columns, the stock and the waste


def is_kpat(text: str) -> bool:
    return "<kpat-game" in text.lower()


def kpat_games(text: str, context: ReadContext) -> Iterator[Position]:
    """Yield the saved game, up to its current state. The states after that one were undone.

    In draw 3, KPat allows no take-back.
    """
    for number, line in lines_of(text[: text.lower().index("<kpat-game")]):
        if not line.startswith("<"):
            with located(f"line {number}"):
                context.skip_line(line)
    root = _root(text)
    draw = whole_number("game-type-options", read_number(root.get("game-type-options")), 1, 24)
    rules = context.with_stated(flag("draw", draw), flag("take_backs", draw == 1)).rules
    tables, game = _tables(root), root.get("deal-number")
    columns, stock, _ = next(tables, ((), (), ()))
    with located("its first state"):
        start = Deal(columns, stock, id=game and f"kpat-{game}").start(rules)
    position, played = start, []
    for count, table in enumerate(tables, 2):
        if table == _table_of(position):  # an ace went from one foundation to another
            continue
        ways = [way for move in position.moves if (way := _moves_to(table, position, move))]
        if not ways:
            raise InputError(
                f"state {count} is no legal move under {rules}. Leave out the rules, and it is "
                "read under KPat's own."
            )
        played += (way := min(ways, key=len))
        position = after_line(position, way)
    yield saved_game(start, played)


def _moves_to(table: Table, position: Position, move: str) -> list[str]:
    """Return the moves that start with this one and lead to a table, or none if it does not.

    One of KPat's states holds a move and what auto-drop did next: cards up, and a draw to an empty
    waste.
    """
    in_play, way = {*chain(*table[0], *table[1:])}, [move]
    while _table_of(position := position.after(way[-1])) != table:
        ups = [each for each in position.moves if each.to_foundation and each.card not in in_play]
        if not ups and (position.view.waste or "draw" not in position.moves):
            return []
        way.append(ups[0] if ups else "draw")
    return way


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
    for tag in {each.tag for each in root.iter()} - {"kpat-game", "state", "move", "card"}:
        raise InputError(f"it has <{tag}>, which KPat does not write. Save the game again.")
    return root


def _tables(root: ElementTree.Element) -> Iterator[Table]:
    places: Places = {}
    for count, state in enumerate(root.iter("state"), 1):
        with located(f"state {count}"):
            if set(state.items()) - {("current", "true"), (_OWN, state.get(_OWN))}:
                raise InputError(f"it has {shorten(state.attrib)}, unlike KPat's. Save it again.")
            for move in state.iter("move"):
                first = whole_number("position", read_number(move.get("position")), 0, 52)
                if (pile := move.get("pile", "")) not in _PILES:
                    raise unknown("pile", pile, _PILES)
                for place, card in enumerate(move.iter("card"), first):
                    places[_card(card)] = pile, place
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
