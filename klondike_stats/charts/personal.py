"""The charts of a person's own play: one reviewed game, and a record among the bots."""

from collections.abc import Iterator
from dataclasses import replace

from klondike_stats.advice.review import mistakes
from klondike_stats.charts.canvas import Canvas
from klondike_stats.charts.edits import Edits
from klondike_stats.charts.lines import Lines
from klondike_stats.charts.plane import AROUND
from klondike_stats.charts.spec import ChartSpec
from klondike_stats.questions.answer import Answer, table_of
from klondike_stats.questions.claims import Claim
from klondike_stats.stats.intervals import Estimate
from klondike_stats.texts.labels import capitalized
from klondike_stats.texts.language import Language
from klondike_stats.texts.sentences import way_in_words

_MOST_WAYS = 2  # of playing, that a record shows as bars


def record_chart(spec: ChartSpec, answer: Answer, say: Language) -> tuple[ChartSpec, Answer]:
    """Return a person's record among the bots: as bars, or for many ways of playing as a grid."""
    rows, own = answer.rows, {}
    in_dollars = all(row.get("goal") == "dollars" for row in rows)
    measure, kind = ("vegas_ev", "money") if in_dollars else ("win_rate", "rate")
    is_grid = len({(row["rules"], way_in_words(row, say)) for row in rows}) > _MOST_WAYS
    for row in rows:
        rules, way = say.rules(row["rules"]), way_in_words(row, say)
        you = say("chart.your_record.you", wins=row["your_wins"], games=row["games"])
        yours = Estimate.of(row, "your_rate")
        if in_dollars:
            you = say("chart.your_record.you_net", games=row["games"])
            yours = Estimate(row["your_net"], None, None)
        row["record"] = f"{rules}. {you} = {say.estimate(yours, kind)}"
        row["way"] = capitalized(way) if is_grid else f"{rules}: {way}"
        figure = yours.named(measure) | {f"{measure}_upper": yours.value}
        label = say("explorer.you") if is_grid else you
        own[rules, way] = row | figure | {"policy": label, "is_you": True}
    if is_grid:
        own_edits = Edits(highlight=say("explorer.you"))
        spec = replace(spec, mark="heat", by=["record", "policy", "way"], own=own_edits)
    else:
        spec = replace(spec, mark="bars", by=["way", "policy"], stands_out="is_you")
    rows += own.values()
    table = table_of(rows).drop("retries")
    return replace(spec, measure=measure), replace(answer, table=table, axes=())


def review_chart(spec: ChartSpec, answer: Answer, say: Language) -> ChartSpec:
    """Return the chart of a reviewed game, whose title names its costliest mistake."""
    keys = (("fatal" if row["fatal"] else "costliest", row) for row in mistakes(answer.rows))
    findings = [Claim(chart_title=say(f"chart.review_odds.{key}", **row)) for key, row in keys]
    measure = "odds" if answer.goal.name == "wins" else answer.goal.measure
    return replace(spec, by=["number"], measure=measure, findings=findings[:1])


class Review(Lines):
    """The odds after each move of a game, with its mistakes and the stretch in which it is lost."""

    def keys(self) -> Iterator[str]:
        if mistakes(self.rows):
            yield self.say("chart.review_odds.marks")
        verdicts = {row["verdict"] for row in self.rows} & {"undecided", "unwinnable"}
        yield from (self.say(f"chart.review_odds.{verdict}") for verdict in sorted(verdicts))

    def reach(self) -> list[float]:
        return super().reach() + [self.value(row) + row["odds_lost"] for row in mistakes(self.rows)]

    def draw(self, canvas: Canvas) -> None:
        plane, ax, red = self.draw_lines(canvas), canvas.ax, self.theme.loss
        shaded = {"facecolor": self.theme.grid, "linewidth": 0}
        for verdict, look in (("undecided", canvas.hatching), ("unwinnable", shaded)):
            if numbers := [row["number"] for row in self.rows if row["verdict"] == verdict]:
                ax.axvspan(max(1, numbers[0] - 1), numbers[-1], zorder=0, **look)
        for row in mistakes(self.rows):
            at, value = self.point(row)
            top = at, value + row["odds_lost"]
            ax.vlines(at, value, top[1], red, linewidth=canvas.em / 6, zorder=4)
            canvas.dot((at, value), red, 0.55)
            text = self.say("chart.review_odds.move", number=at)
            plane.label(text, top, AROUND, **canvas.look_of(red))
