"""Actions in quick succession look like one, so a ranked list also offers a detection's parts."""

import numpy as np

from ..structures import Proposals
from .contrast import outer_inner_contrast

#: The scores of the halves, quarters and eighths, each as a share of the score before, if all are
#: equally high.
SHARES = (0.15, 0.6, 0.6)
#: Only detections above this score are divided.
LEAST_SCORE = 0.15
#: Where a detection may be divided, as shares of its length. Of equals, the first is taken.
PLACES = np.array([0.5, 0.42, 0.58, 0.34, 0.66])


def _heights(curves: np.ndarray, rows: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """(K, P) the mean of each of K rows' curves over its (K, P, 2) segments."""
    count = segments.shape[1]
    means = outer_inner_contrast(curves, rows.repeat(count), segments.reshape(-1, 2), inflation=0)
    return means.reshape(-1, count)


def _halves(found: Proposals, curves: np.ndarray, share: float) -> Proposals:
    start, end = found.segments.T
    places = start[:, None] + (end - start)[:, None] * PLACES
    windows = (places[..., None] + np.array([-0.5, 0.5])).clip(0, curves.shape[1])
    lowest = _heights(curves, found.labels, windows).round(4).argmin(axis=1)
    dip = places[np.arange(len(places)), lowest]
    halves_and_whole = np.stack([start, dip, dip, end, start, end], axis=1).reshape(-1, 3, 2)
    heights = _heights(curves, found.labels, halves_and_whole)
    scores = share * found.scores[:, None] * heights[:, :2] / heights[:, 2:].clip(min=1e-6)
    return Proposals(halves_and_whole[:, :2].reshape(-1, 2), found.labels.repeat(2), scores.ravel())


def with_parts(found: Proposals, curves: np.ndarray) -> Proposals:
    """The detections, and at far lower scores the parts of the good ones.

    Each is divided where its curve is lowest within its middle third, and the higher half scores
    more. No part reaches the clean list beside its whole, since they overlap.

    Args:
        found: Whose labels are rows of the (R, T) ``curves``.
    """
    parts = found.select(found.scores > LEAST_SCORE)
    lists = [found]
    for share in SHARES:
        longer_than_a_snippet = parts.segments[:, 1] - parts.segments[:, 0] > 1
        parts = _halves(parts.select(longer_than_a_snippet), curves, share)
        lists.append(parts.select(parts.scores > 0))
    return Proposals.concatenate(lists)
