"""One pass over the feature files of some videos, which finds every fault in them."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from mmengine.dist import all_gather_object, get_dist_info

from ..errors import InputError
from ..formats.features import FeatureIndex, VideoFeatures, check_not_transposed
from ..progress import progress
from ..structures import Video, describe_streams

MAX_LISTED = 100


@dataclass(frozen=True)
class Scan:
    """Each video's feature files, and a checksum of their values."""

    features: list[VideoFeatures]
    checksums: list[int]


def _checksum(features: VideoFeatures) -> int:
    checksum = 0
    for stream in features.read(check=True).values():
        checksum = zlib.crc32(np.ascontiguousarray(stream).data, checksum)
    return checksum


def _odd_streams(opened: dict[int, VideoFeatures], videos: Sequence[Video]) -> dict[int, str]:
    """What is wrong with each video whose streams are not those of the majority."""
    layouts = Counter(tuple(features.widths.items()) for features in opened.values())
    usual = dict(layouts.most_common(1)[0][0]) if layouts else {}
    faults = {}
    for i, features in opened.items():
        if features.widths.keys() < usual.keys():
            lacking = ' and '.join(name for name in usual if name not in features.widths)
            faults[i] = f'{videos[i].name}: missing its {lacking} stream beside {features.path}'
        elif features.widths != usual:
            faults[i] = (
                f'{features.path}: {describe_streams(features.widths)}, where the other videos '
                f'have {describe_streams(usual)}'
            )
    return faults


def scan_features(index: FeatureIndex, videos: Sequence[Video]) -> Scan:
    """Open and check every video's files. The ranks of a distributed job share the reading.

    Raises:
        InputError: Names each missing, empty, truncated, misshapen or NaN file.
    """
    rank, world_size = get_dist_info()
    opened: dict[int, VideoFeatures] = {}
    faults: dict[int, str] = {}
    checksums: dict[int, int] = {}
    for i, video in enumerate(progress(videos, 'Checking features', disable=rank > 0, leave=False)):
        try:
            opened[i] = VideoFeatures.open(index.find(video.name, video.subset))
            if i % world_size == rank:
                checksums[i] = _checksum(opened[i])
        except (InputError, OSError) as error:
            faults[i] = str(error)
    check_not_transposed(list(opened.values()))
    faults |= _odd_streams(opened, videos)
    for their_faults, their_checksums in all_gather_object((faults, checksums)):
        faults, checksums = faults | their_faults, checksums | their_checksums
    if faults:
        lines = [faults[i] for i in sorted(faults)]
        if len(lines) > MAX_LISTED:
            lines[MAX_LISTED:] = [f'and {len(lines) - MAX_LISTED} more']
        if any(video.name not in index for video in videos):
            lines.append('Add --skip-missing to go on without the videos that have no features')
        raise InputError(
            f'the features of {len(faults)} of the {len(videos)} videos in subset '
            f'{videos[0].subset or "train"!r} cannot be used:\n  ' + '\n  '.join(lines)
        )
    return Scan(list(opened.values()), [checksums[i] for i in opened])
