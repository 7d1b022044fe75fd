"""The snippets from which everything is fitted that needs no labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

#: About this many snippets are taken, of each kind.
SNIPPETS = 16_000
#: An excerpt has at least this many rows, if its video does.
LEAST_ROWS = 32


@dataclass(frozen=True)
class Sample:
    """Standardised features of a training set.

    Attributes:
        snippets: (R, C) of each video, evenly spread. A longer video gives more.
        excerpts: (R, C) consecutive rows from the middle of many videos with actions. Those with
            the same labels follow each other, since such joins are the hardest to see.
        mean_length: Of the whole videos.
    """

    snippets: list[Tensor]
    excerpts: list[Tensor]
    mean_length: float


def take_sample(
    videos: Iterable[Tensor], lengths: Sequence[int], labels: Sequence[Sequence[int]]
) -> Sample:
    """Read each of the (T, C) videos once, and hold only one of them at a time."""
    candidates = [place for place, each in enumerate(labels) if each] or range(len(labels))
    total, size = sum(lengths), max(SNIPPETS // len(candidates), LEAST_ROWS)
    chosen = np.random.default_rng(0).permutation(candidates)[: SNIPPETS // size].tolist()
    chosen.sort(key=lambda place: sorted(labels[place]))
    snippets, excerpts = [], dict.fromkeys(chosen, torch.empty(0))
    for place, features in enumerate(videos):
        count = min(len(features), 1 + len(features) * SNIPPETS // total)
        snippets.append(features[((torch.arange(count) + 0.5) * len(features) / count).long()])
        if place in excerpts:
            start = max(len(features) - size, 0) // 2
            excerpts[place] = features[start : start + size].clone()
    return Sample(snippets, list(excerpts.values()), total / len(lengths))
