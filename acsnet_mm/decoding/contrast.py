"""The outer-inner contrast, by which proposals are scored."""

import numpy as np


def outer_inner_contrast(
    curves: np.ndarray,
    rows: np.ndarray,
    segments: np.ndarray,
    inflation: float = 0.25,
    margins: np.ndarray | None = None,
) -> np.ndarray:
    """A curve's mean inside each segment, minus its mean in the margins around it (Eq. 28).

    The margins are rounded up to whole snippets and clipped to the video. A segment that
    covers the whole video has none, and scores its inner mean.

    Args:
        curves: (R, T) values.
        rows: (K,) the curve that scores each segment.
        segments: (K, 2) positions, in whole snippets or not; none of them empty.
        inflation: The width of each margin, as a share of the segment's.
        margins: (K,) widths to use instead, which are not rounded.

    Example:
        >>> outer_inner_contrast(np.array([[0.5, 1, 1, 0]]), np.array([0]), np.array([[1, 3]]))
        array([0.75])
    """
    length = curves.shape[1]
    sums = np.zeros((len(curves), length + 1))
    np.cumsum(curves, axis=1, dtype=np.float64, out=sums[:, 1:])
    start, end = segments.T
    margins = np.ceil((end - start) * inflation) if margins is None else margins
    edges = np.stack(
        [np.maximum(start - margins, 0), start, end, np.minimum(end + margins, length)]
    )
    snippet = np.minimum(edges.astype(int), length - 1)
    mass = np.diff(sums[rows, snippet] + (edges - snippet) * curves[rows, snippet], axis=0)
    width = np.diff(edges, axis=0)
    return mass[1] / width[1] - (mass[0] + mass[2]) / np.maximum(width[0] + width[2], 1e-6)
