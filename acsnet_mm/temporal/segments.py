"""Half-open segments ``[start, end)``, held as arrays whose last axis has size 2."""

import numpy as np


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Intersection over union of (..., 2) segments, broadcast; 0 where both are empty.

    The order of the operations is the ActivityNet toolkit's, so that an IoU which lies exactly
    on a threshold rounds the same way.
    """
    overlap = (np.minimum(a[..., 1], b[..., 1]) - np.maximum(a[..., 0], b[..., 0])).clip(0)
    union = (b[..., 1] - b[..., 0]) + (a[..., 1] - a[..., 0]) - overlap
    return overlap / np.where(union > 0, union, 1)


def pairwise_iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(A, B) IoU of every segment of ``a`` (A, 2) with every segment of ``b`` (B, 2)."""
    return iou(a[:, None], b[None])


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretches of consecutive True in each row of an (R, T) mask.

    Returns:
        The (K,) row of each stretch and its (K, 2) half-open indices, by row and then by start.

    Example:
        >>> runs(np.array([[0, 1, 1, 0, 1]], bool))[1].tolist()
        [[1, 3], [4, 5]]
    """
    padded = np.zeros((len(mask), mask.shape[1] + 2), bool)
    padded[:, 1:-1] = mask
    edges = np.flatnonzero(padded[:, 1:] != padded[:, :-1])
    rows, columns = np.divmod(edges, mask.shape[1] + 1)
    return rows[::2], columns.reshape(-1, 2)


def level_sets(curves: np.ndarray, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The stretches in which one of (R, T) curves exceeds one of (K,) levels.

    A boundary lies where the straight line between two snippets' centres crosses the level.

    Returns:
        The (P,) curve of each stretch, and its (P, 2) positions.

    Example:
        >>> level_sets(np.array([[0.0, 1, 1]]), np.array([0.25]))[1].tolist()
        [[0.75, 3.0]]
    """
    length = curves.shape[1]
    pair, segments = runs((curves[:, None] > levels[:, None]).reshape(-1, length))
    row, level = np.divmod(pair, len(levels))
    before = curves[row[:, None], np.maximum(segments - 1, 0)]
    rise = curves[row[:, None], np.minimum(segments, length - 1)] - before
    at_edge = (segments == 0) | (segments == length)
    crossing = (levels[level, None] - before) / np.where(at_edge, 1, rise)
    return row, np.where(at_edge, segments, segments - 0.5 + crossing)
