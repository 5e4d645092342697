"""Kinds of deal: which deals a condition keeps, in groups by their facts.

A deal that the solver left undecided may or may not be of a kind. It is marked `undecided`, and
every figure of that kind then covers all the ways in which such deals can fall.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl

from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules
from klondike_stats.questions.facts import (
    OF_MOMENTS,
    REACHED,
    WINNABLE,
    facts_in,
    facts_of,
    meets,
    reads_verdicts,
)
from klondike_stats.runs.verdicts import Mask, Verdicts, check_verdicts
from klondike_stats.stats.intervals import Row, spanning, wilson

Digest = TypeVar("Digest")

BLOCK = 250_000  # deals at a time, which bounds the memory
UNDECIDED = "undecided"
MAX_GROUPS = 2000
ANY_VALUE = -1  # of a position's fact, in the outline of games that have not been played yet

_COUNTS = {"deals", "wins", "capped", "only_a", "only_b"}


class NoDealsError(InputError):
    """No deal meets a condition."""


@dataclass(frozen=True, eq=False)
class Sieve:
    """Sorts the first deals of a seed. A deal is of a kind only if it is under each rule set."""

    rule_sets: Sequence[Rules]
    seed: int
    deals: int
    where: str
    by: Sequence[str]
    verdicts: Verdicts
    # Yields the games in blocks, with `deal`, `reached` and these facts of their moment.
    moments: Callable[[Sequence[str]], Iterator[pl.DataFrame]] | None = None

    @property
    def sorts_deals(self) -> bool:
        return bool(self.where or self.by)

    @property
    def reads_verdicts(self) -> bool:
        return reads_verdicts(self.where, self.by)

    def can_keep_a_deal(self) -> bool:
        """Return whether any deal meets the condition, if its verdict falls the right way."""
        if self.reads_verdicts:
            check_verdicts(self.deals)
        ways = (self._ways(rules, block) for block in self._blocks() for rules in self.rule_sets)
        return any((if_won | if_lost).any() for _, if_won, if_lost in ways)

    def keeps_nothing(self) -> NoDealsError:
        advice = "Loosen it, or raise --deals."
        if not self.where:
            return NoDealsError("No deal has the same facts under all these rules. Use `simulate`.")
        return NoDealsError(f"None of the {self.deals:,} deals meets `{self.where}`. {advice}")

    def sifted(self, rows: Callable[[int, int], pl.LazyFrame]) -> Iterator[pl.DataFrame]:
        """Yield the kept deals' rows a block at a time, with their facts and `undecided`."""
        facts = [name for name in self._of_moment if name != REACHED]
        for block in self.moments(facts) if self.moments else self._blocks():
            start, stop = block["deal"][0], block["deal"][-1] + 1
            kept = self.members(block) if self.moments else _members(self, start, stop)
            yield rows(start, stop).join(kept.lazy(), "deal", maintain_order="left").collect()

    def kept(self) -> Iterator[pl.DataFrame]:
        """Yield the same blocks with only the deals' numbers and facts."""
        return self.sifted(lambda start, stop: pl.LazyFrame({"deal": np.arange(start, stop)}))

    def groups(self) -> list[Row]:
        """Return the facts' values for each group that can have a deal. It plays no game."""
        if not self.sorts_deals:
            return [{}]
        kept = self._either_way() if self.moments else self.kept()
        return [values for values, _ in kinds_in(kept, self.by, len)]

    def _either_way(self) -> Iterator[pl.DataFrame]:
        """Yield the deals that may be kept if their games end before the moment, and if not."""
        facts = pl.col(name for name in self._of_moment if name in self.by and name != REACHED)
        for block in self._blocks():
            yield self.members(block.with_columns(reached=False))
            yield self.members(block.with_columns(reached=True)).with_columns(
                facts.fill_null(ANY_VALUE)
            )

    def members(self, block: pl.DataFrame) -> pl.DataFrame:
        """Return the kept deals. With `winnable` in `by`, an undecided one is in both groups."""
        first, *others = (self._members_under(rules, block) for rules in self.rule_sets)
        for other in others:
            first = first.join(other, ["deal", *self.by], nulls_equal=True)
            doubt = pl.col(UNDECIDED) | pl.col(f"{UNDECIDED}_right")
            first = first.select("deal", *self.by, doubt)
        return first

    def _members_under(self, rules: Rules, block: pl.DataFrame) -> pl.DataFrame:
        table, if_won, if_lost = self._ways(rules, block)
        won = lost = np.zeros(block.height, bool)
        if self.reads_verdicts:
            won, lost = (mask[block["deal"]] for mask in self._verdicts[rules])
        if WINNABLE in self.by:
            table = table.with_columns(undecided=~(won | lost))
            ways = (True, if_won & ~lost), (False, if_lost & ~won)
            table = pl.concat(table.filter(kept).with_columns(winnable=way) for way, kept in ways)
        else:
            table = table.with_columns(undecided=~(won | lost) & (if_won != if_lost))
            table = table.filter(if_won & ~lost | if_lost & ~won)
        return table.select("deal", *self.by, UNDECIDED)

    def _ways(self, rules: Rules, block: pl.DataFrame) -> tuple[pl.DataFrame, Mask, Mask]:
        """Return the facts, and whether each deal is kept if it is winnable and if it is not."""
        facts = block.with_columns(
            **facts_of(self._facts, rules, self.seed, block["deal"].to_numpy())
        )
        if_won, if_lost = (
            np.broadcast_to(meets(self.where, facts.to_dict() | {WINNABLE: [way]}), block.height)
            for way in (True, False)
        )
        return facts, if_won, if_lost

    def wanted_verdicts(self) -> Iterator[tuple[Rules, int, Mask]]:
        """Yield each rule set with the seed, and the deals whose verdict matters."""
        matters = np.logical_or if WINNABLE in self.by or self.moments else np.not_equal
        for rules in self.rule_sets if self.reads_verdicts else ():
            wanted = [matters(*self._ways(rules, block)[1:]) for block in self._blocks()]
            yield rules, self.seed, np.concatenate(wanted)

    @cached_property
    def _verdicts(self) -> dict[Rules, tuple[Mask, Mask]]:
        return {rules: self.verdicts.of(rules, self.seed, self.deals) for rules in self.rule_sets}

    @property
    def _facts(self) -> list[str]:
        return [*dict.fromkeys([*facts_in(self.where), *self.by])]

    @property
    def _of_moment(self) -> list[str]:
        return [name for name in self._facts if name in OF_MOMENTS]

    def _blocks(self) -> Iterator[pl.DataFrame]:
        """Yield the deals' numbers, with nulls for the facts that only their games can tell."""
        unknown = dict.fromkeys(self._of_moment, pl.lit(None, pl.Int64))
        for start in range(0, self.deals, BLOCK):
            deals = pl.arange(start, min(start + BLOCK, self.deals))
            yield pl.select(deal=deals).with_columns(**unknown)


