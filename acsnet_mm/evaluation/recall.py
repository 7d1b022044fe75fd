"""Average recall at an average number of proposals (AR@AN): the score of unlabelled proposals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..structures import Detections, Events, Video
from ..temporal import pairwise_iou

MAX_PROPOSALS = 100
THRESHOLDS = np.linspace(0.5, 0.95, 10)


@dataclass(frozen=True)
class AverageRecall:
    """Fractions, averaged over the IoU thresholds 0.5:0.05:0.95.

    Attributes:
        curve: (100,) the recall at 1 to 100 proposals a video, on average.
    """

    curve: np.ndarray

    @property
    def auc(self) -> float:
        """The area under the curve, by trapezoids."""
        return float((self.curve[1:] + self.curve[:-1]).sum() / 2 / MAX_PROPOSALS)

    def to_dict(self) -> dict[str, float]:
        """The customary figures."""
        return {
            'AR_auc': self.auc,
            **{f'AR@{n}': float(self.curve[n - 1]) for n in (1, 5, 10, 100)},
        }


def average_recall(videos: Sequence[Video], proposals: Detections) -> AverageRecall:
    """The ActivityNet toolkit's AR@AN, rounded as MMAction2 rounds it.

    Each video contributes the same share of its proposals, best first. Videos in which nothing
    happens have nothing to recall and are left out.

    Args:
        proposals: By the exact name of their video. Their labels are not looked at.
    """
    pairs = [
        (video.events, proposals.get(video.name, Events())) for video in videos if video.events
    ]
    if not pairs:
        raise InputError(f'nothing happens in any of the {len(videos)} videos: AR is not defined')
    budget = MAX_PROPOSALS * len(pairs)
    ratio = budget / max(sum(len(found) for _, found in pairs), 1)
    kept = [min(int(len(found) * ratio), len(found)) for _, found in pairs]
    shares = np.arange(1, MAX_PROPOSALS + 1) / MAX_PROPOSALS * (budget / max(sum(kept), 1))

    recalled = np.zeros(MAX_PROPOSALS)
    for (truth, found), count in zip(pairs, kept, strict=True):
        best = found.segments[found.scores.argsort()[::-1][:count]]
        overlap = pairwise_iou(best.astype(np.float32), truth.segments.astype(np.float32))
        reached = np.maximum.accumulate(overlap.astype(np.float64))  # (count, truths)
        hits = np.append(0, (reached[..., None] >= THRESHOLDS).sum(axis=(1, 2)))
        recalled += hits[np.minimum((count * shares).astype(int), count)]
    return AverageRecall(recalled / len(THRESHOLDS) / sum(len(truth) for truth, _ in pairs))
