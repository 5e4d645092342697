"""A results folder's format: the manifest, which lists runs and chunks, and the tables' columns.

Every number in a table is 64 bits wide and signed, so no sum wraps.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import polars as pl

from klondike_stats.errors import InputError, shorten
from klondike_stats.game.rules import Rules
from klondike_stats.legacy import cut_off_schema, stored_rules
from klondike_stats.runs.spec import RunSpec

FORMAT = 2  # whose games have the column `retries`
MANIFEST = "manifest.json"
_PROGRAM = "klondike-stats"

Count = Annotated[int, msgspec.Meta(ge=0)]


class Chunk(NamedTuple):
    """The deals from `start` up to `stop`, and the CRC-32 of their file."""

    start: Count
    stop: Count
    checksum: int


@dataclass
class Run:
    kind: str
    spec: RunSpec
    command: str
    deals: int  # the most that were asked for
    chunks: list[Chunk] = field(default_factory=list)
    seconds: float = 0.0  # the work so far, on one core

    def gaps(self, start: int, stop: int) -> list[tuple[int, int]]:
        """Return the ranges of these deals that no chunk holds."""
        gaps = []
        for chunk in [*sorted(self.chunks), Chunk(stop, stop, 0)]:
            if start < min(chunk.start, stop):
                gaps.append((start, min(chunk.start, stop)))
            start = max(start, chunk.stop)
        return gaps

    def complete(self) -> int:
        """Count the deals from 0 that are all there. Later chunks hold only the quick games."""
        gaps = self.gaps(0, self.deals)
        return gaps[0][0] if gaps else self.deals

    def seconds_for(self, deals: int) -> float:
        return self.seconds * deals / max(1, sum(stop - start for start, stop, _ in self.chunks))

    def chunks_of(self, start: int, stop: int) -> list[Chunk]:
        return sorted(chunk for chunk in self.chunks if chunk.start < stop and start < chunk.stop)


class _Header(msgspec.Struct):
    program: Literal["klondike-stats"]
    format: Annotated[int, msgspec.Meta(ge=1)]


class _Entry(msgspec.Struct):
    kind: Literal["games", "solved", "short", "recycling"]
    spec: dict[str, Any]
    command: str
    deals: Count
    seconds: Annotated[float, msgspec.Meta(ge=0)]
    chunks: list[Chunk]
    rules: dict[str, Any] | None = None


class _Manifest(_Header):
    runs: dict[str, _Entry]


def read_manifest(folder: Path) -> dict[str, Run] | None:
    """Return the folder's runs, or None if it has no manifest."""
    path = folder / MANIFEST
    try:
        data = path.read_bytes()
        if (format := msgspec.json.decode(data, type=_Header).format) <= FORMAT:
            entries = msgspec.json.decode(data, type=_Manifest).runs
            return {name: _run(name, entry) for name, entry in entries.items()}
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Use another folder.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged or is not a klondike-stats manifest ({error}), and was left as it "
            "is. Restore it, or choose another folder with --out."
        ) from None
    raise InputError(
        f"{folder} has format {format}, which is newer than this version's {FORMAT}, and was left "
        "as it is. Upgrade klondike-stats, or use another folder."
    )


def format_of(folder: Path) -> int:
    """Return the format of a manifest that has been read, or of the one to be written."""
    path = folder / MANIFEST
    return msgspec.json.decode(path.read_bytes(), type=_Header).format if path.exists() else FORMAT


def manifest_bytes(runs: dict[str, Run], format: int) -> bytes:
    entries = {
        run.spec.id: {
            "kind": run.kind,
            "spec": run.spec.fields,
            "rules": vars(run.spec.rules),
            "command": run.command,
            "deals": run.deals,
            "seconds": round(run.seconds, 3),
            "chunks": sorted(run.chunks),
        }
        for run in runs.values()
    }
    return msgspec.json.encode({"program": _PROGRAM, "format": format, "runs": entries}) + b"\n"


def _run(name: str, entry: _Entry) -> Run:
    """Return a checked run. Its id is a hash of its spec, and so is safe as a part of a path."""
    label = entry.spec.get("rules", "")
    spec = RunSpec(Rules(), entry.spec)
    if name != spec.id or spec.is_solver != (entry.kind in ("solved", "short")):
        raise ValueError(f"run {shorten(name, 20)} does not match its spec")
    spec = replace(spec, rules=stored_rules(label, entry.rules))
    ends = [end for start, stop, _ in sorted(entry.chunks) for end in (start, stop - 1, stop)]
    if spec.rules != Rules.parse(label) or ends != sorted(ends):
        raise ValueError(f"the rules or chunks of run {name} were altered")
    return Run(entry.kind, spec, entry.command, entry.deals, entry.chunks, entry.seconds)


GAMES = pl.Schema(
    {
        "run": pl.String(),
        "rules": pl.String(),
        "policy": pl.String(),
        "seed": pl.Int64(),
        "deal": pl.Int64(),
        "won": pl.Boolean(),
        "end": pl.String(),
        "cards": pl.Int64(),
        "vegas": pl.Float64(),
        "score": pl.Int64(),
        "moves": pl.Int64(),
        "recycles": pl.Int64(),
        "idle_recycles": pl.Int64(),
        "face_down": pl.Int64(),
        "retries": pl.Int64(),
    }
)

SOLVED = pl.Schema(
    {
        "run": pl.String(),
        "rules": pl.String(),
        "goal": pl.String(),
        "seed": pl.Int64(),
        "deal": pl.Int64(),
        "verdict": pl.String(),
        "cards": pl.Int64(),
        "cards_upper": pl.Int64(),
        "nodes": pl.Int64(),
        "budget": pl.Int64(),
        "line": pl.List(pl.String),
    }
)

SHORT = pl.Schema({**SOLVED, "shortest": pl.Boolean()})  # of the goal `short`


SCHEMAS = {"games": GAMES, "solved": SOLVED, "short": SHORT, "recycling": cut_off_schema(GAMES)}
