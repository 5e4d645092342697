"""A page's charts and pictures of cards, each under its name and in the layout's style."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from matplotlib.figure import Figure

from klondike_stats.charts.export import Captions, Picture, figure_of, file_of
from klondike_stats.charts.style import Style
from klondike_stats.charts.table import Arrow, cards_figure
from klondike_stats.game.notation import legal_move
from klondike_stats.reporting.blocks import Cards, Plot
from klondike_stats.reporting.layout import CARDS, Layout
from klondike_stats.texts.language import Language, worded


@dataclass(frozen=True)
class Drawing:
    block: Plot | Cards
    layout: Layout
    style: Style
    say: Language
    command: str

    @property
    def family(self) -> str:
        return CARDS if isinstance(self.block, Cards) else self.block.chart.name

    @property
    def name(self) -> str:
        if isinstance(self.block, Cards):
            return f"{CARDS}-{self.block.name}"
        return "-".join([self.family, *re.findall(r"[a-z0-9.]+", self.block.variant)])

    def sized(self, size: str) -> "Drawing":
        return replace(self, style=replace(self.style, size=size))

    def figure(self) -> tuple[Figure, Picture]:
        """Laid out, with its picture that has no files yet."""
        block, given, say = self.block, self._captions(), self.say
        if isinstance(block, Plot):
            return figure_of(block.chart, block.table, say, self.style, given)
        arrow = Arrow(legal_move(block.position.moves, block.move, 0)) if block.move else None
        title, caption = given.title or block.title, say.rules(block.position.rules) + "."
        figure = cards_figure(block.position, arrow, self.style, say, title, given.subtitle or "")
        return figure, Picture(title, caption, say("page.alt_cards", title=title), {})

    def picture(self, formats: Iterable[str]) -> Picture:
        figure, picture = self.figure()
        outlines = isinstance(self.block, Cards)
        files = {kind: file_of(figure, kind, self.style, outlines) for kind in formats}
        return picture._replace(files=files)

    def _captions(self) -> Captions:
        layout = self.layout
        title, subtitle = (
            None if wording is None else worded(wording, self.say.code)
            for texts in (layout.titles, layout.subtitles)
            for wording in [texts.get(self.name, texts.get(self.family))]
        )
        return Captions(title, subtitle, self.block.title, self.command, layout.confidence)
