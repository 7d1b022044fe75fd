"""Looking for files in the user's folders. Hidden files and folders are passed over."""

import os
from collections.abc import Iterator
from pathlib import Path


def walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder, relative to ``root``, and the names of its files, in sorted order.

    Links are followed, but not back into a folder that has been entered.
    """
    entered = set()
    for folder, subfolders, names in os.walk(root, followlinks=True):
        entered.add(os.path.realpath(folder))
        subfolders[:] = sorted(
            name
            for name in subfolders
            if name[0] != '.' and os.path.realpath(Path(folder, name)) not in entered
        )
        yield Path(folder).relative_to(root), sorted(name for name in names if name[0] != '.')


def nearby_files(folder: Path, pattern: str) -> list[Path]:
    """The files of this name in a folder and up to two folders down."""
    paths = (path for depth in range(3) for path in folder.glob('[!.]*/' * depth + pattern))
    return sorted(path for path in paths if path.name[0] != '.' and path.is_file())
