"""Which classes occur in a snippet's surroundings: what context is good for."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .regression import platt_scaling, ridge_regression

#: The ridge penalty, as a multiple of the variance of the videos' mean descriptions.
PENALTY = 2.0
#: The weights of :func:`_terms` that a very small training set leaves nearly as they are.
PRIOR = (4.0, 0.0, 0.0, 4.0, 0.0, -4.0)


def peak_response(responses: Tensor, mean: Callable[[Tensor], Tensor]) -> Tensor:
    """A soft maximum of (T, N) responses over time: their 4-norm under the given ``mean``."""
    return mean(responses.clamp(0.0, 1.5).square().square()).clamp(min=0.0).sqrt().sqrt()


def _terms(context: Tensor, peak: Tensor) -> list[Tensor]:
    """What a class's probability depends on: its own (..., N) scores, and those of its rivals."""
    return [
        context,
        context.amax(dim=-1, keepdim=True),
        context.sum(dim=-1, keepdim=True),
        peak,
        peak.amax(dim=-1, keepdim=True),
        torch.ones_like(peak[..., :1]),
    ]


class PresenceClassifier(nn.Module):
    """Ridge regression on the mean description, joined with the peak of the snippet responses.

    The first sees a class's context, and the second a short action. Logistic regression turns
    them into probabilities. It is fitted on held-out scores, so it is as confident as is right
    for a video that was not trained on.

    Args:
        width: D, the number of columns of a description.
    """

    weights: Tensor
    calibration: Tensor

    def __init__(self, width: int, num_classes: int) -> None:
        super().__init__()
        self.register_buffer('weights', torch.zeros(width, num_classes))
        self.register_buffer('calibration', torch.tensor(PRIOR))

    def fit(self, means: Tensor, peaks: Tensor, labels: Tensor, folds: Tensor) -> Tensor:
        """Learn from V videos, and return their (V, N) probabilities as if they were new.

        Args:
            means: (V, D) mean descriptions.
            peaks: (V, N) :func:`peak_response` of models that did not see the video's fold.
            labels: (V, N) 1 for each class that a video contains.
            folds: (V,) the fold of each video.
        """
        penalty = PENALTY * float(means.var(dim=0, correction=0).sum()) + 1e-3
        weights, context = ridge_regression(means.double(), labels.double(), penalty)
        terms = torch.stack(torch.broadcast_tensors(*_terms(context.float(), peaks)), dim=2)
        prior = torch.tensor(PRIOR)
        self.weights.copy_(weights)
        self.calibration.copy_(platt_scaling(terms, labels, prior))
        held_out = torch.empty_like(peaks)
        for fold in folds.unique():
            own = folds == fold
            held_out[own] = (terms[own] @ platt_scaling(terms[~own], labels[~own], prior)).sigmoid()
        return held_out

    def forward(
        self, description: Tensor, responses: Tensor, mean: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """(T, N) probabilities. ``mean`` averages (T, N) values over each row's surroundings."""
        terms = _terms(mean(description @ self.weights), peak_response(responses, mean))
        logits = torch.zeros_like(responses)
        for term, weight in zip(terms, self.calibration.unbind(), strict=True):
            logits = logits + weight * term
        return logits.sigmoid()