@lru_cache(4)  # the players of one question meet the same deals
def _members(sieve: Sieve, start: int, stop: int) -> pl.DataFrame:
    return sieve.members(pl.select(deal=pl.arange(start, stop)))


@dataclass
class Kind(Generic[Digest]):
    """The rows of one kind of deal: digests of those that are surely of it, and the others."""

    digest: Callable[[pl.DataFrame], Digest]
    sure: list[Digest] = field(default_factory=list)
    deals: int = 0
    sums: Counter[str] = field(default_factory=Counter)
    doubtful: list[pl.DataFrame] = field(default_factory=list)

    def add(self, rows: pl.DataFrame) -> None:
        if UNDECIDED in rows.columns and rows[UNDECIDED].any():
            self.doubtful.append(rows.filter(UNDECIDED))
            rows = rows.remove(UNDECIDED)
        if rows.height:
            self.sure.append(self.digest(rows))
            self.deals += rows.height
            self.sums.update(_numbers(rows).sum().row(0, named=True))

    @property
    def undecided(self) -> int:
        return sum(rows.height for rows in self.doubtful)

    def share_of(self, deals: int, confidence: float) -> Row:
        counts = {self.deals, self.deals + self.undecided}
        shares = [wilson(count, deals, confidence).named("share") for count in counts]
        return spanning(shares) | {"all_deals": deals}

    def measured(self, row_of: Callable[[list[Digest]], Row]) -> Row:
        """Return a row that holds however undecided deals fall. Its counts are of the others."""
        row = spanning([row_of(digests) for digests in self.ways()])
        return row if self.sure else row | dict.fromkeys(row.keys() & _COUNTS, 0)

    def ways(self) -> list[list[Digest]]:
        """Return its digests for each way in which the undecided deals can fall that matters."""
        return [way for way in (self.sure, *map(self.joined_by, self._extremes())) if way]

    def joined_by(self, rows: pl.DataFrame) -> list[Digest]:
        return [*self.sure, self.digest(rows)] if rows.height else self.sure

    def _extremes(self) -> Iterator[pl.DataFrame]:
        """Yield all the undecided deals, and those that make each mean least and greatest."""
        if not self.doubtful:
            return
        yield (rows := pl.concat(self.doubtful))
        taken = self.deals + np.arange(1, rows.height + 1)
        for column in _numbers(rows).fill_null(0):
            for sign in (1, -1):
                values = sign * column.to_numpy()
                order = np.argsort(values, kind="stable")
                means = (sign * self.sums[column.name] + values[order].cumsum()) / taken
                if (count := int(means.argmin()) + 1) < rows.height:
                    yield rows[order[:count]]


def _numbers(rows: pl.DataFrame) -> pl.DataFrame:
    numbers = pl.selectors.numeric() | pl.selectors.boolean()
    return rows.select(numbers.exclude("deal", "seed", UNDECIDED).cast(pl.Float64))


def kinds_in(
    blocks: Iterable[pl.DataFrame],
    by: Sequence[str],
    digest: Callable[[pl.DataFrame], Digest],
    most: int = MAX_GROUPS,
) -> list[tuple[Row, Kind[Digest]]]:
    """Return each group's values with its rows, in the order of the values. It takes one pass."""
    kinds: dict[tuple[Any, ...], Kind[Digest]] = defaultdict(lambda: Kind(digest))
    for block in (block for block in blocks if block.height):
        if by and max(len(kinds), block.n_unique(by)) > most:
            raise InputError(f"That makes over {MAX_GROUPS:,} groups. Bin the values first.")
        for key, rows in (block.partition_by(by, as_dict=True) if by else {(): block}).items():
            kinds[key].add(rows)
    ordered = sorted(kinds, key=lambda key: [(value is None, value) for value in key])
    return [(dict(zip(by, key, strict=True)), kinds[key]) for key in ordered]
