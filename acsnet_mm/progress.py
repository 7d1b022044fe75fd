"""Progress bars for long work."""

import sys
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm


def progress(items: Iterable | None, description: str, **options: Any) -> tqdm:
    """A bar on stderr that appears after two seconds. In a log file it moves every ten."""
    interval = 0.1 if sys.stderr.isatty() else 10.0
    return tqdm(items, description, **{'delay': 2, 'mininterval': interval, **options})
