"""The list of a data root's videos, which ``acsnet extract`` keeps from run to run.

``gt.json`` lists only the videos that can be trained on. The others wait, with their labels, in
``gt.previous.json``: those that are not extracted yet, were unreadable, or have been deleted.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats import read_ground_truth, write_ground_truth
from ..formats.extractor_settings import difference, grid_of
from ..formats.features.provenance import read_record
from ..formats.video_files import as_text
from ..structures import GroundTruth, Video

_WAITING = 'gt.previous.json'


def read_index(root: Path) -> GroundTruth:
    """All the videos that earlier runs knew, waiting ones included."""
    known = GroundTruth({})
    for file in filter(Path.exists, (root / _WAITING, root / 'gt.json')):
        found = read_ground_truth(file)
        if found.extractor is None:
            raise InputError(f'{file} was not written by "acsnet extract": choose another --out')
        known = replace(found, videos=known.videos | found.videos)
    return known


def write_index(
    root: Path, videos: Mapping[str, Video], settings: dict[str, Any]
) -> dict[str, Video]:
    """Write both files, and return the videos of ``gt.json``.

    Those are the ones that have a ``source``, and features that these settings made.
    """

    def write(name: str, listed: Mapping[str, Video]) -> None:
        if listed:
            write_ground_truth(root / name, GroundTruth(dict(listed), grid_of(settings), settings))
        else:
            (root / name).unlink(missing_ok=True)

    ready = {}
    for name, video in videos.items():
        record = read_record(root / 'features', name)
        if video.source and record and not difference(record.extractor, settings):
            ready[name] = replace(video, duration=record.duration, source=as_text(record.source))
    write(_WAITING, videos)  # so that a kill between the next two steps loses no label
    write('gt.json', ready)
    write(_WAITING, {name: video for name, video in videos.items() if name not in ready})
    return ready
