"""Which classes occur in a snippet's surroundings: what context is good for."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .regression import platt_scaling, ridge_regression

#: The ridge penalty, as a multiple of the variance of the videos' mean descriptions.
PENALTY = 2.0
#: In the second mean, a typical action's snippets weigh e to this power times as much as others.
FOCUS = 4.0
#: The weights of :func:`_terms` that a very small training set leaves nearly as they are.
PRIOR = (4.0, 0.0, 0.0, 4.0, 0.0, -4.0)


def peak_response(responses: Tensor, mean: Callable[[Tensor], Tensor]) -> Tensor:
    """A soft maximum of (T, N) responses over time: their 4-norm under the given ``mean``."""
    return mean(responses.clamp(0.0, 1.5).square().square()).clamp(min=0.0).sqrt().sqrt()


def _focus(responses: Tensor) -> Tensor:
    """(T, 1) weights, given (T, N + 1) responses whose last is that to any action."""
    return (FOCUS * responses[:, -1:].clamp(-0.5, 1.5)).exp()


def mean_descriptions(description: Tensor, responses: Tensor) -> Tensor:
    """(2, D) the plain mean of a video's (T, D) description, and the mean over its action."""
    focus = _focus(responses)[:, 0]
    return torch.stack([description.mean(dim=0), focus @ description / focus.sum()])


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


def _useful_terms(context: Tensor, peaks: Tensor, labels: Tensor) -> Tensor:
    """Bool, those of :func:`_terms` whose (V, N) scores are not lower where their class occurs.

    Leaving a video out lowers its own classes' scores. Where nothing outweighs that, a regression
    would learn to read the label from it.
    """
    rises = [bool((x * (labels - labels.mean(dim=0))).sum() >= 0) for x in (context, peaks)]
    return torch.tensor(3 * [rises[0]] + 2 * [rises[1]] + [True])


class PresenceClassifier(nn.Module):
    """Ridge regression on two mean descriptions, joined with the peak of the snippet responses.

    The plain mean sees a class's context. The mean over the action and the peak see an action that
    is too short for that. Logistic regression turns them into probabilities. It is fitted on
    held-out scores, so it is as confident as is right for a video that was not trained on.

    Args:
        width: D, the number of columns of a description.
    """

    weights: Tensor
    calibration: Tensor

    def __init__(self, width: int, num_classes: int) -> None:
        super().__init__()
        self.register_buffer('weights', torch.zeros(2, width, num_classes))
        self.register_buffer('calibration', torch.tensor(PRIOR))

    def fit(self, means: Tensor, peaks: Tensor, labels: Tensor, folds: Tensor) -> Tensor:
        """Learn from V videos, and return their (V, N) probabilities as if they were new.

        Args:
            means: (V, 2, D) :func:`mean_descriptions`.
            peaks: (V, N) :func:`peak_response` of models that did not see the video's fold.
            labels: (V, N) 1 for each class that a video contains.
            folds: (V,) the fold of each video.
        """
        spread = (means.var(dim=0, correction=0).sum(dim=1, keepdim=True) + 1e-3).sqrt()
        scaled = (means / spread).flatten(1).double()
        weights, context = ridge_regression(scaled, labels.double(), 2 * PENALTY)
        terms = torch.stack(torch.broadcast_tensors(*_terms(context.float(), peaks)), dim=2)
        useful = _useful_terms(context, peaks, labels)
        terms, prior = terms * useful, torch.tensor(PRIOR) * useful
        self.weights.copy_(weights.view(self.weights.shape) / spread[:, :, None])
        self.calibration.copy_(platt_scaling(terms, labels, prior))
        held_out = torch.empty_like(peaks)
        for fold in folds.unique():
            own = folds == fold
            held_out[own] = (terms[own] @ platt_scaling(terms[~own], labels[~own], prior)).sigmoid()
        return held_out

    def forward(
        self, description: Tensor, responses: Tensor, mean: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """(T, N) probabilities, given the (T, D) description and its (T, N + 1) responses.

        Args:
            mean: Averages (T, K) values over each row's surroundings.
        """
        plain, acting = (description @ weights for weights in self.weights.unbind())
        focus = _focus(responses)
        context = mean(plain) + mean(focus * acting) / mean(focus)
        terms = _terms(context, peak_response(responses[:, :-1], mean))
        logits = torch.zeros_like(context)
        for term, weight in zip(terms, self.calibration.unbind(), strict=True):
            logits = logits + weight * term
        return logits.sigmoid()
