"""Video-level scores, which need labels but no times."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, listing
from ..formats import label_key
from ..structures import Video


@dataclass(frozen=True)
class VideoAccuracy:
    """Fractions; NaN if no video has a label.

    Attributes:
        top1: Of the videos that have a label, those whose best class is one of their labels.
        mAP: The mean over classes of the AP with which all ``num_videos`` videos are ranked.
    """

    top1: float
    mAP: float
    num_videos: int


def _ranking_ap(scores: np.ndarray, positive: np.ndarray) -> float:
    """The mean precision at each positive's score, so that tied videos count together."""
    hits = np.sort(-scores[positive])
    at_least = np.searchsorted(np.sort(-scores), hits, 'right')
    return float((np.searchsorted(hits, hits, 'right') / at_least).mean())


def video_accuracy(
    videos: Sequence[Video], class_scores: Mapping[str, Mapping[str, float]]
) -> VideoAccuracy:
    """Score video-level predictions. Videos whose labels are not known are left out.

    Args:
        class_scores: By video name, the score of each class. A missing class ranks last.
    """
    videos = [video for video in videos if video.labels is not None]
    missing = [video.name for video in videos if not class_scores.get(video.name)]
    if missing:
        raise InputError(f'there are no class scores for {listing(missing)}')
    rows = [
        (
            {label_key(name): score for name, score in class_scores[video.name].items()},
            [label_key(name) for name in video.labels or ()],
        )
        for video in videos
    ]
    right = [max(row, key=row.__getitem__) in labels for row, labels in rows if labels]
    ap = [
        _ranking_ap(
            np.array([row.get(name, -math.inf) for row, _ in rows]),
            np.array([name in labels for _, labels in rows]),
        )
        for name in sorted({name for _, labels in rows for name in labels})
    ]
    top1, mean_ap = (float(np.mean(values or math.nan)) for values in (right, ap))
    return VideoAccuracy(top1, mean_ap, len(videos))
