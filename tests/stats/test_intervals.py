"""Intervals and tests against SciPy, and how often they are right."""

from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy import stats

import klondike_stats as ks
from klondike_stats.questions.differences import differences
from klondike_stats.stats.intervals import mean_of, wilson
from klondike_stats.stats.paired import holm, mcnemar

RULES = ks.Rules("draw1")
SAMPLES, SIZE = 600, 500


def games(policy, deals=SAMPLES * SIZE, **options):
    return ks.simulate(RULES, policy, deals, out=None, progress=False, seed=1, **options)


def paired(a, b):
    def side(rows):
        return SimpleNamespace(rules=RULES, deals=len(rows), rows=lambda i, j: rows[i:j].lazy())

    (row,) = differences(side(a), side(b), 0.95)
    return row


@pytest.mark.parametrize(("wins", "deals"), [(0, 1), (1, 1), (0, 50), (22, 154), (99_999, 100_000)])
@pytest.mark.parametrize("confidence", [0.9, 0.95])
def test_wilson_is_scipys(wins, deals, confidence):
    theirs = stats.binomtest(wins, deals).proportion_ci(confidence, "wilson")
    assert wilson(wins, deals, confidence).bounds == pytest.approx(tuple(theirs))


def test_the_mean_is_students():
    values = np.array([3, 9, 4, 52, 7, 0])
    ours = mean_of(len(values), values.sum(), (values**2).sum())
    assert ours.bounds == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


@pytest.mark.parametrize(("a", "b"), [(0, 1), (0, 6), (7, 3), (5, 5), (4900, 5100)])
def test_mcnemar_is_the_exact_binomial_test(a, b):
    assert mcnemar(a, b) == pytest.approx(stats.binomtest(a, a + b).pvalue)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@pytest.mark.slow
def test_intervals_cover_about_95_percent():
    a, b = games("classic"), games("random")
    truth = ks.summarize(a).row(0, named=True) | paired(a, b)
    rows = [
        ks.summarize(part).row(0, named=True) | paired(part, other)
        for part, other in zip(a.iter_slices(SIZE), b.iter_slices(SIZE), strict=True)
    ]
    for name in (
        "win_rate",
        "vegas_ev",
        "mean_score",
        "win_rate_diff",
        "vegas_ev_diff",
        "score_diff",
    ):
        covered = [row[f"{name}_ci"][0] <= truth[name] <= row[f"{name}_ci"][1] for row in rows]
        assert 0.925 < np.mean(covered) < 0.975, name


@pytest.mark.slow
def test_the_summary_is_what_plain_polars_gives():
    played = games("classic", 5000)
    row = ks.summarize(played).row(0, named=True)
    columns = {"win_rate": "won", "vegas_ev": "vegas", "mean_cards": "cards"}
    for name, column in (columns | {"mean_score": "score", "mean_recycles": "recycles"}).items():
        assert row[name] == pytest.approx(played[column].mean())


@pytest.mark.slow
def test_a_comparison_is_what_plain_polars_gives():
    both = games("classic", 3000).join(games("greedy", 3000), on="deal").sort("deal")
    row = ks.compare(RULES, ["classic", "greedy"], 3000, seed=1, progress=False).row(0, named=True)
    only_b = both.filter(pl.col("won_right") & ~pl.col("won"))["deal"].to_list()
    assert (row["only_b"], row["only_b_deals"]) == (len(only_b), only_b[:10])
    assert row["win_rate_diff"] == pytest.approx(both["won"].mean() - both["won_right"].mean())
    test = stats.ttest_rel(both["vegas"], both["vegas_right"])
    assert row["vegas_ev_diff_ci"] == pytest.approx(list(test.confidence_interval()))


@pytest.mark.parametrize(
    "arguments",
    [
        "--policy classic --policy greedy --deals 1",
        "--policy classic --policy random --move-cap 5 --deals 50",
        "--policy classic --policy classic --deals 50",
    ],
)
def test_thin_data_gives_sensible_output(cli, arguments):
    (row,) = cli("compare --json", *arguments.split()).rows  # JSON with a NaN is refused
    assert (row["p_value"], row["established"]) == (1, False)
    assert row["win_rate_diff_ci"][0] < 0 < row["win_rate_diff_ci"][1]
    for command in ("compare --no-plot", "simulate"):
        ending = cli(command, *arguments.split())
        assert (ending.code, "nan" in ending.out.lower()) == (0, False)


@pytest.mark.parametrize("label", ["draw3", "vegas3 --score-floor", "draw3 --move-cap 30"])
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
@pytest.mark.slow
def test_no_interval_leaves_the_possible_range(label):
    rules = ks.Rules.parse(label)
    for seed in range(8):
        ks.simulate(rules, "random", 2 + seed % 2, seed=seed)
    ranges = {
        "mean_moves": (0, rules.move_cap),
        "mean_score": (0 if rules.score_floor else -1e9, 745),
    }
    ranges |= dict.fromkeys(("mean_recycles", "recycles_as_played"), (0, (rules.passes or 1e9) - 1))
    ranges |= {"penalty_stopping": (0, 1e9), "win_rate": (0, 1), "vegas_ev": (-52, 208)}
    for table in ks.tables().values():
        for name in (name for name in ranges if name in table.columns):
            ends = table[f"{name}_ci"].explode().drop_nulls()
            assert ranges[name][0] <= ends.min() <= ends.max() <= ranges[name][1]
