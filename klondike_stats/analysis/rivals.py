"""The players under one rule set, each against the strongest quick one."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from klondike_stats.analysis.intervals import Estimate, Row, sum_of, wilson
from klondike_stats.analysis.measuring import difference, on_common_deals
from klondike_stats.analysis.openings import opening_traits
from klondike_stats.analysis.paired import judged
from klondike_stats.analysis.results import CLASSIC, EXPERT
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.search import default_budget
from klondike_stats.runs.cells import Cell
from klondike_stats.runs.identity import Player

_BASELINES = [EXPERT, CLASSIC]
_MANY_TIMES = 20  # with this many times the deals, two estimates are all but independent
_OPENING_DEALS, _OPENING_MOST = 1_000_000, 4


def pair_rows(cells: list[Cell], summaries: dict[str, Row], confidence: float) -> Iterator[Row]:
    for baseline, rivals in _groups(cells):
        rows = [_against(cell, baseline, confidence) for cell in rivals]
        known = Estimate.of(summaries[baseline.run.id], "vegas_ev")
        nets = baseline.rules.vegas(0), baseline.rules.vegas(baseline.rules.cards_to_win)
        for row in rows:
            if baseline.deals >= _MANY_TIMES * row["deals"]:
                via = sum_of(known, Estimate.of(row, "vegas_ev_diff")).clipped(*nets)
                row |= via.named("vegas_ev_via_b")
        yield from judged(rows, confidence)


def budget_rows(cells: list[Cell], confidence: float) -> Iterator[Row]:
    """`search` at each of several budgets against `expert`, all on the same deals."""
    for baseline, rivals in _groups(cells):
        searches = [cell for cell in rivals if _is_search(cell.player)]
        if baseline.player == EXPERT and len(searches) > 1:
            for cell in sorted(on_common_deals(searches), key=_budget):
                about = {"budget": _budget(cell), "for_dollars": cell.rules.passes is not None}
                yield _against(cell, baseline, confidence) | about


def opening_rows(cells: list[Cell], confidence: float) -> Iterator[Row]:
    for cell, _ in _groups(cells):
        deals = min(cell.deals, _OPENING_DEALS)
        won = cell.scan(deals).select("won").collect()["won"].to_numpy()
        traits = opening_traits(shuffled(cell.rules, cell.seed, 0, deals), cell.rules)
        for trait, values in traits.items():
            capped = np.minimum(values, _OPENING_MOST)
            for value in np.unique(capped).tolist():
                games, wins = int((capped == value).sum()), int(won[capped == value].sum())
                or_more = bool(value == _OPENING_MOST < values.max())
                row = {"deals": deals, "trait": trait, "value": value, "or_more": or_more}
                rate = wilson(wins, games, confidence).named("win_rate")
                yield cell.naming | row | {"games": games} | rate


def _groups(cells: list[Cell]) -> Iterator[tuple[Cell, list[Cell]]]:
    """For each rule set and seed: the player that others are measured against, and the others."""
    groups = defaultdict(list)
    for cell in cells:
        groups[cell.rules, cell.seed].append(cell)
    for group in groups.values():
        baseline = min(group, key=lambda cell: [*_BASELINES, cell.player].index(cell.player))
        yield baseline, [cell for cell in group if cell is not baseline]


def _against(cell: Cell, baseline: Cell, confidence: float) -> Row:
    label = baseline.rules.label
    row = {"a": cell.name, "b": baseline.name, "rules_a": label, "rules_b": label}
    row |= {"run_a": cell.run.id, "run_b": baseline.run.id}
    pair = difference(cell, baseline, confidence)
    return row | {"seed": cell.seed} | {k: v for k, v in pair.items() if not k.endswith("_deals")}


def _is_search(player: Player) -> bool:
    return player.built_in == "search" and player.settings.keys() <= {"budget"}


def _budget(search: Cell) -> int:
    return int(search.player.settings.get("budget", default_budget(search.rules)))
