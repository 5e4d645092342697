"""A position drawn as cards on a table. One unit is the width of a card."""

from typing import Any, NamedTuple

from matplotlib import style as matplotlib_style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.patheffects import withStroke

from klondike_stats.charts.colors import TEXT, legible
from klondike_stats.charts.files import SETTINGS, file_of
from klondike_stats.charts.fonts import choose_fonts
from klondike_stats.charts.frame import Frame, fitted
from klondike_stats.charts.style import Style
from klondike_stats.charts.words import Words
from klondike_stats.engine.cards import RANKS, UNKNOWN
from klondike_stats.game.notation import Card, Move, Place
from klondike_stats.game.position import Position
from klondike_stats.texts.language import Language, language

Point = tuple[float, float]  # of a card's top left corner; y grows downwards

_HIGH, _PITCH, _COLUMNS_AT = 1.4, 1.16, 2.0
_FACE_DOWN_STEP, _FACE_UP_STEP, _FAN = 0.13, 0.37, 0.36
_SYMBOLS = dict(zip("CDHS", "♣♦♥♠", strict=True))
_RED, _BLACK, _FACE, _EDGE, _BACK = "#c62828", "#1f2328", "#fffefb", "#8a9099", "#2f6ea5"


class Arrow(NamedTuple):
    move: Move
    label: str = ""


