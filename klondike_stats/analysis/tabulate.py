"""From stored runs to every summary table."""

from collections.abc import Collection, Iterable, Iterator

import polars as pl

from klondike_stats.analysis import vegas
from klondike_stats.analysis.brackets import bracket_row, effect_row
from klondike_stats.analysis.house_rules import house_pairs, house_rule_rows
from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.measuring import tally_of
from klondike_stats.analysis.rivals import budget_rows, opening_rows, pair_rows
from klondike_stats.analysis.streaks import streak_columns
from klondike_stats.analysis.summary import detail_row, outcome_rows, table_of
from klondike_stats.analysis.sweeps import sweep_rows, sweeps_among
from klondike_stats.game.rules import Rules
from klondike_stats.runs.cells import Cell

_STREAK_GAMES = 100


def tabulate(
    cells: list[Cell], bankroll: float, confidence: float, sections: Collection[str]
) -> dict[str, pl.DataFrame]:
    """Every table that has a row. A run that only serves one of these sections is in no other."""
    games = [cell for cell in cells if cell.run.kind == "games"]
    rows = _of_games(games, bankroll, confidence, sections)
    rows["house_rules"] = house_rule_rows(cells, confidence)
    solved = [cell for cell in cells if cell.run.kind == "solved"]
    rows["solved"] = _bracket_rows(solved, confidence)
    rows["take_backs"] = _take_back_rows(solved, confidence)
    tables = {name: table_of(each) for name, each in rows.items()}
    return {name: table for name, table in tables.items() if table.height}


def _of_games(
    cells: list[Cell], bankroll: float, confidence: float, sections: Collection[str]
) -> dict[str, Iterable[Row]]:
    sweeps = sweeps_among(cells)
    serving = {
        "recycling": [
            cell for sweep in sweeps for cell in sweep if "passes" in cell.rules.overrides
        ],
        "house_rules": [cell for cell, _, _ in house_pairs(cells)],
    }
    shown = {cell.run.id for section in sections for cell in serving.get(section, [])}
    main = [cell for cell in cells if cell.run.id not in shown] or cells
    rule_sets = [cell.rules for cell in main]
    main = sorted(main, key=lambda cell: rule_sets.index(cell.rules))
    tallies = [tally_of(cell) for cell in main]
    limited = [tally for tally in tallies if tally.rules.passes is not None] or tallies
    summaries = [detail_row(tally, confidence) for tally in tallies]
    for row in summaries:
        row |= streak_columns(Estimate.of(row, "win_rate"), _STREAK_GAMES)
    return {
        "games": summaries,
        "outcomes": (row for tally in tallies for row in outcome_rows(tally, confidence)),
        "cards": (row for tally in limited for row in vegas.card_rows(tally, confidence)),
        "ahead": (row for tally in limited for row in vegas.ahead_rows(tally, confidence)),
        "ruin": (row for tally in limited for row in vegas.ruin_rows(tally, bankroll, confidence)),
        "passes": (row for sweep in sweeps for row in sweep_rows(sweep, confidence)),
        "pairs": pair_rows(main, {row["run"]: row for row in summaries}, confidence),
        "budgets": budget_rows(main, confidence),
        "openings": opening_rows(main, confidence),
    }


def _bracket_rows(solved: list[Cell], confidence: float) -> Iterator[Row]:
    for cell in solved:
        bracket = bracket_row(cell.scan(), cell.rules, confidence)
        yield cell.naming | {"goal": cell.run.spec["goal"]} | bracket


def _take_back_rows(solved: list[Cell], confidence: float) -> Iterator[Row]:
    for_wins = {
        (cell.rules, cell.behaviour, cell.seed): cell
        for cell in solved
        if cell.run.spec["goal"] == "win"
    }
    for (rules, behaviour, seed), cell in for_wins.items():
        strict = for_wins.get((Rules.parse(rules, take_backs=False), behaviour, seed))
        if rules.take_backs and strict:
            deals = min(cell.deals, strict.deals)
            yield cell.naming | effect_row(cell.scan(deals), strict.scan(deals), confidence)
