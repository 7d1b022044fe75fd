"""Finding where one recording ends and another begins, within one video."""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..packing import Packing
from .regression import platt_scaling
from .scenes import Scenes

#: The means of this many rows before and after a step are compared.
SIDES = (3, 12)
#: A step counts as a cut from these odds on, since a missed cut does more harm than a false one.
ODDS = 0.3
#: But only from these on is it sure enough to split an event.
SURE_ODDS = 4.0
#: The weights of the terms that a training set with hardly any join leaves: nothing is a cut.
PRIOR = (0.0,) * 8 + (-10.0,)
#: Sizes are measured a second time in this many directions, those that best tell videos apart.
STEADY = 12


def _mean_squares(change: Tensor) -> Tensor:
    """(T, K) -> (T, 2) the size of a change in all directions, and in the steady ones."""
    squares = change.square()
    return torch.stack([squares.mean(dim=1), squares[:, :STEADY].mean(dim=1)], dim=1)


def _terms(whitened: Tensor, videos: Scenes) -> Tensor:
    """(T, 9) for the step into each row.

    They are the logarithms of four sizes, by how much each is larger in the steady directions, and
    a constant.
    """
    step, *lasting = map(_mean_squares, videos.across(whitened, (1, *SIDES)))
    beside = videos.at(step, -1) + videos.at(step, 1)
    sizes, steady = (torch.stack([step, beside, *lasting], dim=1) + 0.01).log().unbind(dim=2)
    return torch.cat([sizes, steady - sizes, torch.ones_like(sizes[:, :1])], dim=1)


def _steadiest_first(whitened: Sequence[Tensor]) -> Tensor:
    """(K, K) a rotation whose first directions differ most from one (R, K) excerpt to the next."""
    means = torch.stack([rows.mean(dim=0) for rows in whitened])
    return torch.linalg.svd(means.diff(dim=0)).Vh.T


def _joined(whitened: Sequence[Tensor], rotation: Tensor) -> tuple[Tensor, Tensor]:
    """The terms of each step through excerpts that are laid end to end, and 1 for each join."""
    rows = torch.cat(list(whitened)) @ rotation
    terms = _terms(rows, Scenes(Packing([len(rows)], rows.device))).cpu()
    is_join = torch.cat([torch.arange(len(each)) == 0 for each in whitened]).float()
    return terms[1:], is_join[1:]


class CutFinder(nn.Module):
    """Tells the joins between training videos from the steps within them, by logistic regression.

    It looks at the size of a step, of the two steps beside it, and of the change that lasts. Sizes
    are Mahalanobis distances, so what often changes within a video counts for little. A few
    directions differ between videos and hardly change within one, as a place or a person does.
    They would be lost among the others, so they have sizes of their own.

    Args:
        width: K, the number of principal components.

    Attributes:
        reach: How many rows on each side bear on whether a step is a cut.
    """

    reach = max(SIDES)
    whitening: Tensor
    weights: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer('whitening', torch.zeros(width, width))
        self.register_buffer('weights', torch.tensor(PRIOR))

    def fit(self, excerpts: Sequence[Tensor], mean_length: float) -> None:
        """Take (R, K) consecutive rows of different videos, and join them in the given order.

        Args:
            mean_length: Of the whole videos. One step in so many is expected to be a cut.
        """
        self.whitening.zero_()
        self.weights.copy_(torch.tensor(PRIOR))
        steps = torch.cat([rows.diff(dim=0) for rows in excerpts])
        count = min(steps.shape[1], len(steps) // 20)  # a larger covariance would be mostly noise
        if not count or len(excerpts) < 4:
            return
        covariance = steps[:, :count].T @ steps[:, :count] / len(steps)
        covariance.diagonal().add_(0.01 * covariance.diagonal().mean() + 1e-12)
        whitening = torch.linalg.cholesky(covariance).inverse().T
        whitened = [rows[:, :count] @ whitening for rows in excerpts]
        self.whitening[:count, :count] = whitening @ _steadiest_first(whitened)

        # Joins look larger in directions that were found on them, so each half uses the other's.
        even, odd, padding = whitened[::2], whitened[1::2], (0, len(self.whitening) - count)
        halves = [
            _joined(own, F.pad(_steadiest_first(other), padding))
            for own, other in ((even, odd), (odd, even))
        ]
        terms, is_join = map(torch.cat, zip(*halves, strict=True))
        weights = platt_scaling(terms, is_join, torch.tensor(PRIOR))
        weights[-1] -= math.log(mean_length * float(is_join.mean()))
        self.weights.copy_(weights)

    def forward(self, components: Tensor, packing: Packing) -> Scenes:
        """The scenes of (T, K) principal components."""
        videos = Scenes(packing)
        # The first and the last step of a video have no step on one side to be compared with.
        inner = (videos.rows > videos.start + 1) & (videos.rows < videos.end - 1)
        odds = (_terms(components @ self.whitening, videos) @ self.weights).exp()
        return Scenes(packing, inner & (odds > ODDS), inner & (odds > SURE_ODDS))
