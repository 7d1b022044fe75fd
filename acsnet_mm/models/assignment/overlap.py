"""Whether the actions of a training set take turns or happen at once, found without any times."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .examples import Example, label_matrix

#: Up to this estimate, actions count as taking turns. Where they do, it comes out near 1.
TAKING_TURNS = 1.5


def actions_at_once(means: Tensor, variances: Tensor, labels: Tensor) -> float:
    """How many actions are under way at a typical moment of a labelled video.

    Let an action raise its class's response by s for a share f of the video. Compared with videos
    that lack the class, the response's mean is then higher by m = s f, and its variance over time
    by v = s² f (1 - f). So f = m² / (m² + v), whatever s and the noise are.

    Args:
        means, variances: (V, N) over time, of responses from models that did not see the video.
        labels: (V, N) 1 for each class that a video contains.

    Example:
        >>> labels = torch.tensor([[1.0, 1, 1, 0], [0, 1, 1, 1]])  # each fills half of its video
        >>> actions_at_once(labels / 2, labels / 4, labels)
        1.5
    """
    if not labels.any():
        return 0.0

    def without(values: Tensor) -> Tensor:
        return (values * (1 - labels)).sum(dim=0) / (1 - labels).sum(dim=0).clamp(min=1)

    def over_labels(values: Tensor) -> float:
        return float((values * labels).sum() / labels.sum())

    mean = max(over_labels(means - without(means)), 0)
    # A variance far below the noise's cannot be measured.
    noise = over_labels(without(variances))
    variance = max(over_labels(variances) - noise, noise / 10, 1e-12)
    labels_per_video = float(labels.sum() / torch.any(labels, dim=1).sum())
    return labels_per_video * mean**2 / (mean**2 + variance)


def measure_overlap(examples: Sequence[Example], filters: Sequence[Tensor]) -> float:
    """:func:`actions_at_once`, given for each fold the (N + 1, D) filters that did not see it."""
    examples, count = [each for each in examples if each.labels_known], len(filters[0]) - 1
    if all(len(each.classes) <= 1 for each in examples):
        return 1.0
    means, variances = torch.empty(2, len(examples), count)
    for row, each in enumerate(examples):
        responses = each.description @ filters[each.fold][:count].T
        variances[row], means[row] = torch.var_mean(responses, dim=0, correction=0)
    return actions_at_once(means, variances, label_matrix(examples, count))


def rivalry_for(at_once: float) -> float:
    """``Separation.rivalry``, given how many actions are under way at once."""
    return (TAKING_TURNS / max(at_once, TAKING_TURNS)) ** 3
