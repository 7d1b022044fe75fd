"""The Foreground-Background branch (Section 3.2)."""

from collections.abc import Hashable, Sequence

import torch
from mmaction.registry import MODELS
from torch import nn

from ..packing import Outputs, PackedBatch
from .base import Branch


@MODELS.register_module()
class ForegroundBackgroundBranch(Branch):
    """For each stream, a linear attention and a linear classifier whose class 0 is background.

    Args:
        dropout: Applied to the pooled features.
        warmup: For this share of the schedule, the attention is 0.5 everywhere. One that starts
            before the classifier knows anything can settle on the snippets without the action.

    Outputs:
        stream_foreground: (T, S) Eq. 2, and ``foreground_logits`` before the sigmoid.
        foreground: (T,) Eq. 4.
        fb_logits: (B, S, 2, N + 1) Eq. 8, by stream and then foreground, background.
        stream_classes: (T, S, N) Eq. 3 as probabilities, without the background (predict).
        class_probability: (T, N) Eq. 5 (predict).
        video: (B, N) video-level class probabilities (predict).
    """

    extras = ('foreground', 'class_probability', 'stream_foreground', 'stream_classes')

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        alpha: float,
        dropout: float = 0.0,
        warmup: float = 0.0,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.attention = nn.ModuleList(nn.Linear(width, 1) for width in in_channels)
        self.classifier = nn.ModuleList(nn.Linear(width, num_classes + 1) for width in in_channels)
        for weight in self.attention.parameters():
            nn.init.zeros_(weight)  # so that it leaves the warm-up without a jump
        self.warmup = warmup
        self.dropout = nn.Dropout(dropout)

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        packing, streams = batch.packing, batch.streams
        if self.training and batch.progress < self.warmup:
            logits = streams[0].new_zeros(streams[0].shape[0], len(streams))
        else:
            each = [layer(x) for layer, x in zip(self.attention, streams, strict=True)]
            logits = torch.cat(each, dim=1).to(streams[0].dtype)
        attention = logits.sigmoid()  # Eq. 2

        video_logits = []
        for classifier, x, phi in zip(self.classifier, streams, attention.T, strict=True):
            weights = torch.stack([phi, 1 - phi], dim=1)
            pooled = packing.pool(weights, x) / packing.sizes[:, None, None]  # Eq. 6-7
            video_logits.append(classifier(self.dropout(pooled)))  # Eq. 8
        return dict(
            foreground_logits=logits,
            stream_foreground=attention,
            foreground=self.fuse(attention),  # Eq. 4
            fb_logits=torch.stack(video_logits, dim=1).to(attention.dtype),
        )

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        result = self(batch, outputs)
        logits = [layer(x) for layer, x in zip(self.classifier, batch.streams, strict=True)]
        classes = torch.stack(logits, dim=1).softmax(dim=2)[..., 1:]  # Eq. 3
        return dict(
            result,
            stream_classes=classes,
            class_probability=self.fuse(classes),  # Eq. 5
            video=result['fb_logits'][:, :, 0, 1:].softmax(dim=2).mean(dim=1),
        )

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        return {f'classifier.{i}': [None, *classes] for i in range(len(self.classifier))}
