"""What clicks say of the snippets around them."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...temporal import runs


def find_clicks(known: Tensor) -> Tensor:
    """(T, K) bool. A click is a known snippet beside an unknown one; a timed event has none."""
    beside_unknown = F.max_pool1d((known == 0).float().T[None], 3, 1, 1)[0].T > 0
    return (known > 0) & beside_unknown


def nearness_to_clicks(known: Tensor) -> Tensor:
    """(T, K) 1 at a click, falling to 0 far from it; NaN for a class without one.

    It fades over half the video's length per click, which is what events may typically last.
    """
    clicks = find_clicks(known)
    rows = torch.arange(len(known)).float()[:, None]
    before = rows.where(clicks, -math.inf).cummax(dim=0).values
    after = rows.where(clicks, math.inf).flip(0).cummin(dim=0).values.flip(0)
    distance = torch.minimum(rows - before, after - rows)
    nearness = (-2 * distance * clicks.sum() / len(known)).exp()
    return nearness.where(clicks.any(dim=0), math.nan)


def clicks_within(clicks: Tensor, labels: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """(P,) how many of its class's (T, K) clicks each of (P, 2) segments holds."""
    before = F.pad(clicks.cumsum(dim=0), (0, 0, 1, 0)).numpy()
    start, end = segments.round().astype(int).T
    return before[end, labels] - before[start, labels]


def joined_to_clicks(likely: Tensor, clicks: Tensor) -> Tensor:
    """(T, K) bool, those stretches of the ``likely`` snippets that hold a click.

    Example:
        >>> likely, clicks = torch.tensor([[1, 1, 0, 1], [0, 1, 0, 0]]).bool()[:, :, None]
        >>> joined_to_clicks(likely, clicks).flatten().tolist()
        [True, True, False, False]
    """
    labels, segments = runs((likely | clicks).T.numpy())
    clicked, joined = clicks_within(clicks, labels, segments) > 0, torch.zeros_like(clicks)
    for label, (start, end) in zip(labels[clicked], segments[clicked], strict=True):
        joined[start:end, label] = True
    return joined
