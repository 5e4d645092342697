"""A job is one run's work, for any range of deal numbers.

While a user's function plays, a `Watch` names the deal on which it gets stuck or dies.
"""

import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar, Self

import numpy as np
import polars as pl
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from numba.core import event

from klondike_stats.errors import harmless
from klondike_stats.runs.spec import RunSpec


class StoppedError(Exception):
    """Raised in a worker thread whose result is no longer wanted."""


class Stop:
    """A request to stop, which Python and kernels can both see."""

    def __init__(self) -> None:
        self.flag = np.zeros(1, np.int8)

    def request(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.flag[0]:
            raise StoppedError


class Job(ABC):
    """Everything that a worker needs. It can be pickled."""

    kind: str  # the folder that its chunks go to
    spec: RunSpec
    in_threads: bool  # whether its work releases the GIL
    pace: float  # roughly its deals a second

    @abstractmethod
    def command(self) -> str:
        """Return the command that runs it, less the deals and the folder; or nothing."""

    @abstractmethod
    def warm_up(self) -> None:
        """Compile or load its kernels. Once that is done, it takes next to no time."""

    @abstractmethod
    def rows(self, start: int, stop: int, stopped: Stop) -> pl.DataFrame:
        """Return a row for each deal. It looks at `stopped` several times a second."""

    def suspect(self, deal: int) -> str:
        """Return words for a deal on which a user's code got stuck or died, and how to see it."""
        return f"deal {deal}."

    def can_improve(self, stored: pl.LazyFrame) -> bool:
        """Return whether working on these stored rows again could give better ones."""
        return False

    def improved(self, stored: pl.DataFrame, stopped: Stop) -> pl.DataFrame:
        """Return rows for the same deals that are at least as good as the stored ones."""
        return stored


_SECONDS_TO_STUCK = 15.0


class Watch(event.Listener):  # type: ignore[misc]
    """Says once, from a thread of its own, which deal is taking long. It stops nothing.

    It listens for Numba, since the time to compile, as at the first `view.ask`, is not the deal's.
    """

    trail: ClassVar[Path | None] = None  # if set, a file that always holds the deal being played
    say: ClassVar[Callable[[str], object]] = partial(print, file=sys.stderr, flush=True)

    def __init__(self, job: Job) -> None:
        self._job, self._over = job, threading.Event()
        self._deal, self._since, self._compiles = 0, time.monotonic(), 0

    def __enter__(self) -> Self:
        if not self._job.in_threads:
            event.register("numba:compile", self)
            threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._over.set()
        if not self._job.in_threads:
            event.unregister("numba:compile", self)

    def on_start(self, compiling: object) -> None:
        self._compiles += 1  # they nest

    def on_end(self, compiling: object) -> None:
        self._since = time.monotonic()
        self._compiles = max(0, self._compiles - 1)  # another thread's may have begun before us

    def note(self, deal: int) -> None:
        self._deal, self._since = deal, time.monotonic()
        if Watch.trail:
            Watch.trail.write_text(str(deal), "ascii")

    def _watch(self) -> None:
        while not self._over.wait(_SECONDS_TO_STUCK / 15):
            if not self._compiles and time.monotonic() - self._since > _SECONDS_TO_STUCK:
                Watch.say(
                    f"\nWarning: A policy may never return; Ctrl-C stops the run. It has spent "
                    f"{_SECONDS_TO_STUCK:.0f} s on {harmless(self._job.suspect(self._deal))}"
                )
                return


def fatal_deal(chunks: Iterable[tuple[Job, int, int]]) -> str:
    """Play the chunks that were lost with a process again, one by one, to see which deal kills."""
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1) as process:
        trail = Path(folder, "deal")
        for job, start, stop in chunks:
            trail.unlink(missing_ok=True)
            try:
                process.submit(_play_with_a_trail, job, start, stop, trail).result()
            except BrokenProcessPool:
                if trail.exists():
                    return f" It died on {job.suspect(int(trail.read_text('ascii')))}"
                break
    return ""


def _play_with_a_trail(job: Job, start: int, stop: int, trail: Path) -> None:
    Watch.trail = trail
    job.rows(start, stop, Stop())
