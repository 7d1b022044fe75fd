"""Keeping Python's garbage collector from work that takes a fifth of a short command."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

#: The bindings of these packages print a report of leaks unless the last collection runs.
_NEED_COLLECTING = ('triton', 'onnx')

atexit.register(gc.unfreeze)  # by default, the last collection visits everything


@contextmanager
def lasting_objects() -> Iterator[None]:
    """The collector passes over all that is made in this block, until the process ends."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _pass_over_all() -> None:
    if sys.modules.keys().isdisjoint(_NEED_COLLECTING):
        gc.freeze()
    else:
        gc.unfreeze()


def skip_last_collection() -> None:
    """For a command that runs no code of a user's, which might leave a file for it to close."""
    atexit.unregister(gc.unfreeze)
    atexit.register(_pass_over_all)
