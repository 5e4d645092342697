"""Kernels check no bounds, so here they are compiled again with checks."""

import os
import subprocess
import sys

import pytest

from tests.helpers import (
    ROOT,
)

pytestmark = pytest.mark.slow


def test_no_kernel_leaves_its_arrays():
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "1"}  # which compiles sooner
    subprocess.run([sys.executable, "-m", "tests.bounds"], cwd=ROOT, env=checked, check=True)
