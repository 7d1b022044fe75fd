"""Average precision from a protocol's verdicts, and its spread over resampled videos."""

import numpy as np

from .protocols import Verdicts


def average_precision(hit: np.ndarray, positives: int, interpolated: bool) -> float:
    """AP from (K,) whether each of a class's detections, best first, is a true positive."""
    ranks = np.flatnonzero(hit) + 1
    precision = np.arange(1, len(ranks) + 1) / ranks
    if interpolated:
        precision = np.maximum.accumulate(precision[::-1])
    return float(precision.sum() / positives)


def class_ap(verdicts: Verdicts, copies: np.ndarray | None = None) -> dict[int, list[float]]:
    """The AP at each threshold, by the index of each class that has an instance.

    Args:
        copies: (V,) how many times each video counts; once if None.
    """
    rows, labels = np.arange(len(verdicts.found)), verdicts.truth.label
    if copies is not None:
        rows = np.repeat(rows, copies[verdicts.found.video])
        labels = np.repeat(labels, copies[verdicts.truth.video])
    positives = np.bincount(labels)
    bounds = np.searchsorted(verdicts.found.label[rows], np.arange(len(positives) + 1))
    ap = {}
    for label in np.flatnonzero(positives).tolist():
        own = rows[bounds[label] : bounds[label + 1]]
        hits, excused = verdicts.hit.take(own, axis=1), verdicts.excused[:, own]
        ap[label] = [
            average_precision(hit[hit | ~ignored], positives[label], verdicts.interpolated)
            for hit, ignored in zip(hits, excused, strict=True)
        ]
    return ap


def bootstrap_map(verdicts: Verdicts, videos: int, samples: int, seed: int) -> np.ndarray:
    """(samples, H) mAP with the videos drawn with replacement.

    Detections on unknown videos, which are numbered from ``videos`` on, count once in every
    sample. A class without an instance in a sample is left out of its mean, and a sample without
    any instance is drawn again.
    """
    from ..progress import progress  # tqdm takes longer to import than a whole evaluation

    generator = np.random.default_rng(seed)
    copies = np.ones(max(videos, verdicts.found.video.max(initial=0) + 1), np.int64)
    scores = []
    for _ in progress(range(samples), 'bootstrap', leave=False):
        ap: dict[int, list[float]] = {}
        while not ap:
            copies[:videos] = np.bincount(generator.integers(videos, size=videos), minlength=videos)
            ap = class_ap(verdicts, copies)
        scores.append(np.mean(list(ap.values()), axis=0))
    return np.array(scores)
