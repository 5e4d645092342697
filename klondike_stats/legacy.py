"""All that opens the results and reports of earlier releases. No stored figure is changed.

Format 1 of a results folder, and of a report, is that of 0.1. Format 2 of a report is that of 0.2.
"""

import json
import re
import shutil
import tomllib
from collections.abc import Container, Mapping
from itertools import filterfalse
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import polars as pl

from klondike_stats.errors import warn
from klondike_stats.game.rules import Rules
from klondike_stats.ownfiles import OwnFiles

_CUT_OFF_COUNTERS = ("cards", "score", "moves", "recycles", "idle_recycles", "face_down", "earned")
_UNSHOWN = re.compile(r"_(ci|upper)$|^(run(_.)?|seed|rules_b)$")
_Json = dict[str, Any]


def cut_off_schema(games: pl.Schema) -> pl.Schema:
    """Return the columns of 0.1's `recycling` runs: games, and their counters at ten limits."""
    limits = {f"{name}_{k}": pl.Int64() for k in range(1, 11) for name in _CUT_OFF_COUNTERS}
    return pl.Schema({name: kind for name, kind in games.items() if name != "retries"} | limits)


def stored_rules(label: str, settings: _Json | None) -> Rules:
    """Return a stored run's rules. 0.1 may have stored only a label, and had no Vegas scoring."""
    rules = Rules.parse(label) if settings is None else Rules.from_dict(settings)
    is_old_vegas = label.startswith("vegas") and rules.scoring == "standard"
    return Rules.parse(rules, scoring="vegas") if is_old_vegas else rules


def upgraded_games(rows: pl.LazyFrame, policy: str) -> pl.LazyFrame:
    """Return stored games with `retries`, and with the mark `custom` that older chunks lack."""
    return rows.with_columns(pl.col("retries").fill_null(0), policy=pl.lit(policy))


def games_in_format_1(chunk: bytes) -> pl.DataFrame:
    """Return new games for an old folder, so that one plain scan still reads every file."""
    return pl.read_parquet(chunk).drop("retries")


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


def upgraded_report(about: _Json, charts: Container[str]) -> _Json:
    """Return an old report's `about.json`, with its tables read, as today's.

    Each table becomes a topic. legacy.toml says how those of the sections are shown.
    """
    layout = about["layout"]
    asked = [_own_topic(each, about["tables"]) for each in layout.pop("questions", [])]
    tables = {name: _with_todays_columns(table) for name, table in about["tables"].items()}
    shown = tomllib.loads(Path(__file__).with_name("legacy.toml").read_text("utf-8"))
    topics = [
        shown[name] | {"name": name, "columns": [*filterfalse(_UNSHOWN.search, old.columns)]}
        for name in shown
        if (old := about["tables"].get(name)) is not None
    ]
    layout["sections"] += [topic["section"] for topic in topics]
    layout["sections"] = list(dict.fromkeys(layout["sections"]))
    layout["charts"] = [name for name in layout["charts"] if name in charts]
    for key in layout.keys() & {"titles", "subtitles"}:
        layout[key] = {n: text for n, text in layout[key].items() if n.split("-")[0] in charts}
    study = {"listed": _listed(about, asked), "topics": asked}
    verdicts = {f"question-{topic['name']}": ["true"] for topic in asked}
    return about | {
        "study": study,
        "topics": topics + asked,
        "tables": tables,
        "verdicts": verdicts,
        "players": {},
    }


def _with_todays_columns(table: pl.DataFrame) -> pl.DataFrame:
    """Return a table with the columns that name its rows today. A verdict that it lacks is null."""
    same = {"rules": "rules_a", "policy": "a", "policy_a": "a", "policy_b": "b"}
    added = {new: pl.col(old) for new, old in same.items() if old in table.columns}
    for old in {"contrast", "tip", "says"} & {*table.columns}:
        added["case"] = pl.col(old)
    if "win_rate_diff" in table.columns:
        added |= {"goal": pl.lit("wins"), "verdict": pl.lit(None, pl.String)}
    if "passes" in table.columns and "score_gain" in table.columns:
        # 0.1 cut games off at each limit, and only `classic` then makes the same moves.
        added["knew_limit"] = pl.col("policy") == "classic"
    return table.with_columns(**{name: added[name] for name in added if name not in table.columns})


def _own_topic(asked: _Json, tables: Mapping[str, pl.DataFrame]) -> _Json:
    """Return a `[[question]]` of 0.2, whose table has what varies between `seed` and `deals`."""
    name, by, deals = f"question-{asked['name']}", asked["by"], asked["deals"]
    columns = tables[name].columns if name in tables else ["deals"]
    cases = [
        {
            "run": run,
            "where": where,
            "name": case,
            "by": by,
            "deals": deals if where or by else None,
        }
        for run, where, case in asked["cases"]
    ]
    varies = [
        each for each in columns[4 : columns.index("deals")] if each not in ("case", "where", *by)
    ]
    question = {"cases": cases, "varies": varies, "measures": asked["measures"]}
    question["ceiling"] = deals if asked["ceiling"] else 0
    return asked | {
        "variant": asked["name"],
        "mark": asked["mark"] or "",
        "question": question,
        "claims": [asked],
    }


def _listed(about: _Json, asked: list[_Json]) -> dict[str, list[_Json]]:
    """Return the runs of an old study's blocks, from which its sections can be made again."""
    layout, own = about["layout"], {run for topic in asked for run in topic["own_runs"]}
    listed = {"play": [{"run": run} for run in about["runs"] if run not in own]}
    for name, a, b, already, *rest in layout.pop("contrasts", layout.pop("tips", [])):
        case = {
            "run": a,
            "against": b,
            "name": name,
            "text": layout.get("descriptions", {}).pop(name, ""),
        }
        case |= zip(("goal", "where", "by"), rest, strict=False)
        case["labels"] = {} if already is None else {"already": already}
        listed.setdefault("contrast" if already is None else "tip", []).append(case)
    return listed
