"""Actions in quick succession look like one, so a ranked list also offers a detection's parts."""

import numpy as np

from ..structures import Proposals
from .contrast import outer_inner_contrast

#: The scores of the halves, quarters and eighths, each as a share of the score before.
SHARES = (0.15, 0.6, 0.6)
#: Only detections above this score are divided.
LEAST_SCORE = 0.15
#: Where a detection may be divided, as shares of its length. Of equals, the first is taken.
PLACES = np.array([0.5, 0.42, 0.58, 0.34, 0.66])


def _halves(found: Proposals, curves: np.ndarray, share: float) -> Proposals:
    start, end = found.segments.T
    places = start[:, None] + (end - start)[:, None] * PLACES
    windows = (places.reshape(-1, 1) + np.array([-0.5, 0.5])).clip(0, curves.shape[1])
    rows = found.labels.repeat(len(PLACES))
    heights = outer_inner_contrast(curves, rows, windows, inflation=0).reshape(places.shape)
    dip = places[np.arange(len(places)), heights.round(4).argmin(axis=1)]
    segments = np.stack([start, dip, dip, end], axis=1).reshape(-1, 2)
    return Proposals(segments, found.labels.repeat(2), share * found.scores.repeat(2))


def with_parts(found: Proposals, curves: np.ndarray) -> Proposals:
    """The detections, and at far lower scores the parts of the good ones.

    Each is divided where its curve is lowest within its middle third. No part reaches the clean
    list beside its whole, since they overlap.

    Args:
        found: Whose labels are rows of the (R, T) ``curves``.
    """
    parts = found.select(found.scores > LEAST_SCORE)
    lists = [found]
    for share in SHARES:
        longer_than_a_snippet = parts.segments[:, 1] - parts.segments[:, 0] > 1
        parts = _halves(parts.select(longer_than_a_snippet), curves, share)
        lists.append(parts)
    return Proposals.concatenate(lists)
