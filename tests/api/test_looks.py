"""Advice stops reshuffling once it is settled, and its solver shares its work among the moves."""

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.advice.adviser import Adviser
from klondike_stats.advice.looks import looks_up_to
from klondike_stats.api.odds import roll_outs_for
from klondike_stats.game.rules import GOALS
from klondike_stats.stats.paired import clearly_below

WINS = GOALS["wins"]
QUICK = {"policy": "classic", "solves": 0, "progress": False}


def test_an_early_stop_gives_the_figures_of_that_many_reshuffles_to_two_points():
    stopped = ks.odds("draw3", 7, **QUICK)
    (count,) = {*stopped["reshuffles"]}
    assert count < 10_000
    assert all(high - low <= 0.04 for low, high in stopped["win_rate_ci"])
    assert stopped["win_rate"].equals(ks.odds("draw3", 7, reshuffles=count, **QUICK)["win_rate"])


def test_a_count_that_is_given_is_played():
    assert {*ks.odds("draw3", 7, reshuffles=6000, **QUICK)["reshuffles"]} == {6000}
    rows = ks.review("draw3", 7, "draw", policy="classic", reshuffles=3000, progress=False)
    assert rows["reshuffles"].to_list() == [3000]


def test_advice_is_open_while_a_rival_leads_or_could_be_much_better():
    position = ks.Position.start("draw3", 7)
    adviser = Adviser(
        position, roll_outs_for("classic", position.rules, WINS, 0, 1), WINS, 10_000, 0.95
    )
    rows = ks.odds(position=position, reshuffles=20, **QUICK)
    own, rival = map(
        position.move, rows.filter(pointless=False).sort("own", descending=True)["move"][:2]
    )

    def is_settled(only_own, only_rival):
        ours, theirs = np.zeros((2, 2500))
        ours[: 500 + only_own] = theirs[:500] = theirs[2500 - only_rival :] = 1
        return adviser.is_settled({own: ours, rival: theirs}, looks_up_to(10_000, 0.95, True)[2])

    assert is_settled(20, 20) and is_settled(100, 0)
    assert is_settled(0, 100)  # the rival is clearly better
    assert not is_settled(20, 25)
    assert not is_settled(400, 400)


def test_equal_moves_keep_their_mark_through_all_the_looks():
    rng, looks, demoted = np.random.default_rng(0), looks_up_to(10_000, 0.95, True), 0
    assert sum(1 - look.confidence for look in looks) == pytest.approx(0.05)
    for _ in range(300):
        values = (rng.random((2, 10_000)) < 0.3) * 1.0
        so_far = [(values[:, : look.reshuffles], look.confidence) for look in looks]
        demoted += any(any(clearly_below(max(v, key=np.mean), v, level)) for v, level in so_far)
    assert demoted <= 0.05 * 300 + 2 * (0.05 * 300) ** 0.5


def test_a_review_stops_early_only_at_moves_that_are_no_mistakes():
    line = ks.replay("draw3", "greedy", deal=3)["line"][0][:8].to_list()
    options = {"policy": "classic", "budget": 1000, "progress": False}
    stopped, whole = (ks.review("draw3", 3, line, reshuffles=n, **options) for n in (None, 4000))
    assert stopped["better"].equals(whole["better"]) and whole["better"].count()
    assert stopped["reshuffles"].min() < 4000 <= stopped.drop_nulls("better")["reshuffles"].min()


@pytest.mark.parametrize("rules", ["draw3", "vegas3"])
def test_shared_verdicts_are_those_of_each_move_alone(rules):
    position = ks.Position.start(rules, 12).after("draw")
    roll_outs = roll_outs_for("classic", position.rules, WINS, 0, 2)
    played = roll_outs.games(position, position.moves, range(100))
    games = dict(zip(position.moves, played, strict=True))
    shared = roll_outs.verdicts(position, games, 40, 200_000)
    assert len(shared) > 2
    for move, verdicts in shared.items():
        alone = roll_outs.verdicts(position, {move: games[move]}, 40, 200_000)[move]
        pairs = [pair for pair in zip(verdicts, alone, strict=True) if "undecided" not in pair]
        assert {*pairs} == {("winnable", "winnable"), ("unwinnable", "unwinnable")}
        assert len(pairs) >= 35
