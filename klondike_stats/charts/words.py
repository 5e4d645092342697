"""A chart's title, subtitle, note and source."""

from collections.abc import Iterator
from typing import NamedTuple

from klondike_stats.charts.edits import Edits
from klondike_stats.charts.plot import Plot
from klondike_stats.errors import harmless, warn
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.questions.claims import PLACEHOLDER
from klondike_stats.questions.facts import GROUPINGS
from klondike_stats.questions.measures import KINDS
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.labels import (
    capitalized,
    column_in_words,
    listed_in_words,
    name_of,
    shared_condition,
)
from klondike_stats.texts.language import Language
from klondike_stats.texts.rounding import IN_DOLLARS, rounded_up
from klondike_stats.texts.wording import is_spoken, worded

_LONGEST_TITLE, _LONGEST_SUBTITLE = 70, 92  # letters, of those that we write


class Words(NamedTuple):
    title: str = ""
    subtitle: str = ""
    note: str = ""
    source: str = ""


def words_of(plot: Plot) -> Words:
    """Return an editor's words, and the chart's own where there are none."""
    subtitle, terms = _subtitle(plot)
    if (own := _edited(plot.edits, "subtitle", plot.say)) is not None:
        subtitle, terms = own, "; ".join(filter(None, (_terms(plot), _prices(plot))))
    keys = [*filter(None, plot.keys())]
    if (note := _edited(plot.edits, "note", plot.say)) is None:
        lead = [_players(plot), f"{capitalized(terms)}." if terms else "", _sample(plot)]
        note = " ".join(filter(None, [*lead, *keys, next(_caveats(plot), "")]))
    else:  # the plot's asterisks still need their notes
        marked = (key for key in keys if key.startswith("*"))
        note = " ".join([note.replace("{sample}", _sample(plot)), *marked]).strip()
    return Words(title_of(plot), subtitle, note, _source(plot))


def title_of(plot: Plot) -> str:
    return _edited(plot.edits, "title", plot.say) or plot.finding.title or _plain_title(plot)


def reworded(usual: Words, edits: Edits, say: Language) -> Words:
    """Return the words of a picture of cards, with an editor's in their place."""
    title, subtitle, note = (_edited(edits, part, say) for part in ("title", "subtitle", "note"))
    return Words(
        title or usual.title,
        usual.subtitle if subtitle is None else subtitle,
        usual.note if note is None else note,
    )


def _edited(edits: Edits, part: str, say: Language) -> str | None:
    """Return an editor's title, subtitle or note, if there is one in this language."""
    wording = getattr(edits, part)
    if wording is None or not is_spoken(wording, say):
        return None
    text = worded(wording, say)
    for each in {*PLACEHOLDER.findall(text)} - {"sample" if part == "note" else None}:
        warn(
            f"The {part} prints {{{each}}} as it stands. A chart's words can name a player, as in "
            "{classic}, and a note takes {sample}. To quote a figure, use a study's `chart_title`."
        )
    return text


def _plain_title(plot: Plot) -> str:
    """Return what is plotted, and by what if that fits."""
    say, what = plot.say, _measure(plot)
    if plot.spec.mark == "number":
        return _sentence_of_a_number(plot, what)
    if own := plot.words("title"):
        return own
    if not say.own_name(plot.measure):
        what = say.message(f"title.{_measure_key(plot)}") or what
    by = [name for name in plot.varying(plot.by) if name not in ("a", "b", "case")]
    title = say("chart.title", measure=what, by=listed_in_words(by, say)) if by else what
    return title if len(title) <= _LONGEST_TITLE or plot.measure not in KINDS else what


def _sentence_of_a_number(plot: Plot, what: str) -> str:
    """Return what one row's figure is, with all that tells the row from others but its rules."""
    say, (row,) = plot.say, plot.rows
    if row.get("policy") and plot.shown.kind != "winnability" and "a" not in plot.by:
        is_usual = plot.measure == "win_rate" and not say.own_name(plot.measure)
        key = "chart.games_won_by" if is_usual else "chart.of_player"
        what = say(key, what=what, policy=name_of(row["policy"], say))
    others = [name for name in plot.by if name not in ("policy", "rules", "where", *SETTINGS)]
    return ": ".join(filter(None, [what, plot.heading(others, row)]))


def _measure_key(plot: Plot) -> str:
    """Return the key of the measure's words. The solver's `share` is that which can be won."""
    is_solvers = plot.measure == "share" and all(row.get("policy") == "solver" for row in plot.rows)
    is_winnable = is_solvers or (plot.shown.kind == "winnability" and plot.measure == "share")
    return "winnable_share" if is_winnable else plot.measure


def _measure(plot: Plot) -> str:
    usual = column_in_words(_measure_key(plot), plot.say)
    return plot.say.own_name(plot.measure) or (
        usual if plot.measure in KINDS else capitalized(harmless(plot.measure))
    )


def _subtitle(plot: Plot) -> tuple[str, str]:
    """Return the measure and the game, and those of the game's terms that did not fit."""
    say, terms = plot.say, _terms(plot)
    if _is_foreign(plot):
        return "", ""
    game = "chart.vegas" if _is_vegas(plot) else "chart.klondike"
    if plot.spec.mark == "number":
        lead = say(f"{game}.alone")
    else:
        lead = say(f"{game}.after", what=plot.words("subtitle") or _measure(plot))
    if prices := _prices(plot):
        return f"{lead}: {prices}", terms
    whole = f"{lead}, {terms}"
    return (whole, "") if terms and len(whole) <= _LONGEST_SUBTITLE else (lead, terms)


