"""Finding where one recording ends and another begins, within one video."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..packing import Packing
from .regression import platt_scaling
from .scenes import Scenes

#: The means of this many rows before and after a step are compared.
SIDES = (3, 12)
#: A step counts as a cut from these odds on, since a missed cut does more harm than a false one.
ODDS = 0.2
#: The weights of the terms that a training set without any join leaves: nothing is a cut.
PRIOR = (0.0, 0.0, 0.0, 0.0, -10.0)


class CutFinder(nn.Module):
    """Tells the joins between training videos from the steps within them, by logistic regression.

    It looks at the size of a step, of the two steps beside it, and of the change that lasts. Sizes
    are Mahalanobis distances, so what often changes within a video counts for little.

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

    def _terms(self, components: Tensor, videos: Scenes) -> Tensor:
        """(T, 5) for the step into each row: the logarithms of four sizes, and a constant."""
        whitened = components @ self.whitening
        step = (whitened - videos.at(whitened, -1)).square().mean(dim=1)
        beside = videos.at(step, -1) + videos.at(step, 1)
        lasting = [change.square().mean(dim=1) for change in videos.across(whitened, SIDES)]
        sizes = torch.stack([step, beside, *lasting], dim=1)
        return torch.cat([(sizes + 0.01).log(), torch.ones_like(sizes[:, :1])], dim=1)

    def fit(self, excerpts: Sequence[Tensor], mean_length: float) -> None:
        """Take (R, K) consecutive rows of different videos, in a random order.

        Args:
            mean_length: Of the whole videos. One step in so many is expected to be a cut.
        """
        self.whitening.zero_()
        self.weights.copy_(torch.tensor(PRIOR))
        steps = torch.cat([rows.diff(dim=0) for rows in excerpts])
        count = min(steps.shape[1], len(steps) // 20)  # a larger covariance would be mostly noise
        if not count or len(excerpts) < 2:
            return
        covariance = steps[:, :count].T @ steps[:, :count] / len(steps)
        covariance.diagonal().add_(0.01 * covariance.diagonal().mean() + 1e-12)
        self.whitening[:count, :count] = torch.linalg.cholesky(covariance).inverse().T

        joined = torch.cat(list(excerpts))
        terms = self._terms(joined, Scenes(Packing([len(joined)], joined.device))).cpu()
        is_join = torch.cat([torch.arange(len(rows)) == 0 for rows in excerpts]).float()
        weights = platt_scaling(terms[1:], is_join[1:], torch.tensor(PRIOR))
        weights[-1] -= math.log(ODDS * mean_length * len(excerpts) / len(joined))
        self.weights.copy_(weights)

    def forward(self, components: Tensor, packing: Packing) -> Scenes:
        """The scenes of (T, K) principal components."""
        videos = Scenes(packing)
        # The first and the last step of a video have no step on one side to be compared with.
        inner = (videos.rows > videos.start + 1) & (videos.rows < videos.end - 1)
        return Scenes(packing, inner & (self._terms(components, videos) @ self.weights > 0))
