"""Choosing deals and positions: by count, by number, from a file or from another program."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from klondike_stats.errors import InputError, shorten
from klondike_stats.formats.any_format import read_all
from klondike_stats.formats.context import ReadContext
from klondike_stats.formats.game_numbers import numbered_game
from klondike_stats.formats.json_deals import from_dict
from klondike_stats.formats.parsing import read_line
from klondike_stats.game.deal import Deal
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.position import Position, Source, current_position, saved_game
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_DEAL_NUMBER, MAX_DEALS, MAX_FILE_BYTES, MAX_SEED, whole_number
from klondike_stats.textfiles import PathLike, read_text

DealLike = int | Deal | Position | Mapping[str, Any]
PositionLike = Position | str | Mapping[str, Any]
Line = str | Iterable[str]

_BATCH = 1000


@dataclass(frozen=True)
class Selection:
    """The numbers `start` to `stop` - 1 of a seed's deals, or of given starts.

    Given ones each have their own rules, and `rules` are those of the first.
    """

    rules: Rules
    start: int
    stop: int
    seed: int = 0
    given: Sequence[Position] | None = None

    @classmethod
    def of(cls, given: Sequence[Position]) -> "Selection":
        return cls(given[0].rules, 0, len(given), given=given)

    def __iter__(self) -> Iterator[Position]:
        if self.given is not None:
            yield from self.given
            return
        for first in range(self.start, self.stop, _BATCH):
            batch = shuffled(self.rules, self.seed, first, min(first + _BATCH, self.stop))
            for number, cards in enumerate(batch, first):
                yield Position.dealt(self.rules, cards, Source(number))

    def single(self) -> Position:
        if (count := self.stop - self.start) != 1:
            raise InputError(
                f"This takes one deal, not {count:,}. Pick it with --deal K, from 0 to {count - 1}."
            )
        return next(iter(self))

    def game(self, line: Line | None = None) -> Position:
        """Return the one start, with these moves added to those that it has played."""
        start = self.single()
        if not (moves := read_line(() if line is None else line)):
            return start
        return saved_game(start, [*(start.source.line if _is_under_way(start) else ()), *moves])

    def position(self, line: Line | None = None) -> Position:
        """Return the position in which the one game stands after these moves."""
        self.single()
        return self.as_it_stands(line).single()

    def as_it_stands(self, line: Line | None = None) -> "Selection":
        """Return the positions after these moves. A saved game that was won stands at its start."""
        if moves := read_line(() if line is None else line):
            return Selection.of([current_position(self.game(moves))])
        if self.given is None:
            return self
        return Selection.of(
            [current_position(each.named(played=_is_under_way(each))) for each in self]
        )

    def require_every_card(self, reader: str) -> None:
        for each in self.given or ():
            if not each.is_deal and each.unknown:
                cards = "1 hidden card" if each.unknown == 1 else f"{each.unknown} hidden cards"
                raise InputError(
                    f"Position {each.source.number} has {cards}, and {reader} needs every card. "
                    "Name them, or use `odds`, which needs only the cards that you can see."
                )


def _is_under_way(start: Position) -> bool:
    return start.source.played and not current_position(start).won


def select(
    rules: Rules | str | None,
    deals: int | None = None,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    game: str | None = None,
    position: PositionLike | None = None,
    seed: int = 0,
) -> Selection:
    """Return the starts that at most one of these ways names; deal 0 if none does.

    A number picks one of a file's. What is given brings its own rules, and `rules` overrides them.
    """
    seed, usual = whole_number("seed", seed, 0, MAX_SEED), Rules().overridden(rules)
    ways = (deals, deal if file is None else None, file, game, position)
    if sum(way is not None for way in ways) > 1:
        raise InputError("Give only one of --deals, --deal, --file and --game.")
    one = deal if position is None else position
    if deals is not None:
        return Selection(usual, 0, whole_number("deals", deals, 1, MAX_DEALS), seed)
    if file is not None:
        given = read_all(read_text(file), str(file), rules)
        if deal is not None:
            given = [given[whole_number(f"The deal of {file}", deal, 0, len(given) - 1)]]
    elif game is not None:
        given = [numbered_game(game, usual)]
    elif isinstance(one, Position):
        given = [one.under(one.rules.overridden(rules)).named(number=0)]
    elif isinstance(one, Deal | Mapping):
        value = dict(one) if isinstance(one, Mapping) else one.to_dict()
        given = [from_dict(value, ReadContext("", rules))]
    elif position is not None:
        given = read_all(_as_text(position), "The position", rules)
    else:
        number = whole_number("deal", 0 if deal is None else deal, 0, MAX_DEAL_NUMBER)
        return Selection(usual, number, number + 1, seed)
    return Selection.of(given)


def _as_text(position: object) -> str:
    if not isinstance(position, str) or len(position) > MAX_FILE_BYTES:
        raise InputError(f"{shorten(position)} is not a position. Give a ks.Position, or its text.")
    return "\n".join(position.splitlines())
