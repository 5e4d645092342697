"""`Position` and `deal`: starts as users hold them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, Self

from klondike_stats.api.selection import DealLike, Line, select
from klondike_stats.api.streaming import listed
from klondike_stats.api.unused_options import warn_unused_options
from klondike_stats.game import position as plain
from klondike_stats.game.deal import Deal, deal_of
from klondike_stats.game.position import current_position
from klondike_stats.game.rules import Rules
from klondike_stats.policyfiles.resolve import ask
from klondike_stats.textfiles import PathLike


class Position(plain.Position):
    """A game at one moment. It never changes: `after` gives another.

    Two are equal if their rules, cards and recycles are, and the player has seen the same cards.

    Example:
        >>> position = ks.Position.start("vegas3", deal=7).after("draw")
        >>> ks.Position.parse(str(position)) == position
        True
    """

    __slots__ = ()

    _ask = staticmethod(ask)

    @classmethod
    def start(
        cls,
        rules: Rules | str | None = None,
        deal: DealLike | None = None,
        *,
        line: Line | None = None,
        file: PathLike | None = None,
        game: str | None = None,
        seed: int = 0,
    ) -> Self:
        """Return a deal's start, or where a saved game stands, after the moves of `line`."""
        found = select(rules, None, deal, file, game, None, seed).position(line)
        return cls.like(found, found.source)

    @classmethod
    def parse(cls, text: str | Mapping[str, Any], rules: Rules | str | None = None) -> Self:
        """Read a position or a deal in any form that `--file` reads."""
        found = select(rules, position=text).position()
        return cls.like(found, found.source)

    def _repr_svg_(self) -> str:
        from klondike_stats.charts.cards import plain_svg

        return plain_svg(self)


@listed
@warn_unused_options
def deal(
    rules: Rules | str | None = None,
    *,
    deals: int | None = None,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    game: str | None = None,
    line: Line | None = None,
    seed: int = 0,
) -> Iterator[Deal | Position]:
    """Deal cards, or read deals and positions from a file.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`. By
            default the file's own, or else draw 3. Flags with no preset go on top of those.
        deals, deal, file, game: At most one of: the first so many deals of the seed;
            one deal, by its number or its cards; those of a file; another program's game,
            such as "kpat:24". By default, deal 0. With `file`, `deal` picks one of its.
        line: Moves to play first, which gives a position.
        seed: Names the sample of deals.

    Returns:
        A list of `Deal` and `Position`. `deal.rows(...)` gives them one at a time.

    Example:
        >>> len(ks.deal("double", deal=7)[0].stock)
        59
    """
    chosen = select(rules, deals, deal, file, game, None, seed)
    return map(_for_users, chosen.as_it_stands(line) if line else chosen)


def _for_users(found: plain.Position) -> Deal | Position:
    start = Position.like(found, found.source)
    if not start.is_deal:
        return start
    end = current_position(start) if start.source.played else None
    return replace(deal_of(start), line=start.source.line, position=end)
