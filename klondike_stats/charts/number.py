"""One large figure with its sentence, as on a card for a social feed."""

from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import polars as pl
from matplotlib.patches import FancyBboxPatch

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.colors import scheme_of
from klondike_stats.charts.plot import Finding, Plot
from klondike_stats.charts.spec import ROW
from klondike_stats.charts.words import title_of
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.rounding import is_rough, plain_fraction

_MOST_CARDS = 10  # of a fraction that a reader can picture
_SENTENCE, _CARD, _LEAST_FIGURE, _MOST_FIGURE = 1.6, 3.6, 4.0, 9.0  # in font sizes


class Number(Plot):
    """The first row that is highlighted or quoted, or else the first of all."""

    def pick_rows(self) -> None:
        super().pick_rows()
        subjects = self.finding.subjects
        rows = [row for row in subjects if row in self.picked] or [
            row[ROW] for row in self.rows if row[ROW] in self.picked or not self.picked
        ]
        self.shown = self.shown.only(pl.col(ROW) == rows[0])
        self.rows = self.shown.rows
        # A title that opens with another row would pass for this figure's.
        if self.spec.is_preview or (subjects and subjects[0] != rows[0]):
            self.finding = Finding()
        if not self.style.logo:  # which was made for the house's own paper
            paper = self.theme.accent
            ink = "white" if scheme_of(paper) == "dark" else "black"
            self.style = replace(self.style, background=paper, text=ink, accent=None)

    @cached_property
    def fraction(self) -> Fraction | None:
        """The figure as "1 in 6", if it is a rate that is known well enough for that."""
        (row,) = self.rows
        if self.kind != "rate" or self.edits.decimals is not None or row[self.measure] is None:
            return None
        near = None if is_rough(self.estimate(row), "rate") else plain_fraction(row, self.measure)
        if not near or near.denominator > _MOST_CARDS or abs(near - self.value(row)) > 0.005:
            return None
        return near

    def figure(self, row: Row) -> str:
        if near := self.fraction:
            return self.say("chart.in", wins=near.numerator, games=near.denominator)
        return super().figure(row)

    def draw(self, canvas: Canvas) -> None:
        em, ax, figure = canvas.em, canvas.ax, self.figure(self.rows[0])
        ink = canvas.theme.ink if canvas.theme.paper == self.theme.accent else self.theme.accent
        sentence = canvas.wrapped(title_of(self), canvas.width / _SENTENCE)
        cards = (_CARD + 1.2) * em if self.fraction else 0
        under = canvas.tall(sentence) * _SENTENCE + cards
        line = canvas.tall(figure)
        scale = min(_MOST_FIGURE, max(_LEAST_FIGURE, (canvas.height - under) / line))
        scale = min(scale, canvas.width / canvas.widest([figure], "bold"))
        canvas.height = max(canvas.height, under + scale * line)
        bottom = (canvas.height - under - scale * line) / 2
        ax.set(xlim=(0, canvas.width), ylim=(0, canvas.height))
        look = canvas.lettering(fontsize=em * scale, fontweight="bold", color=ink)
        canvas.write(figure, (0, bottom + under), va="bottom", **look)
        canvas.write(sentence, (0, bottom + cards), va="bottom", fontsize=em * _SENTENCE)
        if near := self.fraction:
            pitch = min(_CARD * em * 0.86, canvas.width / near.denominator)
            for index in range(near.denominator):
                size, shape = (pitch * 0.82, pitch * 1.14), f"round,pad=0,rounding_size={em / 3}"
                card = FancyBboxPatch((1 + index * pitch, bottom + 1), *size, shape, clip_on=False)
                ax.add_patch(card).set(fill=index < near.numerator, color=ink, linewidth=em / 9)
