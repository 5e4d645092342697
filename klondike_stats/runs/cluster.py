"""Running tasks on a Dask cluster."""

import logging
import pickle
import queue
import sys
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, cast

import cloudpickle

from klondike_stats.errors import InputError, KlondikeError
from klondike_stats.runs.job import Job, Watch, fatal_deal
from klondike_stats.runs.workers import Done, Task, in_background
from klondike_stats.version import __version__, engine_fingerprint

_SECONDS_TO_CONNECT = 5
_SECONDS_WITHOUT_WORKERS = 10
_RESUME = "Finished chunks are kept; run the same command again to resume."
# Without these, Dask listens on every interface.
_PRIVATELY = "--host 127.0.0.1 --dashboard-address 127.0.0.1:0"
# Sent as text, with the task as bytes: a scheduler needs neither our package nor our Python.
_WORK = "__import__('klondike_stats.runs.cluster', fromlist=['work']).work(versions, task)"


@contextmanager
def connect(address: str) -> Iterator["ClusterWorkers"]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. In the checkout, install the extra: pip install '.[cluster]'"
        ) from None
    # We name each failure ourselves. Dask gives two of the inner loggers levels of their own.
    for library in (
        "distributed",
        "distributed.client",
        "tornado",
        "tornado.application",
        "asyncio",
    ):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    deadline = time.monotonic() + _SECONDS_TO_CONNECT + 2

    def attempt() -> Iterator[Any]:
        yield Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)

    def check_deadline() -> None:
        """Give up in time, which Dask does not if another program listens and says nothing."""
        if time.monotonic() > deadline:
            raise TimeoutError

    try:
        (client,) = in_background(attempt(), check_deadline)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with "
            f"`dask scheduler {_PRIVATELY}`, and give its address as tcp://HOST:PORT."
        ) from error
    try:
        yield ClusterWorkers(client, address)
    finally:
        with suppress(OSError):
            client.close(timeout=1)


class ClusterWorkers:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address = client, address
        self._workers_seen_at = time.monotonic()
        while not (count := self._check()):
            time.sleep(0.2)
        self.count = count

    def run(self, jobs: list[Job], tasks: Iterable[Task]) -> Generator[Done, None, None]:
        self._check_versions()
        self._workers_seen_at = time.monotonic()
        waiting, running = iter(tasks), dict[Any, Task]()
        finished: queue.Queue[Any] = queue.Queue()
        while True:
            for task in islice(waiting, max(0, 2 * self.count - len(running))):
                future = self._submit(_WORK, versions=versions(), task=cloudpickle.dumps(task))
                running[future] = task
                future.add_done_callback(finished.put)
            if not running:
                return
            try:
                future = finished.get(timeout=0.2)
            except queue.Empty:
                self.count = self._check() or self.count
            else:
                yield self._result(future, running.pop(future))

    def _submit(self, source: str, **values: object) -> Any:
        with self._connected():
            return self._client.submit(eval, source, values, pure=False)

    def _result(self, future: Any, task: Task) -> Done:
        try:
            return cast(Done, future.result())
        except KlondikeError:
            raise
        except Exception as error:
            self._check()
            self._check_versions()
            killed = type(error).__name__ == "KilledWorker" and not task.job.in_threads
            culprit = fatal_deal([(task.job, task.start, task.stop)]) if killed else ""
            raise KlondikeError(
                f"The cluster gave up on a chunk ({type(error).__name__}), as it does when the "
                f"chunk's workers keep dying. See the workers' logs. {_RESUME}{culprit}"
            ) from error

    def _check_versions(self) -> None:
        """Refuse workers with other versions. Dask reports them, as they may not run our code."""
        with self._connected():
            workers = self._client.get_versions(packages=["klondike_stats"])["workers"]
        for worker in workers.values():
            python = ".".join(worker["packages"]["python"].split(".")[:2])
            check_versions([python, worker["packages"]["klondike_stats"] or "none"])

    @contextmanager
    def _connected(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Dask reports a lost scheduler in many ways
            raise KlondikeError(f"Lost the Dask scheduler at {self._address}. {_RESUME}") from error

    def _check(self) -> int:
        """Fail if the run cannot go on; otherwise count the workers' threads."""
        with self._connected():
            threads = self._client.sync(self._client.scheduler.ncores, callback_timeout=30)
        if threads:
            self._workers_seen_at = time.monotonic()
        elif time.monotonic() - self._workers_seen_at > _SECONDS_WITHOUT_WORKERS:
            raise KlondikeError(
                f"The scheduler at {self._address} has no workers. Start some with "
                f"`dask worker {self._address} {_PRIVATELY}`. {_RESUME}"
            )
        return int(sum(threads.values()))


def versions() -> list[str]:
    return [f"{sys.version_info.major}.{sys.version_info.minor}", __version__, engine_fingerprint()]


def check_versions(theirs: list[str]) -> None:
    """Refuse a machine whose first versions are not ours."""
    parts = ("Python", "klondike-stats version", "engine")
    for part, other, ours in zip(parts, theirs, versions(), strict=False):
        if other != ours:
            raise InputError(
                f"The cluster mixes {part} {other} with {part} {ours}. Install the same on this "
                "machine and on every worker, and restart them."
            )


def work(client_versions: list[str], task: bytes) -> Done:
    """Do a task on a worker. That may have joined since the run began, so it is checked."""
    import distributed

    check_versions(client_versions)
    Watch.say = partial(distributed.print, file=sys.stderr)
    return cast(Task, pickle.loads(task)).work()
