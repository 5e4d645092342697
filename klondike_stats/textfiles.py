"""Reading the text files that users bring, however their editor saved them."""

import os
import re
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from klondike_stats.errors import InputError, shorten, warn
from klondike_stats.limits import MAX_FILE_BYTES
from klondike_stats.shell import quote

PathLike = str | os.PathLike[str]

_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("utf-32", "utf-32-le", "utf-32-be", "cp1251", "cp1252"),
]
_LINE_END = re.compile("\r{1,3}\n|[\r\x85\u2028\u2029]")  # converted twice, it is CR CR LF


def read_text(path: PathLike) -> str:
    """Return a file's text with plain line ends and no byte order marks."""
    import chardet  # here, since it would add a third to every start

    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. {_nearest_file(Path(path))}") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name a readable file.") from None
    except ValueError:
        raise InputError(f"{shorten(str(path))} cannot be a file's name. Check the path.") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MiB. Split it.")
    found = chardet.detect(data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)
    not_text = InputError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    try:
        text = data.decode(encoding := found["encoding"] or "utf-8")
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    if not text.isascii() and not encoding.lower().startswith("utf"):
        warn(f"{path} was read as {encoding}. If letters look wrong, save it as UTF-8.")
    # Files that were joined end to end have a mark in the middle, and DOS ended files with ^Z.
    return _LINE_END.sub("\n", text.replace("\ufeff", "").rstrip("\x1a"))


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path) + "\n"  # so that a fault in the last line has a line number too
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path} is nested too deeply. Use plain keys and lists.") from None
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = ", in " + shorten(text.split("\n")[int(place[1]) - 1]) if place else ""
        raise InputError(
            f"{path} is not valid TOML: {error}{line}. Write each `key = value` once, with text in "
            'straight "quotes" and paths with forward slashes.'
        ) from None


def _nearest_file(path: Path) -> str:
    try:
        nearest = get_close_matches(path.name, [other.name for other in path.parent.iterdir()], 1)
    except OSError:
        nearest = []
    return f"Did you mean '{path.with_name(nearest[0])}'?" if nearest else "Check the path."


def portable(path: PathLike) -> str:
    """Return a path for a command that is published, without the folders above the working one."""
    path = Path(path)
    if path.is_absolute():
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(path.name)
    text = path.as_posix()
    return quote(f"./{text}" if text.startswith("-") else text)


def picture_format(path: Path) -> str:
    """Return a picture's format, or refuse a path to which it could not be written."""
    if (format := path.suffix.lower()[1:]) not in ("svg", "png", "pdf"):
        raise InputError(f"Cannot draw into {path}. End its name with .svg, .png or .pdf.")
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"Cannot write {path}. Choose a file in a folder that exists.")
    return format
