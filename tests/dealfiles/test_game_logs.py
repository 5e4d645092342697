"""A person's own log, as spreadsheets save it."""

from pathlib import Path

import pytest

import klondike_stats as ks
from klondike_stats.dealfiles.gamelog import read_log

pytestmark = pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")

DRAW1, DRAW3 = ks.Rules("draw1"), ks.Rules("draw3")


def read(text, encoding="utf-8"):
    Path("log.csv").write_bytes(text.encode(encoding))
    return read_log("log.csv", DRAW3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "result\nwin\nloss\nloss\n",
        "W\nL\nl",
        "won\nlost\nlost",
        "Won\nyes\nno\nno",
        "sep=;\r\nDate;RESULT \r\n3.1.2026;Won\r\n;\r\n4 Jan;lost\r\n2026-01-05; LOST\r\n",
        "My games, 2026\n\nDate\tWon?\n1/3/26\tTRUE\n1/3/26\tFALSE\n1/4/26\tFALSE\n\t\n",
        'Notes,Win/Loss\n"close, then\nlucky",W\n,L\n,L\nTotal,1\n',
        "Дата;Результат\n3 січня;перемога\n4 січня;поразка\n5 січня;Поразка\n",
        "day,won\nMon,1.0\nTue,0\nWed,0.0\n",
        "draw,result\n3.0,✅\n3.0,❌\n3,❌\n",
        "Week,Played,Won\n1,2,1\n2,1,0\n",
        ",,\n,Wins,Losses\n,1,2\n",
    ],
)
def test_every_spelling_is_one_win_in_three(text, encoding):
    assert read(text, encoding) == {DRAW3: (1, 3)}


def test_rows_may_name_their_rules():
    text = 'Draw,Wins,Games\nDraw 1,5,9\n3,"1,000",2 000\nVegas draw 3,0,4\n1,1,1\n'
    assert read(text) == {DRAW1: (6, 10), DRAW3: (1000, 2000), ks.Rules("vegas3"): (0, 4)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("date,score\n1,2\n", "no column of results"),
        ("date,result\n1,win\n2,maybe\n", "line 3: 'maybe' is no result"),
        ("date,result\n1,win\n2,\n", "line 3: '' is no result"),
        ("result,outcome\nwin,loss\n", "could each be the result"),
        ("wins,games\n5,3\n", "do not add up"),
        ("result\n-1\n", "is no result"),
        ("draw,result\n1.5,win\n", "names no rules"),
        ("wins\n5\n", "wins but not games"),
        ("result,mode\nwin,hard\n", "names no rules"),
        ("result\n", "no games"),
    ],
)
def test_what_is_unclear_is_refused(text, words):
    with pytest.raises(ks.InputError, match=words):
        read(text)


def test_a_log_is_placed_as_its_counts_are_and_charted(cli):
    Path("log.csv").write_text("Date,Result\n" + "Mon,win\n" * 22 + "Tue,loss\n" * 132)
    ending = cli("record --file log.csv --deals 500 --json")
    assert ending.rows == cli("record 22 154 --deals 500 --json").rows
    assert "do not: 'Date'" in ending.err
    assert "You: 22 of 154" in Path("klondike-results/record.svg").read_text()
    assert cli("record 1 2 --file log.csv").code == cli("record").code == 2
