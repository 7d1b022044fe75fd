"""Less work for Python's garbage collector, in commands whose objects last until they end."""

import atexit
import gc


def collect_rarely() -> None:
    """Spare the collector walking the same objects again and again, and once more at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
