"""The results folder: one Parquet file for each chunk of each run, and the manifest.

A chunk is renamed into place first and listed in the manifest afterwards. After a crash between
the two it has no checksum to vouch for it, so it is never read, and its deals are played again.
"""

import io
import re
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

import polars as pl

from klondike_stats.atomic import locked, write_whole
from klondike_stats.errors import DamagedResultsError, InputError, KlondikeError, warn
from klondike_stats.legacy import games_in_format_1, upgraded_games
from klondike_stats.runs.job import Job
from klondike_stats.runs.manifest import (
    FORMAT,
    MANIFEST,
    SCHEMAS,
    Chunk,
    Run,
    format_of,
    manifest_bytes,
    read_manifest,
)
from klondike_stats.runs.spec import latest_take
from klondike_stats.shell import quote
from klondike_stats.textfiles import PathLike

_CHUNK_NAME = re.compile(r"([0-9]{12,})-([0-9]{12,})\.parquet")
_UNVERIFIED = "unverified"
_SECONDS_BETWEEN_SAVES = 1.0


def encode(rows: pl.DataFrame) -> bytes:
    """Return a chunk's file."""
    buffer = io.BytesIO()
    rows.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue()


class Store:
    """A results folder, for reading. It takes no lock: whole files only ever appear in it."""

    def __init__(self, folder: Path, runs: dict[str, Run]) -> None:
        self.folder, self.runs = folder, runs

    @staticmethod
    def open(folder: PathLike) -> "Store":
        runs = read_manifest(Path(folder))
        store = Store(Path(folder), runs or {})
        if runs is None and store._orphans():
            raise DamagedResultsError(
                f"{folder} holds games, but its {MANIFEST} is missing, so they cannot be checked. "
                "Restore it, or run the commands again to play them anew."
            )
        if runs is None:
            raise InputError(
                f"{folder} holds no klondike-stats results. Name the folder that `simulate` or "
                "`study` wrote to."
            )
        if orphans := store._orphans():
            warn(
                f"{', '.join(map(str, orphans))}: not in {MANIFEST}, and so left out. Restore the "
                "manifest, or move these out of the results folder."
            )
        return store

    def path(self, run: Run, start: int, stop: int) -> Path:
        return self.folder / run.kind / run.spec.id / f"{start:012}-{stop:012}.parquet"

    def scan(self, run: Run, start: int, stop: int) -> pl.LazyFrame:
        """Return the stored rows of a range of deals, in order."""
        chunks = run.chunks_of(start, stop)
        if not chunks:
            return pl.LazyFrame(schema=SCHEMAS[run.kind])
        paths = [self.path(run, chunk.start, chunk.stop).absolute() for chunk in chunks]
        rows = pl.scan_parquet(
            paths,
            glob=False,
            hive_partitioning=False,
            schema=SCHEMAS[run.kind],
            missing_columns="insert",
        )
        if run.kind == "games":
            rows = upgraded_games(rows, run.spec.player.label)
        if chunks[0].start < start or stop < chunks[-1].stop:
            return rows.filter(pl.col("deal").is_between(start, stop, closed="left"))
        return rows

    def damaged(self, run: Run, start: int, stop: int) -> dict[Chunk, str]:
        """Return the chunks of a range that are not as they were written, each with a sentence."""
        faults = {}
        for chunk in run.chunks_of(start, stop):
            path = self.path(run, chunk.start, chunk.stop)
            try:
                if zlib.crc32(path.read_bytes()) != chunk.checksum:
                    faults[chunk] = f"Chunk {path} is truncated or damaged."
            except FileNotFoundError:
                faults[chunk] = f"Chunk {path} is missing."
        return faults

    def verify(self, run: Run) -> None:
        """Refuse a run with a damaged chunk, and say how to mend it."""
        if faults := list(self.damaged(run, 0, run.deals).values()):
            more = f" So are {len(faults) - 5} more." if faults[5:] else ""
            raise DamagedResultsError(f"{' '.join(faults[:5])}{more} {self.remedy(run)}")

    def _orphans(self) -> list[Path]:
        """Return the folders of runs that the manifest does not know."""
        found = (path for kind in SCHEMAS for path in sorted(self.folder.glob(f"{kind}/r*")))
        return [path for path in found if path.name not in self.runs and _chunk_files(path)]

    def is_superseded(self, run: Run) -> bool:
        """Return whether a run's function was played afresh since, so that the run is closed."""
        stored = (each.spec for each in self.runs.values())
        return run.spec.is_function and run.spec not in latest_take(run.spec, stored)

    def remedy(self, run: Run) -> str:
        """Return a sentence on how to play what a run lacks."""
        if self.is_superseded(run):
            return "It cannot be resumed, since its function was played afresh later."
        if not run.command:
            resume = ", resume=True" if run.spec.is_function else ""
            return f"Call the function that made it again, with out={str(self.folder)!r}{resume}"
        words = f"{run.command} --deals {run.deals} --out {quote(str(self.folder))}"
        if run.spec.is_function:
            words += " --resume"
        return f"To play what is missing, run: klondike-stats {words}"


