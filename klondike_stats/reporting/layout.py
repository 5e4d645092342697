"""What a report is to show, and how."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from klondike_stats.charts import CHARTS, Style
from klondike_stats.errors import InputError, is_one_line, shorten, unknown
from klondike_stats.limits import confidence_level, real_number
from klondike_stats.reporting.sections import SECTIONS, USUAL_SECTIONS

Wording = str | Mapping[str, str]  # one text, or one for each language


@dataclass(frozen=True)
class Layout:
    """`charts` limits the charts, and `titles` replaces their findings. Both go by chart name."""

    title: Wording = ""
    sections: Sequence[str] = USUAL_SECTIONS
    charts: Sequence[str] = tuple(CHARTS)
    titles: Mapping[str, Wording] = field(default_factory=dict)
    size: str = "article"
    theme: str = "light"
    colors: Mapping[str, str] = field(default_factory=dict)
    bankroll: float = 500.0
    confidence: float = 0.95

    def __post_init__(self) -> None:
        for key, known in (("sections", SECTIONS), ("charts", CHARTS)):
            names = getattr(self, key)
            if not isinstance(names, list | tuple):
                raise InputError(f'`{key}` must be a list, as in ["{next(iter(known))}"].')
            for name in names:
                if not isinstance(name, str) or name not in known:
                    raise unknown(key[:-1], name, known, f"`{key}`")
        if not isinstance(self.titles, Mapping):
            raise InputError('`titles` must map charts to text, as in {win_rates = "Who wins"}.')
        for name in self.titles:
            if name.partition("-")[0] not in CHARTS:
                raise unknown("chart", name, CHARTS, "`titles`")
        for key, wording in {"title": self.title, **self.titles}.items():
            texts = wording.values() if isinstance(wording, Mapping) else [wording]
            if not all(isinstance(text, str) and len(text) <= 300 for text in texts):
                raise InputError(
                    f"`{key}` cannot be {shorten(wording)}. Give up to 300 characters in quotes."
                )
        self.style()
        real_number("`bankroll`", self.bankroll, 0, 1e9)
        confidence_level(self.confidence)

    def style(self, size: str | None = None) -> Style:
        return Style(size or self.size, self.theme, self.colors)


def worded(wording: Wording, code: str) -> str:
    """The text for a language, or else the first; on one line, without control characters."""
    text = (
        wording if isinstance(wording, str) else wording.get(code, next(iter(wording.values()), ""))
    )
    return "".join(letter if is_one_line(f"{letter}.") else " " for letter in text)
