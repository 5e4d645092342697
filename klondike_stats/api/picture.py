"""`picture`: a position as cards, or a review or a record as a chart, in a file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from klondike_stats.api.selection import select
from klondike_stats.atomic import replace_file
from klondike_stats.charts.cards import Arrow, cards_figure
from klondike_stats.charts.frame import check_captions, file_of, lay_out
from klondike_stats.charts.spec import NAMED, ChartSpec
from klondike_stats.charts.style import StyleLike, style_of
from klondike_stats.errors import InputError, shorten
from klondike_stats.game.deal import Deal
from klondike_stats.game.position import Position
from klondike_stats.game.rules import GOALS
from klondike_stats.ownfiles import check_not_read
from klondike_stats.questions.summary import answer_in
from klondike_stats.reports.folder import companions_of
from klondike_stats.reports.page import companions
from klondike_stats.stats.intervals import Estimate
from klondike_stats.textfiles import PathLike, picture_format
from klondike_stats.texts.labels import name_of
from klondike_stats.texts.language import Language, language
from klondike_stats.texts.sentences import findings

_CHARTS = {"record": NAMED["your_record"], "review": NAMED["review_odds"]}  # by the kind of answer


def picture(
    subject: Position | Deal | pl.DataFrame,
    path: PathLike,
    *,
    move: str | None = None,
    odds: pl.DataFrame | None = None,
    title: str | None = None,
    subtitle: str | None = None,
    measure: str | None = None,
    reveal: bool = False,
    theme: str = "light",
    size: str = "article",
    lang: str = "en",
    style: StyleLike = None,
    highlight: Sequence[str] = (),
    hide: Sequence[str] = (),
) -> Path:
    """Draw a position or a deal as cards, or a table as a chart.

    The table is that of `review`, `record`, `compare`, `summarize` or `winnability`. For the last
    three, the chart's data and texts are written beside it, as `.csv` and `.txt`.

    Args:
        subject: What to draw.
        path: A file that ends in `.svg`, `.png` or `.pdf`.
        move: A legal move, to draw as an arrow.
        odds: What `odds` gave for the position. It labels the arrow, by default the advised one's.
        title: A line above the picture.
        subtitle: In place of the line beneath it; "" for none.
        measure: The column of a summary to chart; by default the one that its goal names.
        reveal: Show the face-down cards that are known.
        theme, size, lang: As for a report.
        style: A style file, or a `ks.charts.Style`.
        highlight, hide: Names of a chart's rows to pick out, and to leave out.

    Returns:
        The path.

    Example:
        >>> ks.picture(ks.Position.start(deal=7), "deal.svg", move="draw").name
        'deal.svg'
    """
    path, say = Path(path), language(lang)
    style = style_of(style, size=size, theme=theme, highlight=highlight, hide=hide)
    format = picture_format(path)
    check_not_read(path, [style.logo])
    check_captions(title, subtitle)
    if not isinstance(subject, pl.DataFrame):
        position = _position_of(subject)
        arrow, note = _arrow(position, move, odds, say)
        texts = title or "", subtitle or "", note
        figure = cards_figure(position, arrow, style, say, *texts, reveal)
        replace_file(path, file_of(figure, format, style, outlines=True))
        style.warn_of_unmet(())
        return path
    if move or odds is not None or reveal:
        raise InputError("A chart has no cards. Leave out move, odds and reveal.")
    answer = answer_in(subject)
    spec = _CHARTS.get(answer.kind, ChartSpec(measure=measure or ""))
    if answer.kind == "review":
        spec = replace(spec, finding=findings(answer.rows, say)[0])
    elif answer.kind == "comparison":
        answer = answer.leaderboard()
    ledger = None if answer.kind in _CHARTS else companions_of(path)
    figure, drawn = lay_out(replace(spec, title=title, subtitle=subtitle), answer, say, style)
    if ledger:
        ledger.write({f"{path.stem}.{kind}": data for kind, data in companions(drawn, say).items()})
    replace_file(path, file_of(figure, format, style))
    drawn.warn_of_faults(style)
    return path


def _position_of(subject: object) -> Position:
    if isinstance(subject, Deal):
        return subject.position or select(None, deal=subject).single()
    if not isinstance(subject, Position):
        raise InputError(f"{shorten(subject)} cannot be drawn. Give a ks.Position or a ks.Deal.")
    return subject


def _arrow(
    position: Position, move: str | None, odds: pl.DataFrame | None, say: Language
) -> tuple[Arrow | None, str]:
    """Return the arrow, and the note that says where its figure comes from."""
    if odds is not None and sorted(odds["move"]) != sorted(position.moves):
        raise InputError(
            "These odds are another position's. Give ks.odds(position=...) for this one."
        )
    if odds is None:
        return Arrow(position.move(move)) if move else None, ""
    rows = odds.rows(named=True)
    goal = GOALS[rows[0]["goal"]]
    words = {"rules": say.rules(position.rules), "count": rows[0]["reshuffles"]}
    words["policy"] = name_of(rows[0]["policy"], say)
    if not (name := move or next((row["move"] for row in rows if row["advice"]), None)):
        return None, say("picture.no_advice", **words)
    chosen = position.move(name)
    value = Estimate.of(next(row for row in rows if row["move"] == chosen), goal.measure)
    label = say(f"picture.{goal.name}", value=value)
    return Arrow(chosen, label), say(f"picture.note_{goal.name}", value=value, **words)
