"""Writing files so that a crash or a second command never leaves half of one."""

import errno
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from klondike_stats.errors import InputError, KlondikeError, warn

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


LOCK = ".klondike-stats.lock"
_PARTIAL = ".klondike-stats.partial"
_REMEDIES: dict[int | None, str] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO), "Free some disk space"),
    errno.EBUSY: "Close that program",
}
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)  # macOS has both


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create a folder and hold it against other commands. The system frees it if we are killed."""
    from filelock import FileLock, Timeout  # here, since `--help` does not need it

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
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data, locked_folder / _PARTIAL)
    except OSError as error:
        raise _write_failure(path, error) from None


def _write_failure(path: Path, error: OSError) -> KlondikeError:
    cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
    if remedy := _REMEDIES.get(error.errno):
        return KlondikeError(
            f"Cannot write {path}: {cause}. Finished chunks are kept. {remedy}, then run the "
            "same command again to resume."
        )
    return InputError(f"Cannot write to {path}: {cause}. Choose a writable folder with --out.")
