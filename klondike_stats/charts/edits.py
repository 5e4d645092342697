"""What an editor changes of a chart, in a question, in a style file or with flags."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

from msgspec import Meta

from klondike_stats.charts.fonts import check_line
from klondike_stats.errors import warn
from klondike_stats.limits import as_list, typed
from klondike_stats.questions.question import Prose, Title, in_language
from klondike_stats.texts.language import plain

_TEXTS = ("title", "subtitle", "note")
_Name = Annotated[str, Meta(pattern=r"\S", max_length=300)]
Names = Annotated[
    _Name | Annotated[Sequence[_Name], Meta(max_length=100)],
    'Give up to 100 names of up to 300 letters, as in ["expert"].',
]
Titles = Annotated[Mapping[str, Title], 'Give up to 300 characters each: {classic = "Casual"}.']
Decimals = Annotated[Annotated[int, Meta(ge=0, le=4)] | None, "Give a whole number from 0 to 4."]
_Prose = Annotated[Prose | None, "Give up to 2,000 characters in quotes."]


@dataclass(frozen=True)
class Edits:
    """A text that is `None` stays the chart's own, and one that is empty is left out."""

    title: Annotated[Title | None, "Give up to 300 characters in quotes."] = None
    subtitle: _Prose = None
    note: _Prose = None
    highlight: Names = ()
    hide: Names = ()
    names: Titles = field(default_factory=dict)
    decimals: Decimals = None

    def __post_init__(self) -> None:
        vars(self).update(typed(Edits, vars(self)))
        vars(self).update(highlight=tuple(as_list(self.highlight)), hide=tuple(as_list(self.hide)))

    @classmethod
    def of(cls, **given: Any) -> Self:
        """Return the edits in a function's arguments, or refuse a text that cannot be drawn."""
        edits = cls(**typed(cls, {key: value for key, value in given.items() if value is not None}))
        for key in (key for key in _TEXTS if given.get(key)):
            check_line(f"The {key}", given[key])
        return edits

    def in_language(self, code: str) -> Self:
        """Return the edits with a language for the title, subtitle and note that name none."""
        texts: dict[str, Any] = {key: in_language(getattr(self, key), code) for key in _TEXTS}
        return replace(self, **texts)

    def __or__(self, later: "Edits") -> "Edits":
        """Return both. Names and hidden rows add up, and otherwise the later edit counts."""
        given = {key: value for key, value in vars(later).items() if value not in (None, ())}
        given |= {"hide": (*self.hide, *later.hide), "names": {**self.names, **later.names}}
        return replace(self, **given)

    def warn_of_unmet(self, met: Container[str], place: str = "") -> None:
        """Warn of each name that fits no row. `met` has those that do, as `plain` gives them."""
        for flag, names in (
            ("highlight", self.highlight),
            ("hide", self.hide),
            ("name", self.names),
        ):
            for name in (name for name in names if plain(name) not in met):
                warn(
                    f"{f'In {place}, ' if place else '--'}{flag} {name} has no effect: no chart "
                    "shows such a row. Give its label, or its name in the program."
                    + (" Commas join names that one row must all have." if "," in name else "")
                )
