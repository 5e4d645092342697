"""Writing files so that a crash or a second command never leaves half of one."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from klondike_stats.errors import InputError, KlondikeError, warn

LOCK = ".klondike-stats.lock"
_PARTIAL = ".klondike-stats.partial"
_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_SECONDS_FOR_READERS = 10


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create a folder and hold it against other commands. The system frees it if we are killed."""
    lock = FileLock(folder / LOCK, timeout=0, fallback_to_soft=False)  # a soft one outlives a kill
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another klondike-stats command is writing to {folder}. Wait for it, or choose "
            "another folder with --out."
        ) from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise _write_failure(folder, error) from None
        warn(f"The file system of {folder} has no locks. Run only one command on it at a time.")
    try:
        yield
    finally:
        lock.release()


def write_whole(locked_folder: Path, path: Path, data: bytes) -> None:
    """Write under a name that no reader looks for, then rename into place."""
    partial = locked_folder / _PARTIAL
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    except OSError as error:
        raise _write_failure(path, error) from None
    finally:
        with suppress(OSError):
            partial.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    """Windows refuses for as long as a reader, or a virus scanner, has the old file open."""
    deadline = time.monotonic() + _SECONDS_FOR_READERS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(0.05)
    raise KlondikeError(
        f"Cannot replace {path}: another program keeps it open. Finished chunks are kept. Close "
        "that program, then run the same command again to resume."
    )


def _write_failure(path: Path, error: OSError) -> KlondikeError:
    cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
    if error.errno in (*_OUT_OF_ROOM, errno.EIO):
        return KlondikeError(
            f"Cannot write {path}: {cause}. Finished chunks are kept. Free some disk space, "
            "then run the same command again to resume."
        )
    return InputError(f"Cannot write to {path}: {cause}. Choose a writable folder with --out.")
