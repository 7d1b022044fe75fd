"""Features that fail for a snippet or two within an action, as a detector's or a sensor's do."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ...temporal import runs
from .examples import Example
from .scenes import Scenes

#: Gaps of up to this many snippets can be filled.
LONGEST_GAP = 2
#: From the first share of stretches that such a gap ends, to the second, gaps are filled ever more.
SHARES = (0.1, 0.25)


def measure_flicker(examples: Sequence[Example], curves: Sequence[Tensor]) -> float:
    """From 0 to 1, how far brief gaps are to be filled, given each example's (R, K) curves.

    Noise makes shallow dips, and a true pause seldom is both brief and complete. So a gap counts
    if it falls from above half of the peak to below a quarter, unless times confirm it.
    """
    stretches = gaps = 0
    for example, own in zip(examples, curves, strict=True):
        values, known = (x.T[example.labelled].numpy() for x in (own, example.known))
        peaks = values.max(axis=1, keepdims=True)
        low = (values < peaks / 4) & (known >= 0)
        rows, segments = runs(values > peaks / 2)
        start, end = segments[:-1, 1], segments[1:, 0]
        brief = (rows[:-1] == rows[1:]) & (end - start <= LONGEST_GAP)
        rows, start, end = rows[1:][brief], start[brief], end[brief]
        stretches += len(segments)
        gaps += int((low[rows, start] | low[rows, end - 1]).sum())
    return float(np.interp(gaps / max(stretches, 1), SHARES, (0, 1)))


def fill_gaps(curves: Tensor, scenes: Scenes, flicker: Tensor) -> Tensor:
    """(T, K) curves, moved by this share towards their morphological closing."""
    closed = curves
    for extreme in torch.maximum, torch.minimum:
        closed = extreme(closed, extreme(scenes.at(closed, -1), scenes.at(closed, 1)))
    return curves.lerp(closed, flicker)
