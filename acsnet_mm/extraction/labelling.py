"""The labels and subsets that one run of ``acsnet extract`` gives to videos."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..errors import InputError, listing
from ..formats import SheetOptions
from ..formats.ground_truth import AnnotationFile
from ..formats.text import located
from ..formats.video_files import index_files, match_rows
from ..structures import Video
from .naming import Naming

logger = logging.getLogger('acsnet_mm')


def _refuse_unclear_rows(
    rows: Mapping[str, str], others: Mapping[str, Path], unlisted: Mapping[str, Path]
) -> None:
    """A row for an earlier run's video must not also fit a file of this run that has no row."""
    index = index_files(unlisted)
    for row, name in rows.items():
        if rivals := index.find(row):
            raise InputError(
                f'{row!r} could be {unlisted[rivals[0]]}, or {others[name]} of an earlier run: '
                'write more of its path'
            )


def labels_from_sheets(
    sheets: Sequence[Path], naming: Naming, others: dict[str, Path], options: SheetOptions | None
) -> dict[str, Video]:
    """The videos of these sheets, which are read as one, under the names of their files.

    A file of this run that they do not list has no labels, whichever it had before.

    Args:
        others: The files of earlier runs that this one does not read.
    """
    rows = AnnotationFile(sheets[0], options, sheets[1:]).with_times().videos
    files, sheet = others | naming.files | naming.refused, listing(map(str, sheets))
    with located(sheet):
        # A deleted video's row does not pass to another video of the same file name.
        names = match_rows(rows, naming.deleted | files)
        names = {row: name for row, name in names.items() if name in files}
        given = {name: replace(rows[row], name=name) for row, name in names.items()}
        unlisted = {name: file for name, file in naming.files.items() if name not in given}
        earlier_only = others.keys() - naming.files.keys() - naming.refused.keys()
        _refuse_unclear_rows(
            {k: v for k, v in names.items() if v in earlier_only}, others, unlisted
        )
    if not names:
        raise InputError(
            f'{sheet}: none of its videos ({listing(rows, 2)}) is among the files '
            f'({listing(files, 2)})'
        )
    if absent := [row for row in rows if row not in names]:
        logger.warning(f'{sheet}: found no file for {listing(absent, 20)}')
    if unlisted:
        logger.warning(f'{sheet} has no row for {listing(unlisted, 20)}: not used in training')
    given |= {name: Video(name) for name in unlisted}
    return {name: video for name, video in given.items() if name not in naming.refused}


def with_earlier_subsets(given: dict[str, Video], earlier: Mapping[str, Video]) -> dict[str, Video]:
    """A video that is given no subset keeps its own, so a held-out one stays held out.

    The name of a folder or a sheet may have given it, which this run does not see.
    """
    return {
        name: replace(video, subset=video.subset or earlier.get(name, video).subset)
        for name, video in given.items()
    }
