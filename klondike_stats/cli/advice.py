"""The commands that judge moves: `odds` and `review`."""

import re
from typing import Annotated, Any

from typer import Argument

import klondike_stats as ks
from klondike_stats.cli.options import (
    Budget,
    Confidence,
    Jobs,
    Json,
    Line,
    OneDeal,
    PictureOptions,
    PolicySeed,
    Progress,
    RuleOptions,
    option,
)
from klondike_stats.cli.rows import print_rows
from klondike_stats.errors import InputError
from klondike_stats.game.rules import read_number
from klondike_stats.limits import DEFAULT_BUDGET

PlaysOn = Annotated[str, option("Who plays on from each move.", "P")]
Reshuffles = Annotated[
    int | None, option("Reshuffles of the unseen cards. [default: by speed]", "N")
]


def odds(
    *,
    line: Line = None,
    policy: PlaysOn = "expert",
    reshuffles: Reshuffles = None,
    solves: Annotated[int | None, option("Lost reshuffles to solve for each move.", "N")] = None,
    budget: Budget = 50_000,
    chosen: OneDeal,
    rule_options: RuleOptions,
    look: PictureOptions,
    move: Annotated[str | None, option("Draw this move. [default: the best]", "MOVE")] = None,
    policy_seed: PolicySeed = 0,
    confidence: Confidence = 0.95,
    jobs: Jobs = None,
    progress: Progress = True,
    json: Json = False,
) -> None:
    """Say which move to play, with the fair odds of each.

    The position is the one in --file, or a deal's start, or the one after --line.
    """
    if move and not look.picture:
        raise InputError("--move is for a picture. Add --picture, or play it with --line.")
    position = ks.Position.start(rule_options.if_any(), line=line, **vars(chosen))
    options: dict[str, Any] = {"policy": policy, "solves": solves, "budget": budget, "jobs": jobs}
    options |= {"policy_seed": policy_seed, "confidence": confidence, "progress": progress}
    if reshuffles is not None:
        options["reshuffles"] = reshuffles
    table = ks.odds(position=position, **options)
    if json:
        print_rows(table.rows(named=True))
    else:
        print(position.view, end="\n\n")
        _print_odds(table.rows(named=True), confidence)
    look.draw(position, move=move, odds=table)


def _print_odds(rows: list[dict[str, Any]], confidence: float) -> None:
    from klondike_stats.cli.output import print_message, print_table

    level = [row["move"] for row in rows[1:] if row["best"]]
    advice = "play" if not level else "play_all" if len(level) == len(rows) - 1 else "play_any"
    print_message(f"terminal.{advice}", move=rows[0]["move"], others=", ".join(level))
    print_message("terminal.odds", **rows[0], confidence=confidence)
    marked = [row | {"move": row["move"] + " *" * row["best"]} for row in rows]
    print_table(marked, move="text", win_rate="rate", vegas_ev="money", winnable="rate_bracket")
    print_message("terminal.winnable", solved=max(row["solved"] for row in rows))


def review(
    which: Annotated[
        str | None, Argument(help="A deal's number, a file, or PROGRAM:N.", metavar="[DEAL]")
    ] = None,
    *,
    line: Line = None,
    policy: PlaysOn = "expert",
    reshuffles: Reshuffles = None,
    budget: Budget = DEFAULT_BUDGET,
    chosen: OneDeal,
    rule_options: RuleOptions,
    look: PictureOptions,
    policy_seed: PolicySeed = 0,
    confidence: Confidence = 0.95,
    jobs: Jobs = None,
    progress: Progress = True,
    json: Json = False,
) -> None:
    """Find where a played game was lost, and whether by a mistake.

    Give the deal and --line, or a saved game. --picture charts the odds against the move number.
    """
    from klondike_stats.analysis.moves import turning_point
    from klondike_stats.cli.output import print_message, print_table, print_text
    from klondike_stats.texts.language import language

    if which is not None and chosen != OneDeal(seed=chosen.seed):
        raise InputError("The deal is given twice. Leave out --deal, --file or --game.")
    options: dict[str, Any] = {"policy": policy, "reshuffles": reshuffles, "budget": budget}
    options |= {"policy_seed": policy_seed, "confidence": confidence, "progress": progress}
    options |= vars(chosen) | {"jobs": jobs}
    if which is not None and which.isdecimal():
        options["deal"] = read_number(which)
    elif which is not None:
        options["game" if re.fullmatch(r"[\w-]+:\d+", which) else "file"] = which
    table = ks.review(rule_options.if_any(), line=line or (), **options)
    rows = table.rows(named=True)
    if json:
        print_rows(rows)
    else:
        key, point = turning_point(rows)
        print_text(language("en")(f"review.{key}", **point) + ".")
        if judged := [row for row in rows if row["judgement"]]:
            words = dict.fromkeys(("number", "move", "verdict", "judgement", "better"), "text")
            print_table(judged, **words, odds="rate", odds_lost="points")
        if not any(row["better"] for row in rows):
            print_message("terminal.no_mistake")
        print_message("terminal.review", **rows[0], moves=len(rows))
    look.draw(table)
