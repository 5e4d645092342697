"""Any card in a space, whole runs only, and Windows scoring."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import klondike_stats as ks
from klondike_stats.compiled.declare import entry_point, hot_kernel
from klondike_stats.engine.moves import DRAW, RECYCLE, is_legal, move_of
from klondike_stats.game.dealing import shuffled
from klondike_stats.policies.builtin import BUILT_INS
from tests.helpers import ROOT, quick, referee_for, rule_sets, whole_games


@pytest.mark.parametrize(
    ("label", "costs"),
    [
        ("draw1 --scoring windows", (100, 0, True)),
        ("draw3 --scoring windows", (20, 3, True)),
        ("draw3 --draw 2 --scoring windows", (0, 0, True)),
        ("draw3 --free-recycles 2 --scoring windows", (20, 2, True)),
        ("draw1 --recycle-penalty 20 --no-score-floor --scoring windows", (20, 0, False)),
    ],
)
def test_what_windows_charges(label, costs):
    rules = ks.Rules.parse(label)
    assert (rules.charge_a_recycle, rules.free_recycles, rules.score_floor) == costs
    assert rules.label == label


def test_windows_scoring_follows_a_changed_draw_and_changes_no_move():
    assert ks.Rules.parse(ks.Rules(scoring="windows"), draw=1) == ks.Rules(
        "draw1", scoring="windows"
    )
    windows, usual = (
        ks.replay(label, "classic", 200) for label in ("draw1 --scoring windows", "draw1")
    )
    assert windows["line"].equals(usual["line"])
    assert windows["score"].min() >= 0
    assert (windows["score"] <= usual["score"]).all()
    once = usual["recycles"] == 0
    assert windows["score"].filter(once).equals(usual["score"].filter(once))


@pytest.mark.parametrize("name", BUILT_INS)
def test_every_built_in_puts_a_free_space_to_use(name):
    rules, filled = ks.Rules(spaces="any"), 0
    for deal, _, moves in whole_games(rules, quick(name), shuffled(rules, 1, 0, 40)):
        referee = referee_for(deal, rules)
        for move in moves:
            filled += move.to_column and move.card.rank < 13 and not referee.up[move.target - 1]
            referee.play(move)
    assert filled > 40
    pair = ks.compare([rules, "draw3"], quick(name), 600, out=None, progress=False)
    assert pair["win_rate_diff_ci"][0][0] > 0


@entry_point
def allows(state, move):
    return is_legal(state, move)


@given(rule_sets, st.integers(0, 2**40))
def test_the_checked_mode_allows_just_the_legal_moves(rules, number):
    deals = shuffled(rules, 0, number, number + 1)
    game, tried = ks.Position.dealt(rules, deals[0]), {DRAW, RECYCLE}
    for move in next(whole_games(rules, "greedy", deals))[2][:60]:
        legal = {each.code for each in game.moves}
        tried |= legal | {
            code & ~(15 << 10) | target << 10
            for code in legal
            if code >> 14
            for target in (0, 3, 10)
        }
        if game.moves_made % 10 == 9:
            state = game.state()
            assert {code for code in tried if allows(state, code)} == legal
        game = game.after(move)


@hot_kernel
def always_the_ace(state, settings, memory, scratch):
    return move_of(0, 9, 10, 1)


def test_the_checked_mode_refuses_a_built_ins_illegal_move(monkeypatch):
    monkeypatch.setitem(BUILT_INS, "random", replace(BUILT_INS["random"], offer=always_the_ace))
    with pytest.raises(ks.PolicyError, match=r"illegal move AC:W>F at deal 7, move 1 \(draw3\)"):
        ks.replay(policy="random", deal=7)


def test_rules_names_the_flags_of_other_programs(cli):
    rows = [re.split("  +", line) for line in cli("rules").out.splitlines() if "--rules" in line]
    assert {app.split(",")[0] for app, _ in rows} == {"Windows", "PySolFC", "AisleRiot", "KPat"}
    manual = (ROOT / "docs/rules.md").read_text("utf-8")
    for _, flags in rows:
        assert cli(f"simulate --deals 1 {flags}").code == 0
        assert f"`{flags.removeprefix('--rules ')}`" in manual


@pytest.mark.usefixtures("svg_only")
@pytest.mark.slow
def test_a_study_says_what_each_house_rule_is_worth():
    labels = ["draw3", "draw3 --spaces any", "draw3 --runs whole", "draw3 --scoring windows"]
    solve = f"[[solve]]\nrules = {labels[:3]}\nbudget = 2000"
    Path("s.toml").write_text(
        f"deals = 60\nsections = ['house_rules']\nrules = {labels}\npolicies = 'classic'\n{solve}"
    )
    tables = ks.tables(ks.study("s.toml").parent)
    worth = tables["house_rules"]
    usual, free, whole, windows = (ks.simulate(label, deals=60) for label in labels)
    bots = worth.filter(policy="classic")
    gains = [games["won"].mean() - usual["won"].mean() for games in (free, whole)]
    assert bots["win_rate_diff"].to_list() == pytest.approx(gains)
    points = tables["windows_scoring"]["score_diff"].item()
    assert points == pytest.approx((windows["score"] - usual["score"]).mean())
    usual, whole = (ks.solve(label, 60, budget=2000)["verdict"] for label in labels[::2])
    row = worth.filter(policy="solver", rules=labels[2]).row(0, named=True)
    assert row["win_rate_diff_upper"] == -((usual == "winnable") & (whole == "unwinnable")).mean()
    assert row["win_rate_diff"] == -((usual != "unwinnable") & (whole != "winnable")).mean()
