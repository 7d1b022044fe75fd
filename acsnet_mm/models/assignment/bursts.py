"""Actions so brief that a regression on whole videos would explain their label by the scene."""

import torch
import torch.nn.functional as F
from torch import Tensor

#: An outlier's squared distance from its video's mean is above this multiple of the median one.
OUTLYING = 2.0
#: By how much a class's bursts must be more alike than they are like those of other videos.
MIN_LIKENESS = 0.5


def find_burst(description: Tensor) -> tuple[Tensor, Tensor]:
    """What stands out from a video, given its (R, D) description.

    Returns:
        (R,) weights, 1 at the farthest outlier and everywhere if there is none; and the (D,)
        direction of the outliers, of length 1, or 0 if there is none.
    """
    deviation = description - description.mean(dim=0)
    distance = deviation.square().sum(dim=1)
    weights = (distance / distance.median().clamp(min=1e-6) / OUTLYING).square().clamp(min=1)
    return weights / weights.max(), F.normalize((weights - 1) @ deviation, dim=0)


def bursty_classes(directions: Tensor, labels: Tensor) -> Tensor:
    """(N,) bool, the classes whose videos share a burst that other videos lack.

    Args:
        directions: (V, D) from :func:`find_burst`.
        labels: (V, N) 1 for each class that a video contains.
    """
    bursty = torch.zeros(labels.shape[1], dtype=torch.bool)
    for label, members in enumerate(labels.T > 0):
        if members.sum() > 1 and not members.all():
            own = directions[members]
            alike = F.cosine_similarity(own, own.sum(dim=0) - own).median()
            others = (directions @ F.normalize(own.sum(dim=0), dim=0))[~members].quantile(0.9)
            bursty[label] = alike - others > MIN_LIKENESS
    return bursty
