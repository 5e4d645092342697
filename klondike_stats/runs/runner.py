"""Carrying jobs out: find what is missing, hand it to workers, and keep what comes back."""

import sys
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import polars as pl
from tqdm import tqdm

from klondike_stats.errors import warn
from klondike_stats.limits import MAX_CHUNK, whole_number
from klondike_stats.runs.job import Job
from klondike_stats.runs.manifest import Run
from klondike_stats.runs.store import Store, WritableStore
from klondike_stats.runs.workers import Done, LocalWorkers, Task, Workers
from klondike_stats.textfiles import PathLike
from klondike_stats.threads import thread_count

_LARGEST_CHUNK = 250_000
_SHARE_AND_TIME = "{l_bar}{bar}| of the work [{elapsed}<{remaining}]"
_SHORTEST_SECONDS, _LONGEST_SECONDS = 1.0, 10.0


def progress_bar(total: int | None, unit: str, shown: bool) -> "tqdm[Any]":
    """Return a bar on standard error. With no unit, it shows only the share done and the time."""
    in_a_log = not sys.stderr.isatty()
    return tqdm(
        total=total,
        unit=unit,
        bar_format=None if unit else _SHARE_AND_TIME,
        unit_scale=(total or 0) > 10_000,
        disable=not shown,
        delay=0.3,
        mininterval=2 if in_a_log else 0.1,
        smoothing=0,
    )


class Order(NamedTuple):
    """A job, and the deals to do it for."""

    job: Job
    start: int
    stop: int

    def scan(self, store: Store) -> pl.LazyFrame:
        return store.scan(store.runs[self.job.spec.id], self.start, self.stop)


class Cutter:
    """Sizes a job's chunks from its speed so far. Sizes never affect the rows."""

    def __init__(self, job: Job, gaps: list[tuple[int, int]], fixed_size: int | None) -> None:
        self.job, self._gaps, self._fixed_size = job, gaps, fixed_size
        self.uncut = sum(stop - start for start, stop in gaps)
        self._deals_done, self._seconds_spent = 0, 0.0

    def note(self, done: Done) -> None:
        self._deals_done += done.stop - done.start
        self._seconds_spent += done.seconds

    def tasks(self, workers: int, as_file: bool) -> Iterator[Task]:
        for start, gap_stop in self._gaps:
            while start < gap_stop:
                stop = min(gap_stop, start + (self._fixed_size or self._size(workers)))
                self.uncut -= stop - start
                yield Task(self.job, start, stop, as_file)
                start = stop

    def _size(self, workers: int) -> int:
        """Return a second's deals, so that little is lost; more in a long run, for fewer files."""
        if self._deals_done:
            seconds = min(max(self._seconds_spent / 100, _SHORTEST_SECONDS), _LONGEST_SECONDS)
            pace = self._deals_done / max(self._seconds_spent, 1e-9)
            size = min(pace * seconds, 8 * self._deals_done, _LARGEST_CHUNK)
        else:  # nothing is known of a user's function until it has played a game
            size = self.job.pace if self.job.in_threads else 1
        # Chunks shrink toward the end, so that the workers finish together.
        return max(1, int(min(size, max(self.uncut / (2 * workers), size / 10))))


