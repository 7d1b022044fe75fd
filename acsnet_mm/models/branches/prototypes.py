"""Self-training: a linear student of what sets each action apart from the rest of its video."""

from collections.abc import Sequence

import torch
from mmaction.registry import MODELS
from mmengine.dist import all_reduce
from torch import Tensor

from ..packing import Outputs, PackedBatch, Packing
from .fitted import FittedBranch, TrainingShare
from .pseudo_labels import soft_pseudo_labels

#: The covariance is estimated from about this many snippets, evenly spread.
COVARIANCE_SNIPPETS = 30_000


def shrink_to_mean(prototypes: Tensor, variance: Tensor, least: float) -> Tensor:
    """Pull each of (N, C) prototypes towards their mean, the more the less it can be trusted.

    Args:
        variance: (N,) the expected squared error of each.
        least: The share by which even a certain one is pulled.
    """
    mean = prototypes.mean(dim=0)
    noise = variance / (prototypes - mean).square().sum(dim=1).clamp(min=1e-12)
    return prototypes.lerp(mean, (least + noise).clamp(0, 1)[:, None])


@MODELS.register_module()
class PrototypeBranch(FittedBranch):
    """Sharpens the ``evidence`` of the two ACSNet branches, by learning from it.

    In each training video, pseudo-labels give the mean feature of an action and that of all
    other snippets, context included. Their difference holds no trace of the camera or the
    scene. A class's prototype is the mean of these differences, and its filter is the linear
    discriminant of that prototype against the way in which background varies within a video.
    The filter reads 0 on a video's own background and 1 on a typical action.

    Args:
        weight: The student's share of the new evidence; the rest stays the teacher's.
        ridge: Added to the covariance's diagonal, as a multiple of its mean.
        shrinkage: The least share by which each prototype is pulled towards the mean of all.
        prior_snippets: A video's background is blended with this many snippets of the training
            set's, for the videos that hardly have any.

    Outputs:
        evidence: (T, N) replaces the AC branch's (predict).
    """

    filters: Tensor
    background: Tensor

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        alpha: float,
        weight: float = 0.65,
        ridge: float = 0.8,
        shrinkage: float = 0.1,
        prior_snippets: float = 12.0,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.weight = weight
        self.ridge = ridge
        self.shrinkage = shrinkage
        self.prior_snippets = prior_snippets
        self.register_buffer('filters', torch.zeros(num_classes, sum(in_channels)))
        self.register_buffer('background', torch.zeros(sum(in_channels)))

    def _baseline(self, values: Tensor, rest: Tensor, prior: Tensor, packing: Packing) -> Tensor:
        """(B, C) mean of (T, C) values under the (T,) weights ``rest``, and of the prior."""
        total = packing.pool(rest[:, None], values)[:, 0] + self.prior_snippets * prior
        return total / (packing.sum(rest)[:, None] + self.prior_snippets)

    def _fit_background(self, videos: TrainingShare) -> int:
        """Set the training set's mean background, and return its number of snippets."""
        total, mass, snippets = torch.zeros_like(self.background), 1e-6, 0
        for batch, outputs in videos.read():
            action = soft_pseudo_labels(outputs['evidence'], batch.present, batch.packing)
            rest = 1 - action.amax(dim=1)
            total += torch.cat([rest @ stream for stream in batch.streams])
            mass, snippets = mass + float(rest.sum()), snippets + len(rest)
        counts = torch.tensor([mass, snippets], dtype=torch.float64)
        for sums in (total, counts):
            all_reduce(sums)
        self.background.copy_(total / float(counts[0]))
        return int(counts[1])

    def fit(self, videos: TrainingShare) -> None:
        stride = max(self._fit_background(videos) // COVARIANCE_SNIPPETS, 1)
        scatter = self.filters.new_zeros(len(self.background), len(self.background))
        sums = torch.zeros_like(self.filters)
        # For each class, over its videos: the sums of w, w^2 and w |difference|^2.
        moments = self.filters.new_zeros(self.num_classes, 3)
        for batch, outputs in videos.read():
            packing, features = batch.packing, torch.cat(batch.streams, dim=1)
            action = soft_pseudo_labels(outputs['evidence'], batch.present, packing)
            rest = 1 - action.amax(dim=1)
            features -= self._baseline(features, rest, self.background, packing)[packing.video]
            sampled = features[::stride][rest[::stride] > 0.5]
            scatter.addmm_(sampled.T, sampled)

            video, label = batch.present.nonzero().T
            inside = action[:, label] * (packing.video[:, None] == video)  # (T, pairs)
            size = inside.sum(dim=0).clamp(min=1e-6)
            difference, w = (inside / size).T @ features, size.sqrt()
            sums.index_add_(0, label, w[:, None] * difference)
            spread = w * difference.square().sum(dim=1)
            moments.index_add_(0, label, torch.stack([w, w * w, spread], dim=1))
        for part in (scatter, sums, moments):
            all_reduce(part)

        w, w_squared, spread = moments.clamp(min=1e-12).T
        prototypes = sums / w[:, None]
        effective_videos = w * w / w_squared
        variance = spread / w - prototypes.square().sum(dim=1)
        variance = variance / (effective_videos - 1).clamp(min=0.5)
        prototypes = shrink_to_mean(prototypes, variance, self.shrinkage)
        scatter /= scatter.diagonal().mean().clamp(min=1e-12)
        scatter.diagonal().add_(self.ridge)
        filters = torch.cholesky_solve(prototypes.T, torch.linalg.cholesky(scatter)).T
        self.filters.copy_(
            filters / (filters * prototypes).sum(dim=1, keepdim=True).clamp(min=1e-9)
        )

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        packing, teacher, video = batch.packing, outputs['evidence'], outputs['video']
        present = video >= video.amax(dim=1, keepdim=True).clamp(max=0.5)
        rest = 1 - soft_pseudo_labels(teacher, present, packing).amax(dim=1)
        response = batch.features @ self.filters.T
        prior = self.filters @ self.background
        response = response - self._baseline(response, rest, prior, packing)[packing.video]
        return dict(evidence=teacher.lerp(response.clamp(0.0, 1.5), self.weight))
