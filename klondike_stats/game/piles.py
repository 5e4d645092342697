"""A position's piles by name: checking them, and writing them for the engine."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any

from klondike_stats.engine.cards import CODES, NAMES, RANKS, UNKNOWN, UNSEEN, pack
from klondike_stats.engine.state import MAX_STOCK, dealt_before
from klondike_stats.errors import InputError
from klondike_stats.game.dealing import blank_state
from klondike_stats.game.notation import Card
from klondike_stats.game.rules import PRESETS, Rules
from klondike_stats.game.stepping import as_bytes, as_record

Pile = tuple[str, ...]


@dataclass(frozen=True)
class Piles:
    """A position's piles, as in its JSON. `unseen` indexes the waste and stock as one row."""

    tableau: tuple[Pile, ...]
    face_down: tuple[int, ...]
    stock: Pile
    waste: Pile = ()
    foundations: Pile = ()  # the top card of each
    recycles: int = 0
    unseen: frozenset[int] = frozenset()  # cards that are named, but have not been seen
    counters: Mapping[str, int] = field(default_factory=dict, compare=False)

    def to_dict(self, decks: int) -> dict[str, Any]:
        heights = {suit: [*self._heights(suit), 0, 0][:decks] for suit in "CDHS"}
        row = {
            "tableau": [list(column) for column in self.tableau],
            "face_down": list(self.face_down),
            "stock": list(self.stock),
            "waste": list(self.waste),
            "foundations": {
                suit: each if decks == 2 else each[0] for suit, each in heights.items()
            },
            "recycles": self.recycles,
        }
        return row | ({"unseen": sorted(self.unseen)} if self.unseen else {}) | dict(self.counters)

    def __str__(self) -> str:
        """Return the piles as users type them. A card in <> has not been seen."""
        talon, turned = _marked(self.waste + self.stock, self.unseen), len(self.waste)
        rows = {"Foundations": self.foundations, "Waste": talon[:turned], "Stock": talon[turned:]}
        for index, cards in enumerate(self.tableau):
            rows[str(index + 1)] = _marked(cards, range(self.face_down[index]))
        rows |= {"Recycles": (str(self.recycles),)} if self.recycles else {}
        rows |= {"Score": (str(score),)} if (score := self.counters.get("score")) else {}
        return "\n".join(f"{label}: {' '.join(words) or '-'}" for label, words in rows.items())

    @property
    def is_deal(self) -> bool:
        """Return whether every card is named and lies as dealt, and the stock has not been seen."""
        return self._untouched() and len(self.unseen) == len(self.stock)

    def unturned(self) -> "Piles":
        """Return the piles with the stock marked as unseen, if nothing has moved yet.

        It is for other programs' files, which do not say what the player has seen.
        """
        stock = frozenset(range(len(self.stock)))
        return replace(self, unseen=stock) if self._untouched() else self

    def unnamed(self, rules: Rules) -> list[str]:
        """Return the cards of the pack that no pile names."""
        return list((pack_counts(rules) - self._held()).elements())

    def in_our_order(self) -> "Piles":
        """Return the piles with the columns reversed, if the longest was dealt first.

        Some programs deal that way, which shows in the counts of face-down cards.
        """
        mirrored = replace(self, tableau=self.tableau[::-1], face_down=self.face_down[::-1])
        return mirrored if self._overfull() and not mirrored._overfull() else self

    def state(self, rules: Rules) -> bytes:
        """Return the engine's state as bytes, without the card sets, which the engine works out."""
        state, talon = as_record(blank_state(rules)), self.waste + self.stock
        state.columns.fill(UNSEEN)
        for column, (cards, hidden) in enumerate(zip(self.tableau, self.face_down, strict=True)):
            state.height[column], state.face_down[column] = len(cards), hidden
            for depth in range(hidden, len(cards)):
                state.columns[column, depth] = CODES[cards[depth]]
        for place, column in enumerate(self._as_dealt()):
            state.dealt_at[column] = dealt_before(place)
        for slot, card in enumerate(talon + (UNKNOWN,) * (MAX_STOCK - len(talon))):
            unseen = card == UNKNOWN or slot in self.unseen
            state.talon[slot] = UNSEEN if unseen else CODES[card]
            state.unseen |= (unseen and slot < len(talon)) << slot
        state.waste = 2 ** len(self.waste) - 1
        state.stock = 2 ** len(talon) - 2 ** len(self.waste)
        home = Counter(self.home())
        state.home = sum(1 << CODES[card] for card in home)
        state.home_twice = sum(1 << CODES[card] for card in home if home[card] == 2)
        state.cards_home = state.most_home = home.total()
        state.cards_face_down = sum(self.face_down)
        state.recycles = state.kept_recycles = self.recycles
        state.score = state.kept_score = self.counters.get("score", 0)
        state.moves = state.kept_moves = self.counters.get("moves_made", 0)
        # By default, a pass that began before this position does not count as idle.
        state.moved_this_pass = self.counters.get("moved_this_pass", bool(self.waste))
        return as_bytes(state)

    def deal(self, rules: Rules) -> bytes:
        """Return the engine's deal as bytes: the cards still to turn up, in their places."""
        talon = self.waste + self.stock
        piles = [self.tableau[column][: self.face_down[column]] for column in self._as_dealt()]
        sizes = [*range(1, rules.columns + 1), rules.stock_size]
        return b"".join(
            bytes(CODES.get(card, UNSEEN) for card in pile).ljust(size, bytes([UNSEEN]))
            for pile, size in zip([*piles, talon], sizes, strict=True)
        )

    def _untouched(self) -> bool:
        shape = [*zip(map(len, self.tableau), self.face_down, strict=True)]
        return (
            shape == [(index + 1, index) for index in range(len(shape))]
            and not (self.waste or self.foundations or self.recycles or any(self.counters.values()))
            and UNKNOWN not in chain(*self.tableau, self.stock)
        )

    def _heights(self, suit: str) -> list[int]:
        return sorted((Card(top).rank for top in self.foundations if top[1] == suit), reverse=True)

    def home(self) -> list[str]:
        """Return every card on the foundations."""
        return [rank + top[1] for top in self.foundations for rank in RANKS[: Card(top).rank]]

    def _places(self) -> Iterator[tuple[str, str]]:
        piles = {f"column {number}": pile for number, pile in enumerate(self.tableau, 1)}
        for name, pile in (piles | {"stock": self.stock, "waste": self.waste}).items():
            yield from ((card, f"{name} card {place}") for place, card in enumerate(pile, 1))
        yield from ((card, "its foundation") for card in self.home())

    def _held(self) -> Counter[str]:
        return Counter(card for card, _ in self._places())

    def _overfull(self) -> list[int]:
        """Return the columns that have more face-down cards than they are dealt."""
        return [index for index, hidden in enumerate(self.face_down) if hidden > index]

    def _as_dealt(self) -> list[int]:
        """Return the columns in an order in which they can have been dealt, if there is one."""
        columns = list(range(len(self.face_down)))
        return sorted(columns, key=self.face_down.__getitem__) if self._overfull() else columns

    def faults(self, rules: Rules) -> Iterator[str]:
        """Yield the reasons why no game under these rules can come to this."""
        if len(self.tableau) != rules.columns:
            yield f"it has {len(self.tableau)} columns, not {rules.columns}"
        # An overfull column is a fault only if no order of the columns explains it.
        if any(hidden > place for place, hidden in enumerate(sorted(self.face_down))):
            for index in self._overfull():
                yield (
                    f"column {index + 1} has {self.face_down[index]} face-down cards, "
                    f"and is dealt only {index}"
                )
        for number, (cards, hidden) in enumerate(zip(self.tableau, self.face_down, strict=True), 1):
            yield from _column_faults(f"column {number}", cards, hidden)
        if (talon := len(self.stock + self.waste)) > rules.stock_size:
            yield (
                f"the stock and waste hold {talon} cards, and only {rules.stock_size} are dealt "
                "there, so some face-down cards or foundations may be left out"
            )
        if self.waste and (self.waste[-1] == UNKNOWN or len(self.waste) - 1 in self.unseen):
            yield "the waste's top card is face up, so it must be named"
        if rules.passes and self.recycles >= rules.passes:
            yield f"it has had {self.recycles} recycles, and {rules.passes - 1} are allowed"
        yield from self.pack_faults(rules)

    def pack_faults(self, rules: Rules) -> Iterator[str]:
        """Yield the ways in which these are not the cards that the rules deal."""
        held, needed = self._held(), pack_counts(rules)
        unknown = held.pop(UNKNOWN, 0)
        for card in (extra := held - needed):
            places = [place for each, place in self._places() if each == card][:4]
            fault = "is there too often" if card in needed else "is not in the pack"
            yield f"{card} {fault} ({', '.join(places)})"
        missing = list((needed - held).elements())
        if len(missing) > unknown and not unknown:
            yield f"missing {' '.join(missing)}"
        elif len(missing) != unknown and not extra:
            yield f"it has {held.total() + unknown} cards, not {needed.total()}"


