"""What a user sees while a run goes on, and the process that helps it compile."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

import klondike_stats as ks
from klondike_stats.runs import runner, workers


def test_the_bar_weighs_each_players_deals_by_its_pace(monkeypatch):
    bars, steps = [], []

    def bar(total, unit, shown):
        bars.append((total, unit))
        return nullcontext(SimpleNamespace(update=steps.append))

    monkeypatch.setattr(runner, "progress_bar", bar)
    ks.simulate("draw3", ["classic", "expert"], 10, out=None, jobs=1, chunk_size=10)
    assert (bars, steps) == ([(210, "")], [10, 200])
    ks.simulate(["draw1", "draw3"], "classic", 10, out=None)
    assert bars[1] == (20, " deals")


@pytest.mark.parametrize(("players", "helpers"), [(["a", "a"], 0), (["a", "b", "c"], 1)])
def test_one_process_helps_to_compile_several_players_from_the_end(monkeypatch, players, helpers):
    sent = []
    pool = SimpleNamespace(submit=lambda work, jobs: sent.append(jobs), shutdown=lambda wait: None)
    monkeypatch.setattr(workers, "ProcessPoolExecutor", lambda *count, **setup: pool)
    jobs = [SimpleNamespace(spec=SimpleNamespace(player=SimpleNamespace(label=n))) for n in players]
    helper = workers.CompileHelper(jobs)
    assert not sent
    helper.on_start(None)
    helper.on_start(None)
    assert sent == [jobs[::-1]] * helpers
