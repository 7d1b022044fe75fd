"""The part of a training set that the closed-form fit holds in memory."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from .bursts import find_burst
from .clicks import nearness_to_clicks

FOLDS = 4
#: These bound the fit's time and memory. Beyond the first two, videos are left out. Beyond the
#: last, only every second or third snippet of each video is kept, and so on.
MAX_VIDEOS, MAX_READ_SNIPPETS, MAX_KEPT_SNIPPETS = 4096, 400_000, 75_000
#: Whatever those bounds say, each class keeps this many of its videos.
MIN_VIDEOS_PER_CLASS = 8


@dataclass
class Example:
    """R snippets of one training video, in which K classes may occur.

    Attributes:
        index: The video's place in the data set.
        description: (R, D) of the snippets.
        classes: (K,) the video's labels; all classes if its labels are not known.
        labelled: (K,) bool, whether each of them is known to occur.
        known: (R, K) 1 where a class is known to be under way, -1 where it is known not to be.
        judged: (R,) bool, the snippets of which anything is known.
        near_click: (R, K) 1 at a click, falling to 0 far from it; NaN for a class without one.
        outliers, burst: What :func:`find_burst` returns.
        acsnet: (R, K) the evidence of ACSNet's two branches.
        labels_known: False for a video of which only some reviewed events are known.
    """

    index: int
    fold: int
    description: Tensor
    classes: Tensor
    labelled: Tensor
    known: Tensor
    judged: Tensor
    near_click: Tensor
    outliers: Tensor
    burst: Tensor
    acsnet: Tensor
    labels_known: bool

    @property
    def clicks(self) -> Tensor:
        """(R, K) bool, the clicked snippets."""
        return self.near_click == 1

    @cached_property
    def has_clicks(self) -> bool:
        return bool(self.clicks.any())


def label_matrix(examples: Sequence[Example], num_classes: int) -> Tensor:
    """(V, N) 1 for each class that a video is known to contain."""
    labels = torch.zeros(len(examples), num_classes)
    for row, each in zip(labels, examples, strict=True):
        row[each.classes[each.labelled]] = 1
    return labels


def choose_videos(
    labels: Sequence[Sequence[int]], lengths: Sequence[int], timed: Sequence[bool]
) -> dict[int, int]:
    """The fold of each video that the fit reads, by its index. This draws random numbers.

    Videos with times come first. Then the classes take turns, so that a rare one keeps all its
    videos. Those without any action have as many turns as all classes together.
    """
    counts = Counter(label for each in labels for label in each)
    rarest = [min(each, key=lambda label: (counts[label], label), default=-1) for each in labels]
    seen: Counter[int] = Counter()
    turns = {}
    for index in sorted(torch.randperm(len(labels)).tolist(), key=lambda i: not timed[i]):
        turns[index] = seen[rarest[index]] / (1 if labels[index] else len(counts))
        seen[rarest[index]] += 1

    needed = [index for index in turns if turns[index] < MIN_VIDEOS_PER_CLASS and labels[index]]
    chosen, snippets = dict.fromkeys(needed), sum(lengths[index] for index in needed)
    for index in sorted(turns, key=lambda index: (not timed[index], turns[index])):
        fits = len(chosen) < MAX_VIDEOS and snippets < MAX_READ_SNIPPETS
        if index not in chosen and (fits or turns[index] < 1):
            chosen[index] = None
            snippets += lengths[index]
    by_class = sorted(chosen, key=lambda index: (rarest[index], turns[index]))
    return dict(sorted((index, place % FOLDS) for place, index in enumerate(by_class)))


def stride_for(lengths: Sequence[int]) -> int:
    """One snippet in how many is kept."""
    return math.ceil(sum(lengths) / MAX_KEPT_SNIPPETS)


def make_example(
    index: int,
    fold: int,
    description: Tensor,
    acsnet: Tensor,
    labels: Sequence[int],
    known: Tensor | None,
    labels_known: bool,
    stride: int,
) -> Example:
    """Keep what the fit needs of one video, given its (T, D) description and (T, N) tensors."""
    known = torch.zeros_like(acsnet) if known is None else known
    labelled = torch.zeros(acsnet.shape[1], dtype=torch.bool)
    labelled[list(labels)] = True
    classes = (labelled | (not labels_known)).nonzero()[:, 0]
    judged = (known != 0).any(dim=1)
    kept = torch.arange(len(known)) % stride == 0
    kept[1:] |= ((known[1:] != known[:-1]) & (known[1:] != 0)).any(dim=1)  # however short it is
    if not labels_known:
        kept &= judged
    known = known[:, classes]
    near_click = nearness_to_clicks(known) if known.any() else torch.full_like(known, math.nan)
    outliers, burst = find_burst(description)
    return Example(
        index=index,
        fold=fold,
        description=description[kept],
        classes=classes,
        labelled=labelled[classes],
        known=known[kept].to(torch.int8),
        judged=judged[kept],
        near_click=near_click[kept],
        outliers=outliers[kept],
        burst=burst,
        acsnet=acsnet[:, classes][kept],
        labels_known=labels_known,
    )
