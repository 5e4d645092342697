"""The tables behind an article's first answers: the odds, and the conditions of a Vegas profit."""

import polars as pl

from klondike_stats.analysis.intervals import Estimate, Row
from klondike_stats.analysis.published import PEOPLE, WINNABLE, Published, as_estimate
from klondike_stats.analysis.results import EXPERT, Results
from klondike_stats.analysis.summary import table_of
from klondike_stats.game.rules import Rules
from klondike_stats.runs.identity import SOLVER, Identity, Player

_NAMING = ("rules", "policy", "seed", "deals")
_FORGETFUL = Player("expert", {"memory": False})


def odds_table(results: Results) -> pl.DataFrame:
    """From people through the players to every card known. A cited row has a `source`."""
    rows: list[Row] = []
    plain = results.where("games", lambda run: not run.player.settings)
    for rules, people in PEOPLE.items():
        if plain.is_empty() or (played := plain.filter(rules=rules.label)).is_empty():
            continue
        rows.append(_cited(rules, "people", people))
        rows += [_measured(row, "win_rate") for row in played.sort("win_rate").rows(named=True)]
        solved = [
            row
            for row in results.of("solved", rules, SOLVER).rows(named=True)
            if row["goal"] == "win"
        ]
        rows.append(
            _measured(solved[0], "share") if solved else _cited(rules, "solver", WINNABLE[rules])
        )
    return table_of(rows)


def _measured(row: Row, measure: str) -> Row:
    rate = Estimate.of(row, measure).named("win_rate")
    upper = {"win_rate_upper": row.get(f"{measure}_upper")}
    return {key: row[key] for key in _NAMING} | rate | upper | {"source": None}


def _cited(rules: Rules, who: str, published: Published) -> Row:
    rate = as_estimate(published).named("win_rate")
    return {"rules": rules.label, "policy": who} | rate | {"source": published.source}


def rungs_of(odds: pl.DataFrame, rules: str) -> dict[str, Row]:
    """One rule set's `people`, `worst` and `best` player, and `ceiling`."""
    people, *players, ceiling = odds.filter(rules=rules).rows(named=True)
    return {"people": people, "worst": players[0], "best": players[-1], "ceiling": ceiling}


def is_a_condition(run: Identity) -> bool:
    """Whether it is `expert` in three-pass Vegas, with any of its three advantages taken away."""
    kind = Rules.parse(run.rules, take_backs=True, sight="packet")
    return kind == Rules("vegas3") and run.player in (EXPERT, _FORGETFUL)


def conditions_table(results: Results) -> pl.DataFrame:
    """Best first; empty unless there are two to compare."""
    rows = results.where("games", is_a_condition)
    if rows.height < 2:
        return rows.clear()
    memory = [results.identity(row).player == EXPERT for row in rows.iter_rows(named=True)]
    return rows.with_columns(memory=pl.Series(memory)).sort("vegas_ev", descending=True)


def plain_games(results: Results) -> pl.DataFrame:
    """The games, less those that are there only as conditions."""
    games, conditions = results.tables["games"], conditions_table(results)
    if conditions.is_empty():
        return games
    stricter = conditions.filter((pl.col("rules") != "vegas3") | ~pl.col("memory"))
    rest = games.filter(~pl.col("run").is_in(stricter["run"].implode()))
    return rest if rest.height else games
