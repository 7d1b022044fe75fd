"""The input and output files of the commands that write detections."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..formats import read_ground_truth, write_detections
from ..formats.event_lists import CSV_HEADER
from ..structures import Detections


def input_file(path: str, *names: str) -> Path:
    """The file itself or, in a work folder, the first of these names that is there."""
    given = Path(path).expanduser()
    if not given.is_dir():
        return given
    return next((given / name for name in names if (given / name).exists()), given / names[-1])


def check_writable(folder: Path) -> None:
    """Make a folder, and refuse one in which no file can be written."""
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise InputError(f'{folder}: the folder is read-only')


def _is_source(path: Path) -> bool:
    """Whether a file holds a checkpoint, features or labels, and not an earlier result."""
    if not path.is_file():
        return False
    if path.name == 'gt.json' or path.suffix.lower() in ('.pth', '.npy'):  # even if faulty
        return True
    if path.suffix.lower() not in ('.csv', '.tsv', '.json'):
        return False
    with path.open('rb') as file:
        if file.read(100).startswith((CSV_HEADER.encode(), b'{"version":"VERSION 1.3","ext')):
            return False
    try:
        return bool(read_ground_truth(path, times=False).videos)
    except InputError:
        return False


def check_outputs(outputs: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """Refuse, before the work, an output that cannot be written or would destroy a source."""
    taken = {Path(path).expanduser().resolve() for path in inputs}
    for out in outputs:
        if out.is_dir() or out.resolve() in taken:
            raise InputError(f'{out} is a folder or an input: choose another name for the output')
        if _is_source(out):
            raise InputError(f'{out} holds labels, features or weights: choose another name')
        if out.is_file() or not out.exists():  # and not /dev/stdout or a pipe
            check_writable(out.parent)


def save(out: Path, found: Detections, **extras: bool) -> None:
    """Write the detections, and say how many there are."""
    write_detections(out, found, **extras)
    print(f'{out}: {sum(map(len, found.values())):,} detections in {len(found):,} videos')
