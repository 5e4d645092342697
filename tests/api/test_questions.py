"""Ranges of rules, kinds of deal and their charts, from the commands and from Python."""

from itertools import chain, combinations
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

import klondike_stats as ks
from klondike_stats.game.ranges import rule_sets_of, varying_settings
from klondike_stats.runs.solving import SolveJob
from klondike_stats.stats.paired import Doubt, Evidence

QUIET = {"progress": False, "jobs": 1}
BUDGET = 2000  # which leaves some deals undecided


@pytest.fixture
def solved(monkeypatch):
    """The deals that reach the solver."""
    numbers, start = [], SolveJob._start
    monkeypatch.setattr(SolveJob, "_start", lambda job, n: numbers.append(n) or start(job, n))
    return numbers


def test_ranges_play_every_combination_and_print_a_grid(cli):
    flags = "--draw 1..2 --passes 1..2,unlimited --deals 60"
    rows = cli(f"simulate {flags} --json").rows
    assert [(row["draw"], row["passes"]) for row in rows] == [
        (draw, passes) for draw in (1, 2) for passes in (1, 2, None)
    ]
    for row in rows:
        alone = ks.simulate(ks.Rules(draw=row["draw"], passes=row["passes"]), deals=60, out=None)
        assert (row["run"], row["wins"]) == (alone["run"][0], alone["won"].sum())
    head, *grid = cli(f"simulate {flags}").out.splitlines()[-3:]
    assert head.endswith("Passes allowed: ∞")
    assert f"{rows[2]['win_rate']:.0%} (" in grid[0].split("  ")[-1]
    assert ks.summarize(ks.simulate(flags.partition(" --deals")[0], deals=60)).to_dicts() == rows


@pytest.mark.parametrize(
    ("rules", "count", "settings"),
    [
        ("vegas3 --passes 2,unlimited --take-backs yes,no", 4, ["passes", "take_backs"]),
        ("--decks 1..2", 2, ["decks"]),
        ("--scoring standard,windows --draw=1,3", 4, ["draw", "scoring"]),
        ("draw3,vegas3 --retries 0..2", 6, ["retries"]),
        ("draw1,vegas3", 2, []),
        ("vegas1 --stake 50,52.5,50", 2, ["stake"]),
    ],
)
def test_only_what_varies_by_itself_is_a_setting(rules, count, settings):
    assert (len(rule_sets_of(rules)), varying_settings(rule_sets_of(rules))) == (count, settings)


def test_a_switch_given_both_ways_and_solve_and_compare_take_ranges(cli):
    rows = cli("solve --deals 2 --take-backs --no-take-backs --budget 100 --json").rows
    assert [(row["take_backs"], row["deal"]) for row in rows] == [
        (switch, deal) for switch in (True, False) for deal in (0, 1)
    ]
    pairs = cli(
        "compare --passes 1,unlimited --policy classic --policy random --deals 9 --json --no-plot"
    ).rows
    assert [(p["a_passes"], p["b_passes"], p.get("passes", "differ")) for p in pairs[:2]] == [
        (1, 1, 1),
        (1, None, "differ"),
    ]


def test_where_and_by_are_a_filter_and_a_grouping_of_the_stored_games(cli, monkeypatch):
    monkeypatch.setattr("klondike_stats.questions.kinds.BLOCK", 170)
    games = ks.with_facts(ks.simulate(deals=400), "aces_up", "kings_down")
    monkeypatch.setattr("klondike_stats.runs.games.GamesJob.rows", None)
    rows = cli("simulate --deals 400 --where 'kings_down >= 2' --by aces_up --json").rows
    kept = games.filter(pl.col("kings_down") >= 2)
    counted = kept.group_by("aces_up").agg(pl.len(), pl.sum("won"), pl.mean("vegas"))
    assert [(r["aces_up"], r["deals"], r["wins"], r["vegas_ev"], r["share"]) for r in rows] == [
        (*row[:3], pytest.approx(row[3]), row[1] / 400) for row in counted.sort("aces_up").rows()
    ]
    direct = ks.simulate(deals=400, where="kings_down >= 2", by="aces_up")
    assert direct["deal", "aces_up"].equals(kept["deal", "aces_up"])
    lazy = ks.with_facts(ks.load(), "aces_up", "kings_down")
    assert ks.summarize(lazy, by="aces_up").equals(ks.summarize(games, by="aces_up"))


