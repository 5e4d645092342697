"""Input is refused in one line, or warned of, and never ignored."""

import re
from pathlib import Path

import polars as pl
import pytest

import klondike_stats as ks
from klondike_stats.limits import MAX_DEALS


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("simulate --rules vegs3", "Did you mean 'vegas3'"),
        ("simulate --policy clasic", "Did you mean 'classic'"),
        ("simulate --deals 0", "deals cannot be 0"),
        ("simulate --deals -5", "deals cannot be -5"),
        ("simulate --deals many", "--deals"),
        ("simulate --deals 4000000001", "to 4,000,000,000"),
        ("simulate --deals 5 --deals 6", "--deals is given twice"),
        ("simulate --where 'aces_up == 0' --where 'kings_up == 0'", "join conditions with `and`"),
        ("odds --line draw --line draw", "--line is given twice"),
        ("odds --draw 1 --draw 3", "one value for each flag"),
        ("simulate --stake 1,500", "may be one number or several"),
        ("simulate --rules 'vegas3 --card-price 1,000.50'", "may be one number or several"),
        ("simulate --move-cap 2,500", "may be one number or several"),
        ("deal --game windows:12345", "never under 50"),
        (f"deal --game windows:{'9' * 49}", "solitaire.log"),
        ("record 1 2 --any-deal --where winnable", "not both"),
        ("simulate --draw 0", "from 1 to 24"),
        ("simulate --jobs 0", "from 1 to 1,024"),
        ("simulate --seed -1", "seed cannot be -1"),
        ("simulate --confidence 95", "confidence cannot be 95"),
        ("simulate --precision 5", "such as 0.1%"),
        ("simulate --precision 1% --deals 5", "not both"),
        ("simulate --rules double --jokers 2", "Jokers cannot be played with two decks"),
        ("simulate --out file/results", "Choose a writable folder"),
        ("simulate --deels 5", "--deals"),
        ("simulte", "simulate"),
        ("study --deals 0", "deals cannot be 0"),
        ("study --lang fr", "Choose from: en, uk"),
        ("study --out file", "Choose a writable folder"),
        ("compare --policy classic", "nothing to compare"),
        ("compare --rules draw3 --rules double", "no deals in common"),
        ("report nowhere", "holds no klondike-stats results"),
        ("replay --deal 1 --deals 2", "only one of"),
        ("replay --line draw --policy classic", "not both"),
        ("deal --file none.json", "There is no file none.json"),
        ("deal --format xml", "Choose from: json"),
        ("solve --budget 0", "budget cannot be 0"),
        ("solve --budget 2000000001", "to 2,000,000,000"),
        ("solve --spaces queen", "Choose from: king, any"),
        ("record 5 4", "wins cannot be 5"),
    ],
)
def test_bad_input_gets_one_clear_line(cli, command, words):
    Path("file").write_text("")
    ending = cli(command)
    assert (ending.code, ending.out, ending.err.count("\n")) == (2, "", 1)
    assert words in ending.err
    assert [path.name for path in Path().iterdir()] == ["file"]


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("simulate --deals 5 --rules draw1", "--recycle-penalty 100"),
        ("simulate --deals 5 --rules draw1", "--sight top"),
        ("simulate --deals 5 --passes 1", "--free-recycles 2"),
        ("simulate --deals 5 --rules vegas3 --free-recycles 2", "--recycle-penalty 5"),
        ("simulate --deals 5 --rules draw1 --no-take-backs", "--score-floor"),
        ("simulate --deals 5 --no-take-backs", "--take-back-penalty 3"),
        ("solve", "--waste-points 3"),
        ("simulate --deals 5", "--policy-seed 3"),
        ("simulate --deals 5", "--retry-goal dollars"),
        ("replay --line draw", "--policy-seed 3"),
        ("deal", "--draw 2"),
        ("deal --game pysol:5", "--seed 3"),
        ("solve", "--move-cap 100"),
        ("solve", "--confidence 0.9"),
        ("solve --deals 2", "--stake 10"),
        ("export --winnable 1", "--sight top"),
        ("grade", "--card-price 1"),
        ("odds --reshuffles 5", "--score-floor"),
        ("record 1 5 --deals 5 --policy classic", "--stake 10"),
        ("tune --deals 1", "--recycle-penalty 5"),
        ("report --section win_rates --chart win_rates", "--bankroll 10"),
        ("report --section win_rates --chart win_rates", "--color nobody=red"),
        ("report --section win_rates --chart win_rates", "--chart forest"),
        ("report --section win_rates --chart win_rates", "--chart-title forest=Trees"),
        ("report --section win_rates --chart win_rates", "--section winnability"),
    ],
)
@pytest.mark.usefixtures("svg_only")
def test_a_flag_without_effect_gets_a_warning(cli, command, idle):
    ks.simulate(deals=5)
    assert "Warning" not in cli(command).err
    ending = cli(f"{command} {idle}")
    assert ending.code == 0
    assert re.search(f"^Warning: {idle.split()[0]} .*has no effect: ", ending.err, re.MULTILINE)


@pytest.mark.parametrize(
    ("flags", "setting", "values"),
    [
        ("--draw 1 --draw 3", "draw", [1, 3]),
        ("--retries 0,1 --retries 3", "retries", [0, 1, 3]),
        ("--retries 10,100", "retries", [10, 100]),
        ("--stake 52 --stake 104", "stake", [52, 104]),
    ],
)
def test_every_value_of_a_rule_flag_is_played(cli, flags, setting, values):
    assert [row[setting] for row in cli(f"simulate --deals 2 --json {flags}").rows] == values


def test_polars_can_count_the_most_deals():
    assert pl.select(pl.get_index_type().max()).item() >= MAX_DEALS
