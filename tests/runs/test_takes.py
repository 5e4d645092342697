"""A user's function is played afresh, unless it is asked to resume."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np
import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.runs.job import Watch
from klondike_stats.runs.samples import stored_samples
from klondike_stats.runs.store import Store
from tests.helpers import ROOT, snapshot, stored

# It makes as many moves as a data file says, and notes each game that it starts.
MINE = """
from pathlib import Path

def play(view, moves):
    if view.moves_made == 0:
        with open("started", "ab") as file:
            file.write(b".")
    return moves[0] if view.moves_made < int(Path("limit").read_bytes()) else None
"""


@pytest.fixture(autouse=True)
def _mine():
    Path("mine.py").write_text(MINE, "utf-8")
    set_limit(3)


def set_limit(moves):
    Path("limit").write_text(str(moves), "utf-8")


def started():
    """How many games it has started since the last look."""
    count = len(Path("started").read_bytes())
    Path("started").write_bytes(b"")
    return count


@pytest.fixture(params=["file", "live"])
def policy(request):
    namespace = {}
    exec(MINE, namespace)
    return namespace["play"] if request.param == "live" else "mine.py:play"


def simulate(policy, deals=10, rules="draw3", **options):
    usual = {"out": "out", "progress": False, "jobs": 1}
    return ks.simulate(rules, policy, deals, **usual | options)


def player(limit):
    return lambda view, moves: moves[0] if view.moves_made < limit else None


def names_stored():
    return [each.player.label for each in stored_samples(Store.open("out"), ["games"]).values()]


def test_after_its_data_changes_it_plays_new_games_and_the_old_ones_stay(policy):
    old, files = simulate(policy), snapshot("out/games")
    set_limit(9)
    new = simulate(policy)
    assert (old["moves"].max(), new["moves"].max()) == (3, 9)
    assert files.items() < snapshot("out/games").items()
    assert ks.load("out").collect().equals(pl.concat([old, new]))
    assert len(set(names_stored())) == 2


def test_resume_goes_on_with_the_latest_run_alone(policy):
    simulate(policy, 20)
    set_limit(9)
    latest = simulate(policy)
    assert started() == 30
    longer = simulate(policy, 15, resume=True)
    assert (started(), longer.head(10).equals(latest)) == (5, True)
    assert longer.drop("run").equals(simulate(policy, 15, out=None).drop("run"))


def test_the_same_games_played_again_are_read_once(policy):
    runs = [simulate(policy, deals) for deals in (10, 15, 15, 5)]
    assert started() == stored("out").height == 45
    assert ks.load("out").collect().equals(runs[2])
    assert names_stored() == [runs[2]["policy"][0]]


def test_an_edited_file_or_other_rules_are_not_resumed():
    simulate("mine.py:play")
    with pytest.warns(ks.KlondikeWarning, match="starts afresh"):
        simulate("mine.py:play", rules="draw1", resume=True)
    Path("mine.py").write_text(MINE.replace("moves[0]", "moves[-1]"), "utf-8")
    with pytest.warns(ks.KlondikeWarning, match="starts afresh"):
        simulate("mine.py:play", resume=True)
    assert started() == 30
    with pytest.raises(ks.InputError, match="no stored run to resume"):
        simulate("mine.py:play", resume=True, out=None)


def test_functions_with_one_name_are_never_pooled_or_mistaken():
    apart = [simulate(player(limit), out=None) for limit in (3, 9)]
    assert ks.summarize(pl.concat(apart)).height == 2
    simulate([player(3), player(9)])
    both = simulate([player(3), player(9)], 20, resume=True)
    assert both.group_by("run", maintain_order=True).max()["moves"].to_list() == [3, 9]
    assert stored("out").height == 40
    with pytest.raises(ks.InputError, match="2 stored and 1 given"):
        simulate(player(9), resume=True)


@pytest.mark.slow
def test_only_games_of_one_take_are_drawn_as_one_players_line():
    Path("mine.py").write_text(MINE.replace("(view, moves)", "(view, moves, reach)"), "utf-8")
    simulate("mine.py:play:reach=1..2")
    set_limit(9)
    simulate("mine.py:play:reach=3")
    assert ks.tables("out")["parameters"]["reach"].to_list() == [1, 2]


def stop_after_the_first_chunk():
    manifest = json.loads(Path("out/manifest.json").read_bytes())
    for run in manifest["runs"].values():
        del run["chunks"][1:]
    Path("out/manifest.json").write_text(json.dumps(manifest), "utf-8")


def test_the_printed_remedy_finishes_the_run(cli):
    whole = simulate("mine.py:play", chunk_size=4)
    stop_after_the_first_chunk()
    with pytest.warns(ks.KlondikeWarning, match="first 4 of 10") as warned:
        ks.load("out")
    started()
    assert cli(str(warned[0].message).partition("run: klondike-stats ")[2], "--jobs", 1).code == 0
    assert (started(), stored("out").equals(whole)) == (6, True)


def test_a_run_that_nothing_can_mend_does_not_block_the_folder():
    old = simulate("mine.py:play", chunk_size=4)
    stop_after_the_first_chunk()
    set_limit(9)
    new = simulate("mine.py:play")
    with pytest.warns(ks.KlondikeWarning, match="first 4 of 10.*cannot be resumed"):
        assert ks.load("out").collect().height == 14
    min(Path("out/games", old["run"][0]).iterdir()).unlink()
    with pytest.warns(ks.KlondikeWarning, match="left out.*is missing"):
        assert ks.load("out").collect().equals(new)


@pytest.mark.slow
def test_a_function_may_use_a_numpy_that_is_installed_elsewhere():
    Path("elsewhere").mkdir()
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        Path("elsewhere", part.name).symlink_to(part)
    code = (
        "import numpy as np, klondike_stats as ks; assert 'elsewhere' in np.__file__\n"
        "def play(view, moves):\n"
        "    return moves[np.argmax([m.turns_card for m in moves])] if view.score < 9 else None\n"
        "print(ks.simulate('draw3 --move-cap 9', play, 3, jobs=1).height)"
    )
    paths = {"PYTHONPATH": os.pathsep.join([str(Path("elsewhere").absolute()), str(ROOT)])}
    said = subprocess.check_output([sys.executable, "-c", code], env=os.environ | paths, timeout=60)
    assert said.split() == [b"3"]


@pytest.mark.slow
@pytest.mark.parametrize("compiling", [True, False])
def test_the_time_to_compile_is_not_taken_for_a_hang(monkeypatch, compiling):
    said = []
    monkeypatch.setattr("klondike_stats.runs.job._SECONDS_TO_STUCK", 2)
    monkeypatch.setattr(Watch, "say", said.append)

    def pause():
        time.sleep(3)

    @numba.extending.overload(pause)
    def _slow_to_compile():
        pause()
        return lambda: None

    simulate(lambda view, moves: numba.njit(lambda: pause())() if compiling else pause(), 1)
    assert ["may never return" in words for words in said] == [True] * (not compiling)
