"""The benchmark, for an idle machine: `make benchmark ARGS="play solve"`."""

import argparse
import os
import platform
import tempfile
from contextlib import chdir

from experiments.benchmark import commands, kernels

PARTS = {
    "play": kernels.play,
    "retries": kernels.retries,
    "solve": kernels.solve,
    "workers": commands.workers,
    "start": commands.start,
    "scale": commands.scale,
    "strength": commands.strength,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; by default all")
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - PARTS.keys():
        parser.error(f"unknown part {unknown.pop()}; choose from {', '.join(PARTS)}")
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    for part in parts:
        print(f"\n{part}: {PARTS[part].__doc__}")
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for what, figure in PARTS[part]():
                print(f"  {what:52}{figure}", flush=True)