def _is_foreign(plot: Plot) -> bool:
    """Return whether the table is a user's own, which may be about anything."""
    return not plot.shown.rule_sets and plot.measure not in KINDS


def _is_vegas(plot: Plot) -> bool:
    return plot.kind in IN_DOLLARS or {rules.goal for rules in plot.shown.rule_sets} == {"dollars"}


def _prices(plot: Plot) -> str:
    """Return what is paid and won in Vegas, if that is the same in all rows."""
    prices = {(rules.stake, rules.card_price) for rules in plot.shown.rule_sets}
    if len(prices) != 1 or not _is_vegas(plot):
        return ""
    ((stake, price),) = prices
    return plot.say("chart.vegas.prices", stake=stake, price=price)


def _terms(plot: Plot) -> str:
    """Return the rules and the kind of deal that all the rows share, as part of a sentence."""
    say, rule_sets = plot.say, sorted(plot.shown.rule_sets, key=str)
    apart = [name for name in plot.by if name in SETTINGS and plot.spec.mark != "number"]
    worded_sets = [
        say.rules(rules, "passes" not in apart, apart).split(", ") for rules in rule_sets
    ]
    parts = [part for part in next(iter(worded_sets), []) if all(part in w for w in worded_sets)]
    has_bots = any(row.get("policy", "solver") != "solver" for row in plot.rows)
    if rule_sets and has_bots and "way" not in plot.by and not any(r.retries for r in rule_sets):
        parts.append(say("way.no_undo"))
    parts.append(shared_condition(plot.shown.table, say))
    vegas = say("rules.vegas3").split()[0]
    return ", ".join(p if p.startswith(vegas) else p[0].lower() + p[1:] for p in parts if p)


def _players(plot: Plot) -> str:
    """Return who played, unless the plot or the title says so."""
    labels = {str(row.get("policy") or "solver") for row in plot.rows}
    if len(labels) > 1 and "policy" not in plot.by:  # cases, which may all be of one bot
        labels = {plot.shown.player(label).name for label in labels}
    policy, *others = labels
    if others or policy == "solver" or "a" in plot.by or plot.spec.mark == "number":
        return ""
    return plot.say("chart.played_by", policy=name_of(policy, plot.say))


def _sample(plot: Plot) -> str:
    """Return the count of deals, with the margin of error or what stands for it in the plot."""
    say, confidence, parts = plot.say, plot.shown.confidence, []
    is_of_kinds = plot.measure == "share" or (plot.varying(plot.by) and {*plot.by} & GROUPINGS)
    basis = "all_deals" if is_of_kinds and "all_deals" in plot.rows[0] else "deals"
    if counts := sorted(row[basis] for row in plot.rows if isinstance(row.get(basis), int)):
        parts.append(
            say("chart.deals" if counts[0] == counts[-1] else "chart.fewest", deals=counts[0])
        )
    elif "reshuffles" in plot.rows[0]:
        fewest, *more = sorted({row["reshuffles"] for row in plot.rows})
        parts.append(say("chart.fewest_reshuffles" if more else "chart.reshuffles", count=fewest))
    if plot.shows_intervals:
        parts.append(say(plot.intervals_key, confidence=confidence))
    elif plot.margin:
        margin = max(rounded_up(plot.margin, plot.kind), 10 ** -(plot.decimals + 1))
        if plot.kind in ("rate", "points"):
            width = say.format_field(margin, "#point")
        else:
            width = say.estimate(margin, "price" if plot.kind in IN_DOLLARS else "number")
        key = "chart.margin" if confidence == 0.95 else "chart.margin_at"
        parts.append(say(key, width=width, confidence=confidence))
    return f"{capitalized('; '.join(parts))}." if parts else ""


def _caveats(plot: Plot) -> Iterator[str]:
    """Yield what a reader could not guess, that which matters most first."""
    say, rule_sets = plot.say, plot.shown.rule_sets
    passes = {rules.passes for rules in rule_sets}
    hides_passes = len(passes) > 1 and "passes" not in plot.by and "case" not in plot.by
    caveats = {
        "chart.solver": _measure_key(plot) == "winnable_share",
        "chart.all_known": all(row.get("policy") == "solver" for row in plot.rows),
        "chart.retry": any(rules.retries for rules in rule_sets),
        "chart.jokers": any(rules.jokers for rules in rule_sets),
        "chart.vegas.passes": hides_passes and any(r.preset.startswith("vegas") for r in rule_sets),
        "chart.ceiling": any(map(plot.is_ceiling, plot.rows)),
    }
    yield from filter(None, [plot.words("note"), *(say(key) for key in caveats if caveats[key])])


def _source(plot: Plot) -> str:
    """Return the credit, and the source of each row that is not ours."""
    cited = (
        plot.say("chart.cited", source=row["source"], label=label)
        for row in plot.rows
        if row.get("source") and (label := _borrowed(row, plot))
    )
    usual = "" if _is_foreign(plot) else plot.say("chart.source")
    credit = usual if plot.style.credit is None else plot.style.credit
    return ". ".join(filter(None, [credit, *dict.fromkeys(cited)]))


def _borrowed(row: Row, plot: Plot) -> str:
    """Return the name of what a row takes from its source: its whole figure, or a share in it."""
    if row.get("cited") is True:
        return plot.label("policy", row)
    is_divided = row.get("winnable_share") and row.get("winnable_only") is not False
    return column_in_words("winnable_share", plot.say) if is_divided else ""
