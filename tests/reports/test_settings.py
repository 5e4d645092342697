"""The settings of a block, its cases and its sides combine, or the study is refused."""

from pathlib import Path

import pytest

import klondike_stats as ks

TOP = "sections = ['questions', 'contrasts']\ncharts = []\nrules = 'draw3'\ndeals = 300\n"
ACES_UP = '{ play = "to_foundation and rank <= 2" }'


def tables_of(text):
    Path("study.toml").write_text(TOP + text, "utf-8")
    return ks.tables(ks.study("study.toml", progress=False, jobs=1).parent)


def test_parameters_reach_both_sides_of_a_contrast():
    text = "[[contrast]]\nname = 'Skill'\na = 'classic'\nb = 'greedy'\nparameters.slips = [0, 0.2]"
    assert tables_of(text)["contrasts"]["policy_a", "policy_b"].rows() == [
        ("classic", "greedy"),
        ("classic:slips=0.2", "greedy:slips=0.2"),
    ]


def test_parameters_reach_a_case_that_names_its_player():
    text = "[[question]]\npolicies = 'classic'\nparameters.slips = 0.2\n"
    table = tables_of(text + "cases = [{ name = 'a' }, { name = 'b', policy = 'greedy' }]")
    assert table["question-1"]["policy"].to_list() == ["classic:slips=0.2", "greedy:slips=0.2"]


def test_a_cases_condition_holds_together_with_its_questions():
    text = "[[question]]\npolicies = 'classic'\nwhere = 'aces_up == 0'\n"
    table = tables_of(text + "cases = [{ name = 'a' }, { name = 'b', where = 'kings_up > 0' }]")
    kept = [
        ks.simulate(deals=300, where=where).height
        for where in ("aces_up == 0", "aces_up == 0 and kings_up > 0")
    ]
    assert table["question-1"]["deals"].to_list() == kept


def test_a_list_can_be_followed_on_top_of_a_list():
    Path("mine.toml").write_text('base = "greedy"\nrule = [{ play = "turns_card" }]')
    text = f"[[contrast]]\nname = 'Aces'\npolicies = 'mine.toml'\na.follow.rule = [{ACES_UP}]"
    both = {"base": "greedy", "rule": [{"play": "to_foundation and rank <= 2"}]}
    both["rule"].append({"play": "turns_card"})
    by_hand = ks.compare("draw3", [both, "mine.toml"], 300, progress=False)
    figures = ["only_a", "only_b", "score_diff"]
    assert tables_of(text)["contrasts"][figures].equals(by_hand[figures])
    assert by_hand["score_diff"].item() != 0


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("parameters.slips = 0.1\ncases = [{ name = 'a', policy = 'greedy:slips=0.2' }]", "once"),
        ("parameters.patience = 1\ncases = [{ name = 'a', policy = 'classic' }]", "'patience'"),
        ("winnable_only = true\ncases = [{ name = 'a', winnable_only = false }]", "cannot undo"),
    ],
)
def test_settings_that_cannot_combine_are_refused(lines, words):
    with pytest.raises(ks.InputError, match=words):
        tables_of(f"[[question]]\npolicies = 'greedy'\n{lines}")
    assert not Path("klondike-results").exists()
