"""The time, memory and disk that whole commands take."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

import klondike_stats as ks
from experiments.benchmark.timing import Figures, median_seconds, seconds
from klondike_stats.game.dealing import shuffled
from klondike_stats.policyfiles.resolve import resolve_policy

_PROGRAM = [sys.executable, "-m", "klondike_stats"]
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
_WATCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def workers() -> Figures:
    """classic on 2 million draw3 deals; all take turns, median of 7"""
    deals, rules, classic = 2_000_000, ks.Rules(), resolve_policy("classic")
    classic.warm_up(rules)

    def bare(threads: int) -> None:
        def work(first: int) -> None:
            for start in range(first * 10_000, deals, threads * 10_000):
                classic.play(rules, shuffled(rules, 0, start, start + 10_000), start, 0)

        pool = [threading.Thread(target=work, args=[first]) for first in range(threads)]
        for thread in pool:
            thread.start()
        for thread in pool:
            thread.join()

    def run(jobs: int, stores: bool) -> None:
        out = tempfile.mkdtemp(dir=".") if stores else None
        ks.simulate(rules, classic, deals, jobs=jobs, out=out, progress=False)

    runs = [partial(run, jobs, stores) for stores in (True, False) for jobs in (1, 2)]
    one, two, unstored_one, unstored_two, bare_one, bare_two = median_seconds(
        *runs, partial(bare, 1), partial(bare, 2), rounds=7
    )
    yield "one worker, stored", f"{deals / one:9,.0f} games/s"
    yield "two workers, stored", f"{deals / two:9,.0f} games/s, {one / two:.2f} times one"
    yield (
        "two bare kernels, which is all that the cores give",
        f"{bare_one / bare_two:.2f} times one",
    )
    yield "storing adds, with one worker", f"{one / unstored_one - 1:.1%}"
    yield "storing adds, with two workers", f"{two / unstored_two - 1:.1%}"


def start() -> Figures:
    """how long a user waits"""
    yield "--help, median of 5", f"{median_seconds(partial(_run, '--help'))[0]:.2f} s"
    empty = {"KLONDIKE_STATS_CACHE": tempfile.mkdtemp(dir=".")}
    for what, command in (
        ("classic", "simulate --deals 1000"),
        ("expert", "simulate --deals 1000 --policy expert"),
        ("search", "simulate --deals 1 --policy search"),
        ("the solver", "solve"),
    ):
        yield f"first compile of {what}", f"{seconds(partial(_run, command, **empty)):.1f} s"
    first_study = partial(_run, "study --out study", KLONDIKE_STATS_CACHE=tempfile.mkdtemp(dir="."))
    yield "study, with nothing compiled", f"{seconds(first_study):.0f} s"
    line = ",".join(ks.replay("draw3", "classic", deal=4)["line"][0])
    for what, command in (
        ("odds --deal 7", "odds --deal 7"),
        (f"review of {line.count(',') + 1} moves", f"review 4 --line {line}"),
        ("record 95 154", "record 95 154 --out {}"),
    ):
        _run(command.format("compiled"), **empty)
        yield f"warm {what}", f"{seconds(partial(_run, command.format('warm'), **empty)):.1f} s"
    (warm,) = median_seconds(
        lambda: _run(f"simulate --deals 1000 --out {tempfile.mkdtemp(dir='.')}", **empty)
    )
    yield "warm simulate of 1,000 deals, median of 5", f"{warm:.2f} s"
    for command in ("simulate", "simulate --policy search", "solve --budget 2000000000"):
        yield f"Ctrl-C in {command}", f"{_seconds_to_stop(command, **empty):.2f} s"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        command = f"simulate --scheduler tcp://127.0.0.1:{unused.getsockname()[1]} --out none"
        yield "error for a port with no scheduler", f"{seconds(partial(_run, command, 2)):.1f} s"


def scale() -> Figures:
    """classic on draw3, all cores, once each"""
    _run("simulate --deals 1")
    took = []
    for deals in (10_000_000, 100_000_000):
        for command in (f"simulate --deals {deals} --out {deals}", f"report {deals}"):
            began, peak = time.perf_counter(), _peak_bytes(command)
            took.append(time.perf_counter() - began)
            yield f"{command.split()[0]}, {deals:,} deals", f"{took[-1]:.1f} s, {peak / 1e6:.0f} MB"
        size = sum(path.stat().st_size for path in Path(str(deals)).rglob("*.parquet"))
        yield f"storage, {deals:,} deals", f"{size / deals:.2f} bytes a game"
    yield "ten times the deals, simulate", f"{took[2] / took[0]:.1f} times the time"
    yield "ten times the deals, report", f"{took[3] / took[1]:.1f} times the time"


def _run(command: str, expected: int = 0, **environment: str) -> None:
    code = subprocess.call([*_PROGRAM, *command.split()], env=os.environ | environment, **_QUIET)
    if code != expected:
        raise SystemExit(f"`{command}` ended with {code}.")


def _peak_bytes(command: str) -> int:
    """A child's peak starts at its parent's size, so a small process stands in between."""
    peak = subprocess.check_output([sys.executable, "-c", _WATCHER, *_PROGRAM, *command.split()])
    return int(peak) * (1 if sys.platform == "darwin" else 1024)


def _seconds_to_stop(command: str, **environment: str) -> float:
    words = [*_PROGRAM, *command.split(), "--deals", "1000000000", "--out", "stopped"]
    with subprocess.Popen(words, env=os.environ | environment, **_QUIET) as process:
        time.sleep(5)
        process.send_signal(signal.SIGINT)
        took = seconds(process.wait)
    if process.returncode != 130:
        raise SystemExit(f"`{command}` ended with {process.returncode} on Ctrl-C.")
    return took


def strength():
    """`search` against `expert`, both as shipped. It fails unless `search` is clearly ahead."""
    (pair,) = ks.compare("draw3", ["search", "expert"], 1000, out=None).rows(named=True)
    low, high = pair["win_rate_diff_ci"]
    yield "draw3, 1,000 deals", f"{pair['win_rate_diff']:+.1%} ({low:+.1%} to {high:+.1%})"
    if low <= 0:
        raise SystemExit("`search` is not clearly ahead of `expert`.")
