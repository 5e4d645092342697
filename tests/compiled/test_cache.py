"""The compile cache, in processes of their own."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import klondike_stats as ks
from klondike_stats.compiled.cache import fingerprint
from klondike_stats.engine.play import play_move
from tests.helpers import ROOT, program
from tests.runs.processes import started


@pytest.mark.slow
def test_it_runs_without_a_writable_cache_and_says_that_it_compiles(monkeypatch):
    Path("file").write_text("")
    monkeypatch.setenv("KLONDIKE_STATS_CACHE", str(Path("file").absolute()))
    ending = program("deal")
    assert (ending.returncode, ending.stderr.startswith("Compiling the engine")) == (0, True)


SHUFFLE = "import klondike_stats as ks; print(ks.deal()[0].stock)"


def shuffling(tree=ROOT, **settings):
    environment = os.environ | {"KLONDIKE_STATS_CACHE": "cache", "PYTHONPATH": str(tree)} | settings
    return started(sys.executable, "-c", SHUFFLE, env=environment)


def compiles(*where, **settings):
    with shuffling(*where, **settings) as process:
        out, said = process.communicate()
    assert out == f"{ks.deal()[0].stock}\n", said
    return said.startswith("Compiling the engine")


@pytest.mark.slow
def test_only_an_edit_to_a_kernel_or_its_constants_compiles_it_again():
    tree = shutil.copytree(ROOT / "klondike_stats", Path("tree/klondike_stats")).absolute()

    def edit(name, old, new):
        assert old in (tree / name).read_text("utf-8")
        (tree / name).write_text((tree / name).read_text("utf-8").replace(old, new))

    assert compiles(tree.parent)
    edit("game/rules.py", "A complete rule set", "A whole rule set")
    edit("engine/rng.py", "FOR_POLICY = 0x5", "# Another line.\nFOR_POLICY = 0x6")
    assert not compiles(tree.parent)
    edit(
        "engine/rng.py",
        "0xFFFFFFFF",
        "0x1FFFFFFFF >> 1 & 0x7FFFFFFFF & ~(1 << 40) & (FOR_CARDS | -1)",
    )
    assert compiles(tree.parent)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (5, 6),
        ("king", "any"),
        (np.int64(5), np.int64(6)),
        (np.int64(5), np.uint64(5)),
        ((1, (2, "a")), (1, (2, "b"))),
        (np.arange(5000), np.arange(5000) * (np.arange(5000) != 2500)),
    ],
)
def test_a_kernels_fingerprint_follows_every_constant_of_its_callees(monkeypatch, one, other):
    def with_points(value):
        monkeypatch.setattr("klondike_stats.engine.play.KINGS", value)
        fingerprint.cache_clear()
        try:
            return fingerprint(play_move)
        finally:
            fingerprint.cache_clear()

    assert with_points(one) == with_points(one) != with_points(other)


@pytest.mark.slow
def test_damaged_files_are_rebuilt_and_neighbours_spoil_nothing():
    with shuffling() as first, shuffling() as second, shuffling(NUMBA_CPU_NAME="generic") as third:
        assert len({process.communicate()[0] for process in (first, second, third)}) == 1
    assert len(list(Path("cache").rglob("shuffle-*"))) == 2
    assert not compiles()
    for index, path in enumerate(sorted(Path("cache").rglob("*.zip"))):
        data = path.read_bytes()
        path.write_bytes([b"", data[: len(data) // 2], data[:999] + b"!!" + data[1001:]][index % 3])
    assert compiles()
    assert not compiles()


def test_users_own_numba_code_still_compiles():
    import numba

    ks.deal()
    namespace = {"__name__": None}
    exec("def double(number): return 2 * number", namespace)
    assert numba.njit(namespace["double"])(2) == 4
