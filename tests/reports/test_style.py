"""A house's style, the rows that a writer picks, exact sizes, and a chart's data."""

import base64
import csv
import io
import re
import shutil
from html import unescape
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from fontTools.ttLib import TTFont
from matplotlib import get_data_path
from matplotlib.colors import to_hex
from PIL import Image

import klondike_stats as ks
from klondike_stats.charts.colors import contrast
from tests.helpers import ROOT
from tests.reports.legibility import faults
from tests.reports.reading import bars_of

OVERVIEW = ROOT / "reports/overview"
ACCENT, CREDIT = "#990f3d", "Chart: <The $Daily$ Deal>"
HOUSE = f"""
font = "DejaVu Serif"
background = "#fff1e5"
text = "#33302e"
accent = "{ACCENT}"
logo = "logo.png"
credit = "{CREDIT}"
"""
RATES = pl.DataFrame(
    {
        "rules": ["draw1", "draw1", "draw3", "draw3"],
        "policy": ["classic", "expert"] * 2,
        "deals": [100, 900] * 2,
        "win_rate": [0.5, 0.731234567, 0.17, 0.45],
    }
)


@pytest.fixture
def house():
    """In a folder of its own, from which its paths start."""
    Path("brand").mkdir()
    Image.new("RGB", (300, 100), "#00ff00").save("brand/logo.png")
    Path("brand/house.toml").write_text(HOUSE, encoding="utf-8")
    return Path("brand/house.toml")


@pytest.fixture(scope="module")
def main():
    return ks.tables(OVERVIEW)


def colours_in(png):
    return {"#" + bytes(color).hex() for _, color in Image.open(png).getcolors(2**24)}


def texts_in(svg):
    return [part.text for part in ElementTree.parse(svg).findall(".//{*}text")]


def rows_in(path):
    return list(csv.reader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.mark.slow
def test_a_style_reaches_the_charts_the_cards_and_the_page(cli, house):
    flags = f"--style {house} --highlight expert --lang uk --url https://example.com/odds"
    flags += " --color solver=red"  # a cited row, which is in no table, and gets no warning
    ending = cli(f"report --report-to mine --chart odds_of_winning --chart cards {flags}", OVERVIEW)
    assert (ending.code, ending.err) == (0, "")
    for name in ("odds_of_winning", "cards-draw", "preview"):
        assert {"#fff1e5", "#33302e", "#00ff00"} <= colours_in(f"mine/{name}.png")
    assert ACCENT in colours_in("mine/preview.png")
    assert Image.open("mine/preview.png").size == (1200, 630)
    assert b"DejaVuSerif" in Path("mine/odds_of_winning.pdf").read_bytes()
    texts = texts_in("mine/odds_of_winning.svg")
    assert any(text.startswith(CREDIT) and text.endswith("Gent 2026") for text in texts)
    assert "klondike-stats" not in " ".join(texts)
    page = Path("mine/index.html").read_text("utf-8")
    for part in ('lang="uk"', "--paper: #fff1e5", "'DejaVu Serif'", '"data:image/png;base64,'):
        assert part in page
    assert CREDIT not in page and CREDIT in unescape(page)
    assert '"og:image" content="https://example.com/odds/preview.png"' in page
    assert "brand" not in Path("mine/tables/about.json").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "drawn"),
    [
        ("deal --picture a.png", "a.png"),
        ("odds --reshuffles 20 --solves 1 --picture a.png", "a.png"),
        ("simulate --deals 20 --picture a.png", "a.png"),
        ("solve --deals 2 --budget 1000 --picture a.png", "a.png"),
        ("record 5 9 --deals 20 --retries 0 --any-deal --picture a.png", "a.png"),
        ("compare --policy classic --policy greedy --deals 20 --out .", "comparison/forest.png"),
        ("study brand/study.toml --report-to mine", "mine/win_rates.png"),
    ],
    ids=lambda text: text.split()[0],
)
def test_every_command_that_draws_takes_a_style(cli, house, command, drawn):
    study = "deals = 9\nrules = 'draw3'\npolicies = 'classic'\ncharts = ['win_rates']"
    Path("brand/study.toml").write_text(f"{study}\nstyle = 'house.toml'")
    assert cli(command, *["--style", house] * (not command.startswith("study"))).code == 0
    assert {"#fff1e5", "#00ff00"} <= colours_in(drawn)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('acent = "red"', "Did you mean 'accent'"),
        ('background = "fff1e5"', "`background` cannot be 'fff1e5'"),
        ('background = "none"', "see-through"),
        ('text = "#eeeeee"', "too faint"),
        ('background = "black"\naccent = "#111111"', "too faint"),
        ('font = "DejaVu Serf"', "Did you mean 'DejaVu Serif'"),
        ('font = "fake.ttf"', "is not a font"),
        ("font = 12", "`font` cannot be 12"),
        ('logo = "lost.png"', "no logo file 'lost.png'"),
        ('logo = "fake.ttf"', "PNG or JPEG"),
        ('[chart.win_rates]\ntitel = "Wins"', "Did you mean 'title'"),
        ("[chart.win_rates]\ndecimals = 9", "from 0 to 4"),
        ('chart = "win_rates"', "[chart.NAME]"),
        ('credit = "two\\nlines"', "Give one line"),
    ],
)
def test_a_bad_style_is_refused_before_any_work(cli, line, words):
    Path("fake.ttf").write_text("fake")
    Path("house.toml").write_text(line)
    for command in ("study", "simulate --picture a.svg", "compare --draw 1,3"):
        ending = cli(f"{command} --deals 5 --style house.toml")
        assert (ending.code, ending.err.count("\n")) == (2, 1)
        assert "house.toml" in ending.err and words in ending.err
    assert not Path("klondike-results").exists()


