"""The command `simulate`."""

from dataclasses import replace
from typing import Any

import klondike_stats as ks
from klondike_stats.cli.options import (
    ChartOptions,
    KindOptions,
    Repeated,
    RuleOptions,
    SampleOptions,
)
from klondike_stats.cli.rows import print_rows
from klondike_stats.game.rules import goal_of


def simulate(
    *,
    policy: Repeated = None,
    deals: int | None = None,
    precision: str | None = None,
    rule_options: RuleOptions,
    kinds: KindOptions,
    when: str | None = None,
    facts: bool = False,
    look: ChartOptions,
    policy_seed: int = 0,
    resume: bool = False,
    sample: SampleOptions,
    json: bool = False,
) -> None:
    """Play deals, store the games and print their summary.

    Without options, `classic` plays 100,000 deals of draw3. Stored games are not played again,
    except those of a Python function. A rule flag takes a range or a list: --passes 1..3,unlimited.
    """
    from klondike_stats.cli.output import print_table

    if facts:
        listed = ks.list_facts("positions" if when else "deals")
        return print_rows(listed) if json else print_table(listed, "fact", "meaning")
    look.check()
    table = ks.simulate(
        rule_options.several(),
        policy or "classic",
        deals,
        when=when,
        policy_seed=policy_seed,
        precision=precision,
        summary=True,
        resume=resume,
        **vars(sample),
        **vars(kinds),
    )
    if json:
        print_rows(table.rows(named=True))
    else:
        _print_summary(table)
    look.draw(table)


def _print_summary(table: Any) -> None:
    """Print dollars for Vegas games, and points for the others."""
    from klondike_stats.cli.output import print_answer, print_rule_use
    from klondike_stats.questions.answer import Answer, table_of

    answer = Answer.of(table)
    unscored = {"dollars": ("mean_score", "mean_recycles"), "wins": ("vegas_ev",)}
    rows = (
        {key: row[key] for key in row if not key.startswith(unscored[goal_of(row["rules"]).name])}
        for row in answer.rows
    )
    figures = ["win_rate", "vegas_ev", "profit_chance", "fair_price", "mean_score"]
    figures += [] if "share" in table.columns else ["mean_recycles"]  # kinds of deal need the room
    print_answer(replace(answer, table=table_of(rows)), *figures, "mean_retries", "capped")
    print_rule_use(answer)
