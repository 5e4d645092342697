"""Spreading short calls over threads, which suits kernels since they release the GIL."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

from klondike_stats.limits import MAX_JOBS, whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD = 4  # calls for each thread that may be done before their results are wanted


def thread_count(jobs: int | None) -> int:
    """Return the number of threads that a user asked for; by default one for each core."""
    return whole_number("jobs", cpu_count() if jobs is None else jobs, 1, MAX_JOBS)


def map_in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Yield each item's result, in order. Whoever stops asking stops the work."""
    pool, started = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > _AHEAD * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
