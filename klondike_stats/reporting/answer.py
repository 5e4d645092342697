"""The chart of one answer as files: the picture, its data, and its caption and alt text."""

from pathlib import Path

import polars as pl

from klondike_stats.analysis.questions import MEASURES, sides_of
from klondike_stats.analysis.summary import table_of
from klondike_stats.atomic import replace_file
from klondike_stats.charts.anytable import chart_of_answer
from klondike_stats.charts.export import Captions, Picture, picture_of
from klondike_stats.charts.style import Style
from klondike_stats.errors import InputError, unknown
from klondike_stats.ownfiles import OwnFiles
from klondike_stats.reporting.csvfiles import sheet_to_csv
from klondike_stats.textfiles import picture_format
from klondike_stats.texts.language import Language


def check_chart(path: Path, measure: str | None) -> None:
    """Refuse, before any work, what could not be drawn, or would overwrite someone else's file."""
    if measure and measure not in (*MEASURES, "ceiling"):
        raise unknown("measure", measure, MEASURES)
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} for the picture. Create it first.")
    names = [path.with_suffix(ending).name for ending in (".csv", ".txt")]
    _beside(path).check(names, "name the picture otherwise")


def _beside(picture: Path) -> OwnFiles:
    return OwnFiles(picture.parent, "a chart's data and texts")


def write_chart(
    table: pl.DataFrame,
    path: Path,
    say: Language,
    style: Style,
    given: Captions,
    measure: str | None,
) -> Picture:
    """`table` is a summary, of games or of solved deals, or the pairs of a comparison."""
    check_chart(path, None)
    if "a_rank" in table.columns:
        sides = sides_of(table.rows(named=True))
        names = (row["policy"].replace(f" --rules {row['rules']}", "") for row in sides)
        table = table_of(sides).with_columns(policy=pl.Series(names))
    chart, format = chart_of_answer(measure), picture_format(path)
    drawn = picture_of(chart, table, say, style, [format], given)
    texts = say("page.texts", caption=drawn.caption, alt=drawn.alt)
    files = {".txt": texts.encode(), ".csv": sheet_to_csv(drawn.data or [])}
    _beside(path).write({path.with_suffix(ending).name: data for ending, data in files.items()})
    replace_file(path, drawn.files[format])
    return drawn
