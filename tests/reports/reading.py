"""What a report says, without drawing it."""

from pathlib import Path

from matplotlib.colors import to_hex

import klondike_stats as ks
from klondike_stats.charts import Style
from klondike_stats.charts.picture import plot_of
from klondike_stats.reports.blocks import Listing
from klondike_stats.reports.page import section_blocks
from klondike_stats.reports.report import Report
from klondike_stats.reports.topics import Drawing, language_for
from klondike_stats.texts.language import language


def studied(text, deals):
    Path("study.toml").write_text(f"deals = {deals}\ncharts = []\n{text}", encoding="utf-8")
    return Report.read(ks.study("study.toml", progress=False, jobs=1).parent)


def blocks(report, section, lang="en"):
    return list(section_blocks(report, section, language_for(report, language(lang))))


def plots(report, section):
    drawings = (each for each in blocks(report, section) if isinstance(each, Drawing))
    return {each.spec.name: each for each in drawings if each.spec.name != "cards"}


def finding_of(drawing):
    return plot_of(drawing.spec, drawing.subject, drawing.say, Style())[0].finding.title


def answers(report):
    """Each opening question with its answer."""
    opening = blocks(report, "answers")[:1]
    return {e.lead: e.text for each in opening if isinstance(each, Listing) for e in each.entries}


def words(report, section):
    """Its headings and paragraphs."""
    return "\n".join(getattr(each, "text", "") for each in blocks(report, section))


def bars_of(figure):
    """The label of each bar's row, with the bar's colour, panel by panel."""
    ax = figure.axes[0]
    labels = {round(each.get_position()[1], 6): each.get_text() for each in ax.get_yticklabels()}
    return [
        (labels[round(bar.get_center()[1], 6)].replace("\n", " "), to_hex(bar.get_facecolor()))
        for bar in ax.patches
    ]


def texts_of(part):
    """Those of a figure, which are its frame's, or those of its axes."""
    return [each.get_text().replace("\n", " ") for each in part.texts]
