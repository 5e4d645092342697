"""`picture`: a position as cards, or a review or a record as a chart, in a file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from klondike_stats.api.selection import select
from klondike_stats.atomic import replace_file
from klondike_stats.charts.cards import Arrow, cards_figure
from klondike_stats.charts.edits import Edits
from klondike_stats.charts.files import file_of
from klondike_stats.charts.picture import lay_out, plot_of
from klondike_stats.charts.spec import NAMED, ChartSpec
from klondike_stats.charts.style import StyleLike, style_of
from klondike_stats.charts.words import Words, reworded
from klondike_stats.errors import InputError, shorten, warn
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
from klondike_stats.texts.rounding import readers_decimals
from klondike_stats.texts.wording import spoken

_CHARTS = {"record": NAMED["your_record"], "review": NAMED["review_odds"]}  # by the kind of answer


def picture(
    subject: Position | Deal | pl.DataFrame,
    path: PathLike,
    *,
    move: str | None = None,
    odds: pl.DataFrame | None = None,
    title: str | None = None,
    subtitle: str | None = None,
    note: str | None = None,
    measure: str | None = None,
    reveal: bool = False,
    theme: str = "light",
    size: str = "article",
    lang: str = "en",
    style: StyleLike = None,
    highlight: Sequence[str] = (),
    hide: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
    decimals: int | None = None,
    command: str = "ks.picture, in Python",
) -> Path:
    """Draw a position or a deal as cards, or a table as a chart.

    The table is that of `review`, `record`, `compare`, `summarize` or `winnability`. For the last
    three, the chart's data and texts are written beside it, as `.csv` and `.txt`.

    Args:
        subject: What to draw.
        path: A file that ends in `.svg`, `.png` or `.pdf`.
        move: A legal move, to draw as an arrow.
        odds: What `odds` gave for the position. It labels the arrow, by default the advised one's.
        title, subtitle, note: In place of the picture's own; "" for no subtitle or note.
        measure: The column of a summary to chart; by default the one that its goal names.
        reveal: Show the face-down cards that are known.
        theme, size, lang: As for a report.
        style: A style file, or a `ks.charts.Style`.
        highlight, hide: Names of a chart's rows to pick out, and to leave out.
        names: Your own labels for a chart's rows, groups and lines.
        decimals: Of a chart's figures.
        command: What makes the chart, for its `.txt`.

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
    asked = Edits.of(title=title, subtitle=subtitle, note=note, names=names, decimals=decimals)
    spec = ChartSpec(measure=measure or "", file=path.stem, asked=asked)
    if not isinstance(subject, pl.DataFrame):
        position, edits = _position_of(subject), replace(spec, name="cards").edits_in(style)
        say = say.knowing(spoken(edits.names, say), {})
        arrow, basis = _arrow(position, move, odds, say, edits.decimals)
        words = reworded(Words(note=basis), edits, say)
        figure = cards_figure(position, arrow, style, say, words, reveal)
        replace_file(path, file_of(figure, format, style, outlines=True))
        style.edits.warn_of_unmet(())
        return path
    if move or odds is not None or reveal:
        raise InputError("A chart has no cards. Leave out move, odds and reveal.")
    answer = answer_in(subject)
    if answer.kind in _CHARTS:
        spec = replace(_CHARTS[answer.kind], file=spec.file, asked=asked)
    elif answer.kind == "comparison":
        answer = answer.leaderboard()
    ledger = None if answer.kind in _CHARTS else companions_of(path)
    plot, words = plot_of(spec, answer, say, style)
    figure, drawn = lay_out(plot, words)
    if ledger:
        ledger.write(
            {f"{path.stem}.{end}": data for end, data in companions(drawn, command).items()}
        )
    replace_file(path, file_of(figure, format, style))
    drawn.warn_if_small()
    for each in (style.edits, plot.edits):
        each.warn_of_unmet(drawn.met)
    if style.chart and not style.chart.keys() & {spec.name, spec.file}:
        warn(f"The style has no [chart.{spec.file}], so this chart keeps its own words.")
    return path


def _position_of(subject: object) -> Position:
    if isinstance(subject, Deal):
        return subject.position or select(None, deal=subject).single()
    if not isinstance(subject, Position):
        raise InputError(f"{shorten(subject)} cannot be drawn. Give a ks.Position or a ks.Deal.")
    return subject


def _arrow(
    position: Position,
    move: str | None,
    odds: pl.DataFrame | None,
    say: Language,
    decimals: int | None,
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
    decimals = readers_decimals([value], goal.kind) if decimals is None else decimals
    label = say(f"picture.{goal.name}", value=say.rounded(value, None, goal.kind, decimals))
    return Arrow(chosen, label), say(f"picture.note_{goal.name}", value=value, **words)
