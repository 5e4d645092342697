import subprocess
import sys
from pathlib import Path

import pytest

import klondike_stats as ks
from tests.helpers import PROGRAM, stored


def test_the_command_and_the_function_agree(cli):
    rows = cli("simulate --rules vegas3 --policy classic --policy random --deals 300 --json").rows
    games = ks.simulate("vegas3", ["classic", "random"], 300, out=None)
    assert rows == ks.summarize(games).rows(named=True)
    columns = "run rules policy seed deal won end cards vegas score moves recycles idle_recycles"
    assert set(columns.split()) <= set(stored("klondike-results").columns)
    replayed = cli("replay --rules vegas3 --policy random --deals 300 --json").rows
    assert [row["score"] for row in replayed] == games.filter(policy="random")["score"].to_list()


def test_flags_override_the_preset(cli):
    flags = "--draw 2 --passes unlimited --no-take-backs --sight top --score-floor --stake 50"
    (row,) = cli(f"simulate --rules vegas3 {flags} --deals 5 --json").rows
    kept = flags.replace("--passes unlimited ", "")
    assert row["rules"] == f"draw3 {kept} --scoring vegas"


def test_compare_names_a_deal_and_replay_shows_where_the_two_part(cli):
    said = cli("compare --policy classic --policy expert --deals 500 --seed 4").out
    assert "The difference is established." in " ".join(said.split())
    assert Path("klondike-results/comparison/forest.svg").exists()
    command = said.partition("See where they part: klondike-stats ")[2]
    first, second = cli(command, "--json").rows
    parting = first["parts_at"]
    assert first["won"] != second["won"]
    assert first["line"][: parting - 1] == second["line"][: parting - 1]
    assert first["line"][parting - 1] != second["line"][parting - 1]
    assert f"they part at move {parting}." in cli(command).out


def test_an_open_difference_says_how_many_deals_would_settle_it(cli):
    said = cli("compare --policy random --policy-seed 0 --policy-seed 1 --deals 500 --no-plot").out
    assert "would settle it" in " ".join(said.split())


def test_one_policy_compares_under_two_rule_sets(cli):
    (row,) = cli("compare --rules draw3 --rules vegas3 --deals 1000 --json --no-plot").rows
    assert (row["rules_a"], row["rules_b"], row["only_b"]) == ("draw3", "vegas3", 0)
    assert row["established"]


def test_replay_shows_a_board(cli):
    said = cli("replay --deal 0").out
    assert "1   2   3   4   5   6   7" in said
    assert said.count("##") >= 21


@pytest.mark.parametrize(
    ("words", "printed", "unused"),
    [
        (["--help"], "simulate", {"numba", "numpy", "polars", "matplotlib", "scipy"}),
        (
            ["simulate", "--deals", "5"],
            "Win rate",
            {"matplotlib", "distributed", "chardet", "scipy.fft"},
        ),
    ],
)
def test_a_command_loads_no_heavy_library_that_it_does_not_use(words, printed, unused):
    code = f"import sys; from klondike_stats.cli import run; run({words}); print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert printed in said
    assert not unused & set(said.split())


def test_a_reader_that_leaves_early_gets_no_traceback():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "deal", "--deals", "100000"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()


def test_simulate_gives_dollars_for_vegas_alone(cli):
    (row,) = cli("simulate --rules vegas3 --deals 500 --json").rows
    games = ks.simulate("vegas3", deals=500)
    assert row["profit_chance"] == (games["vegas"] > 0).mean()
    assert row["fair_price"] == pytest.approx(52 / games["cards"].mean())
    vegas, plain = (cli(f"simulate --rules {name} --deals 500").out for name in ("vegas3", "draw3"))
    assert ("Games in profit" in vegas, "Fair price" in vegas, "score" in vegas) == (
        True,
        True,
        False,
    )
    assert ("$" in plain, "move cap" in plain, "score" in plain) == (False, False, True)
    assert "move cap" in cli("simulate --deals 500 --move-cap 50").out


def test_compare_sets_each_player_against_the_first(cli):
    command = "compare --policy greedy --policy random --policy classic --deals 3000 --no-plot"
    lead, table = cli(command).out.split("\n\n")
    assert lead.startswith("classic wins more often than greedy")
    gaps = {row["b"]: -row["win_rate_diff"] for row in cli(command, "--json").rows[:2]}
    best, first, worst = table.replace("−", "-").splitlines()[2:5]
    assert (first.split()[0], first.split()[-1]) == ("greedy", "–")
    assert f"better, {100 * gaps['classic']:+.1f} pp" in best
    assert f"worse, {100 * gaps['random']:+.1f} pp" in worst


def test_help_comes_in_panels(cli):
    panels = cli("odds --help").out.split("\n\n")[3:]
    assert [panel.partition(":")[0] for panel in panels][:3] == ["Options", "Rules", "Scoring"]
    assert max(panel.count("\n  --") for panel in panels) <= 15
