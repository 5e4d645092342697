"""A study's own questions give what the commands give, in its own words."""

import re
from pathlib import Path

import pytest

import klondike_stats as ks
from klondike_stats.reports.topics import Drawing
from tests.helpers import snapshot
from tests.reports import reading

STUDY = """
deals = 40
budget = 2000
text = { en = "What we leave out", uk = "Чого ми не враховуємо" }
sections = ["questions", "contrasts"]
rules = "draw3"

[[question]]
name = "passes"
title = { en = "What is a <b>pass</b> worth?", uk = "Скільки дає прохід?" }
policies = "classic"
passes = "1..2,unlimited"
ceiling = true

[[question]]
name = "patience"
policies = "greedy"
parameters.patience = [0, 1, 2]
winnable_only = [false, true]
mark = "table"

[[question]]
name = "matters"
policies = "classic"
mark = "table"
cases = [
    { name = "Plain" },
    { name = { en = "One card", uk = "По одній" }, draw = 1, policy = "random" },
]

[[question]]
policies = "classic"
where = "aces_up == 4"

[[contrast]]
name = "Skill"
text = "In my words"
a = "classic"
b = "random"
where = "kings_up == 0"
by = "winnable"
"""


@pytest.mark.usefixtures("svg_only")
@pytest.mark.slow
def test_a_study_says_what_the_commands_can():
    Path("study.toml").write_text(STUDY, encoding="utf-8")
    report = ks.study("study.toml", progress=False, jobs=1).parent
    tables, asked = ks.tables(report), {"deals": 40, "budget": 2000, "progress": False}
    passes, kept = tables["question-passes"], ["deals", "undecided", "win_rate", "win_rate_ci"]
    played = ks.simulate("--passes 1..2,unlimited", deals=40, summary=True)
    assert passes.filter(policy="classic")[played.columns].equals(played)
    winnable = ks.simulate("--passes 1..2,unlimited", winnable_only=True, summary=True, **asked)
    ceilings = passes.filter(policy="solver")["win_rate", "win_rate_upper"]
    assert ceilings.rows() == winnable["share", "share_upper"].rows()
    patient = ks.simulate(policy="greedy:patience=0..2", where="winnable", summary=True, **asked)
    assert patient["patience"].to_list() == [0, 1, 2]
    assert tables["question-patience"].filter(where="winnable")[kept].equals(patient[kept])
    assert tables["question-matters"]["case", "rules", "policy"].rows() == [
        ("Plain", "draw3", "classic"),
        ("One card", "draw1", "random"),
    ]
    pairs = ks.compare(policy=["classic", "random"], where="kings_up == 0", by="winnable", **asked)
    tested = ["winnable", "deals", "win_rate_diff_ci", "p_adjusted"]
    assert tables["contrasts"][tested].equals(pairs[tested])
    assert "games" not in tables  # which has only the runs of [[play]]
    page = (report / "index.html").read_text(encoding="utf-8")
    for words in ("&lt;b&gt;pass", "What we leave out", "In my words", "No deal meets", "kings_up"):
        assert words in page
    assert "Every card known, Passes allowed: ∞: " in (report / "question-passes.txt").read_text(
        encoding="utf-8"
    )
    ks.report(report_to="again")
    assert snapshot("again") == snapshot(report)
    page = ks.report(report, lang="uk", report_to="uk", charts=[]).read_text(encoding="utf-8")
    assert all(words in page for words in ("Скільки дає прохід?", "По одній", "не враховуємо"))


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("name = '../x'", "It names files"),
        ("by = 'ace_up'", "Did you mean 'aces_up'"),
        ("where = 'aces_up = 0'", "Write '=='"),
        ("measure = 'winrate'", "Did you mean 'win_rate'"),
        ("mark = 'pie'", "bars, dots"),
        ("mark = 'heat'", "two things"),
        ("mark = 'lines'", "a number"),
        ("title = 3", "title"),
        ("ceiling = true\nwinnable_only = true", "not picked by `winnable`"),
        ("cases = [{ draw = 1 }]", "tables with names"),
        ("cases = [{ name = 'a', drow = 1 }]", "Did you mean 'draw'"),
        ("draw = '1..24'\npasses = '1..42'", "1,008 runs"),
        ("name = 'a'\n[[question]]\nname = 'a'", "Two questions are named a"),
    ],
)
def test_a_bad_question_is_refused_before_any_work(cli, lines, words):
    Path("study.toml").write_text(f"rules = 'draw3'\npolicies = 'classic'\n[[question]]\n{lines}")
    ending = cli("study study.toml")
    assert (ending.code, words in ending.err, "[[question]]" in ending.err) == (2, True, True)
    assert not Path("klondike-results").exists()


