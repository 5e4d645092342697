"""`record` assumes nothing about how a person plays."""

import re
from pathlib import Path

import numpy as np
import pytest

import klondike_stats as ks

QUICK = "--policy classic --deals 200 --budget 20000"


def ways(rows):
    return [(row["retries"], row["winnable_only"]) for row in rows]


def test_each_way_that_was_not_ruled_out_is_given(cli):
    rows = cli(f"record 75 154 {QUICK} --json").rows
    assert ways(rows) == [(0, False), (0, True), (10, False), (10, True)]
    assert [row["standing"] for row in rows][:3] == ["above", "above", "level"]
    assert not any(row["above_ceiling"] for row in rows)
    for row in rows:
        label = f"draw3 --retries {row['retries']}"
        same = ks.simulate(label, "classic", 200, summary=True).row(0, named=True)
        share = 0.81945 if row["winnable_only"] else 1
        assert (row["deals"], row["win_rate"]) == (200, pytest.approx(same["win_rate"] / share))
        assert row["win_rate_ci"] == pytest.approx([e / share for e in same["win_rate_ci"]], 1e-3)
    said = cli(f"record 75 154 {QUICK} --picture me.svg").out
    assert re.search("any deal, 10 retries +level", said)
    chart = Path("me.svg").read_text("utf-8")
    assert chart.count("You: 75 of 154 = 49%") == 1
    assert (chart.count("Any deal,"), chart.count("Winnable deals,")) == (2, 2)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--retries 0", [(0, False), (0, True)]),
        ("--rules 'draw3 --retries 0' --winnable-only", [(0, True)]),
        ("--retries 1,3 --any-deal", [(1, False), (3, False)]),
        ("--retries 0 --where 'winnable and aces_up == 0'", [(0, False)]),
        ("--retries 0 --where winnable", [(0, True)]),
        ("--retries 0 --by winnable", [(0, False)] * 2),
    ],
)
def test_what_is_said_is_taken(cli, flags, expected):
    assert ways(cli(f"record 9 50 {QUICK} {flags} --json").rows) == expected
    assert cli(f"record 9 50 {QUICK} {flags}").code == 0


def test_a_record_above_perfect_play_tells_of_picked_deals(cli):
    rows = cli(f"record 990 1000 {QUICK} --retries 0 --json").rows
    assert [row["above_ceiling"] for row in rows] == [True, False]
    assert "your app picks its deals" in " ".join(cli(f"record 990 1000 {QUICK}").out.split())


def test_a_log_says_how_each_game_was_played(cli):
    Path("log.csv").write_text("Result;Undo;Winnable\nwon;yes;yes\nlost;no;no\nlost;Yes;1", "utf-8")
    command = f"record --file log.csv --rules draw3 {QUICK} --json"
    rows = cli(command).rows
    assert (ways(rows), [row["games"] for row in rows]) == ([(10, True), (0, False)], [2, 1])
    assert "as one kind" in cli(f"{command} --retries 3 --any-deal").err
    Path("log.csv").write_text("Result,Retries\nwon,3\nlost,3", "utf-8")
    assert ways(cli(command).rows) == [(3, False), (3, True)]


@pytest.mark.parametrize(
    ("flags", "heading"),
    [
        ("--where winnable", "winnable deals, no undo:"),
        ("--where 'winnable and aces_up == 0'", "winnable and aces_up == 0, no undo:"),
        ("--by winnable", "winnable = True, no undo "),
    ],
)
def test_picked_deals_are_not_headed_any_deal(cli, flags, heading):
    said = cli(f"record 9 50 {QUICK} --retries 0 {flags}").out
    assert (heading in said, "any deal" in said) == (True, False)


def test_rules_with_no_published_share_are_solved():
    rules, options = "draw3 --passes 3 --retries 0", {"winnable_only": True, "budget": 20_000}
    (row,) = ks.record(9, 50, rules, "classic", 200, **options).rows(named=True)
    (same,) = ks.simulate(rules, "classic", 200, summary=True, **options).rows(named=True)
    assert (row["deals"], row["win_rate_ci"]) == (same["deals"], same["win_rate_ci"])


def test_the_budget_has_an_effect_and_no_warning(cli):
    command = "record 9 50 --passes 3 --policy classic --deals 50 --json --budget"
    endings = [cli(command, n) for n in (9, 9999)]
    assert endings[0].rows[1]["undecided"] > endings[1].rows[1]["undecided"]
    assert not any("no effect" in ending.err for ending in endings)


VEGAS = "--rules vegas3 --retries 0 --policy classic --deals 20000"


def test_dollars_tell_what_wins_do_not(cli):
    (by_wins,) = cli(f"record 16 200 {VEGAS} --any-deal --json").rows
    (row,) = cli(f"record 16 200 {VEGAS} --any-deal --net '-$3,850' --json").rows
    assert (by_wins["goal"], by_wins["standing"], by_wins["your_net"]) == ("wins", "level", None)
    assert (row["goal"], row["standing"], row["your_net"]) == ("dollars", "below", -19.25)
    assert 1e-5 < row["chance_as_bad"] < 1e-4
    assert "dollars would tell more" in cli(f"record 16 200 {VEGAS} --any-deal").out
    Path("log.csv").write_text("Games,Wins,Net\n150,16,-1500\n50,0,-2350")
    assert cli(f"record --file log.csv {VEGAS} --any-deal --json").rows == [row]
    assert "−$19" in Path("klondike-results/record.svg").read_text("utf-8")


def test_dollars_are_set_against_the_games_of_each_way(cli):
    rows = cli(f"record 0 6 --net -97 --rules vegas1 --retries 0 {QUICK} --by aces_up --json").rows
    for row in rows:
        if row["aces_up"] == 0 and not row["winnable_only"]:
            games = ks.simulate("vegas1", deals=200, where="aces_up == 0")["vegas"].to_numpy()
            sessions = np.random.RandomState(0).choice(games, (100_000, 6)).sum(axis=1)
            assert row["chance_as_bad"] == pytest.approx((sessions <= -97).mean(), abs=0.01)
    plain, picked = (row["chance_as_bad"] for row in rows if row["aces_up"] == 0)
    assert picked < plain / 10


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--net -3850", "--rules vegas3"),
        ("--net -9000 --rules vegas3", "nets from -6,240"),
        ("--net nan --rules vegas3", "no amount"),
    ],
)
def test_dollars_that_cannot_be_are_refused(cli, flags, words):
    ending = cli(f"record 16 200 {flags}")
    assert (ending.code, words in ending.err) == (2, True)


def test_the_terminal_has_one_table(cli):
    lead, table, _ = cli(f"record 75 154 {QUICK}").out.split("\n\n")
    assert (lead.startswith("In draw3 you won 75 of 154"), len(table.splitlines())) == (True, 6)
