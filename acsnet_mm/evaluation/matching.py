"""Pairing detections with ground truth, in time linear in the number of overlaps."""

from collections.abc import Iterator

import numpy as np

from .instances import Instances

#: Candidate pairs held at a time.
_CHUNK = 1 << 20


def overlapping(found: Instances, truth: Instances) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield chunks of (P,) and (P,) indices of the pairs of one video and label that overlap."""
    if not len(found) or not len(truth):
        return
    stride = max(found.label.max(), truth.label.max()) + 2

    def keys(instances: Instances, side: int) -> np.ndarray:
        # numpy orders complex numbers by real part first: here by group, then by time.
        return instances.video * stride + instances.label + 1j * instances.segments[:, side]

    order = np.argsort(keys(truth, 0))
    reach = np.maximum.accumulate(keys(truth, 1)[order])
    first = np.searchsorted(reach, keys(found, 0), 'right')
    counts = (np.searchsorted(keys(truth, 0)[order], keys(found, 1)) - first).clip(0)
    ends = counts.cumsum()
    cuts = np.searchsorted(ends, np.arange(_CHUNK, ends[-1], _CHUNK))
    for rows in np.split(np.arange(len(found)), cuts):
        i = np.repeat(rows, counts[rows])
        before = counts[rows].cumsum() - counts[rows]
        j = order[np.arange(len(i)) + np.repeat(first[rows] - before, counts[rows])]
        a, b = found.segments[i], truth.segments[j]
        overlap = np.minimum(a[:, 1], b[:, 1]) > np.maximum(a[:, 0], b[:, 0])
        yield i[overlap], j[overlap]


def take_in_order(found: np.ndarray, truth: np.ndarray) -> list[int]:
    """Go through (P,) pairs of indices, taking each whose two members are still free.

    Returns:
        The detections that were taken.
    """
    found_taken: set[int] = set()
    truth_taken: set[int] = set()
    for i, j in zip(found.tolist(), truth.tolist(), strict=True):
        if j not in truth_taken and i not in found_taken:
            found_taken.add(i)
            truth_taken.add(j)
    return list(found_taken)
