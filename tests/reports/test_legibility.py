"""Every chart of the committed reports can be read, at every size and in every language."""

import re

import pytest
from font_roboto import font_files

import klondike_stats as ks
from klondike_stats.charts import Style
from klondike_stats.charts.spec import MARKS, NAMED, ChartSpec
from klondike_stats.charts.style import SIZES
from klondike_stats.questions.answer import Answer
from klondike_stats.reports.page import outline
from klondike_stats.reports.report import Report
from klondike_stats.reports.topics import Drawing
from klondike_stats.texts.language import language
from tests.helpers import ROOT
from tests.reports.legibility import faults

REPORTS = sorted(path for path in ROOT.glob("reports/*/") if not path.name.endswith("-uk"))
LANGUAGES = sorted(path.stem for path in ROOT.glob("klondike_stats/texts/*.toml"))

pytestmark = pytest.mark.slow


def charts_of(report, lang):
    blocks = outline(Report.read(report), language(lang))
    return [each for each in blocks if isinstance(each, Drawing)]


def faults_of(drawings, styles):
    return "\n".join(
        f"{drawing.name}, {style.size}: {fault}"
        for drawing in drawings
        if isinstance(drawing.subject, Answer)
        for style in styles
        for fault in faults(drawing.draw(style)[0])
    )


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("report", REPORTS, ids=lambda r: r.name)
def test_no_text_collides_or_strays(report, lang):
    assert not faults_of(charts_of(report, lang), [*map(Style, SIZES)])


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("font", ["Roboto", "DejaVu Serif"])
def test_nor_does_it_in_a_houses_font(font, lang):
    font = [font_files[name] for name in ("Roboto", "RobotoBold")] if font == "Roboto" else font
    styles = [Style(size, font=font) for size in ("article", "phone")]
    for name in ("main", "overview"):
        assert not faults_of(charts_of(ROOT / "reports" / name, lang), styles)


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("report", REPORTS, ids=lambda r: r.name)
def test_the_words_of_every_chart_keep_to_their_limits(report, lang):
    for drawing in charts_of(report, lang):
        figure, picture = drawing.draw(Style())
        title, subtitle, note, source = picture.words
        assert len(title) <= 70 and len(subtitle) <= 100, picture.words
        assert re.search("(?i)klondike|solitaire|косин", title + subtitle), picture.words
        assert not re.search("--|klondike-stats [a-z]|player|take-back", " ".join(picture.words))
        breaks = {" ".join(t.get_text().split()): t.get_text().count("\n") for t in figure.texts}
        for text, most in ((title, 0), (subtitle, 0), (note, 1)):
            assert breaks.get(" ".join(text.split()), 0) <= most, text
        if picture.data:
            assert source.split(".")[0].endswith(": klondike-stats")
            assert re.search("deals|розклад", note), note
        if isinstance(drawing.subject, Answer) and drawing.subject.measure == "vegas_ev":
            assert re.search(r"52\b.*\b5\b", subtitle), subtitle
        on_a_phone = drawing.draw(Style("phone"))[0].texts[0].get_text()
        assert on_a_phone.count("\n") <= 1, on_a_phone


def onto_the_title(figure, label):
    figure.texts[1].set_position(figure.texts[0].get_position())


def onto_a_line(figure, label):
    label.anncoords, label.xyann = "data", figure.axes[0].lines[0].get_xydata()[2]


def to_another_line(figure, label):
    label.xy = (label.xy[0], 0.3)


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
    figure = ks.tables(ROOT / "reports/overview").chart("passes_win_rate")
    spoil(figure, next(text for text in figure.axes[0].texts if "Expert" in text.get_text()))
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
        *((ChartSpec(mark=mark), grid.filter(draw=3)) for mark in MARKS if mark != "heat"),
    ]
    drawings = [Drawing(chart, Answer.of(table), language(lang)) for chart, table in drawn]
    assert not faults_of(drawings, [*map(Style, SIZES)])
