"""Columns along a number, and the histogram of what Vegas games pay."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.lines import Lines
from klondike_stats.charts.plane import ABOVE, LEFT, NUDGE, RIGHT, Plane
from klondike_stats.charts.plot import ROW
from klondike_stats.errors import InputError
from klondike_stats.stats.intervals import Row, wilson

_THICKNESS = 0.72  # of the distance between columns


class Columns(Lines):
    intervals_key = "chart.whiskers"

    def draw(self, canvas: Canvas) -> None:
        plane = self.draw_columns(canvas, _THICKNESS)
        look = {row[ROW]: canvas.look_of(self.color(row)) for row in self.rows}
        tallest = max(self.rows, key=self.value)
        keys = [*self.key_rows(self.rows), tallest, self.rows[0], self.rows[-1]]
        widest = canvas.widest(map(self.figure, self.rows), "bold")
        has_room = (widest + 3) * len(self.rows) < plane.span
        for row in {row[ROW]: row for row in (self.rows if has_room else keys)}.values():
            plane.label(
                self.figure(row), (self.point(row)[0], self._top(row)), [ABOVE], **look[row[ROW]]
            )

    def draw_columns(self, canvas: Canvas, thickness: float) -> Plane:
        places, values = np.array([*map(self.point, self.rows)]).T
        step = min((later - earlier for earlier, later in pairwise(places)), default=1)
        first, last, ticks = places[0] - step / 2, places[-1] + step / 2, self.ticks()
        level = self.level and canvas.wrapped(self.level[0], canvas.width / 5, "bold")
        overhang = max(0, canvas.widest(ticks.values()) - canvas.width / len(places)) / 2
        right = canvas.widest([level], "bold") + NUDGE * canvas.em if level else overhang
        plane = Plane(canvas, (first, last), self.reach(), (overhang, right), self.along())
        colors = [*map(self.color, self.rows)]
        canvas.ax.bar(places, values, step * thickness, color=colors, linewidth=0)
        for place, row in zip(places, self.rows, strict=True):
            plane.keep_clear([(place, 0), (place, self._top(row))])
            if self.is_range(row):
                more = self.upper(row) - self.value(row)
                canvas.ax.bar(place, more, step * thickness, self.value(row), **canvas.hatching)
        if self.shows_intervals:
            lows, highs = np.array([self.estimate(row)[1:] for row in self.rows], float).T
            canvas.ax.vlines(places, lows, highs, self.theme.ink, linewidth=0.9)
        if self.level and level:
            canvas.ax.hlines(self.level[1], first, last, self.theme.loss, linewidth=canvas.em / 6)
            plane.stack([(level, (last, self.level[1]), self.theme.loss)], last, 1)
        plane.mark_places(ticks)
        return plane

    def _top(self, row: Row) -> float:
        high = self.estimate(row).high if self.shows_intervals else None
        return max(0, self.upper(row), high or 0)


class Histogram(Columns):
    """The share of games by the cards that they bring home, labelled with what those pay."""

    def draw(self, canvas: Canvas) -> None:
        if self.varying(self.by[:-1]):
            raise InputError(f"{self.spec.name} draws one run. Filter it by rules and policy.")
        plane, theme = self.draw_columns(canvas, 0.85), self.theme
        if losing := [row for row in self.rows if row["net"] < 0]:
            text = canvas.wrapped(self._losses, 7.5 * canvas.em, "bold")
            places = (row["cards"] for row in self.rows if row["cards"] >= losing[-1]["cards"])
            height, look = 0.75 * max(map(self.value, losing)), canvas.look_of(theme.loss)
            any(plane.label(text, (place, height), [RIGHT], **look) for place in places)
        if (won := self.rows[-1])["cards"] == self.all_rows[-1]["cards"]:
            text, (place, height) = self._wins, self.point(won)
            look = canvas.look_of(theme.accent)
            any(
                plane.label(text, (place, height * f), [LEFT, (-1, 1)], **look)
                for f in (1, 0.5, 0.2)
            )

    def _part(self, rows: list[Row]) -> Row:
        """Return a row for the games of these rows together."""
        games, total = (sum(row["games"] for row in each) for each in (rows, self.all_rows))
        return wilson(games, total, self.shown.confidence).named("share")

    @cached_property
    def _lost(self) -> Row:
        return self._part([row for row in self.all_rows if row["net"] < 0])

    @property
    def _losses(self) -> str:
        return self.say("chart.cards_distribution.lost", share=self.figure(self._lost))

    @property
    def _wins(self) -> str:
        return self.say("chart.cards_distribution.won", share=self.figure(self.all_rows[-1]))

    @cached_property
    def decimals(self) -> int:
        return self.edits.decimals or 0

    @cached_property
    def margin(self) -> float:
        return max(self.estimate(row).margin for row in (self._lost, *self.rows))

    @cached_property
    def shows_intervals(self) -> bool:
        return False

    def along(self) -> str:
        return ""

    def readings(self) -> Iterator[str]:
        yield from (self._losses, self._wins)

    def color(self, row: Row) -> str:
        if row["net"] < 0:
            return self.theme.loss
        return self.theme.accent if row["cards"] == self.all_rows[-1]["cards"] else self.theme.muted

    def ticks(self) -> dict[float, str]:
        cards, nets = ([row[name] for row in self.rows] for name in ("cards", "net"))
        rounds = MaxNLocator(3, steps=[1, 5, 10]).tick_values(nets[0], nets[-1])
        dollars = [nets[0], nets[-1], *(net for net in (0, *rounds) if nets[0] < net < nets[-1])]
        return {
            float(np.interp(net, nets, cards)): self.say.estimate(net, "money") for net in dollars
        }
