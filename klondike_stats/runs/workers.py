"""Tasks, which are one chunk of a job each, and running them on this machine's cores."""

import io
import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, redirect_stderr
from dataclasses import dataclass
from itertools import chain
from pickle import PicklingError
from typing import Any, NamedTuple, Protocol, TypeVar
from warnings import catch_warnings, filterwarnings

import polars as pl
from joblib import Parallel, delayed
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from numba.core.event import Listener, install_listener

from klondike_stats.errors import InputError, KlondikeError
from klondike_stats.runs.job import Job, Stop, fatal_deal
from klondike_stats.runs.store import encode


class Done(NamedTuple):
    run: str
    start: int
    stop: int
    rows: bytes | pl.DataFrame
    seconds: float  # on the clock
    core_seconds: float  # of the worker's core, which other programs do not stretch


@dataclass(frozen=True)
class Task:
    """One chunk. The worker also encodes it, so that a parent can keep up with many workers."""

    job: Job
    start: int
    stop: int
    as_file: bool
    stored: bytes | None = None  # the chunk's present file, if the task is to improve on it

    def work(self, stopped: Stop | None = None) -> Done:
        self.job.warm_up()  # so that the time to compile is not taken for its pace
        began, core_began = time.perf_counter(), time.thread_time()
        if self.stored is None:
            rows = self.job.rows(self.start, self.stop, stopped or Stop())
        else:
            rows = self.job.improved(pl.read_parquet(io.BytesIO(self.stored)), stopped or Stop())
        result = encode(rows) if self.as_file else rows
        seconds = time.perf_counter() - began, time.thread_time() - core_began
        return Done(self.job.spec.id, self.start, self.stop, result, *seconds)


Item = TypeVar("Item")

# One task at a time and few ahead, so that each is cut with the latest speed in mind.
_DISPATCH = {"return_as": "generator_unordered", "batch_size": 1, "pre_dispatch": "2*n_jobs"}


class Workers(Protocol):
    count: int

    def run(self, jobs: list[Job], tasks: Iterable[Task]) -> Generator[Done, None, None]:
        """Yield the tasks' results as they finish. Closing the generator stops the work.

        Either all the jobs run in threads, or none does.
        """


class LocalWorkers:
    """Threads for kernels, which release the GIL, and processes for Python functions."""

    def __init__(self, count: int) -> None:
        self.count = count

    def run(self, jobs: list[Job], tasks: Iterable[Task]) -> Generator[Done, None, None]:
        if jobs[0].in_threads:
            yield from self._in_threads(jobs, tasks)
            return
        for _ in in_background(job.warm_up() for job in jobs):  # or each process would compile
            pass
        if self.count == 1:  # no copies of a user's function, so a debugger or a counter works
            yield from (task.work() for task in tasks)
        else:
            yield from self._in_processes(tasks)

    def _in_threads(self, jobs: list[Job], tasks: Iterable[Task]) -> Iterator[Done]:
        """Run tasks in threads. Only one can compile at a time, so it does while others play."""
        stopped = Stop()

        def compile_ahead() -> None:
            with install_listener("numba:compile", CompileHelper(jobs)):
                for job in jobs:
                    stopped.check()
                    job.warm_up()

        try:
            if self.count == 1:  # joblib would use this thread, and a kernel would block Ctrl-C
                yield from in_background(task.work(stopped) for task in tasks)
            else:
                parallel = Parallel(self.count, backend="threading", **_DISPATCH)
                calls = chain([delayed(compile_ahead)()], (delayed(t.work)(stopped) for t in tasks))
                yield from filter(None, _quietly(parallel(calls)))
        finally:
            stopped.request()

    def _in_processes(self, tasks: Iterable[Task]) -> Iterator[Done]:
        setup = {"initializer": _follow_parent, "initargs": (os.getpid(),)}
        parallel = Parallel(self.count, backend="loky", **setup, **_DISPATCH)
        unfinished: dict[tuple[str, int], Task] = {}

        def calls() -> Iterator[Any]:
            for task in tasks:
                unfinished[task.job.spec.id, task.start] = task
                yield delayed(task.work)()

        try:
            for done in _quietly(parallel(calls())):
                del unfinished[done.run, done.start]
                yield done
        except BrokenProcessPool as error:
            culprit = fatal_deal(
                (task.job, task.start, task.stop) for task in [*unfinished.values()]
            )
            raise KlondikeError(
                "A worker process died: it was killed, ran out of memory or could not load the "
                f"policy. Finished chunks are kept; run the same command again to resume.{culprit}"
            ) from error
        except PicklingError as error:
            raise InputError(
                "The policy holds something that cannot be sent to a worker, such as an open "
                "file. Remove it, or use jobs=1."
            ) from error


class CompileHelper(Listener):  # type: ignore[misc]
    """Once this process has to compile, starts another that fills the cache, last job first."""

    def __init__(self, jobs: list[Job]) -> None:
        several = len({job.spec.player.label for job in jobs}) > 1
        self._waiting = jobs[::-1] if several else []

    def on_start(self, compiling: object) -> None:
        jobs, self._waiting = self._waiting, []
        if jobs:
            helper = ProcessPoolExecutor(1, initializer=_follow_parent, initargs=(os.getpid(),))
            helper.submit(_warm_up_in_silence, jobs)
            helper.shutdown(wait=False)

    def on_end(self, compiling: object) -> None:
        """Do nothing."""


def _warm_up_in_silence(jobs: list[Job]) -> None:
    with redirect_stderr(io.StringIO()):  # the parent has said that it compiles
        for job in jobs:
            job.warm_up()


def in_background(
    items: Iterable[Item], check: Callable[[], object] | None = None
) -> Iterator[Item]:
    """Iterate in another thread, so that this one stays free for Ctrl-C and for `check`."""
    ready: queue.Queue[tuple[str, Any]] = queue.Queue()

    def fetch() -> None:
        try:
            for item in items:
                ready.put(("item", item))
            ready.put(("end", None))
        except BaseException as error:
            ready.put(("error", error))

    threading.Thread(target=fetch, daemon=True).start()
    while True:
        try:
            kind, value = ready.get(timeout=0.2)
        except queue.Empty:
            if check:
                check()
            continue
        if kind == "error":
            raise value
        if kind == "end":
            return
        yield value


def _quietly(results: Generator[Done, None, None]) -> Iterator[Done]:
    """Yield joblib's results, without its warning when we stop early on purpose."""
    with catch_warnings(), closing(results):
        filterwarnings("ignore", module="joblib")
        yield from results


def _follow_parent(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and do not outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # a Windows virtual environment puts a launcher in between
        threading.Thread(target=watch, daemon=True).start()
