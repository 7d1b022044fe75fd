"""The Action-Context branch (Section 3.3)."""

from collections.abc import Hashable, Sequence
from typing import Any

import torch
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ..packing import Outputs, PackedBatch, Packing
from .base import Branch


def action_context_offset(scores: Tensor, foreground: Tensor) -> Tensor:
    """How much more each snippet looks like an action than like its context (Eq. 18).

    Args:
        scores: (T, 2N) probabilities; the N actions, then their N contexts.
        foreground: (T,) bool; the offset is zero elsewhere.
    """
    action, context = scores.chunk(2, dim=-1)
    return (action - context) * foreground[:, None]


class LatentModule(nn.Module):
    """One latent component of one stream (Eq. 9): Conv1d, ReLU, Conv1d."""

    def __init__(self, in_channels: int, hidden: int, kernel_size: int, padding: Any) -> None:
        super().__init__()
        same = kernel_size // 2
        self.conv1 = nn.Conv1d(in_channels, hidden, kernel_size, padding=same, padding_mode=padding)
        self.conv2 = nn.Conv1d(hidden, 1, kernel_size, padding=same, padding_mode=padding)

    def forward(self, features: Tensor, packing: Packing) -> Tensor:
        """(T, C) features -> (T,) logits."""
        hidden = packing.convolve(self.conv1, features).relu()
        return packing.convolve(self.conv2, hidden)[:, 0].to(features.dtype)


class LatentComponents(nn.Module):
    """One stream's positive and negative component (Eq. 9)."""

    def __init__(self, in_channels: int, hidden: int, kernel_size: int, padding: str) -> None:
        super().__init__()
        self.positive = LatentModule(in_channels, hidden, kernel_size, padding)
        self.negative = LatentModule(in_channels, hidden, kernel_size, padding)


@MODELS.register_module()
class ActionContextBranch(Branch):
    """Splits the foreground into action and context, and classifies both (2N classes).

    Args:
        hidden_channels: The width of each latent module.
        kernel_size: Of both convolutions; odd.
        padding: ``zeros`` or ``replicate``, which hides where a video starts and ends.
        dropout: Applied to the pooled features.
        initial_scale: Shrinks the initial weights, so that the attentions start near 0.5 and the
            classifier near 0.
        output_scale: The same for the weights of the latent modules' second layers. At 0 the
            attentions move slowly at first, which suits a long schedule.

    Outputs:
        stream_action: (T, S) each stream's action attention (Eq. 11).
        latent_foreground, action, context: (T,) Eq. 13.
        selected: (T,) bool, the foreground set of Eq. 14.
        ac_logits: (B, 3, 2N) Eq. 16, for foreground, action and context.
        offset: (T, N) Eq. 18 (predict).
        evidence: (T, N) the model's class curves: class probability x action attention +
            offset / 2 (predict).
    """

    extras = ('action', 'context', 'offset')

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        alpha: float,
        hidden_channels: int = 32,
        kernel_size: int = 3,
        padding: str = 'zeros',
        dropout: float = 0.0,
        initial_scale: float = 0.01,
        output_scale: float = 1.0,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        if kernel_size % 2 == 0 or padding not in ('zeros', 'replicate'):
            raise InputError('ac_branch: kernel_size must be odd, and padding zeros or replicate')
        self.latent: Any = nn.ModuleList(
            LatentComponents(width, hidden_channels, kernel_size, padding) for width in in_channels
        )
        self.classifier = nn.Linear(sum(in_channels), 2 * num_classes)
        self.dropout = nn.Dropout(dropout)
        # Random first weights would put noise into the sets of Eq. 20-22, which then feeds itself.
        for name, weight in self.named_parameters():
            weight.data *= output_scale if name.endswith('conv2.weight') else initial_scale

    def _attend(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        streams = list(zip(self.latent, batch.streams, strict=True))
        positive = torch.stack([latent.positive(x, batch.packing) for latent, x in streams], dim=1)
        negative = torch.stack([latent.negative(x, batch.packing) for latent, x in streams], dim=1)
        foreground = (positive + negative).sigmoid()  # Eq. 10
        action = positive.sigmoid()  # Eq. 11
        context = (negative - positive).sigmoid()  # Eq. 12
        return dict(
            stream_action=action,
            latent_foreground=self.fuse(foreground),  # Eq. 13
            action=self.fuse(action),
            context=self.fuse(context),
            selected=outputs['foreground'] > 0.5,  # Eq. 14
        )

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        result = self._attend(batch, outputs)
        attentions = [result[name] for name in ('latent_foreground', 'action', 'context')]
        packing, selected = batch.packing, result['selected'].to(result['action'].dtype)
        share = selected / packing.sum(selected).clamp(min=1)[packing.video]
        weights = torch.stack(attentions, dim=1) * share[:, None]
        pooled = torch.cat([packing.pool(weights, x) for x in batch.streams], dim=2)  # Eq. 15
        logits = self.classifier(self.dropout(pooled))  # Eq. 16
        return dict(result, ac_logits=logits.to(share.dtype))

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        result = self._attend(batch, outputs)
        scores = self.classifier(batch.features).softmax(dim=1)  # Eq. 17
        offset = action_context_offset(scores, result['selected'])
        evidence = outputs['class_probability'] * result['action'][:, None] + offset / 2
        return dict(result, offset=offset, evidence=evidence)

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        return dict(classifier=[(kind, name) for kind in ('action', 'context') for name in classes])
