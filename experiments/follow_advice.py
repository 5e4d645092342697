"""Does whoever follows `odds`, asking afresh at every move, do as well as the player it advises by?

    python experiments/follow_advice.py RULES [GAMES] [RESHUFFLES] [line|screen]

With `line`, each question gives the moves so far, and the rival is `expert`. With `screen`, it
gives only what an app shows, and the rival is `expert:memory=false`.

Each game is added to follow_advice.jsonl as it ends, so the same command resumes.
"""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import klondike_stats as ks
from klondike_stats.stats.intervals import mean_of, paired_rate_difference, wilson

Row = dict[str, Any]
Telling = Callable[[ks.Position], ks.Position]
LOG = Path("follow_advice.jsonl")


def with_its_line(position: ks.Position) -> ks.Position:
    return position


def from_its_screen(position: ks.Position) -> ks.Position:
    """Return the position as it is typed from an app that fans the cards of a draw."""

    def pile(unknown: int, cards: Sequence[Any]) -> str:
        return " ".join([str(unknown), *cards] if unknown else cards) or "-"

    view, rules = position.view, position.rules
    fanned = view.waste[-min(rules.draw, 3) :] if rules.sight == "packet" else view.waste[-1:]
    lines = [
        f"Foundations: {pile(0, view.foundations)}",
        f"Stock: {len(view.stock)}",
        f"Waste: {pile(len(view.waste) - len(fanned), fanned)}",
        f"Recycles: {view.recycles if rules.passes else 0}",
        *(f"{each.number}: {pile(each.face_down, each.cards)}" for each in view.columns),
    ]
    return ks.Position.parse("\n".join(lines), rules)


WAYS = {"line": (with_its_line, "expert"), "screen": (from_its_screen, "expert:memory=false")}


def advised(
    position: ks.Position, told: Telling = with_its_line, **options: Any
) -> Iterator[tuple[Row, ks.Position]]:
    """Each row of advice, and the position after its move, until there is no more advice."""
    options = {"solves": 0, "jobs": 1, "progress": False} | options
    while position.moves:
        row = ks.odds(position=told(position), **options).row(0, named=True)
        if not row["advice"]:
            return
        yield row, (position := position.after(row["move"]))


def cards_of(position: ks.Position) -> object:
    view = position.view
    return view.columns, view.foundations, view.stock, view.waste, view.passes_left


def followed(position: ks.Position, **options: Any) -> Row:
    """Return how the game ends. It has circled if the same cards come back.

    No screen tells that a game is stuck, so its advice ends with a pass in which no card could
    leave the waste or turn up, and none moved. That is no circle.
    """
    met, steps, circled = {cards_of(position): 0}, list[tuple[Row, ks.Position]](), False
    for row, position in advised(position, **options):  # noqa: B020
        steps.append((row, position))
        if (since := met.setdefault(cards_of(position), len(steps))) < len(steps):
            circled = not _is_stuck(steps[since:])
            break
    overruled = sum(not row["own"] for row, _ in steps)
    ending = {"cards": position.view.cards_home, "moves": len(steps)}
    return ending | {"overruled": overruled, "circled": circled}


def _is_stuck(steps: list[tuple[Row, ks.Position]]) -> bool:
    could_gain = any(move.from_waste or move.turns_card for _, at in steps for move in at.moves)
    only_turned = all(row["move"] in ("draw", "recycle") for row, _ in steps)
    return only_turned and not could_gain and any(row["screen_only"] for row, _ in steps)


def summary(rules: ks.Rules, games: list[Row]) -> str:
    count, (ours, own) = len(games), np.array([[g["cards"], g["own_cards"]] for g in games]).T
    won, own_won = ours == rules.cards_to_win, own == rules.cards_to_win
    rate = wilson(won.sum(), count)
    wins = paired_rate_difference(sum(won & ~own_won), sum(own_won & ~won), count)
    gaps = rules.card_price * (ours - own)
    dollars = mean_of(count, gaps.sum(), gaps @ gaps)
    circled, overruled, moves = (
        sum(g[k] for g in games) for k in ("circled", "overruled", "moves")
    )
    return (
        f"{rules}, {count} games: {circled} circled; {overruled} of {moves:,} moves overruled\n"
        f"win rate: {rate.value:.1%} ({rate.bounds[0]:.1%} to {rate.bounds[1]:.1%})\n"
        f"won {won.sum()} against {own_won.sum()}: "
        f"{wins.value:+.1%} ({wins.bounds[0]:+.1%} to {wins.bounds[1]:+.1%})\n"
        f"dollars a game: {dollars.value:+.2f} "
        f"({dollars.bounds[0]:+.2f} to {dollars.bounds[1]:+.2f})"
    )


def main(label: str, count: str = "200", reshuffles: str = "100", way: str = "line") -> None:
    rules, run, (told, rival) = ks.Rules.parse(label), [label, int(reshuffles), way], WAYS[way]
    LOG.touch()
    stored = map(json.loads, LOG.read_text("utf-8").splitlines())
    games = {game["deal"]: game for game in stored if game["run"] == run}
    for deal in sorted(set(range(int(count))) - games.keys()):
        own = {
            "run": run,
            "deal": deal,
            "own_cards": ks.replay(rules, rival, deal=deal)["cards"][0],
        }
        start = ks.Position.start(rules, deal)
        games[deal] = own | followed(start, told=told, reshuffles=int(reshuffles))
        with LOG.open("a", encoding="utf-8") as log:
            print(json.dumps(games[deal]), file=log)
    print(summary(rules, [games[deal] for deal in range(int(count))]))


if __name__ == "__main__":
    main(*sys.argv[1:])
