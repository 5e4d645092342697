"""The commands that judge moves: `odds` and `review`."""

import re
from itertools import groupby, product

import klondike_stats as ks
from klondike_stats.cli.options import AdviceOptions, OneDeal, PictureOptions, RuleOptions
from klondike_stats.cli.rows import Row, print_rows
from klondike_stats.errors import InputError
from klondike_stats.game.rules import GOALS, Rules, read_number
from klondike_stats.limits import DEFAULT_BUDGET


def odds(
    *,
    line: str | None = None,
    player: AdviceOptions,
    solves: int | None = None,
    budget: int = 50_000,
    chosen: OneDeal,
    rule_options: RuleOptions,
    look: PictureOptions,
    move: str | None = None,
    json: bool = False,
) -> None:
    """Say which move to play, with the fair odds of each.

    The position is the one in --file, or a deal's start, or the one after --line.
    """
    look.check()
    if move and not look.picture:
        raise InputError("--move is for a picture. Add --picture, or play it with --line.")
    rules = rule_options.if_any()
    position = ks.Position.start(rules, line=line, **vars(chosen))
    if move:
        position.move(move)  # which refuses an illegal one before the work
    # With a file or a game, the seed has shuffled nothing, and is passed on to get its warning.
    seed = chosen.seed if chosen.file or chosen.game else 0
    table = ks.odds(
        rules, position=position, seed=seed, solves=solves, budget=budget, **vars(player)
    )
    if json:
        print_rows(table.rows(named=True))
    else:
        print(f"Rules: {position.rules}\n{position.view}\n")
        _print_odds(table.rows(named=True), player.confidence)
    look.draw(position, move=move, odds=table)


def _print_odds(rows: list[Row], confidence: float) -> None:
    from klondike_stats.advice.adviser import reason
    from klondike_stats.cli.output import print_message, print_table

    if rows[0]["advice"]:
        print_message("terminal.play", plan=_in_words(rows[0]["plan"]))
    own = next((row["move"] for row in rows if row["own"]), None)
    print_message(f"terminal.{reason(rows)}", policy=rows[0]["policy"], own=own)
    if rows[0]["advice"] and not any(row["win_rate"] or row["goal"] != "wins" for row in rows):
        print_message("terminal.looks_lost")
    print_message("terminal.odds", **rows[0], confidence=confidence)
    for row, (key, mark) in product(rows, [("best", " *"), ("pointless", " (pointless)")]):
        if row[key]:
            row["move"] += mark
    score = ["mean_score"] if rows[0]["goal"] == "score" else []
    print_table(rows, "move", *score, "win_rate", "vegas_ev", winnable="rate")
    print_message("terminal.best")
    if solved := max(row["solved"] for row in rows):
        print_message("terminal.winnable", solved=solved)


def _in_words(plan: list[str]) -> str:
    """Return a plan in words, as in "draw twice, then 4H to column 3 (4H:W>3)"."""
    steps = []
    for move, repeats in groupby(plan):
        if card_move := re.fullmatch(r"(.+):.>(.)", move):
            card, target = card_move.groups()
            place = "its foundation" if target == "F" else f"column {target}"
            steps.append(f"{card} to {place} ({move})")
        else:
            times = len([*repeats])
            steps.append(move + {1: "", 2: " twice"}.get(times, f" {times} times"))
    return ", then ".join(steps) + (" and see what comes" if plan[-1] == "draw" else "")


def review(
    which: str | None = None,
    *,
    line: str | None = None,
    player: AdviceOptions,
    budget: int = DEFAULT_BUDGET,
    chosen: OneDeal,
    rule_options: RuleOptions,
    look: PictureOptions,
    json: bool = False,
) -> None:
    """Find the mistakes of a played game, and where it was lost.

    Give the deal and --line, or a saved game. --picture charts the odds against the move number.
    """
    look.check()
    if which is not None:
        way = "game" if re.fullmatch(r"[\w-]{2,}:[\w-]+", which) else "file"
        way = "deal" if which.isdecimal() else way
        if getattr(chosen, way) is not None:
            raise InputError(f"The deal is given twice. Leave out --{way}.")
        setattr(chosen, way, read_number(which) if way == "deal" else which)
    rules = rule_options.if_any()
    table = ks.review(rules, line=line or (), budget=budget, **vars(chosen), **vars(player))
    if json:
        print_rows(table.rows(named=True))
    else:
        _print_review(table.rows(named=True))
    look.draw(table)


def _print_review(rows: list[Row]) -> None:
    from klondike_stats.advice.review import least_mistake, mistakes
    from klondike_stats.cli.output import print_message, print_table, print_text
    from klondike_stats.stats.intervals import Estimate
    from klondike_stats.texts.language import language
    from klondike_stats.texts.sentences import cost_in_words, findings

    say, goal, rules = language("en"), GOALS[rows[0]["goal"]], Rules.parse(rows[0]["rules"])
    for sentence in findings(rows, say):
        print_text(f"{sentence}.")
    if judged := [row for row in rows if row["judgement"]]:
        words = "number", "move", "verdict", "judgement", "better"
        after = "odds" if goal.name == "wins" else goal.measure
        print_table(judged, *words, after, odds_lost=goal.difference_kind)
    if not mistakes(rows):
        print_message("terminal.no_mistake")
    least = cost_in_words(Estimate(least_mistake(rules, goal), None, None), goal.name, say)
    fewest = min(row["reshuffles"] for row in rows)
    print_message(
        "terminal.review", **rows[0] | {"reshuffles": fewest}, least=least, moves=len(rows)
    )
    print(f"\nThe game as it was read, after move {len(rows)}:\n{rows[-1]['position']}")
