"""A warning of files that may be videos, but are not read."""

import logging
import mimetypes
from collections.abc import Sequence
from pathlib import Path

from ..errors import listing
from ..formats import VIDEO_EXTENSIONS
from ..formats.folders import walk
from ..formats.sheets import SHEET_SUFFIXES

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
