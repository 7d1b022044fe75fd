"""The video-level cross-entropies."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ..packing import Outputs, PackedBatch
from .base import VideoLoss


def extend_labels(targets: Tensor) -> Tensor:
    """(B, N) labels -> (B, 3, 2N) labels of foreground, action and context (Eq. 1).

    Example:
        >>> extend_labels(torch.tensor([[0.0, 1.0]]))[0].tolist()
        [[0.0, 0.5, 0.0, 0.5], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]]
    """
    nothing = torch.zeros_like(targets)
    action, context = torch.cat([targets, nothing], dim=1), torch.cat([nothing, targets], dim=1)
    return torch.stack([(action + context) / 2, action, context], dim=1)


@MODELS.register_module()
class ForegroundLoss(VideoLoss):
    """Each stream's foreground shows the video's classes, or background if it has none (Eq. 8)."""

    fb_only = True

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        targets = torch.cat([1 - batch.has_action[:, None], batch.targets], dim=1)
        predicted = outputs['fb_logits'][:, :, 0].log_softmax(dim=2)
        return -(targets[:, None] * predicted).sum(dim=(1, 2))


@MODELS.register_module()
class BackgroundLoss(VideoLoss):
    """Each stream's background shows the background class (Eq. 8)."""

    fb_only = True

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        return -outputs['fb_logits'][:, :, 1].log_softmax(dim=2)[..., 0].sum(dim=1)


@MODELS.register_module()
class ActionContextLoss(VideoLoss):
    """Foreground, action and context show their extended labels (Eq. 16).

    A video without a label, or without a foreground snippet, adds nothing.
    """

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        predicted = outputs['ac_logits'].log_softmax(dim=2)
        loss = -(extend_labels(batch.targets) * predicted).sum(dim=(1, 2))
        return loss * (batch.packing.sum(outputs['selected'].float()) > 0)


@MODELS.register_module()
class MultiLabelLoss(VideoLoss):
    """Binary cross-entropy of the (B, N) output ``video_logits``, summed over the classes."""

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        logits = outputs['video_logits']
        return F.binary_cross_entropy_with_logits(logits, batch.present, reduction='none').sum(1)