@pytest.mark.parametrize("background", ["#000000", "#10243e", "#0072b2", "#777777", "#ffe000"])
def test_all_is_legible_on_any_background(background):
    style = ks.charts.Style(background=background)
    lines = RATES.rename({"rules": "x"}).with_columns(x=pl.Series([1, 1, 2, 2]))
    ax = ks.charts.plot(lines, by="x", style=style)
    assert to_hex(ax.figure.get_facecolor()) == background
    assert min(contrast(each.get_color(), background) for each in ax.get_xticklabels()) >= 4.5
    assert min(contrast(each.get_color(), background) for each in ax.figure.texts) >= 4.5
    assert min(contrast(each.get_color(), background) for each in ax.texts) >= 3
    assert min(contrast(each.get_color(), background) for each in ax.lines) >= 2


@pytest.mark.slow
def test_an_svg_carries_the_letters_of_a_font_file():
    shutil.copy(Path(get_data_path(), "fonts/ttf/DejaVuSansMono.ttf"), "mine.ttf")
    Path("house.toml").write_text('font = "mine.ttf"')
    svg = ks.picture(RATES, "a.svg", style="house.toml", title="Шанс").read_text("utf-8")
    family, packed = re.search(r"@font-face{font-family:('.*?').*?base64,(.*?)\)", svg).groups()
    font = TTFont(io.BytesIO(base64.b64decode(packed)))
    assert font["name"].getDebugName(1) == "DejaVu Sans Mono"
    assert set(map(ord, "".join(texts_in("a.svg")))) <= font.getBestCmap().keys()
    assert all(family in text for text in re.findall("<text [^>]*", svg))


@pytest.mark.parametrize("name", ["solver", "every card known", "policy=solver"])
def test_a_cited_row_can_be_picked_out(main, house, name):
    bars = bars_of(main.chart("odds_of_winning", style=house, highlight=name))
    assert {label for label, color in bars if color == ACCENT} == {"Every card known"}
    (grey,) = {color for label, color in bars if label != "Expert bot"} - {ACCENT}
    assert grey[1:3] == grey[3:5] == grey[5:]


@pytest.mark.slow
def test_a_wider_font_and_a_logo_leave_the_charts_legible(main, house):
    for name in ("odds_of_winning", "vegas_value", "chance_of_ruin-vegas3"):
        for size in ("phone", "card"):
            figure = main.chart(name, style=house, size=size, lang="uk", highlight="expert")
            assert not [*faults(figure)]


def test_a_highlight_does_not_make_chance_look_established():
    pairs = pl.DataFrame({"a": ["x", "y", "z"], "established": [True, True, False]}).with_columns(
        b=pl.lit("w"),
        rules_a=pl.lit("draw3"),
        rules_b=pl.lit("draw3"),
        win_rate_diff=pl.Series([0.3, 0.2, 0.1]),
    )
    style = ks.charts.Style(highlight=["x", "z"])
    dots = [dot.get_color() for dot in ks.charts.forest(pairs, style=style).lines[:3]]
    assert dots == [style.tones.accent, style.tones.faint, style.tones.muted]


