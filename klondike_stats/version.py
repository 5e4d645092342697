"""The package's version, and a fingerprint of the code that decides results."""

import hashlib
from functools import cache
from pathlib import Path

__version__ = "0.2.0"

_SOURCES = ("engine/*.py", "game/*.py", "policies/**/*.py", "solver/*.py")


@cache
def engine_fingerprint() -> str:
    """Return a hash of the rules, players and solver, which a cluster's workers must share."""
    package = Path(__file__).parent
    digest = hashlib.sha256()
    for pattern in _SOURCES:
        for path in sorted(package.glob(pattern)):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]
