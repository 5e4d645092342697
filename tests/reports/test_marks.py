"""Each mark shows its figures, and colour says what the chart is about."""

import polars as pl
import pytest
from matplotlib.colors import to_hex
from PIL import Image

import klondike_stats as ks
from klondike_stats.charts import Style
from klondike_stats.charts.cards import Arrow, cards_figure
from klondike_stats.charts.words import Words
from klondike_stats.texts.language import language
from tests.helpers import ROOT
from tests.reports.reading import bars_of, texts_of

THEME = Style().tones


@pytest.fixture(scope="module")
def examples():
    return ks.tables(ROOT / "reports/main")


def test_a_title_picks_out_its_subject_and_marks_its_baseline(examples):
    bars = bars_of(figure := examples.chart("question-changes"))
    assert bars[0] == ("Draws one card, not three", THEME.accent)
    assert dict(bars)["Draw 3, no undo"] == THEME.faint
    assert [color for _, color in bars].count(THEME.muted) == 5
    rates = examples["question-changes"]["win_rate"].sort(descending=True)
    assert texts_of(figure.axes[0]) == [f"{rate:.0%}" for rate in rates]
    assert not figure.axes[0].get_xticks().size


def test_panels_stand_side_by_side_on_one_scale_where_they_fit(examples):
    wide, narrow = (examples.chart("odds_of_winning", size=size) for size in ("article", "phone"))
    assert [len({bar.get_x() for bar in each.axes[0].patches}) for each in (wide, narrow)] == [2, 1]
    widths = sorted(bar.get_width() for bar in wide.axes[0].patches)
    assert widths == pytest.approx(sorted(examples["question-odds_of_winning"]["win_rate"]))


def test_red_is_for_the_losses_that_the_title_is_about(examples):
    figure = examples.chart("question-houses")
    assert [color for _, color in bars_of(figure)] == [THEME.muted] * 6 + [THEME.loss] * 2
    assert {"+$14", "About even", "−$3", "−$6"} <= {*texts_of(figure.axes[0])}


def test_the_histograms_parts_are_its_columns_added_up(examples):
    rows, ax = examples["question-vegas"], examples.chart("cards_distribution-vegas").axes[0]
    lost, won = rows.filter(pl.col("net") < 0)["share"].sum(), rows["share"][-1]
    assert texts_of(ax) == [
        f"{lost:.0%} of games lose money",
        f"{1 - lost - won:.0%} make a smaller profit",
        f"{won:.0%} are won",
    ]
    mean = (rows["share"] * rows["net"]).sum()
    assert f"The average game nets −${-mean:.0f}." in texts_of(ax.figure)[2]
    assert rows.filter(cards=10)["at_most"].item() == pytest.approx(lost)
    red = [bar.get_height() for bar in ax.patches if to_hex(bar.get_facecolor()) == THEME.loss]
    assert sum(red) == pytest.approx(lost)
    ticks = {each.get_text(): each.get_position()[0] for each in ax.get_xticklabels()}
    assert ticks == pytest.approx({"−$52": 0, "$0": 10.4, "+$100": 30.4, "+$208": 52})


def test_a_part_of_the_histogram_claims_nothing_of_all_games(examples):
    ax = ks.charts.cards_distribution(examples["question-vegas"].filter(pl.col("cards") <= 20))
    assert texts_of(ax) == []
    assert "average" not in " ".join(texts_of(ax.figure))
    assert {to_hex(bar.get_facecolor()) for bar in ax.patches} == {THEME.loss, THEME.muted}


def test_columns_have_their_figures_and_their_cost(examples):
    figures = [f"{each:.0f}" for each in examples["question-recycles"]["brings"]]
    assert texts_of(examples.chart("recycle_worth-recycles").axes[0]) == ["20  Its cost", *figures]


def test_lines_are_labelled_at_both_ends_and_where_they_are_picked_out(examples):
    ends = {"17%", "51%", "47%  Simple bot", "70%  Expert bot", "82%  Every card known"}
    assert {*texts_of(examples.chart("question-undo").axes[0])} == ends
    picked = examples.chart("question-undo", highlight="classic, retries=3")
    assert {*texts_of(picked.axes[0])} - ends == {"31%"}


@pytest.mark.parametrize(
    ("third", "colors"), [([7, 8, 9], 1), ([1, 8, 9], 1), ([9, 8, 4], 2), ([0, 4, 9], 2)]
)
def test_only_lines_that_cross_differ_in_colour(third, colors):
    table = pl.DataFrame(
        {"line": [*"aaabbbccc"], "x": [1, 2, 3] * 3, "y": [1, 2, 3, 1, 5, 6, *third]}
    )
    ax = ks.charts.plot(table, by=["line", "x"], measure="y")
    assert len({line.get_color() for line in ax.lines}) == colors


@pytest.mark.parametrize(("margin", "drawn"), [(0.004, False), (0.1, True)])
def test_intervals_are_drawn_where_they_are_wide_and_else_stated(margin, drawn):
    intervals = [[rate - margin, rate + margin] for rate in (0.2, 0.5)]
    table = pl.DataFrame({"policy": ["a", "b"], "win_rate": [0.2, 0.5], "win_rate_ci": intervals})
    ax = ks.charts.plot(table)
    assert bool(ax.collections) == drawn
    words = "Thin lines are 95% intervals." if drawn else "Margin of error up to 0.4\xa0percentage"
    assert any(words in text for text in texts_of(ax.figure))


@pytest.mark.parametrize(
    ("rate", "margin", "figure", "cards"),
    [(0.167, 0.001, "1 in 6", 6), (0.167, 0.08, "17%", 0), (0.491, 0.001, "49%", 0)],
)
def test_a_card_has_a_plain_fraction_only_if_that_is_right(rate, margin, figure, cards):
    interval = [[rate - margin, rate + margin]]
    ax = ks.charts.plot(
        pl.DataFrame({"policy": "classic", "win_rate": rate, "win_rate_ci": interval})
    )
    assert texts_of(ax) == [figure, "Games won by the simple bot"]
    assert [card.get_fill() for card in ax.patches] == [True, *[False] * 5][:cards]


def test_a_pages_preview_is_a_card_of_its_leading_figure():
    page = ks.report(ROOT / "reports/overview", report_to="mine", charts=["odds_of_winning"])
    assert "Games won by the expert bot. Draw 3, Expert bot: 51%" in page.read_text("utf-8")
    colors = Image.open("mine/preview.png").getcolors(2**24)
    assert "#" + bytes(max(colors)[1]).hex() == THEME.accent


def test_the_frame_of_a_move_cuts_through_no_card():
    position = ks.Position.start(deal=3)
    while "draw" in position.moves:
        position = position.after("draw")
    assert "recycle" in position.moves
    for move in position.moves:
        ax = cards_figure(position, Arrow(move), Style(), language("en"), Words()).axes[0]
        *cards, frame = (each.get_bbox() for each in ax.patches if hasattr(each, "get_boxstyle"))
        beside = [card for card in cards if card.y0 == frame.y0 and card.x0 >= frame.x0]
        assert not any(card.x0 < frame.x1 < card.x1 - 1e-9 for card in beside)
