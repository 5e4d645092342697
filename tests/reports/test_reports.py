"""The main report: its files and its styles."""

import re
import shutil
from pathlib import Path

import polars as pl
import pytest
from matplotlib.figure import Figure
from PIL import Image

import klondike_stats as ks
from tests.helpers import REPORT_DEALS, program, snapshot

pytestmark = pytest.mark.xdist_group("main report")


def test_every_chart_comes_in_every_form(results, tables):
    report = results / "report"
    page, markdown = ((report / name).read_text("utf-8") for name in ("index.html", "README.md"))
    names = [path.stem for path in report.glob("*.svg")]
    assert len(names) == page.count("<figure>") == 14
    for name in names:
        assert f"]({name}.svg)" in markdown
        assert Image.open(report / f"{name}.png").width > 1200
        assert (report / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        if name.startswith("cards-"):  # a picture of a position, which has no table
            continue
        deals = tables[name]["deals"]
        assert pl.read_csv(report / f"{name}.csv").dtypes[-1].is_numeric()
        in_groups = name == "question-aces"
        assert (deals.sum() if in_groups else deals.max()) == REPORT_DEALS
        basis = "2,000" if in_groups or deals.min() == deals.max() else f"At least {deals.min():,}"
        assert re.fullmatch(
            rf"Title: .+\n\nSubtitle: .+\n\nNote: .*{basis}.deals; .+\n\nSource: .+\n\n"
            r"Command: klondike-stats study \S*overview.toml --deals 2000\n\nAlt text: .+\n",
            (report / f"{name}.txt").read_text("utf-8"),
        )
    assert re.search(r'<span class="amount">−\$\d', page)
    assert "&lt;" not in page
    assert not re.search(r'(src|srcset)="(?!data:)|<link|<script', page)
    assert not re.search(r"\b(nan|None)\b", markdown)


@pytest.mark.slow
def test_the_same_data_gives_the_same_bytes_from_games_and_from_tables(results):
    shutil.copytree(results, "out")
    assert program("report", "out").returncode == 0
    assert snapshot("out/report") == snapshot(results / "report")
    shutil.rmtree("out/games")
    ks.report("out/report", report_to="redrawn")
    assert snapshot("redrawn") == snapshot(results / "report")


@pytest.mark.parametrize(("size", "width"), [("article", 1224), ("slide", 1920), ("phone", 1092)])
def test_writers_choose_size_theme_colours_and_title(cli, results, size, width):
    look = f"--size {size} --theme dark --color classic=#ff00aa --chart-title 'win_rates=Who wins'"
    assert cli(f"report --chart win_rates --report-to mine {look}", results / "report").code == 0
    picture, svg = Image.open("mine/win_rates.png"), Path("mine/win_rates.svg").read_text("utf-8")
    assert (picture.width, picture.getpixel((0, 0))) == (width, (0x16, 0x19, 0x1D))
    assert "#ff00aa" in svg
    assert ">Who wins<" in svg


def test_a_chart_draws_on_the_given_axes(results):
    ax, played = (
        Figure().add_subplot(),
        ks.load(results).filter(rules="draw3", policy="classic").collect(),
    )
    assert ks.charts.win_rates(played, ax) is ax
    assert [bar.get_width() for bar in ax.patches] == [played["won"].mean()]
    with pytest.raises(ks.InputError, match="not the table that the chart forest draws"):
        ks.charts.forest(played, ax)


@pytest.mark.parametrize(
    "rules", ["draw3", "vegas1 --move-cap 1", "double --stake 0 --card-price 0"]
)
@pytest.mark.filterwarnings("ignore::klondike_stats.KlondikeWarning")
@pytest.mark.usefixtures("svg_only")
def test_a_single_deal_makes_a_report(rules):
    ks.simulate(rules, "classic", 1, progress=False)
    assert not re.search(
        r"\b(nan|inf|None)\b", ks.report().with_name("README.md").read_text("utf-8")
    )
