import gc
import json
import os
import re
import shlex
from typing import NamedTuple
from unittest.mock import Mock

import matplotlib
import pytest
from hypothesis import settings

from klondike_stats.cli import run

pytest.register_assert_rewrite("tests.helpers")
os.environ["KLONDIKE_STATS_CHECKED"] = "1"  # the engine refuses a built-in's illegal move
matplotlib.use("agg")
# As in the program itself, and for the same reasons.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(200_000)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Cases that are slow only as the first to need the kernels of `search`, of `tune` or of a study.
_COMPILE_MUCH = (
    r"\[(.*-)?(search|tune|grade)\b|test_tuning|test_a_(stopped_)?fit_"
    r"|test_interface.*(\[(study|export.*graded|6\])|test_summary_tables)"
)


class Ending(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _no_compile_helper(monkeypatch):
    """The tests keep every core busy, so it would only compile the same kernels twice."""
    monkeypatch.setattr("klondike_stats.runs.workers.ProcessPoolExecutor", Mock())


@pytest.fixture
def svg_only(monkeypatch):
    """For tests that open no PNG or PDF, which take most of a report's time."""
    monkeypatch.setattr("klondike_stats.reports.page.METADATA", ["svg"])


@pytest.fixture
def cli(capsys):
    """Run a command in this process."""

    def command(text, *more):
        capsys.readouterr()
        code = run([*shlex.split(text), *map(str, more)])
        return Ending(code, *capsys.readouterr())

    return command


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """The longest test starts first, so that the other workers do not wait for it at the end."""
    for item in items:
        if "results" in item.fixturenames or re.search(_COMPILE_MUCH, item.nodeid):
            item.add_marker(pytest.mark.slow)
    items.sort(key=lambda item: item.name != "test_no_kernel_leaves_its_arrays")
