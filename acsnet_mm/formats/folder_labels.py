"""Labels from the folders in which videos lie, as in ``videos/fall/a.mp4``."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import InputError, listing
from ..structures import Events, Video
from .names import unify_labels
from .sheets import SheetOptions
from .sheets.document import quiet_labels
from .subsets import ROLES, subset_role


def _folders(file: Path, roots: list[Path]) -> list[str]:
    """The folders from the input that holds a file down to it; the input's own name comes first."""
    file = Path(os.path.abspath(file))
    root = next((root for root in roots if root in file.parents), file.parent)
    return [root.name, *file.parent.relative_to(root).parts]


def labels_from_folders(
    files: Mapping[str, Path], inputs: Iterable[str | Path], options: SheetOptions | None = None
) -> dict[str, Video]:
    """Give each video the name of the first folder below its input folder as its one label.

    A folder called train, validation or test gives the subset instead. If no input has folders
    with videos in it, as in ``videos/fall videos/walk``, the inputs' own names are the labels.

    Args:
        files: By name, the video files.
        inputs: The folders and files in which they were found.
    """
    roots = [Path(os.path.abspath(given)) for given in inputs]
    places = {name: _folders(file, roots) for name, file in files.items()}
    nested = any(len(folders) > 1 for folders in places.values())
    subsets, labels = {}, {}
    for name, folders in places.items():
        subsets[name] = next((x.lower() for x in folders[::-1] if subset_role(x) in ROLES), '')
        classes = [x for x in (folders[1:] if nested else folders) if subset_role(x) not in ROLES]
        if classes:
            labels[name] = classes[0]
    if loose := [str(file) for name, file in files.items() if name not in labels]:
        raise InputError(
            f'{listing(loose)}: move each video into the folder of its class. A folder called '
            'train, val, valid or test is a subset, not a class'
        )
    spelling = unify_labels(labels.values(), 'the folders')
    quiet = quiet_labels(spelling, options or SheetOptions())
    return {
        name: Video(name, subsets[name], (), Events())
        if label in quiet
        else Video(name, subsets[name], (spelling[label],))
        for name, label in labels.items()
    }