def test_a_users_own_column_is_summarized_and_drawn_under_its_own_labels():
    games = ks.simulate(deals=90, out=None)
    games = games.with_columns(mood=pl.when(pl.col("deal") < 30).then(pl.lit("$calm$")))
    table = ks.summarize(games, by="mood")
    assert table["mood", "deals", "share"].rows() == [("$calm$", 30, 1 / 3), (None, 60, 2 / 3)]
    ax = ks.charts.plot(games, Figure().add_subplot(), by="mood")
    assert [each.get_text() for each in ax.get_yticklabels()] == ["$calm$", "–"]
    assert [bar.get_width() for bar in ax.patches] == table["win_rate"].to_list()


def test_compare_by_kind_is_paired_on_the_kept_deals():
    players, where = ["classic", "greedy"], "kings_up == 0"
    pairs = ks.compare("draw1", players, 300, where=where, by="aces_up")
    games = ks.simulate("draw1", players, 300, where=where, by="aces_up")
    for pair in pairs.iter_rows(named=True):
        a, b = (games.filter(policy=name, aces_up=pair["aces_up"])["won"] for name in players)
        assert (pair["deals"], pair["only_a"], pair["only_b"], pair["a_win_rate"]) == (
            len(a),
            (a & ~b).sum(),
            (b & ~a).sum(),
            pytest.approx(a.mean()),
        )
    assert pairs["deals"].sum() == games.height / 2


def test_rule_sets_are_compared_on_deals_that_are_of_the_kind_under_both():
    where = "aces_in_reach == 2"
    one, three = (set(ks.simulate(r, deals=200, where=where)["deal"]) for r in ("draw1", "draw3"))
    board = ks.compare("--draw 1,3", deals=200, where=where, leaderboard=True)
    assert board["deals"].to_list() == [len(one & three)] * 2
    assert 0 < len(one & three) < len(one)


def test_only_deals_that_matter_are_solved_and_only_once(cli, solved):
    games = ks.with_facts(ks.simulate(deals=40), "aces_up")
    flags = f"--deals 40 --budget {BUDGET} --jobs 1 --json"
    assert cli(f"simulate --policy random --where 'aces_up > 0 and winnable' {flags}").code == 0
    lost = games.filter(~pl.col("won"), ~ks.simulate(policy="random", deals=40)["won"])
    assert sorted(solved) == lost.filter(pl.col("aces_up") > 0)["deal"].to_list()
    (row,) = cli(f"simulate --winnable-only {flags}").rows
    assert cli(f"compare --policy classic --policy random --by winnable --no-plot {flags}").rows
    assert cli(f"simulate --scoring vegas --sight top --winnable-only {flags}").rows
    assert sorted(solved) == lost["deal"].to_list()
    solved.clear()
    assert cli(f"simulate --winnable-only {flags.replace(str(BUDGET), str(BUDGET + 1))}").rows
    assert 0 < len(solved) <= row["undecided"]
    assert ks.load(table="solved").collect().is_empty()  # picked deals are no sample


def test_the_verdicts_of_solve_are_used_unless_they_are_damaged(solved):
    verdicts = ks.solve(deals=30, budget=BUDGET, **QUIET)
    solved.clear()
    expected = verdicts["verdict"].replace_strict(
        {"winnable": True, "unwinnable": False}, default=None
    )
    assert ks.with_facts(verdicts.drop("line"), "winnable", budget=BUDGET)["winnable"].equals(
        expected
    )
    assert solved == []
    for chunk in Path("klondike-results").glob("solved/*/*"):
        chunk.write_bytes(b"")
    assert ks.with_facts(verdicts, "winnable", budget=BUDGET, **QUIET)["winnable"].equals(expected)
    assert len(solved) == 30


