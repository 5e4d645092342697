"""Bringing released reports up to date. No stored figure is changed."""

import json
import math
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

import polars as pl

from klondike_stats.analysis.asked import OPENINGS, STREAKS, Asked
from klondike_stats.analysis.evidence import Evidence
from klondike_stats.analysis.intervals import Estimate, Row, z_score
from klondike_stats.analysis.paired import evidence_of, judged, verdict_of_bracket, worth_of
from klondike_stats.analysis.tabulate import with_conclusions
from klondike_stats.errors import InputError, warn
from klondike_stats.game.goals import GOALS, goal_of
from klondike_stats.game.rules import Rules
from klondike_stats.ownfiles import OwnFiles
from klondike_stats.policies.builtin import BUILT_INS
from klondike_stats.policyfiles.resolve import read_settings
from klondike_stats.runs.identity import SOLVER, Identity, Player

Tables = dict[str, pl.DataFrame]


def adopt_released_report(own: OwnFiles) -> None:
    """Enter in the ledger the files of a report that only listed their names.

    Nothing tells whether those were edited, so a copy of them is kept.
    """
    folder = own.folder
    for listing in (folder / "tables/files.json", folder / ".klondike-stats-files.json"):
        try:
            listed = set(json.loads(listing.read_bytes()))
        except (OSError, ValueError, TypeError):
            continue
        present = [path for path in (*folder.glob("*"), *folder.glob("tables/*")) if path.is_file()]
        names = listed & {path.relative_to(folder).as_posix() for path in present}
        copy = Path(mkdtemp(prefix="before-upgrade-", dir=folder))
        (copy / "tables").mkdir()
        for name in names:
            shutil.copy2(folder / name, copy / name)
        own.note({name: (copy / name).read_bytes() for name in names})
        listing.unlink()
        warn(
            f"An earlier version wrote the report in {folder}, so nothing tells whether you edited "
            f"it. A copy is kept in {copy}; delete that if you do not need it."
        )


def identified_by_names(tables: Tables) -> tuple[Tables, dict[str, Identity]]:
    """The first release knew runs only by name: those of each pair, and what every run is."""
    identities, runs = {}, {}
    for name in ("passes", "games", "solved"):
        for row in tables.get(name, pl.DataFrame()).iter_rows(named=True):
            limit = {"passes": row["passes"]} if name == "passes" else {}
            rules = Rules.parse(row["rules"], **limit)
            player = SOLVER if name == "solved" else _player_named(row["policy"])
            identities[row["run"]] = Identity(rules, player, row["seed"])
            runs[rules.label, row["policy"]] = row["run"]
    for name in {"pairs", "budgets"} & tables.keys():
        sides = {
            f"run_{side}": [runs[key] for key in tables[name].select(f"rules_{side}", side).rows()]
            for side in "ab"
        }
        tables = tables | {name: tables[name].hstack(pl.DataFrame(sides))}
    return tables, identities


def _player_named(name: str) -> Player:
    built_in, _, settings = re.split(r" \[| --| \(", name)[0].partition(":")
    with suppress(InputError):
        if built_in in BUILT_INS:
            return Player(built_in, read_settings(settings))
    return Player()


def with_vegas_scoring(run: Identity) -> Identity:
    """Format 1 had no Vegas scoring, and knew the two Vegas presets by draw and passes."""
    vegas = Rules.parse(run.rules, scoring="vegas")
    preset = vegas.preset.startswith("vegas") and not vegas.overrides.keys() & {
        "draw",
        "passes",
    }
    return replace(run, rules=vegas) if preset and run.rules.scoring == "standard" else run


def with_verdicts(tables: Tables, confidence: float) -> Tables:
    """Format 1 had no `goal` or `verdict`. It tested only `pairs`, in wins; those tests stand."""
    tables = dict(tables)
    for name in {"pairs", "budgets", "tips", "sheet", "house_rules"} & tables.keys():
        stored = tables[name].rows(named=True)
        rows = judged([_as_measured(row, confidence) for row in stored], confidence)
        for row, old in zip(rows, stored, strict=True):
            if old.get("win_rate_diff_upper") is not None:
                row |= verdict_of_bracket(Estimate.of(row, "win_rate_diff"))
            elif old.get("established"):
                row["verdict"] = "better" if row["win_rate_diff"] > 0 else "worse"
            elif "established" in old and row["established"]:
                row["verdict"] = "open"
        added = [key for key in ("goal", "established", "verdict") if key not in stored[0]]
        tables[name] = tables[name].hstack(pl.DataFrame({k: [r[k] for r in rows] for k in added}))
    if (ranges := tables.get("parameters")) is not None:
        goals = pl.Series([goal_of(label).name for label in ranges["rules"]])
        tables["parameters"] = ranges.with_columns(goal=goals, verdict=pl.lit(None, pl.String))
    return with_conclusions(tables)


def _as_measured(row: Row, confidence: float) -> tuple[Row, Evidence]:
    """The games are gone, so two differences with the same mean and spread stand for them."""
    rules = Rules.parse(row.get("rules") or row["rules_a"])
    goal = "score" if row.get("house_rule") == "scoring" else rules.goal
    if "established" in row or row.get("win_rate_diff_upper") is not None:
        goal = "wins"
    worth, deals = worth_of(row | {"goal": goal})[0], row["deals"]
    spread = worth.margin * math.sqrt(deals) / z_score(confidence) if deals > 1 else 0.0
    seen = dict.fromkeys((worth.value - spread, worth.value + spread), deals / (2 if spread else 1))
    return row | {"goal": goal}, evidence_of(seen, GOALS[goal], rules, rules)


def with_questions(tables: Tables) -> tuple[Tables, list[Asked]]:
    """Format 1 put the same few questions to every study, and kept their answers elsewhere."""
    naming, found = ["run", "rules", "policy", "seed"], []
    if (games := tables.get("games")) is not None:
        figures = ["no_move", *STREAKS]
        table = games.select(*naming, "deals", *(n + end for n in figures for end in ("", "_ci")))
        # It makes any move that there is, so its games with no move are the deals with none.
        stuck = table.filter(pl.col("rules").is_in(["draw1", "draw3"]), policy="classic")
        found += [(Asked("no-move", measures=["no_move"], mark="table"), stuck)]
        found += [(Asked("streaks", measures=STREAKS, mark="table"), table)]
    if (rows := tables.get("openings")) is not None:
        rows = rows.filter(run=rows.sort(pl.col("rules") != "draw3", maintain_order=True)["run"][0])
        value = pl.format(
            "{}{}", "value", pl.when("or_more").then(pl.lit("+")).otherwise(pl.lit(""))
        )
        for trait, fact in OPENINGS.items():
            columns = value.alias(fact), pl.col("games").alias("deals"), "win_rate", "win_rate_ci"
            table = rows.filter(trait=trait).select(*naming, *columns)
            found += [(Asked(fact.replace("_", "-"), by=[fact]), table)]
    found = [(asked, table) for asked, table in found if table.height]
    return tables | {asked.table: table for asked, table in found}, [asked for asked, _ in found]
