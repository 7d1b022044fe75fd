"""The input and output files of the commands that write detections."""

from pathlib import Path

from ..formats import write_detections
from ..structures import Detections


def input_file(path: str, *names: str) -> Path:
    """The file itself or, in a work folder, the first of these names that is there."""
    given = Path(path).expanduser()
    if not given.is_dir():
        return given
    return next((given / name for name in names if (given / name).exists()), given / names[-1])


def save(out: Path, found: Detections, **extras: bool) -> None:
    """Write the detections, and say how many there are."""
    write_detections(out, found, **extras)
    print(f'{out}: {sum(map(len, found.values())):,} detections in {len(found):,} videos')
