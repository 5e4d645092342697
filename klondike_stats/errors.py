"""The errors that users see. Each message names a cause and a remedy."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

# All controls but tab and line feed; separators and overrides of direction; halves of pairs.
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class KlondikeError(Exception):
    """A failure that is not the input's fault. The command line exits with 1."""


class InputError(KlondikeError, ValueError):
    """Bad input. The command line exits with 2."""


class PolicyError(KlondikeError):
    """A user's policy raised, or chose an illegal move."""


class DamagedResultsError(KlondikeError):
    """A stored chunk is missing or cannot be read."""


class KlondikeWarning(UserWarning):
    """Something that the user should know about results that are still right."""


def warn(message: str) -> None:
    warnings.warn(harmless(message), KlondikeWarning, stacklevel=2)


def unknown(kind: str, name: object, known: Iterable[str], where: str = "") -> InputError:
    """Return the error for a name that does not exist, with the nearest one that does."""
    choices = list(known)
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    remedy = f"Choose from: {', '.join(choices)}." if choices else "There are none; leave it out."
    return InputError(
        f"Unknown {kind} {shorten(name)}{f' in {where}' if where else ''}.{hint} {remedy}"
    )


def shorten(value: object, width: int = 60) -> str:
    """Return a value as it is quoted in a one-line message."""
    text = repr(value)
    return text if len(text) <= width else text[: width - 3] + "..."


def harmless(text: str) -> str:
    """Return text with its control characters spelled out, so that none can steer a terminal."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def is_one_line(text: str) -> bool:
    """Return whether text shows something and holds no control character, as a name must."""
    return bool(text.strip()) and harmless(text) == text and not {"\n", "\t"} & set(text)


def check_known(
    kind: str, names: Iterable[object], known: Collection[Any], where: str = ""
) -> None:
    """Refuse the first of these names that does not exist."""
    for name in names:
        if name not in list(known):
            raise unknown(kind, name, known, where)


@contextmanager
def located(place: object) -> Iterator[None]:
    """Say in any `InputError` where it arose, such as in which file or key."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