def test_a_hidden_row_leaves_the_chart_its_data_and_its_words():
    ks.picture(RATES, "a.svg", hide=["classic"], subtitle="My own")
    assert [row[1:] for row in rows_in("a.csv")[1:]] == [["73.1235", "45.0"]]
    assert "My own" in texts_in("a.svg")
    assert not re.search(r"17%|100|Simple", " ".join(texts_in("a.svg")))
    assert "Played by the expert bot. No undo. 900\xa0deals." in Path("a.txt").read_text("utf-8")
    with pytest.raises(ks.InputError, match="leaves no row"):
        ks.picture(RATES, "b.svg", hide=["classic", "expert"])
    with pytest.warns(ks.KlondikeWarning, match="--hide exprt has no effect"):
        ks.charts.win_rates(RATES, style=ks.charts.Style(hide="exprt"))


def test_no_title_or_note_speaks_of_a_hidden_row(main):
    def words(**layout):
        texts = main.chart("odds_of_winning", **layout).texts
        return " ".join(each.get_text() for each in texts).replace("\n", " ")

    assert "Blake" in words(subtitles={"odds_of_winning": "Mine"})
    assert "82% can be won" in words(hide="random")
    for hidden in ("solver", ["solver", "expert"], "solver, draw3"):
        assert not re.search(r"\d%", words(hide=hidden))
    assert "Blake" not in words(hide="solver")


@pytest.mark.parametrize(("size", "pixels"), [("card", (1200, 630)), ("333x901", (333, 901))])
def test_a_size_in_pixels_is_exact(size, pixels):
    assert Image.open(ks.picture(RATES, "a.png", size=size)).size == pixels
    assert Image.open(ks.picture(ks.Position.start(), "b.png", size=size)).size == pixels


@pytest.mark.parametrize("size", ["0x0", "900x", "900x60000", "-900x600"])
def test_a_size_out_of_bounds_is_refused(size):
    with pytest.raises(ks.InputError, match="from 300 to 4,000"):
        ks.charts.Style(size)


@pytest.mark.slow
def test_a_crowded_picture_says_so():
    variants = ks.tables(ROOT / "reports/variants")
    with pytest.warns(ks.KlondikeWarning, match="text of under 10 pixels"):
        assert not [*faults(variants.chart("house_rules", size="600x300"))]
    many = pl.DataFrame({"policy": [f"p{n}" for n in range(80)], "deals": 9, "win_rate": 0.5})
    with pytest.raises(ks.InputError, match="too many rows"):
        ks.picture(many, "a.png", size="300x300")


def test_a_charts_data_is_wide_and_in_its_language_and_unit():
    ks.picture(
        RATES.with_columns(win_rate_upper=pl.Series([0.5, 0.8, 0.17, 0.45])), "a.svg", lang="uk"
    )
    (head, *rows), texts = rows_in("a.csv"), texts_in("a.svg")
    assert [row[1:] for row in rows] == [["50.0", "50.0", "17.0"], ["73.1235", "80.0", "45.0"]]
    assert {row[0] for row in rows} | {head[1].removesuffix(" (%)")} <= set(texts)
    assert re.fullmatch(r"[^a-z]+, щонайбільше \(%\)", head[2])


@pytest.mark.slow
def test_a_chart_from_the_tables_is_the_reports(main):
    ks.report(OVERVIEW, report_to="mine", charts=["vegas_value", "chance_of_ruin"], lang="uk")
    for name in ("vegas_value", "chance_of_ruin-vegas3"):
        main.chart(name, lang="uk").savefig("own.png")
        own, reports = (Image.open(path).convert("RGB") for path in ("own.png", f"mine/{name}.png"))
        assert own.tobytes() == reports.tobytes()
    cells = [float(cell) for row in rows_in("mine/vegas_value.csv")[1:] for cell in row[1:] if cell]
    assert sorted(cells) == pytest.approx(sorted(main["vegas_value"]["vegas_ev"]), abs=1e-4)
    assert "vegas_value" in main.charts
