"""Writing a file so that a crash or a full disk never leaves half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | Path, durable: bool = False) -> Iterator[BinaryIO]:
    """Open a file beside ``path`` that replaces it once the block has ended without error.

    Args:
        durable: Wait for the disk first, so that the file also survives a power cut.
    """
    path = Path(path)
    if path.exists() and not path.is_file():  # /dev/stdout, a pipe: nothing to replace
        with path.open('wb') as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f'.{path.name[:40]}.{os.getpid()}.partial')
    try:
        with partial.open('wb') as stream:
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(partial)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if partial.exists():
            partial.unlink()