@pytest.mark.parametrize("where", ["winnable", "not winnable"])
def test_the_figures_cover_every_way_in_which_undecided_deals_can_fall(where):
    asked = {"deals": 24, "where": where, "budget": BUDGET, **QUIET}
    games = ks.simulate(policy=["classic", "greedy"], **asked)
    sure, doubtful = (
        games.filter(undecided=way)["deal"].unique().to_list() for way in (False, True)
    )
    assert 2 <= len(doubtful) <= 6
    (row,) = ks.simulate(summary=True, **asked).to_dicts()
    (pair,) = ks.compare(policy=["classic", "greedy"], **asked).to_dicts()
    assert (
        (row["deals"], row["undecided"])
        == (pair["deals"], pair["undecided"])
        == (len(sure), len(doubtful))
    )
    assert (row["share"], row["share_upper"]) == (len(sure) / 24, (len(sure) + len(doubtful)) / 24)
    ways = chain(*(combinations(doubtful, count) for count in range(len(doubtful) + 1)))
    kept = (games.filter(pl.col("deal").is_in([*sure, *way])).drop("undecided") for way in ways)
    truths = [ks.summarize(each).to_dicts() for each in kept]
    for measure, difference in (("win_rate", "win_rate_diff"), ("vegas_ev", "vegas_ev_diff")):
        values = [a[measure] for a, _ in truths]
        assert (row[measure], row[f"{measure}_upper"]) == pytest.approx((min(values), max(values)))
        low, high = row[f"{measure}_ci"]
        for at in (0, -1, np.argmin(values), np.argmax(values)):  # none, all, and the extremes
            assert all(low - 1e-9 <= end <= high + 1e-9 for end in truths[at][0][f"{measure}_ci"])
        gaps = [a[measure] - b[measure] for a, b in truths]
        assert (pair[difference], pair[f"{difference}_upper"]) == pytest.approx(
            (min(gaps), max(gaps))
        )
    by_hand = ks.summarize(
        ks.with_facts(ks.simulate(deals=24), "winnable", budget=BUDGET), by="winnable"
    )
    assert by_hand.filter(winnable=where == "winnable")["win_rate_ci"].to_list() == [
        row["win_rate_ci"]
    ]


def test_no_difference_is_established_that_undecided_deals_could_reverse():
    ahead, behind = (Evidence(np.array([1.0, -1.0]), np.array(n), 1.0) for n in ((90, 9), (9, 90)))
    assert Doubt((ahead, ahead)).p_value() < 0.001
    assert Doubt((ahead, behind)).p_value() == 1


