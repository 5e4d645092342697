"""What a chart plots, as the wide table that chart tools such as Datawrapper take."""

import re
from operator import itemgetter

from klondike_stats.charts.plot import Plot
from klondike_stats.questions.differences import lead_in
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.labels import column_in_words, heading_of
from klondike_stats.texts.rounding import SCALES


def data_of(plot: Plot) -> list[Row]:
    """Return a row for each label, with a column for each line or group."""
    say, (down, across) = plot.say, plot.data_layout
    down = [*plot.varying(down[:-1]), down[-1]]
    lines = {
        itemgetter(*down)(row): {
            plot.name(n) or heading_of(n, say): _entry(plot, n, row) for n in down
        }
        for row in plot.rows
    }
    for column, rows in plot.groups(plot.varying(across) or across[-1:]).items():
        name = column or column_in_words(plot.measure, say)
        is_range = any(plot.upper(row) != plot.value(row) for row in rows)
        for row in rows:
            lines[itemgetter(*down)(row)] |= _numbers(plot, name, row, is_range)
    return [*lines.values()]


def _entry(plot: Plot, column: str, row: Row) -> str | float:
    """Return a row's label, but a bare number as a number."""
    text = plot.label(column, row)
    return text if re.search(r"[^\d\s.,−]", text) else row[column]


def _numbers(plot: Plot, name: str, row: Row, is_range: bool) -> Row:
    """Return a row's figures by their headings. A dot has the ends of its interval too."""
    say, mark, level = plot.say, plot.spec.mark, plot.shown.confidence
    (value, *ends), kind = lead_in(row) if mark == "verdicts" else (plot.estimate(row), plot.kind)
    numbers: Row = {name: value}
    if is_range:
        numbers[f"{name}, {say('column.at_most')}"] = plot.upper(row)
    for side, end in zip((-1, 1), ends, strict=True) if mark == "dots" else ():
        numbers[f"{name}, {say.estimate((1 + side * level) / 2, 'rate')}"] = end
    unit = say(f"unit.{kind}", number="").strip()
    return {
        f"{head} ({unit})" if unit else head: number and round(number * SCALES[kind], 4)
        for head, number in numbers.items()
    }
