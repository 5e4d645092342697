"""Choosing deals: by count, by number, from a file, or by PySolFC's game number."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from klondike_stats.api.tabular import listed
from klondike_stats.dealfiles.json_deals import deal_from_dict
from klondike_stats.dealfiles.read import pysol_game, read_deals
from klondike_stats.errors import InputError
from klondike_stats.game.deal import Deal
from klondike_stats.game.dealing import shuffled
from klondike_stats.game.idle import warn_of_idle_flag, warn_of_idle_rules
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_DEAL_NUMBER, MAX_DEALS, MAX_SEED, whole_number
from klondike_stats.textfiles import PathLike

DealLike = int | Deal | Mapping[str, Any]

_BATCH = 1000


@dataclass(frozen=True)
class Selection:
    """The numbers `start` to `stop` - 1 of a seed's deals, or of given ones."""

    rules: Rules
    start: int
    stop: int
    seed: int
    given: Sequence[Deal] | None = None

    def __iter__(self) -> Iterator[Deal]:
        if self.given is not None:
            yield from self.given
            return
        for first in range(self.start, self.stop, _BATCH):
            batch = shuffled(self.rules, self.seed, first, min(first + _BATCH, self.stop))
            for number, cards in enumerate(batch, first):
                yield Deal.from_codes(cards, self.rules, number)

    def single(self) -> Deal:
        if self.stop - self.start != 1:
            raise InputError(f"This takes one deal, not {self.stop - self.start:,}. Use --deal K.")
        return next(iter(self))


def select(
    rules: Rules,
    deals: int | None,
    deal: DealLike | None,
    file: PathLike | None,
    pysol: int | None,
    seed: int,
) -> Selection:
    """The deals that at most one of the four ways names; deal 0 if none does."""
    seed = whole_number("seed", seed, 0, MAX_SEED)
    if sum(way is not None for way in (deals, deal, file, pysol)) > 1:
        raise InputError("Give only one of --deals, --deal, --file and --pysol-game.")
    if deals is not None:
        return Selection(rules, 0, whole_number("deals", deals, 1, MAX_DEALS), seed)
    if file is not None:
        given = read_deals(file, rules)
    elif pysol is not None:
        given = [pysol_game(pysol, rules)]
    elif isinstance(deal, Deal | Mapping):
        one = deal_from_dict(deal.to_dict() if isinstance(deal, Deal) else dict(deal))
        one.check(rules)
        given = [replace(one, number=0)]
    else:
        number = whole_number("deal", 0 if deal is None else deal, 0, MAX_DEAL_NUMBER)
        return Selection(rules, number, number + 1, seed)
    if seed:
        warn_of_idle_flag("--seed", "these deals are given, not shuffled")
    return Selection(rules, 0, len(given), seed, given)


def parse_rule_sets(rules: Rules | str | Iterable[Rules | str]) -> list[Rules]:
    """One rule set or several, which must have the same deals."""
    given = rules if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    rule_sets = [Rules.parse(each) for each in given]
    if not rule_sets:
        raise InputError("No rules were given. Name at least one preset, such as `draw3`.")
    if len({(each.decks, each.jokers) for each in rule_sets}) > 1:
        raise InputError(
            "These rules use different packs, so they have no deals in common. Run `simulate` "
            "for each and compare the intervals."
        )
    for each in rule_sets:
        warn_of_idle_rules(each)
    return rule_sets


@listed
def deal(
    rules: Rules | str = "draw3",
    *,
    deals: int | None = None,
    deal: DealLike | None = None,
    file: PathLike | None = None,
    pysol_game: int | None = None,
    seed: int = 0,
) -> Iterator[Deal]:
    """Deal cards, or read deals from a file.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`. Only the
            pack matters.
        deals, deal, file, pysol_game: At most one of: the first so many deals of the seed; one
            deal, by its number or its cards; those of a file; a PySolFC game. By default, deal 0.
        seed: Names the sample of deals.

    Returns:
        A list of `Deal`. `deal.rows(...)` gives them one at a time.

    Example:
        >>> len(ks.deal("double", deal=7)[0].stock)
        59
    """
    rules = Rules.parse(rules)
    warn_of_idle_rules(rules, "a deal", vars(rules).keys() - {"decks", "jokers"})
    return iter(select(rules, deals, deal, file, pysol_game, seed))
