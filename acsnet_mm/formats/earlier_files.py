"""Keeping a file that stands where a result has to go."""

import time
from collections.abc import Iterable
from pathlib import Path


def move_aside(paths: Iterable[Path]) -> list[Path]:
    """Move the files that exist into ``before_<time>/`` beside them, and return their places."""
    moved, name = [], time.strftime('before_%Y%m%d_%H%M%S')
    for path in filter(Path.is_file, paths):
        folder = path.parent / name
        while (folder / path.name).exists():
            folder = folder.with_name(f'{folder.name}_')
        folder.mkdir(exist_ok=True)
        moved.append(path.replace(folder / path.name))
    return moved
