"""Quoting for the commands that we print, which must paste into sh, cmd and PowerShell alike.

Double quotes are all that the three share, and each still acts on a few characters between them.
Those are spelled as `<U+0024>`, which no shell touches and our command line reads back.
"""

import re

from klondike_stats.errors import CONTROLS

_PLAIN = re.compile(r"[\w./][\w./:=+-]*|--\w[\w-]*|-\d+")
_SPECIAL = re.compile(
    r'[$`!"“”„\t\n]'  # PowerShell takes curly quotes for straight ones
    r"|%(?=[^ ])"  # the start of a variable in cmd
    r"|\\(?=\\|\Z)"  # sh would halve a pair, and the last would take the closing quote
    rf"|<(?=U\+)|{CONTROLS.pattern}"
)
_ESCAPED = re.compile(r"<U\+(?!0000)([0-9A-F]{4})>")


def quote(word: object) -> str:
    """Return one argument of `klondike-stats`, quoted so that it pastes into any terminal."""
    text = str(word)
    if _PLAIN.fullmatch(text):
        return text
    return '"' + _SPECIAL.sub(lambda found: f"<U+{ord(found[0]):04X}>", text) + '"'


def unescape(argument: str) -> str:
    """Undo `quote`: return an argument with each `<U+XXXX>` turned back into its character."""
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), argument)
