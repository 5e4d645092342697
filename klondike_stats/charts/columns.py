"""Columns along a number, and the histogram of what Vegas games pay."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from matplotlib.ticker import MaxNLocator

from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.lines import Lines
from klondike_stats.charts.plane import ABOVE, LEFT, NUDGE, RIGHT, Plane
from klondike_stats.charts.spec import ROW
from klondike_stats.errors import InputError
from klondike_stats.game.rules import Rules
from klondike_stats.stats.intervals import Row, mean_of, wilson
from klondike_stats.texts.rounding import is_rough

_THICKNESS = 0.72  # of the distance between columns
_PARTS = ("lost", "gained", "won")  # of the histogram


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
                self.figure(row), (self.point(row)[0], self.ends(row)[1]), [ABOVE], **look[row[ROW]]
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
            half, top = step * thickness / 2, self.ends(row)[1]
            left, right = place - half, place + half
            plane.keep_clear([(left, 0), (left, top), (right, top), (right, 0)])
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


class Histogram(Columns):
    """The share of games by the cards that they bring home, labelled with what those pay."""

    def draw(self, canvas: Canvas) -> None:
        if self.varying(self.by[:-1]):
            raise InputError(f"{self.spec.name} draws one run. Filter it by rules and policy.")
        plane = self.draw_columns(canvas, 0.85)
        for name, rows in self._parts.items():
            text = canvas.wrapped(self._label_of(name), 8 * canvas.em, "bold")
            look = canvas.look_of(self.color(rows[0]))
            # A label stands level with the top of its part, as near to that as there is room.
            place, height = self.point(max(rows, key=self.value))
            if name == "won":
                spots = [
                    ((place - 0.5, height * part), [LEFT, (-1, 1)]) for part in (0.95, 0.5, 0.2)
                ]
            else:
                spots = [((place + step, height * 0.85), [RIGHT]) for step in range(1, 30)]
            any(plane.label(text, at, ways, **look) for at, ways in spots)

    def _part_of(self, row: Row) -> str:
        if row["cards"] == self._cards_to_win:
            return "won"
        return "lost" if row["net"] < 0 else "gained" if row["net"] else ""

    @cached_property
    def _cards_to_win(self) -> int:
        return Rules.parse(self.rows[0]["rules"]).cards_to_win

    @cached_property
    def _parts(self) -> dict[str, list[Row]]:
        """The rows of each part. A filtered table has none, since its sums would be wrong."""
        if len(self.all_rows) <= self._cards_to_win:
            return {}
        parts = {
            name: [row for row in self.all_rows if self._part_of(row) == name] for name in _PARTS
        }
        return {name: rows for name, rows in parts.items() if rows}

    def _total(self, rows: list[Row], power: int = 0) -> float:
        """Return the games of these rows, or the sum of a power of what they net."""
        return float(sum(row["games"] * row["net"] ** power for row in rows))

    def _together(self, rows: list[Row]) -> Row:
        share = wilson(self._total(rows), self._total(self.all_rows), self.shown.confidence)
        return share.named("share")

    def _label_of(self, part: str) -> str:
        share = self.figure(self._together(self._parts[part]))
        return self.say(f"chart.cards_distribution.{part}", share=share)

    def keys(self) -> Iterator[str]:
        if not self._parts:
            return
        games, total, squares = (self._total(self.all_rows, power) for power in range(3))
        mean = mean_of(int(games), total, squares, self.shown.confidence)
        figure = self.say.estimate(mean, "money", is_rough(mean, "money"))
        yield self.say("chart.cards_distribution.mean", mean=figure)

    @cached_property
    def decimals(self) -> int:
        return self.edits.decimals or 0

    @cached_property
    def margin(self) -> float:
        parts = [*map(self._together, self._parts.values())]
        return max(self.estimate(row).margin for row in parts or self.rows)

    @cached_property
    def shows_intervals(self) -> bool:
        return False

    def along(self) -> str:
        return ""

    def readings(self) -> Iterator[str]:
        return map(self._label_of, self._parts) if self._parts else super().readings()

    def color(self, row: Row) -> str:
        colors = {"lost": self.theme.loss, "won": self.theme.accent}
        return colors.get(self._part_of(row), self.theme.muted)

    def ticks(self) -> dict[float, str]:
        cards, nets = ([row[name] for row in self.rows] for name in ("cards", "net"))
        rounds = MaxNLocator(3, steps=[1, 5, 10]).tick_values(nets[0], nets[-1])
        dollars = [nets[0], nets[-1], *(net for net in (0, *rounds) if nets[0] < net < nets[-1])]
        return {
            float(np.interp(net, nets, cards)): self.say.estimate(net, "money") for net in dollars
        }