@pytest.mark.usefixtures("svg_only")
def test_an_answer_quotes_the_figures_of_its_table():
    def page(answer):
        text = "sections = ['answers', 'questions']\nrules = 'draw3'\ndeals = 600\n[[question]]\n"
        text += f"title = 'Passes?'\nanswer = '{answer}'\npolicies = 'classic'\nmark = 'table'\n"
        Path("mine.toml").write_text(text + "passes = [3, 'unlimited']", "utf-8")
        return ks.study("mine.toml", progress=False).with_name("README.md").read_text("utf-8")

    said = page("From {passes=3} to {policy=classic, passes=unlimited}.")
    rates = ks.tables("klondike-results/report")["question-1"]["win_rate"]
    found = re.search(r"\*\*Passes\?\*\* From ([\d.]+)% \(.+\) to ([\d.]+)% \(", said)
    assert [float(each) / 100 for each in found.groups()] == pytest.approx([*rates], abs=0.005)
    for answer, words in (("{policy=classic}", "fits 2 rows"), ("{pases=3}", "mean 'passes'")):
        with pytest.raises(ks.InputError, match=words):
            page(answer)


@pytest.mark.parametrize(
    ("lines", "placeholder"),
    [
        ("ceiling = true\nmeasure = 'win_rate'", "{policy=solver, measure=mean_score}"),
        ("stake = 0\nmeasure = ['win_rate', 'house_edge']", "{measure=house_edge}"),
    ],
)
@pytest.mark.slow
def test_a_sentence_is_not_printed_around_a_missing_figure(lines, placeholder):
    text = "sections = ['questions']\nrules = 'vegas1'\npolicies = 'classic'\n[[question]]\n"
    text += f"mark = 'none'\nanswer = 'It is {placeholder}.'\n{lines}\n"
    text += "[[question.claim]]\nanswer = 'Of {policy=classic, measure=deals} deals.'"
    with pytest.warns(ks.KlondikeWarning, match="a figure that it quotes is missing"):
        assert reading.words(reading.studied(text, 20), "questions") == "Of 20 deals."


PLAYED = """
sections = ["questions"]
[[play]]
rules = ["draw3", "vegas3"]
policies = ["classic", "classic:slips=0.2"]
[[question]]
"""


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("pick.policy = ['classic', 'gredy']", "No run of the study has policy = 'gredy'"),
        ("pick.draw = 3\nunless.rules = 'vegas1'", "No run of the study has rules = 'vegas1'"),
        ("pick.draw = 3\ncolumns = ['policy', 'winrate']", "Did you mean 'win_rate'"),
        ("pick.draw = 3\nagainst = 'previous'", 'along = "passes"'),
        ("pick.draw = 3\nalong = 'pases'", "Check their spelling"),
        ("pick.draw = 3\nmeasure = 'win_rate_diff'", "Add `pick` and `against`"),
        ("pick.draw = 3\npolicies = 'expert'", "nothing is played"),
        ("pick.draw = 3\ncases = [{ name = 'One', draw = 1 }]", "nothing is played"),
    ],
)
def test_no_part_of_a_question_that_picks_is_passed_over(cli, lines, words):
    Path("study.toml").write_text(PLAYED + lines)
    ending = cli("study study.toml")
    assert (ending.code, words in ending.err) == (2, True), ending.err
    assert not Path("klondike-results").exists()


@pytest.mark.parametrize("table", ["outcomes", "cards", "ahead", "ruin", "bankrolls", "prices"])
def test_a_special_table_has_a_measure_by_default(table):
    report = reading.studied(f"{PLAYED}pick.policy = 'classic'\ntable = '{table}'", 50)
    answer = report.answer(report.topics[-1])
    assert answer.table[answer.measure].null_count() < answer.table.height


def test_the_best_players_are_not_charted_by_a_parameter_of_the_others():
    report = reading.studied(f"{PLAYED}pick.draw = 3\nbest = true", 300)
    assert report.answer(report.topics[-1]).axes == []


def test_each_parameter_has_a_line_of_its_own():
    text = "sections = ['parameters']\nrules = 'draw3'\n"
    text += (
        "policies = ['classic', 'classic:slips=0.1', 'classic:slips=0.2', 'greedy:patience=1..4']"
    )
    drawings = reading.blocks(reading.studied(text, 50), "parameters")
    lines = {
        each.name: each.subject.table[each.subject.axes].to_dict(as_series=False)
        for each in drawings
        if isinstance(each, Drawing)
    }
    assert lines == {
        "parameter_range-slips": {"slips": [0, 0.1, 0.2]},
        "parameter_range-patience": {"patience": [1, 2, 3, 4]},
    }


def test_a_line_whose_first_run_is_set_against_none_still_knows_its_rules():
    lines = "pick.rules = 'vegas3'\nalong = 'slips'\nagainst = 'previous'"
    report = reading.studied(PLAYED + lines, 50)
    assert report.answer(report.topics[-1]).rule_sets == {ks.Rules("vegas3")}
