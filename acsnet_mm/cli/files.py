"""The input and output files of the commands that write detections."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from ..formats import Detections, write_detections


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


def check_outputs(outputs: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """Refuse, before the work, an output that cannot be written or would destroy an input."""
    taken = {Path(path).expanduser().resolve() for path in inputs}
    for out in outputs:
        if out.is_dir() or out.resolve() in taken or (out.name == 'gt.json' and out.exists()):
            raise InputError(f'{out} is a folder or an input: choose another name for the output')
        if out.is_file() or not out.exists():  # and not /dev/stdout or a pipe
            check_writable(out.parent)


def save(out: Path, found: Detections, **extras: bool) -> None:
    """Write the detections, and say how many there are."""
    write_detections(out, found, **extras)
    print(f'{out}: {sum(map(len, found.values())):,} detections in {len(found):,} videos')
