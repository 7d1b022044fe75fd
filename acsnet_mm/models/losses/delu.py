"""DELU's losses, and those that it takes from CO2-Net. ``DELU`` describes the outputs."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ..packing import Outputs, PackedBatch
from .base import VideoLoss
from .ranking import first_rows, sorted_rows, top_mask


def dirichlet(logits: Tensor) -> Tensor:
    """The parameters of the Dirichlet distribution: each class's evidence, plus one."""
    return logits.clamp(-10, 10).exp() + 1


@MODELS.register_module()
class EvidenceLoss(VideoLoss):
    """The most attended snippets hold evidence for each label, above all for the weakest one.

    An uncertain video counts less, and one without action adds nothing.

    Args:
        ratio: One snippet in so many is pooled.
    """

    def __init__(self, ratio: int = 9, **kwargs: float) -> None:
        super().__init__(**kwargs)
        self.ratio = ratio

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        attended = top_mask(outputs['attention'], batch.packing, self.ratio)[:, None]
        alpha = dirichlet(batch.packing.mean(outputs['suppressed_logits'][:, :-1], attended))
        strength = alpha.sum(dim=1, keepdim=True)
        certainty = 1 - alpha.shape[1] / strength.detach()
        shares = F.normalize(batch.present / alpha, p=1, dim=1)
        weights = certainty * batch.present.sum(dim=1, keepdim=True) * shares
        return (weights * (strength.log() - alpha.log())).sum(dim=1)


@MODELS.register_module()
class BackgroundGuideLoss(VideoLoss):
    """Each attention, and their mean, is 1 minus the probability of the background class.

    Args:
        amplitude: Snippets are weighted from 1 - amplitude to 1 + amplitude, by a curriculum that
            follows the order of their uncertainty, and that reverses in the course of training.
    """

    def __init__(self, amplitude: float = 0.0, **kwargs: float) -> None:
        super().__init__(**kwargs)
        self.amplitude = amplitude

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        packing = batch.packing
        attentions = torch.cat([outputs['attention'][:, None], outputs['stream_attention']], dim=1)
        background = outputs['logits'].softmax(dim=1)[:, -1:]
        error = (1 - attentions - background).abs().mean(dim=1)

        # As in the published code, snippet t is weighted by the index of the t-th most certain
        # snippet, and not by its own rank.
        strength = dirichlet(outputs['suppressed_logits'].detach()).sum(dim=1)
        index = sorted_rows(strength, packing) - first_rows(packing)
        position = 2 * (index + 0.5) / packing.sizes[packing.video] - 1
        weights = 1 + self.amplitude * torch.tanh(position * (1 - 2 * batch.progress))
        return packing.mean(weights * error)


@MODELS.register_module()
class MutualLearningLoss(VideoLoss):
    """Each stream's attention learns from that of the others."""

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        own = outputs['stream_attention']
        others = (own.sum(dim=1, keepdim=True) - own).detach() / (own.shape[1] - 1)
        return batch.packing.mean((own - others).square().mean(dim=1))


@MODELS.register_module()
class CoActivityLoss(VideoLoss):
    """Where two videos share a class, its snippets in one are more like its snippets in the other
    than like the rest of the other. The loss is the mean over all such pairs in the batch.

    Args:
        margin: Of the hinge, in cosine similarity.
    """

    def __init__(self, margin: float = 0.5, **kwargs: float) -> None:
        super().__init__(**kwargs)
        self.margin = margin

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        packing, logits = batch.packing, outputs['suppressed_logits'][:, :-1]
        focus = torch.cat([rows.softmax(dim=0) for rows in packing.split(logits)])
        rest = (1 - focus) / packing.sizes[packing.video, None]
        pooled = packing.pool(torch.cat([focus, rest], dim=1), outputs['embedding']).float()
        inside, outside = F.normalize(pooled, dim=2).chunk(2, dim=1)  # each (B, N, C)
        gap = torch.einsum('anc,bnc->abn', inside, outside - inside).float()

        labels = batch.present * (packing.sizes > 1)[:, None]  # one snippet has no rest
        different = 1 - torch.eye(len(labels), device=labels.device)
        pairs = labels[:, None] * labels[None] * different[:, :, None]
        losses = ((gap + self.margin).relu() * pairs).sum(dim=(1, 2))
        return losses * len(labels) / pairs.sum().clamp(min=1)
