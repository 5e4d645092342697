"""Printing results for people: sentences, tables and answers."""

import textwrap
from collections.abc import Iterable, Sequence

from klondike_stats.errors import harmless
from klondike_stats.game.deal import Deal
from klondike_stats.game.ranges import SETTINGS
from klondike_stats.game.rules import Rules
from klondike_stats.questions.answer import Answer
from klondike_stats.questions.facts import GROUPINGS, REACHED
from klondike_stats.questions.measures import KINDS
from klondike_stats.reports.blocks import table_of_figures
from klondike_stats.stats.intervals import Row
from klondike_stats.texts.labels import (
    column_in_words,
    condition_in_words,
    moments_in_words,
    value_in_words,
)
from klondike_stats.texts.language import language

_WIDTH, _WIDEST_GRID = 100, 6  # letters, and columns
_MOST_LISTS = 10  # whose rules are counted on the screen; JSON has them all


def print_table(rows: Iterable[Row], /, *columns: str, **kinds: str) -> None:
    """Print these columns, and then those whose kind is given. Rules and players are as typed."""
    say = language("en")

    def label(row: Row, name: str) -> str:
        value = row.get(name)
        return value if isinstance(value, str) else value_in_words(name, value, say)

    header, cells, text_columns = table_of_figures(rows, [*columns, *kinds], say, label, **kinds)
    lines = [[harmless(cell).replace("\xa0", " ") for cell in line] for line in (header, *cells)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = [
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(line, widths, strict=True))
        ]
        print("  ".join(padded).rstrip())


def telling(rows: Sequence[Row], first: str, *others: str) -> list[str]:
    """Return the first column, and those of the others that are not all zero or empty."""
    return [first, *(n for n in others if any(r.get(n) or r.get(f"{n}_upper") for r in rows))]


def print_text(text: str) -> None:
    print(textwrap.fill(harmless(text), _WIDTH, break_on_hyphens=False).replace("\xa0", " "))


def print_message(key: str, **values: object) -> None:
    print_text(language("en")(key, **values))


def deal_name(row: Row) -> str:
    name = Deal((), (), row["deal"], row.get("id")).name
    return name.replace("Deal", "Position", 1) if "waste" in row or "start" in row else name


def print_answer(answer: Answer, *figures: str, grids: bool = True, **kinds: str) -> None:
    """Print a row for each case, and a grid if two settings vary."""
    answer = answer.for_readers()
    settings = [name for name in answer.axes if name in SETTINGS]
    usual = {name: getattr(Rules(), name) for name in settings}  # which have columns of their own
    rows = [row | {"rules": Rules.parse(row["rules"], **usual).label} for row in answer.rows]
    first, rule_sets = rows[0], dict.fromkeys(row["rules"] for row in rows)
    heading = " and ".join(rule_sets)
    if settings:
        flags = " and ".join(f"--{name}" for name in settings).replace("_", "-")
        heading = f"Each {flags} on top of {heading}"
    sample = {"deals": first.get("all_deals", first["deals"]), "seed": first["seed"]}
    print_message("terminal.sample", rules=heading, confidence=answer.confidence, **sample)
    if first.get("where"):
        print_text(condition_in_words(first["where"], language("en")) + ".")
    for sentence in moments_in_words(answer.table, language("en")):
        print_text(sentence)
    naming = ["rules"] if len(rule_sets) > 1 else []
    naming += ["policy"] if "policy" in first else []
    axes = [name for name in answer.axes if name in (*SETTINGS, *GROUPINGS)]
    counts = ["share", "deals"] if "all_deals" in first else []
    if doubtful := counts and any(row["undecided"] for row in rows):
        counts.append("undecided")
    print_table(rows, *naming, *axes, *counts, *telling(rows, *figures), **kinds)
    if doubtful:
        print_message("terminal.bracket")
    if grids and len(axes) == 2 and REACHED not in axes:
        _print_grids(rows, axes, answer.measure, naming)


def print_rule_use(answer: Answer) -> None:
    """Print what each rule did, of the lists that a user wrote."""
    listed = {
        (row["rules"], row["policy"]): row["rule_use"]
        for row in answer.rows
        if row.get("rule_use") and not answer.player(row["policy"]).is_ours
    }
    for (rules, policy), uses in listed.items() if len(listed) <= _MOST_LISTS else ():
        print()
        who = f"{policy} in {rules}" if len({each for each, _ in listed}) > 1 else policy
        print_message("terminal.rule_use", policy=who, deals=uses[0]["deals"])
        print_table(uses, "rule", "says", "decided")


def _print_grids(rows: list[Row], axes: list[str], measure: str, naming: list[str]) -> None:
    say, grids = language("en"), dict[str, dict[object, Row]]()
    values = {
        name: sorted({row[name] for row in rows}, key=lambda v: (v is None, v)) for name in axes
    }
    down, across = axes
    if len(values[across]) > max(_WIDEST_GRID, len(values[down])):
        down, across = across, down
    name = column_in_words(across, say)
    heads = {value: f"{name}: {value_in_words(across, value, say)}" for value in values[across]}
    for row in sorted(rows, key=lambda row: values[down].index(row[down])):
        title = ", ".join(
            [*(row[name] for name in reversed(naming)), column_in_words(measure, say)]
        )
        line = grids.setdefault(title, {}).setdefault(row[down], {down: row[down]})
        line |= {heads[row[across]] + end: row.get(measure + end) for end in ("", "_upper", "_ci")}
    for title, grid in grids.items():
        print()
        print_text(title)
        print_table(grid.values(), down, **dict.fromkeys(heads.values(), KINDS[measure]))
