"""The dollars of a log, however they are written."""

from pathlib import Path

import pytest

import klondike_stats as ks
from klondike_stats.formats.game_log import Record, read_log

THREE = Record(1, 3, 149)  # 6, 52 and 3 cards


def read(text, rules="vegas3", columns=None):
    Path("log.csv").write_text(text.replace(" / ", "\n"), "utf-8")
    return {str(way.rules): each for way, each in read_log("log.csv", rules, None, columns).items()}


@pytest.mark.parametrize(
    "text",
    [
        "Net / -22 / 208 / -37",
        "Cards / 6 / 52 / 3",
        "Balance / -22 / 186 / 149",
        "My Vegas diary /  / Date;Net ($) / 3.1.2026;−22,00 / 4.1.2026;+208,00 / 5.1.2026;–37,00",
        "Result,Net / lost,-$22 / won,$208.00 / lost,($37) / Total,149",
        "#\tCards home\tNet\tBalance / 1\t6\t$-22\t-22 / 2\t52\t208\t186 / 3\t3\t-37\t149",
        "Date,Games,Wins,Profit / Monday,2,1,186 / Tuesday,1,0,-37",
        "Result,Net / L W,186 / L,-37",
    ],
)
def test_each_way_to_write_them_gives_the_same_record(text):
    assert read(text) == {"vegas3": THREE}


def test_a_column_that_is_named_is_read_as_it_stands():
    text = "Games,Wins,Balance / 20,1,-100 / 20,1,-300"
    assert read(text, columns={"Balance": "balance"}) == {"vegas3": (2, 40, -300)}
    text = "Scoring,Result,Score / standard,won,745 / vegas,lost,-22"
    assert read(text, columns={"Score": "net"}) == {"draw3": (1, 1, None), "vegas3": (0, 1, -22)}


def test_thousands_and_other_prices():
    assert read('Games,Wins,Net / 200,16,"-$3,850"') == {"vegas3": (16, 200, -3850)}
    rules = "vegas3 --stake 5.2 --card-price 0.5"
    ((wins, games, net),) = read("Balance / -2.20 / 18.6 / 14.9", rules).values()
    assert (wins, games, net) == (1, 3, pytest.approx(14.9))


def test_only_vegas_games_have_dollars():
    text = (
        "Rules,Result,Balance / vegas 3,lost,-22 / draw 1,won, / vegas 3,won,186 / draw 1,lost,186"
    )
    assert read(text, None) == {"vegas3": (1, 2, 186), "draw1": (1, 2, None)}
    assert read("Cards / 52 / 4", "draw3") == {"draw3": (1, 2, None)}
    assert read("Result,Score / lost,-22", columns={"Score": "net"}) == {"vegas3": (0, 1, -22)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Net / 30 / 260", "line 2: net 30 cannot .*stake taken off"),
        ("Balance / 149 / 186 / -22", "oldest first"),
        ("Cards,Net / 6,-22 / 3,-42", "line 3: net -42 and cards 3 cannot"),
        ("Result,Net / won,-22", "1 won of 1 played"),
        ("Result,Net / lost,208", "0 won of 1 played"),
        ("Result,Net / lost,-22 / lost,", "line 3: its dollars are missing"),
        ("Result,Net / lost,-2z", "no amount"),
        ("Result,Net / lost,(22", "no amount"),
        ("Date,Cards / a,3 / b,7 / c,9 / d,4 / ,23", "may be a total.*--column Cards=cards"),
        ("Games,Wins,Balance / 20,1,-350 / 20,1,-300 / 20,1,-100", "newest first"),
        ("Result,Net / lost,-22 / lost,-37 / Total,-999", "line 4: this is not the total"),
        ("Cards / 53", "0 to 51 cards"),
        ("Games,Net / 2,186", "needs a column"),
        ("Games,Wins,Net / 1,0,-22 / 0,0,-37", "line 3: .*no game"),
    ],
)
def test_what_cannot_be_right_is_refused(text, words):
    with pytest.raises(ks.InputError, match=words):
        read(text)


def test_dollars_are_not_passed_over_under_other_rules():
    with pytest.raises(ks.InputError, match="--rules vegas3"):
        read("Result,Net / lost,-22", "draw3")
