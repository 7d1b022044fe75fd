"""How long each class's events last, where the training videos have times."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor

from ...temporal import runs

#: With fewer timed events than this in all, nothing is assumed about lengths.
LEAST_EVENTS = 10
#: A class's spread is blended with this many events of the spread of all classes.
PRIOR_EVENTS = 5
#: Of the logarithm. Boundaries are never found more exactly, however alike the true lengths are.
LEAST_SPREAD = 0.25


def _timed_events(known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class and the length of each event in (T, N) ``PackedBatch.known``, clicks aside."""
    labels, segments = runs(known.T > 0)
    lengths = segments[:, 1] - segments[:, 0]
    beside = np.clip(segments + np.array([-1, 0]), 0, len(known) - 1)
    # The snippets beside a timed event are known, and those beside clicks are not.
    is_click = (known[beside, labels[:, None]] == 0).any(axis=1)
    return labels[~is_click], lengths[~is_click]


def length_prior(videos: Iterable[Tensor], num_classes: int) -> Tensor:
    """(N, 2) the mean of the logarithm of each class's length, and one over its spread.

    A class with few timed events resembles the others. Of one with none, nothing is assumed: its
    second number is 0.

    Args:
        videos: (T, N) ``PackedBatch.known`` of each video that has any.
    """
    events = [_timed_events(known.numpy()) for known in videos]
    if sum(len(labels) for labels, _ in events) < LEAST_EVENTS:
        return torch.zeros(num_classes, 2)
    labels, lengths = map(np.concatenate, zip(*events, strict=True))
    logs, counts = np.log(lengths), np.bincount(labels, minlength=num_classes)
    means = (np.bincount(labels, logs, num_classes) + logs.mean()) / (counts + 1)
    # Each event is compared with a mean that it had no part in.
    squares = ((logs - means[labels]) * (1 + 1 / counts[labels])) ** 2
    sums = np.bincount(labels, squares, num_classes) + PRIOR_EVENTS * squares.mean()
    spreads = np.sqrt(sums / (counts + PRIOR_EVENTS)).clip(min=LEAST_SPREAD)
    return torch.from_numpy(np.stack([means, (counts > 0) / spreads], axis=1)).float()
