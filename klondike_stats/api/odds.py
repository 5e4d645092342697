"""`odds`: what each legal move is worth to a fair player."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from klondike_stats.analysis.intervals import mean_of, wilson
from klondike_stats.analysis.summary import table_of
from klondike_stats.api.deals import DealLike, select
from klondike_stats.api.replaying import Line, game_after
from klondike_stats.errors import InputError
from klondike_stats.game.dealing import reshuffled
from klondike_stats.game.game import Game
from klondike_stats.game.idle import SCORE_SETTINGS, warn_of_idle_rules
from klondike_stats.game.rules import Rules
from klondike_stats.limits import MAX_ROLL_OUTS, MAX_SEED, confidence_level, whole_number
from klondike_stats.policyfiles.resolve import resolve_policy
from klondike_stats.textfiles import PathLike

_A_CALL = 500  # reshuffles, so that Ctrl-C is not kept waiting


def odds(
    rules: Rules | str = "draw3",
    deal: DealLike | None = None,
    line: Line = (),
    *,
    file: PathLike | None = None,
    pysol_game: int | None = None,
    seed: int = 0,
    reshuffles: int = 10_000,
    policy_seed: int = 0,
    confidence: float = 0.95,
) -> pl.DataFrame:
    """One row for each move that is legal after `line`, the best first.

    Each is tried on the same reshuffles of the unseen cards, and `expert` plays on from there.

    Args:
        rules: A preset with any flags, such as "vegas3 --no-take-backs", or a `Rules`.
        deal, file, pysol_game: The deal: by its number or its cards, from a file, or from PySolFC.
        line: The moves played so far.
        seed: Names the sample of deals.
        reshuffles: How many to try each move on.
        policy_seed: Starts the policy's own random stream.
        confidence: The level of the intervals.

    Returns:
        `move`, `rules` and `reshuffles`; `win_rate` and `vegas_ev` with their `_ci`.

    Example:
        >>> "draw" in ks.odds("vegas3", 7, "draw draw", reshuffles=100)["move"]
        True
    """
    rules = Rules.parse(rules)
    game = game_after(select(rules, None, deal, file, pysol_game, seed).single(), rules, line)
    warn_of_idle_rules(rules, "`odds`", SCORE_SETTINGS)
    count = whole_number("reshuffles", reshuffles, 1, MAX_ROLL_OUTS)
    confidence = confidence_level(confidence)
    if not game.moves:
        raise InputError("The game is over after these moves. Give fewer of them.")
    tallies = _tally_moves(game, count, whole_number("policy_seed", policy_seed, 0, MAX_SEED))
    cards, rows = np.arange(rules.cards_to_win + 1), []
    for move, games in zip(game.moves, tallies, strict=True):
        mean = mean_of(
            count, int(games @ cards), int(games @ cards**2), confidence, (0, rules.cards_to_win)
        )
        rows.append(
            {"move": str(move), "rules": rules.label, "reshuffles": count}
            | wilson(int(games[-1]), count, confidence).named("win_rate")
            | mean.scaled(rules.card_price, -rules.stake).named("vegas_ev")
        )
    order = ["win_rate", "vegas_ev"] if rules.passes is None else ["vegas_ev", "win_rate"]
    return table_of(rows).sort(order, descending=True, maintain_order=True)


def _tally_moves(game: Game, reshuffles: int, policy_seed: int) -> NDArray[np.int64]:
    """For each legal move, how many games ended with each number of cards home."""
    rules, state, player = game.rules, game.state(), resolve_policy("expert")
    counts = np.zeros((len(game.moves), rules.cards_to_win + 1), np.int64)
    for start in range(0, reshuffles, _A_CALL):
        deals = reshuffled(state, policy_seed, start, min(start + _A_CALL, reshuffles))
        for tally, move in zip(counts, game.move_codes().tolist(), strict=True):
            outcomes, _ = player.play(rules, deals, start, policy_seed, False, state, move)
            tally += np.bincount(outcomes["cards"], minlength=len(tally))
    return counts
