"""The one chart function."""

import json
import re
import warnings

import polars as pl
import pytest
from matplotlib.figure import Figure

import klondike_stats as ks
from tests.helpers import ROOT

GRID = pl.DataFrame(
    {
        "draw": [1, 1, 3, 3],
        "passes": [1, None, 1, None],
        "win_rate": [0.05, 0.73, 0.004, 0.45],
        "win_rate_ci": [[0.04, 0.06], [0.72, 0.74], [0.003, 0.005], [0.44, 0.46]],
    }
)


def plotted(table, **options):
    return ks.charts.plot(table, Figure().add_subplot(), **options)


def test_two_settings_make_a_heat_map_with_each_figure_in_its_cell():
    ax = plotted(GRID, by=["draw", "passes"])
    rows = {each.get_position()[1]: each.get_text() for each in ax.get_yticklabels()}
    columns = {each.get_position()[0]: each.get_text() for each in ax.get_xticklabels()}
    cells = {(rows[t.xy[1]], columns[t.xy[0]]): t.get_text() for t in ax.texts if t.xy[0]}
    assert cells == {
        ("Draw 1", "1"): "5%",
        ("Draw 1", "∞"): "73%",
        ("Draw 3", "1"): "under 1%",
        ("Draw 3", "∞"): "45%",
    }
    assert ax.get_title("left") == "Klondike games won, by draw and passes"


def test_a_number_makes_a_line_in_its_order():
    ax = plotted(pl.DataFrame({"cups": [3, 1, 2], "x": [9, 1, 4]}), by="cups", measure="x")
    assert ax.lines[0].get_xydata().tolist() == [[1, 1], [2, 4], [3, 9]]
    assert sorted(each.get_text() for each in ax.texts) == ["1", "4", "9"]


def test_a_users_table_keeps_its_own_labels():
    table = pl.DataFrame({"mood": ["$calm$", "tired"], "won": [0.2, 0.1]})
    names = {"won": "Wins", "tired": "Sleepy"}
    ax = plotted(table, by="mood", measure="won", unit="percent", names=names)
    assert [each.get_text() for each in ax.get_yticklabels()] == ["$calm$", "Sleepy"]
    assert [bar.get_width() for bar in ax.patches] == [0.2, 0.1]
    assert [each.get_text() for each in ax.texts] == ["20%", "10%"]
    assert ax.get_title("left") == "Wins, by mood"


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (GRID, {"by": "drew"}, "Did you mean 'draw'"),
        (GRID, {"by": "draw", "mark": "pie"}, "mark 'pie'"),
        (pl.concat([GRID, GRID]), {"by": "draw"}, "would share a mark"),
        (GRID.clear(), {"by": "draw"}, "no rows"),
        (GRID.with_columns(win_rate=pl.lit("high")), {"by": "draw"}, "no numbers"),
        (GRID, {"by": "draw", "title": "Odds \U0010fffd"}, r"U\+10FFFD"),
    ],
)
def test_what_cannot_be_drawn_is_refused(table, options, message):
    with pytest.raises(ks.InputError, match=message):
        plotted(table, **options)


def test_a_letter_that_the_font_lacks_comes_from_another(tmp_path):
    """Matplotlib warns of each box that it draws, and ships this letter in its STIX fonts."""
    ax = plotted(GRID, by=["draw", "passes"], title="Odds \u24b6")
    with warnings.catch_warnings(action="error"):
        ax.figure.savefig(tmp_path / "a.png")


def test_the_changelogs_steps_draw_each_chart_that_became_a_table():
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    steps = re.findall(r"^\| `\w+` \| `(\w+)` \| `(.+)` \| `(\w+)` \|$", changelog, re.MULTILINE)
    tables = {}
    for report in ("variants", "ladder", "overview"):
        tables |= ks.tables(ROOT / "reports" / report)
    assert len(steps) == 9
    for table, by, measure in steps:
        title = plotted(tables[table], by=json.loads(by), measure=measure).get_title("left")
        assert title[0].isupper()
        assert "_" not in title


def test_a_users_table_gets_none_of_our_words():
    table = pl.DataFrame({"year": [2019, 2020, 2021], "won": [12, 19, 43]})
    with pytest.warns(ks.KlondikeWarning, match="divide the column by 100"):
        ax = ks.charts.plot(table, by="year", measure="won", unit="percent")
    assert [each.get_text() for each in ax.figure.texts] == ["Won, by year"]
    assert [each.get_text() for each in ax.get_xticklabels()] == ["2019", "2020", "2021"]
