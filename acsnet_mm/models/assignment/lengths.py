"""How long each class's events last, where the training videos have times or clicks."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...decoding import LevelDecoder
from ...structures import SnippetScores
from ...temporal import runs
from .clicks import clicks_within, find_clicks
from .examples import Example

#: The (E,) class and the (E,) length in snippets of some events.
Lengths = tuple[np.ndarray, np.ndarray]

#: A detection that holds a click is taken for its event from this score on.
LEAST_SCORE = 0.1
#: With fewer events than this in all, nothing is assumed about lengths.
LEAST_EVENTS = 10
#: A class's spread is blended with this many events of the spread of all classes.
PRIOR_EVENTS = 5
#: Of the logarithm. Boundaries are never found more exactly, however alike the true lengths are.
LEAST_SPREAD = 0.25


def timed_lengths(known: Tensor) -> Lengths:
    """Those of the timed events in (T, N) ``PackedBatch.known``."""
    labels, segments = runs(known.T.numpy() > 0)
    timed = clicks_within(find_clicks(known), labels, segments) == 0
    return labels[timed], np.diff(segments[timed])[:, 0]


def clicked_lengths(
    example: Example, curves: Tensor, time_scale: float, min_length: float, stride: int
) -> Lengths:
    """Those of the events in a video's (R, K) curves that hold exactly one click.

    One without a click is false, and one with several has merged as many events.
    """
    values, count = curves.numpy(), len(example.classes)
    in_rows = dict(
        time_scale=np.array(time_scale / stride), min_length=np.array(min_length / stride)
    )
    scores = SnippetScores([''] * count, np.ones(count), values, values.max(axis=1), {}, in_rows)
    decoder = LevelDecoder(cutoff=LEAST_SCORE)
    events = decoder.clean(decoder(scores))
    events = events.select(clicks_within(example.clicks, events.labels, events.segments) == 1)
    return example.classes.numpy()[events.labels], stride * np.diff(events.segments)[:, 0]


def length_prior(videos: Sequence[Lengths], num_classes: int) -> Tensor:
    """(N, 2) the mean of the logarithm of each class's length, and one over its spread.

    A class with few events resembles the others. Of one with none, nothing is assumed: its second
    number is 0.
    """
    if sum(len(labels) for labels, _ in videos) < LEAST_EVENTS:
        return torch.zeros(num_classes, 2)
    labels, lengths = map(np.concatenate, zip(*videos, strict=True))
    video = np.repeat(np.arange(len(videos)), [len(each) for each, _ in videos])
    # A class's events in one video are alike, so n of them count as the square root of n.
    pairs = video * num_classes + labels
    _, series, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
    logs, weights = np.log(lengths), sizes[series] ** -0.5
    counts = np.bincount(labels, weights, num_classes)
    totals = np.bincount(labels, weights * logs, num_classes) + np.average(logs, weights=weights)
    means = totals / (counts + 1)
    # Each event is compared with a mean that its video had no part in.
    own_total, own_count = (np.bincount(series, x)[series] for x in (weights * logs, weights))
    squares = (logs - (totals[labels] - own_total) / (counts[labels] + 1 - own_count)) ** 2
    sums = np.bincount(labels, weights * squares, num_classes)
    sums += PRIOR_EVENTS * np.average(squares, weights=weights)
    spreads = np.sqrt(sums / (counts + PRIOR_EVENTS)).clip(min=LEAST_SPREAD)
    return torch.from_numpy(np.stack([means, (counts > 0) / spreads], axis=1)).float()
