"""One pass over a subset's feature files: every fault in them, and their statistics."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from mmengine.dist import all_gather_object, get_dist_info

from ..errors import InputError
from ..formats.features import FeatureIndex, VideoFeatures
from ..progress import progress
from ..structures import Video

MAX_LISTED = 100


@dataclass(frozen=True)
class Scan:
    """Each video's features, and the (C,) mean and deviation of RGB's and flow's channels."""

    features: list[VideoFeatures]
    mean: np.ndarray
    std: np.ndarray


def _moments(stream: np.ndarray) -> np.ndarray:
    """(2, C) sums of the values and of their squares, exact for channels far from zero."""
    centre = stream[0].astype(np.float32)
    total = np.zeros((2, len(centre)))
    for start in range(0, len(stream), 128):
        rest = stream[start : start + 128] - centre
        total += rest.sum(axis=0), np.einsum('tc,tc->c', rest, rest)
    shift = centre.astype(np.float64)
    return total + np.stack([len(stream) * shift, (2 * total[0] + len(stream) * shift) * shift])


def scan_features(index: FeatureIndex, videos: Sequence[Video]) -> Scan:
    """Open and check every video's files. The ranks of a distributed job share the reading.

    Raises:
        InputError: Names each missing, empty, truncated, misshapen or NaN file.
    """
    rank, world_size = get_dist_info()
    opened: dict[int, VideoFeatures] = {}
    faults: dict[int, str] = {}
    sums: dict[tuple[int, int], np.ndarray] = {}
    for i, video in enumerate(progress(videos, 'Checking features', disable=rank > 0)):
        try:
            opened[i] = features = VideoFeatures.open(index.find(video.name, video.subset))
            if i % world_size == rank:
                moments = np.hstack([_moments(stream) for stream in features.read(check=True)])
                sums[features.widths] = sums.get(features.widths, 0) + moments
        except (InputError, OSError) as error:
            faults[i] = str(error)

    widths = max(
        counts := Counter(f.widths for f in opened.values()), key=counts.__getitem__, default=(0, 0)
    )
    for i, features in opened.items():
        if features.widths != widths:
            faults[i] = (
                f'{features.files[0].path}: {features.widths} RGB and flow channels, '
                f'where the other videos have {widths}'
            )
    shares = all_gather_object((faults, sums.get(widths, 0)))
    faults = {i: fault for share, _ in shares for i, fault in share.items()}
    if faults:
        lines = [faults[i] for i in sorted(faults)]
        if len(lines) > MAX_LISTED:
            lines[MAX_LISTED:] = [f'and {len(lines) - MAX_LISTED} more']
        raise InputError(
            f'the features of {len(faults)} of the {len(videos)} videos in subset '
            f'{videos[0].subset!r} cannot be used:\n  ' + '\n  '.join(lines)
        )
    mean, square = np.sum([m for _, m in shares if np.ndim(m)], axis=0) / sum(
        features.length for features in opened.values()
    )
    return Scan(list(opened.values()), mean, np.sqrt((square - mean**2).clip(0)))