@dataclass(frozen=True)
class Runner:
    """Where and how work runs. None of it changes a result."""

    jobs: int | None = None
    scheduler: str | None = None
    chunk_size: int | None = None
    progress: bool = True

    def __post_init__(self) -> None:
        thread_count(self.jobs)
        if self.chunk_size is not None:
            whole_number("chunk_size", self.chunk_size, 1, MAX_CHUNK)

    def in_memory(self, orders: Sequence[Order]) -> list[pl.DataFrame]:
        """Return each order's rows, with nothing stored."""
        cutters = {
            job.spec.id: Cutter(job, [(start, stop)], self.chunk_size)
            for job, start, stop in orders
        }
        with closing(self._carry_out(cutters, [], as_file=False)) as results:
            done = sorted(results, key=lambda chunk: chunk.start)
        return [
            pl.concat(
                c.rows for c in done if c.run == job.spec.id and isinstance(c.rows, pl.DataFrame)
            )
            for job, _, _ in orders
        ]

    def in_order(self, order: Order) -> Iterator[pl.DataFrame]:
        """Yield an order's rows a chunk at a time, with nothing stored."""
        job, start, stop = order
        cutter, early = Cutter(job, [(start, stop)], self.chunk_size), {}
        with closing(self._carry_out({job.spec.id: cutter}, [], as_file=False)) as results:
            for done in results:
                early[done.start] = done
                while start in early:
                    _, _, start, rows, *_ = early.pop(start)
                    assert isinstance(rows, pl.DataFrame)
                    yield rows

    def into_folder(self, orders: Sequence[Order], folder: PathLike) -> Store:
        """Do whatever the folder lacks of these orders. Each is of another run."""
        with WritableStore.lock(folder) as store:
            cutters, retries = {}, []
            for order in orders:
                job, start, stop = order
                run = store.begin(job, stop if start == 0 else 0)
                for chunk, fault in store.damaged(run, start, stop).items():
                    warn(f"{fault} Its deals will be played again.")
                    store.discard(run, chunk)
                cutters[job.spec.id] = Cutter(job, run.gaps(start, stop), self.chunk_size)
                retries += _retries(store, run, order)
            store.save()
            with closing(self._carry_out(cutters, retries, as_file=True)) as results:
                for done in results:
                    assert isinstance(done.rows, bytes)
                    store.runs[done.run].seconds += done.core_seconds
                    store.add(store.runs[done.run], done.start, done.stop, done.rows)
        return store

    def _carry_out(
        self, cutters: dict[str, Cutter], retries: list[Task], as_file: bool
    ) -> Generator[Done, None, None]:
        left = Counter({run: cutter.uncut for run, cutter in cutters.items()})
        for task in retries:
            left[task.job.spec.id] += task.stop - task.start
        if not (left := +left):
            return
        # The bar counts deals if all take as long, and otherwise weighs each by its pace.
        paces = {run: cutters[run].job.pace for run in left}
        fastest, unit = max(paces.values()), " deals" if len({*paces.values()}) == 1 else ""
        weights = {run: round(fastest / pace) for run, pace in paces.items()}
        total = sum(weights[run] * deals for run, deals in left.items())
        with self._workers() as workers, ExitStack() as stack:
            bar = stack.enter_context(progress_bar(total, unit, self.progress))
            for in_threads in (True, False):
                again = [task for task in retries if task.job.in_threads == in_threads]
                group = [c for c in cutters.values() if c.uncut and c.job.in_threads == in_threads]
                jobs = [*dict.fromkeys([task.job for task in again] + [c.job for c in group])]
                if not jobs:
                    continue
                tasks = chain(again, *(cutter.tasks(workers.count, as_file) for cutter in group))
                for done in stack.enter_context(closing(workers.run(jobs, tasks))):
                    cutters[done.run].note(done)
                    yield done
                    bar.update(weights[done.run] * (done.stop - done.start))

    @contextmanager
    def _workers(self) -> Iterator[Workers]:
        if self.scheduler is None:
            yield LocalWorkers(thread_count(self.jobs))
        else:
            from klondike_stats.runs.cluster import connect

            with connect(self.scheduler) as workers:
                yield workers


def _retries(store: Store, run: Run, order: Order) -> list[Task]:
    """Return tasks for the stored chunks that the job can do better."""
    job = order.job
    return [
        Task(job, start, stop, True, store.path(run, start, stop).read_bytes())
        for start, stop, _ in run.chunks_of(order.start, order.stop)
        if job.can_improve(store.scan(run, max(start, order.start), min(stop, order.stop)))
    ]
