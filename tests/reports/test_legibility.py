"""Every chart of the committed reports can be read, at every size and in every language."""

import pytest

import klondike_stats as ks
from klondike_stats.charts import Style
from klondike_stats.charts.spec import NAMED, ChartSpec
from klondike_stats.charts.style import SIZES
from klondike_stats.questions.answer import Answer
from klondike_stats.reports.page import outline
from klondike_stats.reports.report import Report
from klondike_stats.reports.topics import Drawing
from klondike_stats.texts.language import language
from tests.helpers import ROOT
from tests.reports.legibility import faults

REPORTS = sorted(path.parents[1] for path in ROOT.glob("reports/*/tables/about.json"))
LANGUAGES = sorted(path.stem for path in ROOT.glob("klondike_stats/texts/*.toml"))

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("report", [r for r in REPORTS if "-" not in r.name], ids=lambda r: r.name)
def test_no_text_collides_or_strays(report, lang):
    blocks = outline(Report.read(report), language(lang))
    found = [
        f"{drawing.name}, {size}: {fault}"
        for drawing in blocks
        if isinstance(drawing, Drawing) and isinstance(drawing.subject, Answer)
        for size in SIZES
        for fault in faults(drawing.draw(Style(size))[0])
    ]
    assert not found, "\n".join(found)


def onto_the_title(figure, label):
    figure.texts[1].set_position(figure.texts[0].get_position())


def onto_a_line(figure, label):
    label.anncoords, label.xyann = "data", figure.axes[0].lines[1].get_xydata()[2]


def to_another_line(figure, label):
    label.xy = (label.xy[0], 0.5)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (onto_the_title, "overlaps"),
        (lambda figure, label: label.set_text(label.get_text() * 9), "leaves the picture"),
        (onto_a_line, "sits on a line"),
        (to_another_line, "not joined to its line"),
    ],
)
def test_a_spoilt_chart_is_noticed(spoil, fault):
    figure = ks.tables(ROOT / "reports/main").chart("passes_win_rate")
    spoil(figure, min(figure.axes[0].texts, key=lambda text: text.get_text().count("\n")))
    assert any(fault in each for each in faults(figure))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_charts_that_no_report_has(lang):
    record = ks.record(22, 154, policy=["classic", "greedy"], deals=20, progress=False, jobs=1)
    line = ks.replay("draw3", "greedy", deal=1)["line"][0]
    review = ks.review("draw3", 1, line, reshuffles=10, budget=10_000, progress=False)
    grid = ks.simulate("--draw 1..3 --passes 1,2,unlimited", deals=20, summary=True, jobs=1)
    drawn = [
        (NAMED["your_record"], record),
        (NAMED["your_record"], record.filter(retries=0)),
        (NAMED["review_odds"], review),
        (ChartSpec(), grid),
    ]
    found = [
        f"{chart.name}, {size}: {fault}"
        for chart, table in drawn
        for size in SIZES
        for fault in faults(
            Drawing("", chart, Answer.of(table), language(lang)).draw(Style(size))[0]
        )
    ]
    assert not found, "\n".join(found)
