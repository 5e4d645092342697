"""`--csv` gives the rows of `--json` as one table."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pytest

from tests.helpers import PROGRAM


def table(ending):
    assert ending.code == 0, ending.err
    return list(csv.DictReader(io.StringIO(ending.out)))


@pytest.mark.parametrize(
    "command",
    [
        "simulate --policy classic --policy cheatsheet --deals 50",
        "compare --policy classic --policy random --deals 50 --no-plot",
        "record 2 9 --policy classic --deals 50",
        "replay --deals 2",
        "odds --reshuffles 20 --solves 1",
        "review 7 --line draw --reshuffles 20",
        "solve --deals 2",
        "export --winnable 2",
        "deal --deals 2",
        "policies",
        "policies --facts",
        "rules",
    ],
)
def test_it_has_every_row_and_figure(cli, command):
    rows, cells = cli(command, "--json").rows, table(cli(command, "--csv"))
    for row, line in zip(rows, cells, strict=True):
        for key, value in row.items():
            if key.endswith("_ci"):
                ends = [line[key[:-2] + end] for end in ("low", "high")]
                assert [float(end) for end in ends if end] == (value or [])
            elif type(value) in (int, float, str):
                assert line[key] == str(value)
            else:
                assert key in line


def test_a_report_prints_its_summary_and_names_stay_text(cli):
    Path("mine.toml").write_text('base = "classic"\nname = "=1+1, \\"x\\""')
    assert table(cli("simulate --policy mine.toml --deals 9 --csv"))[0]["policy"] == '\'=1+1, "x"'
    assert table(cli("report --csv --section win_rates --chart forest"))[0]["deals"] == "9"
    assert "not both" in cli("rules --csv --json").err


def test_a_pipe_gets_utf8_and_no_control_character(cli):
    """Whatever code page the system would give it."""
    named = cli("deal").out.replace("{", '{"id": "Мій хід −\\u001b[2J", ', 1)
    Path("deal.json").write_text(named, encoding="utf-8")
    command = [*PROGRAM, "deal", "--file", "deal.json", "--csv"]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert said.decode("utf-8").splitlines()[1].startswith("Мій хід −\\x1b[2J,")
