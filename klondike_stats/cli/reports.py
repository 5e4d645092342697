"""The commands that write reports: `study` and `report`."""

import sys
from pathlib import Path

import klondike_stats as ks
from klondike_stats.cli.options import ReportOptions, WorkOptions
from klondike_stats.cli.rows import AS_CSV, print_rows
from klondike_stats.errors import harmless
from klondike_stats.game.rules import goal_of
from klondike_stats.limits import DEFAULT_OUT


def study(
    file: Path | None = None,
    *,
    deals: int | None = None,
    seed: int | None = None,
    out: Path = Path(DEFAULT_OUT),
    look: ReportOptions,
    resume: bool = False,
    work: WorkOptions,
    json: bool = False,
) -> None:
    """Play a study, store its games and write its report.

    The built-in study gives win rates, Vegas value and the cost of draw-3 recycling.
    """
    _announce(
        ks.study(file, deals, out, seed=seed, resume=resume, **vars(work), **look.arguments()), json
    )


def report(folder: Path = Path(DEFAULT_OUT), *, look: ReportOptions, json: bool = False) -> None:
    """Write the report of stored results, without playing."""
    _announce(ks.report(folder, **look.arguments()), json)


def _announce(page: Path, json: bool) -> None:
    from klondike_stats.cli.output import print_table, telling

    if AS_CSV.get():
        tables = ks.tables(page.parent)
        print(harmless(f"Report: {page}"), file=sys.stderr)
        return print_rows(tables.get("games", next(iter(tables.values()))).iter_rows(named=True))
    if json:
        return print_rows([{"report": str(page)}])
    if (games := ks.tables(page.parent).get("games")) is not None:
        no_net = dict.fromkeys(("vegas_ev", "vegas_ev_ci"))  # where nobody plays for money
        rows = [
            row if goal_of(row["rules"]).name == "dollars" else row | no_net
            for row in games.rows(named=True)
        ]
        print_table(rows, *telling(rows, "rules", "policy", "win_rate", "vegas_ev", "deals"))
    print(harmless(f"Report: {page}"))
