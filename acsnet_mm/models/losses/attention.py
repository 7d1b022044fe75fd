"""The snippet-level losses on the attentions (Section 3.4)."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ..packing import Outputs, PackedBatch, Packing
from .base import VideoLoss, safe_log


def balanced_logistic_loss(
    probability: Tensor, positive: Tensor, negative: Tensor, packing: Packing
) -> Tensor:
    """Each video's mean loss on its positives, plus its mean loss on its negatives (Eq. 19).

    Args:
        probability: (T, ...) predictions.
        positive, negative: Masks of that shape. An empty one adds nothing.
    """
    return -packing.mean(safe_log(probability), positive) - packing.mean(
        safe_log(1 - probability), negative
    )


@MODELS.register_module()
class GuidanceLoss(VideoLoss):
    """Action is what both streams see; context is what only RGB sees (Eq. 20-25).

    With more than two streams, the first stands for RGB, and the highest of the others for flow.

    Args:
        high, low: The thresholds on each stream's action attention.
    """

    min_streams = 2

    def __init__(self, high: float = 0.7, low: float = 0.3, **kwargs: float) -> None:
        super().__init__(**kwargs)
        self.high = high
        self.low = low

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        rgb, flow = outputs['stream_action'][:, 0], outputs['stream_action'][:, 1:].amax(dim=1)
        action = (rgb > self.high) & (flow > self.high)  # Eq. 20
        neither = (rgb < self.low) & (flow < self.low)  # Eq. 21
        context = (rgb > self.high) & (flow < self.low)  # Eq. 22
        return balanced_logistic_loss(  # Eq. 24
            torch.stack([outputs['action'], outputs['context']], dim=1),
            positive=torch.stack([action, context], dim=1),
            negative=torch.stack([neither, action | neither], dim=1),  # Eq. 23
            packing=batch.packing,
        ).sum(dim=1)


@MODELS.register_module()
class ForegroundConsistencyLoss(VideoLoss):
    """The latent components add up to the FB branch's smoothed foreground (Eq. 26).

    Args:
        sigma: Of the Gaussian, in snippets.
    """

    def __init__(self, sigma: float = 1.0, **kwargs: float) -> None:
        super().__init__(**kwargs)
        self.sigma = sigma

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        target = batch.packing.smooth(outputs['foreground'].detach(), self.sigma)
        return batch.packing.mean((outputs['latent_foreground'] - target).square())


@MODELS.register_module()
class NoActionLoss(VideoLoss):
    """In a video without any label, no snippet is foreground or action. Not in the paper."""

    def is_active(self, batch: PackedBatch) -> bool:
        return super().is_active(batch) and not batch.all_labelled

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        loss = F.softplus(outputs['foreground_logits']).sum(dim=1) - safe_log(1 - outputs['action'])
        return batch.packing.mean(loss) * (1 - batch.has_action)
