"""Writing a file so that a crash or a second command never leaves half of one."""

import errno
import os
import time
from contextlib import suppress
from pathlib import Path

_SECONDS_FOR_READERS = 10


def replace_file(path: Path, data: bytes, partial: Path | None = None) -> None:
    """Write under a name that no reader looks for, then rename into place. Raises `OSError`.

    Whoever holds a folder's lock can give one `partial` name for all its files, so that what a
    killed command left is overwritten by the next.
    """
    if partial is None:
        path = Path(os.path.realpath(path))  # a link stays a link
        partial = path.with_name(f".klondike-stats.{os.urandom(8).hex()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _rename(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            partial.unlink(missing_ok=True)


def _rename(partial: Path, path: Path) -> None:
    """Rename a file, retrying for a while.

    Windows refuses for as long as a reader, or a virus scanner, has the old file open.
    """
    deadline = time.monotonic() + _SECONDS_FOR_READERS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(0.05)
    raise OSError(errno.EBUSY, "another program keeps it open")
