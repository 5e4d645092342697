"""Telling our files from the user's. One is ours only if we wrote it and it is unchanged since.

Each folder that we write into has a ledger, with a line for each file: the SHA-256 of its bytes,
what it was written for, and its name. A file without its line belongs to the user.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from klondike_stats.atomic import replace_file
from klondike_stats.errors import InputError

LEDGER = ".klondike-stats.files"


@dataclass(frozen=True)
class OwnFiles:
    """The files of a folder that were written for one purpose, and may be replaced for it."""

    folder: Path
    purpose: str

    def is_free(self, name: str) -> bool:
        """Return whether writing a file of this name would lose nothing."""
        path = self.folder / name
        if not path.is_file():
            return not path.exists()
        return name in self.names() and self._line(name, path.read_bytes()) in self._lines()

    def check(self, names: Iterable[str], remedy: str) -> None:
        """Raise `InputError` for the first of these names that is not free."""
        for name in names:
            if not self.is_free(name):
                raise InputError(
                    f"{self.folder / name} was not written by klondike-stats for {self.purpose}, "
                    f"or has been changed since, and would be overwritten. Move it, or {remedy}."
                )

    def free_name(self, usual: str) -> str:
        """Return the first of `name.ext`, `name-2.ext` and so on that is free."""
        return next(filter(self.is_free, numbered(usual)))

    def names(self) -> list[str]:
        """Return the names that the ledger lists, whatever has become of the files."""
        return [self._name_in(line) for line in self._lines() if self._name_in(line)]

    def note(self, files: Mapping[str, bytes]) -> None:
        """Add files to the ledger. Lines are only appended, so two commands may do so at once."""
        lines = {self._line(name, data) for name, data in files.items()} - self._lines()
        with (self.folder / LEDGER).open("ab") as ledger:
            ledger.write(b"".join(sorted(lines)))

    def write(self, files: Mapping[str, bytes]) -> None:
        """Write files whose names are free. The ledger comes first, so a crash orphans none."""
        self.note(files)
        for name, data in files.items():
            replace_file(self.folder / name, data)

    def keep_only(self, files: Mapping[str, bytes]) -> None:
        """Delete our files that are not among these, and take their lines out of the ledger."""
        for name in set(self.names()) - files.keys():
            path = self.folder / name
            if path.resolve().is_relative_to(self.folder.resolve()) and self.is_free(name):
                path.unlink(missing_ok=True)
        lines = {line for line in self._lines() if not self._name_in(line)}
        lines |= {self._line(name, data) for name, data in files.items()}
        in_order = sorted(lines, key=lambda line: line.split(b"\t")[::-1])
        replace_file(self.folder / LEDGER, b"".join(in_order))

    def _line(self, name: str, data: bytes) -> bytes:
        return os.fsencode(f"{hashlib.sha256(data).hexdigest()}\t{self.purpose}\t{name}\n")

    def _name_in(self, line: bytes) -> str:
        """Return the name in a line, or nothing if the line is for another purpose."""
        return os.fsdecode(line).partition(f"\t{self.purpose}\t")[2].removesuffix("\n")

    def _lines(self) -> set[bytes]:
        ledger = self.folder / LEDGER
        return set(ledger.read_bytes().splitlines(keepends=True)) if ledger.is_file() else set()


def numbered(usual: str) -> Iterator[str]:
    """Yield a name, and then the same with -2, -3 and so on before its ending."""
    yield usual
    for number in count(2):
        yield f"{Path(usual).stem}-{number}{Path(usual).suffix}"


def check_not_read(picture: Path | None, read: Iterable[str | os.PathLike[str] | None]) -> None:
    """Raise `InputError` if the picture would overwrite a file that the same command reads."""
    for path in filter(None, read):
        if picture and picture.exists() and Path(path).exists() and picture.samefile(path):
            raise InputError(f"This command reads {picture}. Give the picture another name.")
