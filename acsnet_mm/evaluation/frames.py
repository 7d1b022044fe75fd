"""Frame-level ROC AUC, the usual measure on UCF-Crime."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..structures import Video

DEFAULT_FPS = 30.0


@dataclass(frozen=True)
class FrameCounts:
    """(T,) score of each snippet, and how many of its frames lie in an action and outside."""

    scores: np.ndarray
    positive: np.ndarray
    negative: np.ndarray


@dataclass(frozen=True)
class FrameAUC:
    """ROC AUC as fractions; NaN where there are not frames of both kinds.

    Attributes:
        pooled: Over the frames of all ``num_videos`` videos.
        within: The mean over the ``num_within`` videos with frames both in an action and outside.
    """

    pooled: float
    within: float
    num_videos: int
    num_within: int


def count_frames(video: Video, edges: np.ndarray, scores: np.ndarray) -> FrameCounts:
    """Count one video's frames, at ``video.fps`` or 30, by snippet.

    A frame belongs to the snippet and to the actions in which its centre lies. Frames before the
    first edge or after the last take the nearest snippet's score.

    Args:
        edges: (T + 1,) seconds between which the snippets lie.
        scores: (T,) how much each snippet looks like an action.
    """
    if video.events is None:
        raise InputError(f'video {video.name!r} has no segment times, which frame AUC needs')
    if len(edges) != len(scores) + 1 or not np.isfinite(scores).all():
        raise InputError(f'video {video.name!r}: frame AUC needs T finite scores and T + 1 edges')
    fps = video.fps or DEFAULT_FPS
    total = round((video.duration or float(edges[-1])) * fps)

    def frames_before(seconds: np.ndarray) -> np.ndarray:
        frames = np.asarray(seconds, np.float64) * fps
        return np.ceil(frames.round(6) - 0.5).clip(0, total).astype(np.int64)

    action = np.zeros(total + 1, bool)
    for start, end in frames_before(video.events.segments):
        action[start + 1 : end + 1] = True
    bounds = np.r_[0, frames_before(edges[1:-1]), total]
    positive = np.diff(action.cumsum()[bounds])
    return FrameCounts(np.asarray(scores), positive, np.diff(bounds) - positive)


def _auc(counts: FrameCounts) -> float:
    """The chance that a positive frame outscores a negative one; a tie counts half."""
    level = np.unique(counts.scores, return_inverse=True)[1]
    positive, negative = np.bincount(level, counts.positive), np.bincount(level, counts.negative)
    pairs = positive.sum() * negative.sum()
    return float(positive @ (negative.cumsum() - negative / 2) / pairs) if pairs else math.nan


def frame_auc(videos: Iterable[FrameCounts]) -> FrameAUC:
    """Frame AUC, pooled and within videos, from each video's :func:`count_frames`."""
    videos = list(videos)
    if not videos:
        return FrameAUC(math.nan, math.nan, 0, 0)
    columns = zip(*((each.scores, each.positive, each.negative) for each in videos), strict=True)
    pooled = _auc(FrameCounts(*map(np.concatenate, columns)))
    within = [auc for auc in map(_auc, videos) if not math.isnan(auc)]
    return FrameAUC(pooled, float(np.mean(within or math.nan)), len(videos), len(within))
