"""The videos that ``acsnet extract`` is given, and their labels."""

import logging
import mimetypes
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, listing
from ..formats import VIDEO_EXTENSIONS, SheetOptions
from ..formats.folders import walk
from ..formats.ground_truth import AnnotationFile
from ..formats.sheets import SHEET_SUFFIXES
from ..formats.text import located
from ..formats.video_files import match_rows
from ..structures import Video

logger = logging.getLogger('acsnet_mm')
#: What lies beside videos and is surely none, besides the types that ``mimetypes`` knows.
_NOT_VIDEOS = {
    '.db',
    '.ini',
    '.log',
    '.md',
    '.npy',
    '.npz',
    '.pth',
    '.yaml',
    '.yml',
    *SHEET_SUFFIXES,
}


def _may_be_video(file: Path) -> bool:
    if file.suffix.lower() in _NOT_VIDEOS:
        return False
    kind, _ = mimetypes.guess_type(file.name)
    return not (kind or '').startswith(
        ('audio/', 'image/', 'text/', 'application/json', 'application/pdf', 'application/xml')
    )


def warn_of_unknown_files(inputs: Sequence[str | Path]) -> None:
    """Name the files in these folders that may be videos, but lack a known video extension."""
    files = (
        Path(given, folder, name)
        for given in inputs
        for folder, names in walk(Path(given))
        for name in names
    )
    unknown = [f for f in files if f.suffix.lower() not in VIDEO_EXTENSIONS and _may_be_video(f)]
    if unknown := [file for file in unknown if file not in map(Path, inputs)]:
        logger.warning(
            f'not read, as they have no known video extension: {listing(map(str, unknown))}. If '
            'they are videos, convert them with: ffmpeg -i FILE video.mp4'
        )


def labels_from_sheets(
    sheets: Sequence[Path], files: dict[str, Path], options: SheetOptions | None = None
) -> dict[str, Video]:
    """The videos of these sheets, which are read as one, under the names of their files."""
    rows = AnnotationFile(sheets[0], options, sheets[1:]).with_times().videos
    sheet = listing(map(str, sheets))
    with located(sheet):
        names = match_rows(rows, files)
    if not names:
        raise InputError(
            f'{sheet}: none of its videos ({listing(rows, 2)}) is among the files '
            f'({listing(files, 2)})'
        )
    if absent := [row for row in rows if row not in names]:
        logger.warning(f'{sheet}: found no file for {listing(absent, 20)}')
    return {name: replace(rows[row], name=name) for row, name in names.items()}


def with_earlier_subsets(given: dict[str, Video], earlier: dict[str, Video]) -> dict[str, Video]:
    """A held-out video stays so, if the folder that said so is above those that are now read."""
    return {
        name: replace(video, subset=video.subset or earlier.get(name, video).subset)
        for name, video in given.items()
    }


def with_unlisted(
    given: dict[str, Video], names: Iterable[str], sheets: Sequence[Path]
) -> dict[str, Video]:
    """A video that the sheets do not list has no labels, whichever it had before."""
    if unlisted := [name for name in names if name not in given]:
        where = listing(map(str, sheets))
        logger.warning(f'{where} has no row for {listing(unlisted, 20)}: not used in training')
    return given | {name: Video(name) for name in unlisted}
