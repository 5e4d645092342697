"""A question is data: which samples, on which kinds of deal, against what, and what to measure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Self

from msgspec import Meta

from klondike_stats.errors import InputError
from klondike_stats.game.ranges import SETTINGS, varying_settings
from klondike_stats.questions.answer import NAMING, is_reserved
from klondike_stats.questions.facts import FACTS, REACHED, WINNABLE, check_has_moment, facts_in
from klondike_stats.questions.tables import TABLES
from klondike_stats.runs.samples import Samples
from klondike_stats.runs.spec import RunSpec
from klondike_stats.stats.intervals import Row

_Line = Annotated[str, Meta(max_length=300)]
_Paragraph = Annotated[str, Meta(max_length=2000)]
# A user's words are one text, or one for each language.
Wording = str | dict[str, str]
Title = Annotated[_Line | dict[str, _Line], "Give up to 300 characters in quotes."]
Prose = Annotated[_Paragraph | dict[str, _Paragraph], "Give up to 2,000 characters in quotes."]


@dataclass(frozen=True)
class Case:
    """What one row of an answer is about, or with `by` one group of rows."""

    run: str
    deals: int | None = None  # by default all that its sample has
    where: str = ""  # a checked condition
    by: Sequence[str] = ()
    against: str | None = None  # the run that it is set against, on the same deals
    goal: str = "auto"  # what is tested then
    name: Wording = ""
    text: Wording = ""  # a paragraph about it
    labels: Row = field(default_factory=dict)  # further columns that name its rows
    when: str = ""  # a checked condition, which picks the moment that `where` and `by` are about

    def __post_init__(self) -> None:
        check_has_moment(self.when, [*facts_in(self.where), *self.by])

    @property
    def groups(self) -> tuple[str, ...]:
        """The facts that tell its rows apart."""
        return tuple(dict.fromkeys([*self.by, REACHED] if self.when else self.by))


def distinct(cases: Iterable[Case]) -> list[Case]:
    """Return each case once, in order. Cases hold dicts, so a set cannot do that."""
    return list({repr(case): case for case in cases}.values())


@dataclass(frozen=True)
class Question:
    """How each case does. All the cases that are set against another are tested as one family."""

    cases: Sequence[Case] = ()
    varies: Sequence[str] = ()  # the settings and parameters that get columns
    measures: Sequence[str] = ("win_rate",)
    table: str = ""  # one of `TABLES`, in place of a row for each case
    ceiling: int = 0  # add the share of so many deals that can be won with every card known
    published: bool = False  # take the share that can be won from a paper, and solve nothing
    same_deals: bool = False  # a deal is of a kind only if it is so under every case's rules
    best: bool = False  # keep only each rule set's best player
    ranked: bool = False  # sort each group of deals by the first measure, best first
    cited: Sequence[Row] = ()  # other people's figures, to stand beside ours for the same rules

    def __post_init__(self) -> None:
        for name in (name for case in self.cases for name in case.by if name in self.varies):
            raise InputError(
                f"`{name}` is both a rule and a fact here. Ask for one rule at a time."
            )
        is_plain = all(
            case.where in ("", WINNABLE) and not (case.groups or case.against)
            for case in self.cases
        )
        if self.published and not (is_plain and [*self.measures] == ["win_rate"]):
            raise InputError(
                'A `published` share gives only measure = "win_rate", with no `by`, `when` or '
                "`against`, and no `where` but `winnable`. For any other question, leave out "
                "`published`, and the solver answers it."
            )

    @classmethod
    def about(cls, cases: Sequence[Case], samples: Samples, **more: Any) -> Self:
        """Return the question that has a column for whatever varies among its runs."""
        specs = [samples[case.run].spec for case in cases]
        settings = varying_settings(spec.rules for spec in specs)
        return cls(cases, settings + varying_parameters(specs), **more)

    @cached_property
    def axes(self) -> list[str]:
        """The columns that tell its rows apart, besides rules and players."""
        axes = list(self.varies)
        axes += ["case"] if any(case.name for case in self.cases) else []
        axes += ["where"] if any(case.where for case in self.cases) else []
        axes += ["when"] if any(case.when for case in self.cases) else []
        axes += dict.fromkeys(fact for case in self.cases for fact in case.groups)
        return [*axes, TABLES[self.table].axis] if self.table else axes

    @cached_property
    def sorts_deals(self) -> bool:
        return not self.published and any(case.where or case.groups for case in self.cases)

    def naming(self, case: Case, samples: Samples) -> Row:
        """Return the columns that name a case's rows."""
        sample = samples[case.run]
        values: Row = {column_of(name): value for name, value in sample.spec.parameters.items()}
        values |= vars(sample.rules) | {
            "case": in_english(case.name) or None,
            "where": case.where or None,
            "when": case.when or None,
        }
        row = sample.naming | {
            name: values.get(name) for name in self.axes if name not in case.groups
        }
        if case.against:
            for side, names in (("a", sample.naming), ("b", samples[case.against].naming)):
                row |= {side: names["policy"]} | {f"{n}_{side}": names[n] for n in NAMING[:3]}
        return row | case.labels


def in_english(wording: Wording) -> str:
    """Return the English of a wording, or else its first language."""
    if isinstance(wording, str):
        return wording
    return wording.get("en", next(iter(wording.values()), ""))


def in_language(wording: Wording, code: str) -> Wording:
    """Return a wording that says which language it is in, if that is known."""
    return {code: wording} if code and isinstance(wording, str) else wording


def varying_parameters(specs: Sequence[RunSpec]) -> list[str]:
    """Return the columns of the numbers in which two players differ that are otherwise alike."""
    lines = defaultdict(set)
    for spec in specs:
        for name, value in spec.parameters.items():
            lines[name, spec.apart_from(name)].add(value)
    return sorted({column_of(name) for (name, _), values in lines.items() if len(values) > 1})


def column_of(parameter: str) -> str:
    """Return a parameter's column, which must not pass for one of ours."""
    is_taken = is_reserved(parameter) or parameter in (*NAMING, *SETTINGS, *FACTS)
    return f"{parameter}_value" if is_taken else parameter