def test_a_picture_comes_with_its_data_and_texts_and_spares_other_files(cli):
    command = "simulate --draw 1,3 --passes 1,2 --deals 50 --where 'aces_up == 0' --json --picture"
    for _ in range(2):
        rows = cli(command, "grid.svg").rows
    data = pl.read_csv("grid.csv")
    assert data.columns == ["Cards a draw", "Passes allowed: 1 (%)", "Passes allowed: 2 (%)"]
    cells = [(draw, *cell) for draw, *rates in data.rows() for cell in enumerate(rates, 1)]
    assert cells == [(row["draw"], row["passes"], round(100 * row["win_rate"], 4)) for row in rows]
    texts = Path("grid.txt").read_text(encoding="utf-8")
    assert {row["all_deals"] for row in rows} == {50}
    title, subtitle, note, source, made_by, alt = texts.split("\n\n")
    assert title == "Title: Klondike games won, by draw and passes"
    assert subtitle.startswith("Subtitle: ") and subtitle.endswith("deals where aces_up == 0")
    assert note.startswith(f"Note: Played by the simple bot. {rows[0]['deals']}\xa0deals")
    assert source == "Source: klondike-stats"
    Path("grid.csv").unlink()
    assert cli(made_by.removeprefix("Command: klondike-stats ")).code == 0
    assert pl.read_csv("grid.csv").equals(data)
    assert f"Draw 1, Passes allowed: 2: {rows[1]['win_rate']:.0%}" in alt
    Path("mine.csv").write_text("mine")
    assert "mine.csv was not written by" in cli(command, "mine.svg").err
    assert Path("mine.csv").read_text(encoding="utf-8") == "mine"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("compare --no-plot --policy greedy:patience=0..2", "Klondike games won, by patience"),
        ("simulate --by aces_up --by kings_up", "*From fewer than 30"),
        ("simulate --by aces_up --measure share", "9\xa0deals; thin lines are 95% intervals."),
        ("simulate --by aces_up --lang uk", "залежно від кількості відкритих тузів"),
        ("solve --draw 1..3 --budget 100 --json", "deals that can be won, by draw"),
        ("solve --draw 1..3 --budget 100 --json", "with every card known"),
    ],
)
def test_a_pictures_title_says_what_is_plotted(cli, command, words):
    assert cli(f"{command} --deals 9 --picture a.svg").code == 0
    assert words in Path("a.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("simulate --draw 1..24 --passes 1..42", "1,008 runs"),
        ("simulate --passes 1..999999999", "past the limit of 1,000"),
        ("simulate --passes 1..400 --policy greedy:patience=0..2", "1,200 runs"),
        ("compare --passes 1..101", "too many pairs"),
        ("simulate --draw 3..1", "upwards"),
        ("simulate --stake 1,000", "with no comma"),
        ("simulate --draw 1,x", "from 1 to 24"),
        ("odds --draw 1..3", "one value for each flag"),
        ("simulate --where 'aces_up == 5'", "None of the 100,000 deals meets"),
        ("simulate --where 'ace_up == 0'", "Did you mean 'aces_up'"),
        ("simulate --where turns_card", "simulate --facts"),
        ("simulate --where '4 % aces_up == 0'", "divides by zero"),
        ("simulate --where 'aces_up * 999999 * 999999 > 0'", "counts past"),
        ("simulate --by kings", "Did you mean 'kings_up'"),
        ("simulate --by aces_up --by twos_up --by tens_up", "up to 2 facts"),
        ("simulate --winnable-only --deals 10000001", "up to 10,000,000"),
        ("simulate --winnable-only --precision 1%", "Give --deals"),
        ("simulate --picture a.svg --measure winrate", "Did you mean 'win_rate'"),
        ("solve --deal 1 --picture a.svg", "Add --deals"),
    ],
)
def test_a_bad_question_is_refused_before_any_work(cli, command, words):
    ending = cli(command)
    assert (ending.code, words in ending.err) == (2, True), ending.err
    assert not Path("klondike-results").exists()


def test_the_deals_needed_are_counted_as_the_flag_counts_them():
    sides = ["classic", "classic:slips=0.02"]
    part = ks.compare("draw3", sides, 3000, where="aces_up == 1", out=None).row(0, named=True)
    assert part["verdict"] == "open"
    more = ks.compare("draw3", sides, part["deals_needed"], where="aces_up == 1", out=None)
    assert more["verdict"].item() == "better"


@pytest.mark.parametrize(
    ("winnable", "words"), [(False, "a larger --budget can decide"), (True, "--budget would help")]
)
def test_a_verdict_that_undecided_deals_block_asks_for_a_larger_budget(cli, winnable, words):
    command = "compare --policy classic --policy cheatsheet --deals 300 --budget 1 --no-plot"
    command += " --where winnable" if winnable else " --where 'not winnable'"
    (pair,) = cli(command, "--json").rows
    said = " ".join(cli(command).out.split())
    assert (pair["verdict"], pair["undecided"] > 0, words in said) == ("open", True, True)
    assert ("would settle it" in said, "only more deals" in said) == (winnable, False)
