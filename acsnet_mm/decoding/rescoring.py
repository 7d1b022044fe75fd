"""Scoring another localizer's proposals with a model's snippet scores."""

import numpy as np

from ..temporal.suppression import soft_nms
from .contrast import outer_inner_contrast
from .fusion import positive

PROPOSAL_WEIGHT = 0.5


def rescore(
    segments: np.ndarray,
    confidence: np.ndarray,
    curves: np.ndarray,
    probability: np.ndarray,
    proposal_weight: float,
    sigma: float = 0.3,
) -> np.ndarray:
    """(L, K) score of each proposal under each of L classes, from its contrast (Eq. 28).

    It is the class's video-level probability, times the weighted geometric mean of that contrast
    and the proposal's own confidence.

    Args:
        segments: (K, 2) positions. The contrast is that of the nearest whole snippets.
        confidence: (K,) the other localizer's scores.
        curves: (L, T) from :meth:`Decoder.scoring_curves`.
        probability: (L,) of each class in the video.
        proposal_weight: From 0, the contrast alone, to 1, the confidence alone.
        sigma: Of the soft-NMS within each class.
    """
    start = np.rint(segments[:, 0]).clip(0, curves.shape[1] - 1)
    snippets = np.stack([start, np.rint(segments[:, 1]).clip(start + 1, curves.shape[1])], axis=1)
    rows, which = np.indices((len(curves), len(segments))).reshape(2, -1)
    contrast = positive(outer_inner_contrast(curves, rows, snippets[which].astype(int)))
    mean = contrast ** (1 - proposal_weight) * positive(confidence[which]) ** proposal_weight
    demoted = soft_nms(segments[which], mean, rows, sigma, 0)
    return demoted.reshape(len(curves), len(segments)) * probability[:, None]
