"""`grade`."""

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.stats.intervals import share_of_strata, wilson
from tests.helpers import json_lines


@pytest.mark.slow
def test_a_deal_keeps_its_grade_and_an_unwinnable_one_is_very_hard():
    graded = ks.grade("draw3", 12)
    assert graded["grade"].n_unique() > 1
    assert ks.grade(deal=ks.deal(deal=5)[0])["attempts_won"][0] == graded["attempts_won"][5]
    assert ks.grade(deal=json_lines("verdicts.jsonl")[1])["grade"].to_list() == ["very hard"]


def test_the_interval_is_for_the_panels_luck_alone():
    assert share_of_strata([(1, 1, False), (0, 1, False)]) == (0.5, 0.5, 0.5)
    assert share_of_strata([(3, 9, True)]) == pytest.approx(wilson(3, 9))
    rng, truth = np.random.RandomState(0), (8 * 0.2 + 2 + 9 * 0.6) / 20
    wins = zip(rng.binomial(8, 0.2, 2000), rng.binomial(9, 0.6, 2000), strict=True)
    shares = [share_of_strata([(a, 8, True), (2, 3, False), (b, 9, True)]) for a, b in wins]
    assert 0.92 < np.mean([share.low <= truth <= share.high for share in shares]) < 0.98
