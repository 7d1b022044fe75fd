"""Turning a folder into a data root, without changing any file of the user's."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ...errors import InputError, listing
from ...structures import GroundTruth, TimeGrid
from .. import SheetOptions, read_ground_truth, write_json
from ..database import Document, to_document
from ..features import FeatureIndex
from ..folders import nearby_files
from ..ground_truth import AnnotationFile
from ..json_files import dumps, read_json
from ..names import strip_extension
from .benchmarks import read_benchmark, read_thumos14
from .finding import find_annotations, only
from .ucf_crime import official_lists, read_ucf_crime
from .wtalc import features_grid, read_wtalc, unpack_features

KINDS = ('ucf-crime', 'thumos14', 'activitynet', 'wtalc', 'csv')


def _checksum(document: Document) -> str:
    return hashlib.sha256(dumps(document)).hexdigest()[:16]


def _is_ours(path: Path) -> bool:
    """Whether :func:`prepare` wrote this file, and nobody has edited it since."""
    with suppress(InputError):
        document = read_json(path)
        return document.pop('prepared', None) == _checksum(document)
    return False


def _feature_names(names: Sequence[str], folder: Path) -> list[str]:
    """A sheet's names as the feature files have them: without extensions or foreign folders."""
    index = FeatureIndex(folder)
    paths = [strip_extension(name.replace('\\', '/').removesuffix('.npy')) for name in names]
    endings = [[path.split('/', i)[-1] for i in range(path.count('/') + 1)] for path in paths]
    counts = Counter(ending for each in endings for ending in each)
    whole, short = Counter(paths), []
    for name, path, spellings in zip(names, paths, endings, strict=True):
        own = [ending for ending in spellings if counts[ending] == 1]  # the longest first
        if not own:
            short.append(path if whole[path] == 1 else name)
        elif len(own) == 1 or re.match(r'/|\w:', path):  # no choice, or another machine's path
            short.append(own[-1])
        else:
            short.append(next((ending for ending in own if ending in index), own[0]))
    return short


def _read_sheets(paths: Sequence[Path], folder: Path, options: SheetOptions) -> GroundTruth:
    gt = AnnotationFile(paths[0], options, more=paths[1:]).with_times()
    names = zip(_feature_names(list(gt.videos), folder), gt.videos.values(), strict=True)
    return replace(gt, videos={x: v if x == v.name else replace(v, name=x) for x, v in names})


def _read(kind: str, paths: Sequence[Path], folder: Path, options: SheetOptions) -> GroundTruth:
    if kind == 'csv':
        return _read_sheets(paths, folder, options)
    if len(paths) > 1 or options != SheetOptions():
        raise InputError('several --annotations, and the options for sheets, need the kind csv')
    if kind == 'ucf-crime' and (official := official_lists(paths[0])):
        return _read_sheets(official, folder, options)
    if kind == 'thumos14':
        return read_thumos14(paths[0], folder)
    return {'ucf-crime': read_ucf_crime, 'wtalc': read_wtalc}.get(kind, read_benchmark)(paths[0])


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
    annotations: str | Path | Sequence[str | Path] | None = None,
    grid: TimeGrid | None = None,
    features: str | Path | None = None,
    options: SheetOptions | None = None,
) -> GroundTruth:
    """Write ``folder/gt.json``, and return what it holds.

    Args:
        kind: One of ``KINDS``.
        annotations: The file or folder to read, if it is not to be looked for in ``folder``.
            For ``csv`` it may be several sheets.
        grid: The features' time grid. By default the data set's own if it has one, or else the
            one that an earlier call recorded.
        features: For ``wtalc``, the pickle to unpack into ``folder/features``.
        options: For ``csv``, what the sheet cannot say for itself.
    """
    if kind not in KINDS:
        raise InputError(f'unknown kind {kind!r}: choose {listing(KINDS)}')
    if features is not None and kind != 'wtalc':
        raise InputError('--features is for wtalc only: other features are read where they lie')
    folder = Path(folder)
    if annotations is None and not folder.is_dir():
        raise InputError(f'{folder}: not a folder. Give the data root, and a file by --annotations')
    options = options or SheetOptions()
    given = [annotations] if isinstance(annotations, str | Path) else annotations
    paths = [Path(path) for path in given or find_annotations(kind, folder, options)]
    if kind in ('ucf-crime', 'wtalc'):
        paths = list({path.parent if path.is_file() else path for path in paths})
    annotations = paths[0]
    target = folder / 'gt.json'
    if target.exists() and not _is_ours(target):
        if grid is None and kind in ('thumos14', 'activitynet') and target.samefile(annotations):
            return read_benchmark(target)  # BaSNet's download is a data root as it is
        raise InputError(
            f'{target} was not written by "acsnet prepare", or was edited since, so it is left '
            'as it is. Use it as it stands, or rename it and run this again'
        )

    gt = _read(kind, paths, folder, options)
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
