"""Non-maximum suppression and fusion, in time linear in the number of overlapping pairs."""

import numpy as np

from .segments import iou


def overlapping_pairs(
    segments: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every pair of (K, 2) segments of one group that overlap, once.

    Returns:
        The two (P,) indices of each pair, and its IoU.
    """
    segments = np.asarray(segments, np.float64)
    # Complex numbers sort by their real part first: by group, and then by time.
    starts, ends = groups + 1j * segments[:, 0], groups + 1j * segments[:, 1]
    order = np.argsort(starts, kind='stable')
    following = np.arange(1, len(order) + 1)
    counts = (np.searchsorted(starts[order], ends[order]) - following).clip(0)
    first = np.repeat(order, counts)
    second = order[
        np.arange(counts.sum()) + np.repeat(following - counts.cumsum() + counts, counts)
    ]
    return first, second, iou(segments.take(first, axis=0), segments.take(second, axis=0))


def _decay_in_rounds(
    scores: np.ndarray, first: np.ndarray, second: np.ndarray, factor: np.ndarray, floor: float
) -> np.ndarray:
    """Let each segment, best first, multiply its remaining neighbours' scores by ``factor``.

    A segment that beats all its remaining neighbours is settled whatever happens elsewhere, so
    each round settles all such segments at once. Ties go to the lower index. Segments that
    fall to ``floor`` or below get 0 and suppress nothing.
    """
    scores = np.where(scores > floor, scores, 0.0)
    first, second = np.minimum(first, second), np.maximum(first, second)
    live = scores > 0
    while True:
        remaining = np.flatnonzero(live[first] & live[second])
        if not len(remaining):
            return scores
        first, second, factor = first[remaining], second[remaining], factor[remaining]
        first_wins = scores[first] >= scores[second]
        loser = np.where(first_wins, second, first)
        beaten = np.zeros(len(scores), bool)
        beaten[loser] = True
        settled = np.flatnonzero(~beaten[first + second - loser])
        np.multiply.at(scores, loser[settled], factor[settled])
        scores[scores <= floor] = 0
        live = beaten & (scores > 0)


def nms(
    segments: np.ndarray, scores: np.ndarray, groups: np.ndarray, threshold: float
) -> np.ndarray:
    """Indices, best first, of the segments that no better kept one of their group overlaps.

    Args:
        threshold: An IoU above this is an overlap; 0 leaves no overlap at all.
    """
    order = np.argsort(-scores, kind='stable')
    first, second, overlap = overlapping_pairs(segments[order], groups[order])
    close = overlap > threshold
    ranks = np.arange(len(order), 0, -1.0)
    return order[_decay_in_rounds(ranks, first[close], second[close], 0 * overlap[close], 0) > 0]


def soft_nms(
    segments: np.ndarray, scores: np.ndarray, groups: np.ndarray, sigma: float, floor: float
) -> np.ndarray:
    """The scores after Gaussian soft-NMS within each group; 0 where they fall to ``floor``."""
    first, second, overlap = overlapping_pairs(segments, groups)
    return _decay_in_rounds(scores, first, second, np.exp(-(overlap**2) / sigma), floor)


def fuse_boundaries(
    segments: np.ndarray, weights: np.ndarray, groups: np.ndarray, threshold: float
) -> np.ndarray:
    """Move each segment to the weighted mean of those in its group with IoU >= ``threshold``."""
    first, second, overlap = overlapping_pairs(segments, groups)
    close, own = overlap >= threshold, np.arange(len(segments))
    target = np.concatenate([own, first[close], second[close]])
    source = np.concatenate([own, second[close], first[close]])
    weight = np.maximum(weights, 1e-12)[source]
    sums = [np.bincount(target, weight * side[source], len(own)) for side in segments.T]
    return np.stack(sums, axis=1) / np.bincount(target, weight, len(own))[:, None]