class CardTable:
    """Draws on an `ax`, and notes where each pile's cards lie."""

    def __init__(self, ax: Axes, position: Position, style: Style, reveal: bool) -> None:
        self._ax, self._theme, self._rules = ax, style.tones, position.rules
        self._families = style.families
        self._piles, self._reveal = position.piles(), reveal
        self._foundations = [(suit, copy) for copy in range(self._rules.decks) for suit in "CDHS"]
        self.width = max(self._rules.columns, 3 + len(self._foundations)) * _PITCH - _PITCH + 1
        self._points, self._layer = 0.0, 0

    @property
    def height(self) -> float:
        """The table's height, with room for a card to land on any column."""
        lowest = max(
            self._in_column(index, len(cards))[1] for index, cards in enumerate(self._piles.tableau)
        )
        return lowest + _HIGH - _FACE_UP_STEP + 0.1

    def draw(self, say: Language, arrow: Arrow | None, inches: float) -> None:
        self._points = 72 * inches / self.width  # to a unit
        self._draw_talon(say)
        for place, (suit, _) in enumerate(self._foundations):
            if card := self._foundation_top(place):
                self._face(self._at_foundation(place), card)
            else:
                self._space(self._at_foundation(place), _SYMBOLS[suit])
        for index, cards in enumerate(self._piles.tableau):
            left, top = self._in_column(index, 0)
            self._write((left + 0.5, top - 0.14), str(index + 1), 0.19, self._theme.faint)
            self._space((left, top), "")
            for depth, card in enumerate(cards):
                hidden = depth < self._piles.face_down[index]
                shown = not hidden or (self._reveal and card != UNKNOWN)
                self._face(self._in_column(index, depth), card if shown else UNKNOWN, hidden)
        if arrow:
            self._draw_arrow(arrow)

    def _draw_talon(self, say: Language) -> None:
        piles = self._piles
        self._space((0, 0), "↻" if piles.waste else "")
        if piles.stock:
            self._face((0, 0), UNKNOWN)
        self._space((_PITCH, 0), "")
        for fanned in range(self._fan):
            place = len(piles.waste) - self._fan + fanned
            card = UNKNOWN if place in piles.unseen and not self._reveal else piles.waste[place]
            self._face((_PITCH + fanned * _FAN, 0), card, corner_only=fanned < self._fan - 1)
        for left, name, cards in ((0.0, "stock", piles.stock), (_PITCH, "waste", piles.waste)):
            words = say(f"word.{name}_count", count=len(cards))
            self._write((left + 0.5, _HIGH + 0.15), words, 0.18, self._theme.faint)

    @property
    def _fan(self) -> int:
        return min(3, self._rules.draw, len(self._piles.waste))

    def _foundation_top(self, place: int) -> str:
        suit, copy = self._foundations[place]
        return [*(top for top in self._piles.foundations if top[1] == suit), "", ""][copy]

    def _at_foundation(self, place: int) -> Point:
        return self.width - 1 - (len(self._foundations) - 1 - place) * _PITCH, 0

    def _in_column(self, index: int, depth: int) -> Point:
        hidden = 0 if self._reveal else min(depth, self._piles.face_down[index])
        left = index * (self.width - 1) / (self._rules.columns - 1)
        return left, _COLUMNS_AT + hidden * _FACE_DOWN_STEP + (depth - hidden) * _FACE_UP_STEP

    def _draw_arrow(self, arrow: Arrow) -> None:
        move, color = arrow.move, self._theme.accent
        start, end = (
            self._end_of(move, place, lifted)
            for place, lifted in ((move.source, True), (move.target, False))
        )
        if not move.card:
            start, end = ((0, 0), (_PITCH, 0))[:: 1 if move.is_draw else -1]
        tall = _HIGH + _FACE_UP_STEP * max(0, move.cards_moved - 1)
        wide = 1 + _FAN * (self._fan - 1) * move.is_recycle  # which takes the whole fan
        look = {"facecolor": "none", "edgecolor": color, "linewidth": 0.045 * self._points}
        self._box(start, tall, wide, **look)
        tail, head = (start[0] + 0.5, start[1] + 0.75), (end[0] + 0.5, end[1] + 0.75)
        bend = 0.18 if head[0] > tail[0] else -0.18
        patch = FancyArrowPatch(
            tail,
            head,
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=0.36 * self._points,
            linewidth=0.055 * self._points,
            color=color,
            path_effects=[withStroke(linewidth=0.1 * self._points, foreground=_FACE)],
            zorder=900,
            clip_on=False,
        )
        self._ax.add_patch(patch)
        if arrow.label:
            across, down = head[0] - tail[0], head[1] - tail[1]
            apex = tail[0] + across / 2 - bend * down / 2, tail[1] + down / 2 + bend * across / 2
            near = abs(across) + abs(down) < 2.5  # then the label would hide the arrow
            plate = {"boxstyle": "round,pad=0.35", "facecolor": color, "edgecolor": _FACE}
            where = max(1.0, min(apex[0], self.width - 1)), apex[1] + (0.42 if near else 0)
            ink = legible(_FACE, color, TEXT)
            self._write(where, arrow.label, 0.22, ink, fontweight="bold", bbox=plate, zorder=901)

    def _end_of(self, move: Move, place: Place, lifted: bool) -> Point:
        if isinstance(place, int):
            height = len(self._piles.tableau[place - 1])
            return self._in_column(
                place - 1, height - move.cards_moved if lifted else max(0, height - 1)
            )
        if place == "F" and move.card:
            rank = move.card.rank - (not lifted)
            top = RANKS[rank - 1] + move.card.suit if rank else ""
            places = [
                at for at, (suit, _) in enumerate(self._foundations) if suit == move.card.suit
            ]
            return self._at_foundation(next(at for at in places if self._foundation_top(at) == top))
        return _PITCH + _FAN * (self._fan - 1), 0

    def _face(self, at: Point, name: str, dimmed: bool = False, corner_only: bool = False) -> None:
        left, top = at
        if name == UNKNOWN:
            self._box(at, _HIGH, facecolor=_BACK, edgecolor=_FACE, linewidth=0.018 * self._points)
            return
        card = Card(name)
        self._box(
            at,
            _HIGH,
            facecolor="#d3dfeb" if dimmed else _FACE,
            edgecolor=_EDGE,
            linewidth=0.012 * self._points,
        )
        ink = _RED if card.is_red else _BLACK
        rank, suit = (
            ("★", "★") if card.is_joker else (name[0].replace("T", "10"), _SYMBOLS[card.suit])
        )
        size = 0.26 if corner_only and len(rank) > 1 else 0.33
        self._write(
            (left + (0.025 if size < 0.3 else 0.07), top + 0.21),
            rank,
            size,
            ink,
            ha="left",
            fontweight="bold",
        )
        self._write(
            (left + 0.18, top + 0.52) if corner_only else (left + 0.8, top + 0.2), suit, 0.28, ink
        )
        if not corner_only:
            self._write((left + 0.5, top + 0.86), suit, 0.72, ink)

    def _space(self, at: Point, sign: str) -> None:
        self._box(at, _HIGH, facecolor=self._theme.grid, edgecolor="none")
        self._write((at[0] + 0.5, at[1] + _HIGH / 2), sign, 0.5, self._theme.paper)

    def _box(self, at: Point, tall: float, wide: float = 1, **look: Any) -> None:
        self._layer += 2
        shape = "round,pad=0,rounding_size=0.09"
        self._ax.add_patch(
            FancyBboxPatch(at, wide, tall, shape, zorder=self._layer, clip_on=False, **look)
        )

    def _write(self, at: Point, text: str, size: float, color: str, **look: Any) -> None:
        look = {"ha": "center", "va": "center", "zorder": self._layer + 1, **look}
        look["fontfamily"] = self._families
        self._ax.text(
            *at, text, fontsize=size * self._points, color=color, **look, parse_math=False
        )


def cards_figure(
    position: Position,
    arrow: Arrow | None,
    style: Style,
    say: Language,
    words: Words,
    reveal: bool = False,
) -> Figure:
    """Return a figure of the cards in their frame. A style's credit is their source."""
    words = words._replace(source=words.source if style.credit is None else style.credit)
    with matplotlib_style.context(["default", SETTINGS]):
        size = fitted(style.shape, lambda size: 2 * Frame(style, size, words).height)
        figure, frame = Figure(dpi=size.dpi), Frame(style, size, words)
        ax = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[], aspect=1)
        table = CardTable(ax, position, style, reveal)
        area = frame.draw(figure, frame.width * table.height / table.width)
        inches = area.height * figure.get_figheight() * table.width / table.height
        ax.set(position=area, xlim=(0, table.width), ylim=(table.height, 0))
        table.draw(say, arrow, inches)
        choose_fonts(figure)
    return figure


def plain_svg(position: Position) -> str:
    figure = cards_figure(position, None, Style(), language("en"), Words())
    return file_of(figure, "svg", Style(), outlines=True).decode()
