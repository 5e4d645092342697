"""The command `simulate`."""

import klondike_stats as ks
from klondike_stats.cli.options import (
    ChartOptions,
    KindOptions,
    Repeated,
    RuleOptions,
    SampleOptions,
)
from klondike_stats.cli.rows import print_rows


def simulate(
    *,
    policy: Repeated = None,
    deals: int | None = None,
    precision: str | None = None,
    rule_options: RuleOptions,
    kinds: KindOptions,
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
    from klondike_stats.cli.output import print_answer, print_rule_use, print_table
    from klondike_stats.questions.answer import Answer

    if facts:
        listed = ks.list_facts("deals")
        return print_rows(listed) if json else print_table(listed, "fact", "meaning")
    look.check()
    table = ks.simulate(
        rule_options.several(),
        policy or "classic",
        deals,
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
        figures = ["win_rate", "vegas_ev", "mean_score", "mean_recycles"]
        figures += ["mean_retries"] if table["mean_retries"].max() else []
        print_answer(Answer.of(table), *figures, "capped")
        print_rule_use(table.rows(named=True))
    look.draw(table)
