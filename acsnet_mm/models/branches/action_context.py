"""The Action-Context branch (Section 3.3)."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ..packing import PackedBatch
from .base import Branch, Outputs


def action_context_offset(scores: Tensor, foreground: Tensor) -> Tensor:
    """How much more each snippet looks like an action than like its context (Eq. 18).

    Args:
        scores: (T, 2N) probabilities; the N actions, then their N contexts.
        foreground: (T,) bool; the offset is zero elsewhere.
    """
    action, context = scores.chunk(2, dim=-1)
    return (action - context) * foreground[:, None]


def combine_components(components: Tensor) -> Tensor:
    """(..., 2) positive and negative logits -> (..., 3) foreground, action, context (Eq. 10-12)."""
    positive, negative = components.unbind(dim=-1)
    return torch.stack([positive + negative, positive, negative - positive], dim=-1).sigmoid()


class LatentComponents(nn.Module):
    """One stream's positive and negative module (Eq. 9): each Conv1d, ReLU, Conv1d.

    Both modules' first layers, with all their kernel taps, run as one matrix product.
    """

    def __init__(self, in_channels: int, hidden: int, kernel_size: int, padding: str) -> None:
        super().__init__()
        self.padding = padding

        def uniform(fan_in: int, *shape: int) -> nn.Parameter:  # as Conv1d starts
            return nn.Parameter((2 * torch.rand(shape) - 1) / (fan_in * kernel_size) ** 0.5)

        self.weight1 = uniform(in_channels, kernel_size, 2, hidden, in_channels)
        self.bias1 = uniform(in_channels, 2 * hidden)
        self.weight2 = uniform(hidden, kernel_size, 2, hidden)
        self.bias2 = uniform(hidden, 2)

    def forward(self, batch: PackedBatch, stream: int) -> Tensor:
        """The (T, 2) positive and negative logits."""
        size, packing = len(self.weight1), batch.packing
        taps = batch.product(stream, self.weight1).unflatten(1, (size, -1))
        hidden = (packing.sum_taps(taps, padding=self.padding) + self.bias1).relu()
        # Each module's second layer reads its own half of the hidden channels only.
        apart = torch.eye(2, device=hidden.device)[:, :, None] * self.weight2[:, :, None]
        taps = F.linear(hidden, apart.reshape(2 * size, -1)).unflatten(1, (size, 2))
        return packing.sum_taps(taps, padding=self.padding) + self.bias2


@MODELS.register_module()
class ActionContextBranch(Branch):
    """Splits the foreground into action and context, and classifies both (2N classes).

    Args:
        hidden_channels: The width of each latent module.
        kernel_size: Of both convolutions; odd.
        padding: ``zeros`` or ``replicate``, which hides where a video starts and ends.
        dropout: Applied to the pooled features.

    Outputs:
        stream_attention: (T, 2, 3) each stream's foreground, action and context (Eq. 10-12).
        latent_foreground, action, context: (T,) Eq. 13.
        selected: (T,) bool, the foreground set of Eq. 14.
        ac_logits: (B, 3, 2N) Eq. 16, for foreground, action and context.
        offset: (T, N) Eq. 18 (predict).
        evidence: (T, N) class probability x action attention + offset / 2 (predict).
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        alpha: float,
        hidden_channels: int = 32,
        kernel_size: int = 3,
        padding: str = 'zeros',
        dropout: float = 0.0,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        if kernel_size % 2 == 0 or padding not in ('zeros', 'replicate'):
            raise InputError('ac_branch: kernel_size must be odd, and padding zeros or replicate')
        self.latent = nn.ModuleList(
            LatentComponents(width, hidden_channels, kernel_size, padding) for width in in_channels
        )
        self.classifier = nn.Linear(sum(in_channels), 2 * num_classes)
        self.dropout = nn.Dropout(dropout)

    def snippet_weights(self, stream: int) -> list[Tensor]:
        return [self.latent[stream].get_parameter('weight1')]

    def _attend(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        components = [latent(batch, stream) for stream, latent in enumerate(self.latent)]
        attention = combine_components(torch.stack(components, dim=1))
        foreground, action, context = self.fuse(attention).unbind(dim=1)
        return dict(
            stream_attention=attention,
            latent_foreground=foreground,
            action=action,
            context=context,
            selected=outputs['foreground'] > 0.5,
        )

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        result = self._attend(batch, outputs)
        packing, selected = batch.packing, result['selected'].to(result['action'].dtype)
        share = selected / packing.sum(selected).clamp(min=1)[packing.video]
        weights = self.fuse(result['stream_attention']) * share[:, None]
        pool = packing.pooling(3, result['selected'])
        pooled = torch.cat([pool(weights, x) for x in batch.streams], dim=2)  # Eq. 15
        return dict(result, ac_logits=self.classifier(self.dropout(pooled)).to(share.dtype))

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        result = self._attend(batch, outputs)
        scores = (batch.linear(self.classifier.weight) + self.classifier.bias).softmax(dim=1)
        offset = action_context_offset(scores, result['selected'])  # Eq. 17-18
        evidence = self.fuse(outputs['stream_classes']) * result['action'][:, None] + offset / 2
        return dict(result, offset=offset, evidence=evidence)
