"""The progress bar."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(total: int | None, unit: str, shown: bool) -> "tqdm[Any]":
    in_a_log = not sys.stderr.isatty()
    return tqdm(
        total=total,
        unit=unit,
        unit_scale=(total or 0) > 10_000,
        disable=not shown,
        delay=0.3,
        mininterval=2 if in_a_log else 0.1,
        smoothing=0,
    )
