"""The branches that ACSNet+ had in release 0.2.0. Its checkpoints predict with them.

They cannot be trained. Each looks at a video as a whole, so its reach has no bound.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ..packing import Outputs, PackedBatch
from .fitted import FittedBranch


class RetiredBranch(FittedBranch):
    """A branch whose buffers can only come from a checkpoint."""


@MODELS.register_module()
class VideoClassifierBranch(RetiredBranch):
    """A linear classifier of each video's mean action feature and its variation over time.

    Outputs:
        video: (B, N) replaces the FB branch's (predict).
        any_action: (B,) the probability that the video contains any action (predict).
    """

    video_extras = ('any_action',)
    mean: Tensor
    std: Tensor
    weights: Tensor
    bias: Tensor
    class_calibration: Tensor
    any_calibration: Tensor

    def __init__(
        self, num_classes: int, in_channels: Sequence[int], alpha: float, **fit_settings: float
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        width = 2 * sum(in_channels)
        self.register_buffer('mean', torch.zeros(width))
        self.register_buffer('std', torch.ones(width))
        self.register_buffer('weights', torch.zeros(width, num_classes))
        self.register_buffer('bias', torch.zeros(num_classes))
        self.register_buffer('class_calibration', torch.zeros(4))
        self.register_buffer('any_calibration', torch.zeros(2))

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        packing, action = batch.packing, outputs['action'] + 1e-3
        weights = action / packing.sum(action)[packing.video]
        parts = []
        for stream in batch.streams:
            deviation = stream - packing.mean(stream)[packing.video]
            acting = packing.pool(weights[:, None], stream)[:, 0]
            parts += [acting, packing.mean(deviation.square_()).sqrt()]
        descriptors = F.normalize((torch.cat(parts, dim=1) - self.mean) / self.std, dim=1)
        scores = descriptors @ self.weights + self.bias
        shared = (scores.amax(dim=1, keepdim=True), scores.sum(dim=1, keepdim=True))
        terms = torch.stack(torch.broadcast_tensors(scores, *shared, scores.new_ones(())), dim=2)
        return dict(
            video=(terms @ self.class_calibration).sigmoid(),
            any_action=(terms[:, 0, 2:] @ self.any_calibration).sigmoid(),
        )


@MODELS.register_module()
class PrototypeBranch(RetiredBranch):
    """Linear filters that read 0 on a video's own background and 1 on a typical action.

    Args:
        weight: The filters' share of the new evidence; the rest stays the AC branch's.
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
        prior_snippets: float = 12.0,
        **fit_settings: float,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.weight = weight
        self.prior_snippets = prior_snippets
        self.register_buffer('filters', torch.zeros(num_classes, sum(in_channels)))
        self.register_buffer('background', torch.zeros(sum(in_channels)))

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        packing, evidence, video = batch.packing, outputs['evidence'], outputs['video']
        present = video >= video.amax(dim=1, keepdim=True).clamp(max=0.5)
        smoothed = packing.smooth(evidence.clamp(min=0.0), sigma=0.6)
        relative = smoothed / packing.max(smoothed).clamp(min=1e-6)[packing.video]
        rest = 1 - ((10 * (relative - 0.5)).sigmoid() * present[packing.video]).amax(dim=1)

        response = batch.features @ self.filters.T
        prior = self.prior_snippets * (self.filters @ self.background)
        total = packing.pool(rest[:, None], response)[:, 0] + prior
        baseline = total / (packing.sum(rest)[:, None] + self.prior_snippets)
        response = response - baseline[packing.video]
        return dict(evidence=evidence.lerp(response.clamp(0.0, 1.5), self.weight))


@MODELS.register_module()
class TimeScaleBranch(RetiredBranch):
    """Tells the decoder each class's typical length, in snippets.

    Outputs:
        time_scale: (B, N), the same for every video (predict).
    """

    video_extras = ('time_scale',)
    lengths: Tensor

    def __init__(
        self, num_classes: int, in_channels: Sequence[int], alpha: float, **fit_settings: float
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.register_buffer('lengths', torch.ones(num_classes))

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        return dict(time_scale=self.lengths.expand(len(batch.packing.lengths), -1))
