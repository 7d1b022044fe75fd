"""Pairing detections with ground truth, in time linear in the number of overlaps."""

from collections.abc import Iterator

import numpy as np

from .instances import Instances

#: Candidate pairs held at a time.
_CHUNK = 1 << 20


def neighbours(found: Instances, truth: Instances) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield chunks of (P,) and (P,) indices: the pairs of one video and label that may touch."""
    if not len(found) or not len(truth):
        return
    stride = max(found.label.max(), truth.label.max()) + 2

    def keys(instances: Instances, side: int) -> np.ndarray:
        # numpy orders complex numbers by real part first: here by group, then by time.
        return instances.video * stride + instances.label + 1j * instances.segments[:, side]

    order = np.argsort(keys(truth, 0), kind='stable')
    reach = np.maximum.accumulate(keys(truth, 1)[order])
    first = np.searchsorted(reach, keys(found, 0))
    counts = (np.searchsorted(keys(truth, 0)[order], keys(found, 1), 'right') - first).clip(0)
    ends = counts.cumsum()
    cuts = np.searchsorted(ends, np.arange(_CHUNK, ends[-1], _CHUNK))
    for rows in np.split(np.arange(len(found)), cuts):
        i = np.repeat(rows, counts[rows])
        before = counts[rows].cumsum() - counts[rows]
        j = order[np.arange(len(i)) + np.repeat(first[rows] - before, counts[rows])]
        yield i, j


def _is_first(values: np.ndarray) -> np.ndarray:
    """Whether each of these (P,) indices is the first of its value."""
    places = np.arange(len(values))
    first = np.full(values.max(initial=0) + 1, len(values))
    np.minimum.at(first, values, places)
    return first[values] == places


def take_in_order(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Go through (P,) pairs of indices, taking each whose two members are still free.

    Returns:
        The places of the pairs that were taken.
    """
    # A pair that is the first of both its members is sure to be taken. That settles most.
    sure = _is_first(found) & _is_first(truth)
    rest = ~np.isin(found, found[sure], kind='table') & ~np.isin(truth, truth[sure], kind='table')
    taken = sure.copy()
    found_taken: set[int] = set()
    truth_taken: set[int] = set()
    places = np.flatnonzero(rest).tolist()
    for place, i, j in zip(places, found[rest].tolist(), truth[rest].tolist(), strict=True):
        if j not in truth_taken and i not in found_taken:
            found_taken.add(i)
            truth_taken.add(j)
            taken[place] = True
    return np.flatnonzero(taken)
