"""Where the clean list is cut off, found from video-level labels alone."""

import torch
from torch import Tensor

#: An event's contrast, as a share of its peak, for one that is just worth listing. It is well
#: below 1 because a video's best event stands for the video, and its others are weaker.
CONTRAST_PER_PEAK = 0.62
#: Unless a threshold beats the F1 of listing everything by this share of F1 (1 - F1), the labels
#: cannot choose one. It is then half of a typical action's peak.
LEAST_GAIN, USUAL_THRESHOLD = 0.3, 0.5


def least_contrast(peaks: Tensor, labels: Tensor) -> float:
    """The contrast from which an event is worth listing.

    It follows the threshold on a curve's peak that best tells a video's labels, by F1. Where many
    thresholds are about as good, that is the middle of their range.

    Args:
        peaks: (V, N) of each class's curve, from models that did not see the video.
        labels: (V, N) 1 for each class that a video contains.
    """
    measurable = labels.sum(dim=0) > 1  # no model knows a class whose only video it did not see
    if measurable.any():
        peaks, labels = peaks[:, measurable], labels[:, measurable]
    thresholds = torch.linspace(0.05, 1.5, 146)
    true, listed = (
        len(part) - torch.searchsorted(part.sort().values, thresholds)
        for part in (peaks[labels > 0], peaks.ravel())
    )
    f1 = 2 * true / (listed + labels.sum()).clamp(min=1)
    listing_all = 2 * labels.sum() / (labels.numel() + labels.sum())
    if f1.max() < listing_all + LEAST_GAIN * listing_all * (1 - listing_all):
        return CONTRAST_PER_PEAK * USUAL_THRESHOLD
    good = thresholds[f1 >= 0.97 * f1.max()]
    return CONTRAST_PER_PEAK * float(good[0] + good[-1]) / 2
