"""What the solver's verdicts prove, as brackets that leave every undecided deal open."""

import math

import polars as pl

from klondike_stats.game.ranges import varying_settings
from klondike_stats.game.rules import Rules
from klondike_stats.limits import confidence_level
from klondike_stats.questions.answer import Answer, table_of
from klondike_stats.questions.measures import Frame
from klondike_stats.runs.samples import Sample
from klondike_stats.stats.intervals import Row, mean_of, spanning, wilson

FREEING = {"take_backs", "spaces", "runs", "passes"}  # settings that only add or forbid moves
_GROUPS = ("verdict", "cards", "cards_upper")


def winnability(solved: Frame, confidence: float = 0.95) -> pl.DataFrame:
    """Return one row for each run in a table of solved deals.

    Args:
        solved: What `solve` returns, or `load(folder, "solved")`.
        confidence: The level of the intervals.

    Returns:
        `run`, `rules`, `goal`, `seed`, the rule settings that vary, `deals`, `winnable`,
        `unwinnable` and `undecided`. `share` counts the proved wins, `share_upper` adds the
        undecided deals, and `share_ci` spans both.
        For the goal `cards`, also `cut_off`, `ceiling`, `ceiling_upper` and `ceiling_ci`.

    Example:
        >>> ks.winnability(ks.solve("draw1", 10))["undecided"].to_list()
        [0]
    """
    confidence, rows = confidence_level(confidence), solved.lazy()
    if "cards" not in rows.collect_schema():  # `solve` gives them only for the goal `cards`
        rows = rows.with_columns(cards=None, cards_upper=None)
    names = "run", "rules", "goal", "seed"
    counted = rows.group_by(*names, *_GROUPS, maintain_order=True).len().collect(engine="streaming")
    settings, found = (
        varying_settings(map(Rules.parse, counted["rules"].unique(maintain_order=True))),
        [],
    )
    for groups in counted.partition_by(names, maintain_order=True):
        run = groups.select(names).row(0, named=True)
        rules = Rules.parse(run["rules"])
        run |= {name: getattr(rules, name) for name in settings}
        found.append(run | _bracket(groups, rules, confidence))
    return Answer(table_of(found), settings, confidence=confidence, kind="winnability").to_frame()


def bracket_of(solved: Sample, confidence: float) -> Row:
    """Return the share that can be won and, for the goal `cards`, the ceiling on Vegas."""
    groups = solved.rows().group_by(_GROUPS).len().collect(engine="streaming")
    return {"goal": solved.spec.goal} | _bracket(groups, solved.rules, confidence)


def gain_of(a: Sample, b: Sample, confidence: float) -> Row:
    """Return how many more deals can be won under `a` than under `b`, of which one is the freer.

    The freer rules win every deal that the others do, so a single deal proves a gain.
    """
    sign = 1 if _freedom(a.rules) > _freedom(b.rules) else -1
    freer, stricter = (side.rows().select("deal", "verdict") for side in (a, b)[::sign])
    verdict, other = pl.col("verdict"), pl.col("verdict_right")
    counts = freer.join(stricter, "deal").select(
        pl.len(),
        sure=((verdict == "winnable") & (other == "unwinnable")).sum(),
        possible=((verdict != "unwinnable") & (other != "winnable")).sum(),
    )
    deals, sure, possible = counts.collect(engine="streaming").row(0)
    gains = [wilson(count, deals, confidence).scaled(sign) for count in (sure, possible)]
    row = {"deals": deals, "goal": "wins", "only_a" if sign > 0 else "only_b": sure}
    row |= {"undecided": possible - sure, "established": sure > 0}
    row["verdict"] = "open" if not sure else "better" if sign > 0 else "worse"
    return row | spanning([gain.named("win_rate_diff") for gain in gains])


def _freedom(rules: Rules) -> tuple[float, ...]:
    """Return a key by which, of rule sets that differ in one of `FREEING`, the freer is greater."""
    return rules.take_backs, rules.spaces == "any", rules.runs == "part", rules.passes or math.inf


def _bracket(groups: pl.DataFrame, rules: Rules, confidence: float) -> Row:
    """Return a row in which `share` counts undecided deals as lost, and `share_upper` as won."""
    counts = groups["len"].cast(pl.Int64)
    verdicts = ("winnable", "unwinnable", "undecided")
    row: Row = {name: int(counts.filter(groups["verdict"] == name).sum()) for name in verdicts}
    deals = sum(row.values())
    wins = row["winnable"], deals - row["unwinnable"]
    row = {"deals": deals, **row}
    row |= spanning([wilson(each, deals, confidence).named("share") for each in wins])
    if groups["cards"].null_count():
        return row

    def net(cards: pl.Series) -> Row:
        total, squares = ((cards**power).dot(counts) or 0 for power in (1, 2))
        mean = mean_of(deals, total, squares, confidence, (0, rules.cards_to_win))
        return mean.scaled(rules.card_price, -rules.stake).named("ceiling")

    row["cut_off"] = int(counts.filter(groups["cards"] < groups["cards_upper"]).sum())
    return row | spanning([net(groups["cards"]), net(groups["cards_upper"])])
