"""`tune`."""

import re
import tomllib
from pathlib import Path

import pytest

import klondike_stats as ks


@pytest.mark.slow
def test_tuning_learns_and_writes_a_policy_file(cli):
    assert cli("tune --rules draw3 --deals 256 --out raw.toml").code == 0
    assert cli("tune --rules draw3 --deals 20000 --out fitted.toml").code == 0
    (pair,) = cli(
        "compare --policy fitted.toml --policy raw.toml --deals 3000 --json --no-plot"
    ).rows
    assert (pair["a"], pair["established"]) == ("fitted", True)
    assert pair["win_rate_diff"] > 0.05


@pytest.mark.parametrize("goal", ["wins", "dollars", "score"])
@pytest.mark.slow
def test_tuning_does_not_depend_on_the_jobs(goal):
    one, two = (ks.tune("vegas3", goal, 1024, f"{jobs}.toml", jobs=jobs) for jobs in (1, 2))
    assert one.read_bytes() == two.read_bytes()


def test_tuning_keeps_off_seed_0_and_other_peoples_files(cli):
    Path("mine.toml").write_text("precious")
    assert "Seed 0 is kept" in cli("tune --seed 0").err
    assert "mine.toml was not written by" in cli("tune --out mine.toml").err
    assert Path("mine.toml").read_text("utf-8") == "precious"


@pytest.mark.parametrize("start", ["raw.toml", "expert"])
def test_before_is_the_player_that_the_fit_started_from(cli, start):
    said = cli("tune --draw 2 --deals 256 --out raw.toml").out
    assert " for the shipped expert and " in said
    said = cli(f"tune --draw 2 --deals 256 --start {start} --out more.toml").out
    before, after = (
        ks.simulate("draw3 --draw 2", policy, 256, seed=1001, out=None)["won"].mean()
        for policy in (start, "more.toml")
    )
    assert re.match(rf"In wins: {before:.0%} \(.*\) before and {after:.0%} ", said)
    assert said.endswith(f"--policy more.toml --policy {start}\n")
    assert (after > 0.5) == (start == "expert")


def test_a_list_is_tuned_with_its_slips_and_the_changes_are_printed(cli):
    said = cli("tune --policy cheatsheet:slips=0.3,without=2 --deals 2000").out
    text = Path("tuned.toml").read_text("utf-8")
    assert tomllib.loads(text).keys() == {"slips", "rule"}
    before, after = map(float, re.findall(r"([\d.]+)% \(", said))
    assert after < before + 5
    changes = re.findall(r"(?m)^# (.*)", text)[2:]
    assert changes
    assert said.splitlines()[1 : 1 + len(changes)] == changes


def test_a_list_that_gains_nothing_is_written_as_it_is():
    path = ks.tune(policy=[{"play": "to_foundation"}], deals=1)
    assert ks.replay(policy=path).height == 1
