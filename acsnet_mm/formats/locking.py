"""Keeping two programs from writing into one folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import InputError

LOCK_FILE = '.acsnet.lock'


@contextmanager
def lock_folder(folder: str | Path, remedy: str) -> Iterator[None]:
    """Make a folder and hold it. The system releases the lock of a process that is killed.

    Args:
        remedy: Ends the error message if another process holds the folder.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    lock = FileLock(Path(folder, LOCK_FILE))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f'another run is writing to {folder}. {remedy}') from None
    try:
        yield
    finally:
        lock.release()
