"""The Foreground-Background branch (Section 3.2)."""

from collections.abc import Sequence
from typing import Any

import torch
from mmaction.registry import MODELS
from torch import Tensor, nn

from ..packing import PackedBatch
from .base import Branch, Outputs


@MODELS.register_module()
class ForegroundBackgroundBranch(Branch):
    """For each stream, a linear attention and a linear classifier whose class 0 is background.

    Args:
        dropout: Applied to the pooled features.
        warmup: For this share of the schedule, the attention is 0.5 everywhere. One that starts
            before the classifier knows anything can settle on the snippets without the action.

    Outputs:
        stream_foreground: (T, 2) Eq. 2, and ``foreground_logits`` before the sigmoid.
        foreground: (T,) Eq. 4.
        fb_logits: (B, 2, 2, N + 1) Eq. 8, by stream and then foreground, background.
        stream_classes: (T, 2, N) Eq. 3 as probabilities, without the background (predict).
        video: (B, N) video-level class probabilities (predict).
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        alpha: float,
        dropout: float = 0.0,
        warmup: float = 0.0,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.attention: Any = nn.ModuleList(nn.Linear(width, 1) for width in in_channels)
        self.classifier: Any = nn.ModuleList(
            nn.Linear(width, num_classes + 1) for width in in_channels
        )
        self.warmup = warmup
        self.dropout = nn.Dropout(dropout)

    def snippet_weights(self, stream: int) -> list[Tensor]:
        layers = [self.attention] if self.training else [self.attention, self.classifier]
        return [each[stream].weight for each in layers]

    def _attend(self, batch: PackedBatch) -> Outputs:
        logits = [batch.product(i, a.weight) + a.bias for i, a in enumerate(self.attention)]
        joined = torch.cat(logits, dim=1).to(batch.streams[0].dtype)
        if self.training and batch.progress < self.warmup:
            joined = torch.zeros_like(joined)
        attention = joined.sigmoid()
        return dict(
            foreground_logits=joined, stream_foreground=attention, foreground=self.fuse(attention)
        )

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        result = self._attend(batch)
        packing, attention = batch.packing, result['stream_foreground']
        weights = torch.stack([attention, 1 - attention], dim=2)
        weights = weights / packing.sizes[packing.video, None, None]
        pool = packing.pooling(2)
        logits = [
            classifier(self.dropout(pool(weight, x)))  # Eq. 6-8
            for classifier, weight, x in zip(
                self.classifier, weights.unbind(dim=1), batch.streams, strict=True
            )
        ]
        return dict(result, fb_logits=torch.stack(logits, dim=1).to(attention.dtype))

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        result = self._attend(batch)
        attention = result['stream_foreground']
        logits = [batch.product(i, c.weight) + c.bias for i, c in enumerate(self.classifier)]
        snippets = torch.stack(logits, dim=1).to(attention.dtype)
        # The classifier is linear: pooling its logits equals classifying the pooled feature.
        bias = torch.stack([layer.bias for layer in self.classifier])
        video = batch.packing.mean(attention[..., None] * (snippets - bias)) + bias
        return dict(
            result,
            stream_classes=snippets.softmax(dim=2)[..., 1:],
            video=video[..., 1:].softmax(dim=2).mean(dim=1),
        )
