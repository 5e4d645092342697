"""Placeholders name exactly one row, and a claim holds only throughout its intervals."""

import re
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.answering import Answerer
from klondike_stats.questions.claims import Claim, verdict_on

RATES = Answer(
    pl.DataFrame(
        {
            "rules": ["draw1", "draw3", "draw3"],
            "policy": ["solver", "solver", "people"],
            "win_rate": [0.9, 0.8, 0.1],
            "win_rate_ci": [[0.89, 0.91], [0.7, 0.85], [0.08, 0.12]],
            "vegas_ev": -20.0,
            "vegas_ev_ci": [[-30.0, -10.0]] * 3,
            "deals": [1000, 1000, 12],
        }
    )
)
STUDY = """
sections = ["questions"]
charts = []
rules = "draw3"
deals = 600
[[question]]
mark = "table"
"""


def page_of(question):
    Path("study.toml").write_text(STUDY + question, "utf-8")
    page = ks.study("study.toml", progress=False, jobs=1).with_name("README.md")
    return page.read_text("utf-8"), ks.tables(page.parent)["question-1"]


@pytest.mark.parametrize(
    ("holds", "verdict"),
    [
        ("0.75 < {draw=1} < 0.95", "true"),
        ("0.75 < {draw=1} < 0.85", "false"),
        ("0.75 < {draw=3, policy=solver} < 0.9", "unsettled"),
        ("{draw=1} >= 0.89 and 1 - {draw=1} <= 0.12", "true"),
        ("{draw=1} > 7 * {policy=people}", "true"),
        ("{draw=1} > 8 * {policy=people}", "unsettled"),
        ("{draw=1} / {policy=people} > 12", "false"),
        ("{draw=1} / ({policy=people} - 0.1) > 0", "unsettled"),
        ("{draw=3, policy=solver} > 0.75 and {draw=1} < 0.5", "false"),
        ("{draw=1, measure=vegas_ev} < 0", "true"),
        ("{policy=people, measure=vegas_ev} < 0", "unsettled"),  # a few wins carry such a mean
        ("{draw=2} > 0", "unmeasured"),
    ],
)
def test_a_claim_must_hold_or_fail_throughout_the_intervals(holds, verdict):
    assert verdict_on(Claim(holds=holds), RATES, Answerer({})) == verdict


def test_two_figures_on_the_same_deals_get_the_paired_test():
    question = """
        policies = "classic"
        passes = [6, "unlimited"]
        deals = 4000
        answer = "More passes help."
        holds = "{passes=unlimited} > {passes=6}"
    """
    page, table = page_of(question)
    fewer, more = table["win_rate_ci"].to_list()
    assert more[0] < fewer[1]  # so the intervals alone would settle nothing
    assert "More passes help." in page
    with pytest.warns(ks.KlondikeWarning, match="keeps its plain title and gives no answer"):
        assert "More passes help." not in page_of(question.replace(">", "<"))[0]


@pytest.mark.parametrize(
    ("question", "placeholder", "row"),
    [
        ("policies = 'classic'\ntake_backs = [true, false]", "{take_backs=true}", 0),
        ("policies = 'classic'\ntake_backs = [true, false]", "{take_backs=false}", 1),
        ("policies = ['expert', 'expert:memory=false']", "{policy=expert:memory=false}", 1),
        ("policies = ['expert:memory=false', 'expert']", "{policy=expert}", 1),
        ("policies = 'classic'\nparameters.slips = [0, 0.3]", "{policy=classic, slips=0.3}", 1),
        ("policies = ['classic:slips=0.3', 'classic']", "{policy=classic}", 1),
        ("policies = 'classic'\nwhere = ['aces_up>0', 'aces_up==0']", "{where=aces_up == 0}", 1),
    ],
)
def test_a_placeholder_quotes_the_row_that_it_names(question, placeholder, row):
    page, table = page_of(f"{question}\nanswer = 'It is {placeholder}, we say.'")
    quoted, percents = re.search(r"It is ([\d.]+)% \(", page)[1], 100 * table["win_rate"]
    assert abs(percents - float(quoted)).arg_min() == row
    assert quoted == f"{percents[row]:.{len(quoted.partition('.')[2])}f}"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("answer = '{policy=clasic}'", "Did you mean 'classic'"),
        ("answer = '{polcy=classic}'", "Did you mean 'policy'"),
        ("answer = '{policy=expert}'", "Unknown policy 'expert'"),
        ("answer = '{draw=3}'", "fits 2 rows. Add its policy."),
        ("answer = '{policy=classic} and {policy=classic'", "Close each placeholder"),
        ("answer = '{policy=classic, measure=house_edge}'", "list it in the question's `measure`"),
        ("holds = '{policy=classic} < 10'", "true whatever the figures are. "),
        ("holds = '{policy=classic} - {policy=expert:memory=false} > 5'", "10% is 0.1"),
        (
            "holds = '{policy=classic} > 0.5'\n[[question.claim]]\nanswer = 'So'",
            "Move it into each",
        ),
        ("answer = '{policy=classic, take_backs=false}'", "Unknown take_backs 'false'"),
        ("answer.en = 'Fine'\nanswer.uk = '{policy=greedy}'", "Unknown policy 'greedy'"),
        ("chart_title = '{policy=classic, measure=winrate}'", "Did you mean 'win_rate'"),
        ("holds = '{policy=classic}'", "cannot be read"),
        ("holds = '{policy=classic} > 10%'", "cannot be read"),
        ("holds = '{policy=classic} > 0 or 1 > 0'", "cannot be read"),
        ("holds = 'len([]) < {policy=classic}'", "cannot be read"),
    ],
)
def test_a_placeholder_that_names_no_one_row_is_refused_before_any_play(cli, lines, words):
    Path("study.toml").write_text(f"{STUDY}policies = ['classic', 'expert:memory=false']\n{lines}")
    ending = cli("study study.toml")
    assert (ending.code, words in ending.err) == (2, True), ending.err
    assert not Path("klondike-results").exists()
