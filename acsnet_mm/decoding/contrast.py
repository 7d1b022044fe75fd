"""The outer-inner contrast, by which proposals are scored."""

import numpy as np


def outer_inner_contrast(
    curves: np.ndarray, rows: np.ndarray, segments: np.ndarray, inflation: float = 0.25
) -> np.ndarray:
    """A curve's mean inside each segment, minus its mean in the margins around it (Eq. 28).

    The margins are rounded up to whole snippets and clipped to the video. A segment that
    covers the whole video has none, and scores its inner mean.

    Args:
        curves: (R, T) values.
        rows: (K,) the curve that scores each segment.
        segments: (K, 2) half-open snippet indices, none of them empty.
        inflation: The width of each margin, as a share of the segment's.

    Example:
        >>> outer_inner_contrast(np.array([[0.5, 1, 1, 0]]), np.array([0]), np.array([[1, 3]]))
        array([0.75])
    """
    length = curves.shape[1]
    sums = np.zeros((len(curves), length + 1))
    np.cumsum(curves, axis=1, dtype=np.float64, out=sums[:, 1:])
    start, end = segments.T
    margin = np.ceil((end - start) * inflation).astype(int)
    before, after = np.maximum(start - margin, 0), np.minimum(end + margin, length)
    inner = sums[rows, end] - sums[rows, start]
    outer = sums[rows, after] - sums[rows, before] - inner
    return inner / (end - start) - outer / np.maximum(after - before - (end - start), 1)