def refuse_impossible(
    what: str, faults_under: Callable[[Rules], Iterator[str]], rules: Rules
) -> None:
    """Raise `InputError` if a deal or a position has faults, and name a preset that it fits."""
    if faults := list(faults_under(rules)):
        fitting = [preset for preset in PRESETS if not any(faults_under(Rules(preset)))]
        remedy = f"It fits `--rules {fitting[0]}`." if fitting else f"Correct the {what}."
        listed = "; ".join(faults[:8]) + ("; and more" if faults[8:] else "")
        raise InputError(f"the {what} is impossible in {rules}: {listed}. {remedy}")


def _marked(cards: Pile, unseen: Iterable[int]) -> Pile:
    places = {place for place in unseen if cards[place] != UNKNOWN}
    return tuple(f"<{card}>" if place in places else card for place, card in enumerate(cards))


def pack_counts(rules: Rules) -> Counter[str]:
    """Return how many of each card the rules deal."""
    return Counter(NAMES[code] for code in pack(rules.decks, rules.jokers))


def _column_faults(column: str, cards: Pile, hidden: int) -> Iterator[str]:
    run = cards[hidden:]
    if hidden and not run:
        yield f"{column} has no face-up card, though its last would have turned"
    elif UNKNOWN in run:
        yield f"{column} has an unknown card face up"
    else:
        for host, card in pairwise(run):
            if not Card(card).fits_on(Card(host)):
                yield f"{column} has a broken run: {card} cannot lie face up on {host}"
                return
