"""Turning a folder into a data root, without changing any file of the user's."""

import hashlib
import logging
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import orjson

from ...errors import InputError, listing
from ...structures import GroundTruth, TimeGrid
from .. import read_ground_truth, read_sheet, strip_extension, write_json
from ..database import Document, to_document
from ..folders import nearby_files
from ..json_files import dumps
from .benchmarks import read_benchmark, read_thumos14
from .finding import find_annotations, only
from .ucf_crime import read_ucf_crime
from .wtalc import features_grid, read_wtalc, unpack_features

KINDS = ('ucf-crime', 'thumos14', 'activitynet', 'wtalc', 'csv')


def _checksum(document: Document) -> str:
    return hashlib.sha256(dumps(document)).hexdigest()[:16]


def _is_ours(path: Path) -> bool:
    """Whether :func:`prepare` wrote this file, and nobody has edited it since."""
    with suppress(orjson.JSONDecodeError):
        document = orjson.loads(path.read_bytes())
        if isinstance(document, dict):
            return document.pop('prepared', None) == _checksum(document)
    return False


def _read_csv(path: Path) -> GroundTruth:
    """A sheet, with its videos named as their feature files are: without the extension."""
    gt = read_sheet(path)
    stems = Counter(map(strip_extension, gt.videos))
    videos = [
        replace(video, name=strip_extension(name)) if stems[strip_extension(name)] == 1 else video
        for name, video in gt.videos.items()
    ]
    return replace(gt, videos={video.name: video for video in videos})


def _read(kind: str, annotations: Path, folder: Path) -> GroundTruth:
    if kind == 'thumos14':
        return read_thumos14(annotations, folder)
    readers = {'ucf-crime': read_ucf_crime, 'wtalc': read_wtalc, 'csv': _read_csv}
    return readers.get(kind, read_benchmark)(annotations)


def _joint_features(annotations: Path, folder: Path) -> Path | None:
    name = annotations.name.removesuffix('-Annotations')
    found = nearby_files(folder, '*JOINTFeatures.npy')
    found = [path for path in found if path.name.startswith(f'{name}-')] or found
    if not found:
        logging.getLogger('acsnet_mm').warning(
            f'{folder}: found no <name>-JOINTFeatures.npy, so only the annotations are prepared; '
            'give its path with --features'
        )
        return None
    return only(found, 'features', folder, '--features')


def prepare(
    kind: str,
    folder: str | Path,
    annotations: str | Path | None = None,
    grid: TimeGrid | None = None,
    features: str | Path | None = None,
) -> GroundTruth:
    """Write ``folder/gt.json``, and return what it holds.

    Args:
        kind: One of ``KINDS``.
        annotations: The file or folder to read, if it is not to be looked for in ``folder``.
        grid: The features' time grid. By default the data set's own if it has one, or else the
            one that an earlier call recorded.
        features: For ``wtalc``, the pickle to unpack into ``folder/features``.
    """
    if kind not in KINDS:
        raise InputError(f'unknown kind {kind!r}: choose {listing(KINDS)}')
    if features is not None and kind != 'wtalc':
        raise InputError('--features is for wtalc only: other features are read where they lie')
    folder = Path(folder)
    if annotations is None and not folder.is_dir():
        raise InputError(f'{folder}: not a folder. Give the data root, and a file by --annotations')
    annotations = find_annotations(kind, folder) if annotations is None else Path(annotations)
    if kind in ('ucf-crime', 'wtalc') and annotations.is_file():
        annotations = annotations.parent
    target = folder / 'gt.json'
    if target.exists() and not _is_ours(target):
        if grid is None and kind in ('thumos14', 'activitynet') and target.samefile(annotations):
            return read_benchmark(target)  # BaSNet's download is a data root as it is
        raise InputError(
            f'{target} was not written by "acsnet prepare", or was edited since, so it is left '
            'as it is. Use it as it stands, or rename it and run this again'
        )

    gt = _read(kind, annotations, folder)
    if not any(video.labels for video in gt.videos.values()):
        raise InputError(f'{annotations}: no video has a label')
    if kind == 'wtalc':
        features = _joint_features(annotations, folder) if features is None else Path(features)
        if features is not None:
            unpack_features(features, list(gt.videos), folder / 'features')
            grid = grid or features_grid(features)
    earlier = read_ground_truth(target, times=False).grid if target.exists() else None
    gt = replace(gt, grid=grid or gt.grid or earlier)
    document = to_document(gt)
    write_json(target, {'prepared': _checksum(document), **document})
    return gt
