"""`picture`: a position as cards, or a review or a record as a chart, in a file."""

from pathlib import Path

import polars as pl

from klondike_stats.analysis.intervals import Estimate
from klondike_stats.analysis.moves import plays_for_dollars
from klondike_stats.charts.export import picture_of
from klondike_stats.charts.players import your_record
from klondike_stats.charts.review import review_odds
from klondike_stats.charts.style import Style
from klondike_stats.charts.table import Arrow, picture_bytes
from klondike_stats.dealfiles.spelling import read_line
from klondike_stats.errors import InputError, is_one_line, shorten
from klondike_stats.game.deal import Deal
from klondike_stats.game.given import pack_of, start_of
from klondike_stats.game.named import among
from klondike_stats.game.position import Position
from klondike_stats.textfiles import PathLike, picture_format
from klondike_stats.texts.language import Language, language
from klondike_stats.texts.players import name_of


def picture(
    subject: Position | Deal | pl.DataFrame,
    path: PathLike,
    *,
    move: str | None = None,
    odds: pl.DataFrame | None = None,
    title: str | None = None,
    reveal: bool = False,
    theme: str = "light",
    size: str = "article",
    lang: str = "en",
) -> Path:
    """Draw a position or a deal as cards, or the table of `review` or `record` as a chart.

    Args:
        subject: What to draw.
        path: A file that ends in `.svg`, `.png` or `.pdf`.
        move: A legal move, to draw as an arrow.
        odds: What `odds` gave for the position. It labels the arrow, by default the best move's.
        title: A line above the picture.
        reveal: Show the face-down cards that are known.
        theme, size, lang: As for a report.

    Returns:
        The path.

    Example:
        >>> ks.picture(ks.Position.start(deal=7), "deal.svg", move="draw").name
        'deal.svg'
    """
    path, style, say = Path(path), Style(size, theme), language(lang)
    format = picture_format(path)
    if title is not None and (not is_one_line(title) or len(title) > 300):
        raise InputError(
            f"The title cannot be {shorten(title)}. Give one line of up to 300 letters."
        )
    if isinstance(subject, pl.DataFrame):
        if move or odds is not None or reveal:
            raise InputError("A chart has no cards. Leave out move, odds and reveal.")
        level = subject["confidence"][0] if "confidence" in subject.columns else 0.95
        is_record = "your_rate" in subject.columns
        drawn = picture_of(
            your_record if is_record else review_odds,
            subject,
            say,
            style,
            [format],
            title=title,
            command="",
            confidence=level,
        )
        data = drawn.files[format]
    else:
        position = _position_of(subject)
        arrow, note = _arrow(position, move, odds, say)
        look = {"title": title or "", "note": note, "lang": lang}
        data = picture_bytes(position, format, arrow, style=style, reveal=reveal, **look)
    path.write_bytes(data)
    return path


def _position_of(subject: object) -> Position:
    if isinstance(subject, Deal):
        return subject.position or start_of(subject, pack_of(subject))
    if not isinstance(subject, Position):
        raise InputError(f"{shorten(subject)} cannot be drawn. Give a ks.Position or a ks.Deal.")
    return subject


def _arrow(
    position: Position, move: str | None, odds: pl.DataFrame | None, say: Language
) -> tuple[Arrow | None, str]:
    """With the note that says where its figure comes from."""
    if odds is not None and sorted(odds["move"]) != sorted(position.moves):
        raise InputError(
            "These odds are another position's. Give ks.odds(position=...) for this one."
        )
    name = " ".join(read_line(move)) if move else None if odds is None else odds["move"][0]
    if name is None:
        return None, ""
    chosen = among(position.moves, name, position.moves_made + 1)
    if odds is None:
        return Arrow(chosen), ""
    row = odds.row(by_predicate=pl.col("move") == name, named=True)
    wins, net = Estimate.of(row, "win_rate"), Estimate.of(row, "vegas_ev")
    dollars = plays_for_dollars(position.rules)
    label = say("picture.nets", value=net) if dollars else say("picture.wins", value=wins)
    figures = {
        "wins": wins,
        "net": net,
        "count": row["reshuffles"],
        "policy": name_of(row["policy"], say),
    }
    note = say(
        "picture.note_dollars" if dollars else "picture.note",
        rules=say.rules(position.rules),
        **figures,
    )
    return Arrow(chosen, label), note