class WritableStore(Store):
    """A results folder that this command has locked."""

    _saved_at, _format = 0.0, FORMAT

    @staticmethod
    @contextmanager
    def lock(folder: PathLike) -> Iterator["WritableStore"]:
        folder = Path(folder)
        read_manifest(folder)  # a folder that is refused does not even get a lock file
        with locked(folder):
            store = WritableStore(folder, read_manifest(folder) or {})
            store._format = format_of(folder)
            store._set_orphans_aside()
            try:
                yield store
            except BaseException:
                with suppress(KlondikeError):  # the first failure is the one to report
                    store.save()
                raise
            store.save()

    def begin(self, job: Job, deals: int) -> Run:
        """Return the job's run, which is now to hold at least this many deals."""
        run = self.runs.setdefault(job.spec.id, Run(job.kind, job.spec, "", deals))
        run.command, run.deals = job.command(), max(run.deals, deals)
        self._format = FORMAT if job.kind == "games" and job.spec.rules.retries else self._format
        self._drop_unlisted(run)
        return run

    def _drop_unlisted(self, run: Run) -> None:
        listed = {(chunk.start, chunk.stop) for chunk in run.chunks}
        for span, path in _chunk_files(self.path(run, 0, 0).parent).items():
            if span in listed:
                continue
            if run.chunks_of(*span):
                raise DamagedResultsError(
                    f"{path} repeats deals of another chunk, as happens when folders are "
                    "merged. Move it out of the results folder."
                )
            path.unlink()

    def _set_orphans_aside(self) -> None:
        """Move unlisted runs to where no reader looks. They are kept: they may be hours of work."""
        if orphans := self._orphans():
            (self.folder / _UNVERIFIED).mkdir(exist_ok=True)
            aside = Path(mkdtemp(prefix="runs-", dir=self.folder / _UNVERIFIED))
            for orphan in orphans:
                place = aside / orphan.relative_to(self.folder)
                place.mkdir(parents=True)
                for path in _chunk_files(orphan).values():
                    path.rename(place / path.name)
            warn(
                f"{self.folder / MANIFEST} is missing or lacks runs that are on disk, so their "
                f"chunks cannot be checked. They were moved to {aside}, and are played again."
            )

    def add(self, run: Run, start: int, stop: int, data: bytes) -> None:
        """Store a chunk, in place of any with the same deals."""
        if self._format == 1 and run.kind == "games":
            data = encode(games_in_format_1(data))
        if replaced := run.chunks_of(start, stop):
            run.chunks.remove(*replaced)
            self.save()  # or a crash could leave the old checksum beside the new file
        write_whole(self.folder, self.path(run, start, stop), data)
        run.chunks.append(Chunk(start, stop, zlib.crc32(data)))
        if time.monotonic() - self._saved_at > _SECONDS_BETWEEN_SAVES:
            self.save()

    def discard(self, run: Run, chunk: Chunk) -> None:
        self.path(run, chunk.start, chunk.stop).unlink(missing_ok=True)
        run.chunks.remove(chunk)

    def save(self) -> None:
        write_whole(self.folder, self.folder / MANIFEST, manifest_bytes(self.runs, self._format))
        self._saved_at = time.monotonic()


def _chunk_files(folder: Path) -> dict[tuple[int, int], Path]:
    named = ((_CHUNK_NAME.fullmatch(path.name), path) for path in sorted(folder.glob("*.parquet")))
    return {(int(name[1]), int(name[2])): path for name, path in named if name}
