"""The records' types catch mistakes."""

import re

import pytest
from mypy import api

from tests.helpers import ROOT

MISTAKES = """
from klondike_stats.engine.play import play_move
from klondike_stats.engine.state import Cards
from klondike_stats.engine.state import State
from klondike_stats.engine.candidates import next_step
from klondike_stats.policies.expert.records import ExpertMemory, ExpertScratch

def kernel(state: State, memory: ExpertMemory, scratch: ExpertScratch, deal: Cards) -> None:
    play_move(state, deal, next_step(state, memory.plan))
    state.rules.drow = 1
    scratch.plans[0].knd = 1
    next_step(state, scratch)
    play_move(deal, state, 0)
"""


@pytest.mark.slow
def test_a_misspelt_field_or_a_swapped_argument_fails_the_type_check(monkeypatch, tmp_path):
    """Under the project's own settings, so that it shares the cache of `make lint`."""
    (tmp_path / "mistakes.py").write_text(MISTAKES)
    monkeypatch.chdir(ROOT)
    said = api.run([str(tmp_path / "mistakes.py")])[0]
    assert set(re.findall(r"mistakes.py:(\d+): error", said)) == {"10", "11", "12", "13"}
