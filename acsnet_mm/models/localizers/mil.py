"""Top-k multiple-instance learning: the simplest localizer, and the field's usual baseline."""

from typing import Any

from mmaction.registry import MODELS
from torch import nn

from ..packing import Outputs, PackedBatch
from .base import BatchScores, WeakLocalizer


@MODELS.register_module()
class TopKMIL(WeakLocalizer):
    """Classifies each snippet, and takes a video to be as its best snippets are.

    Args:
        hidden_channels: The width of the embedding, and of its residual convolution.
        top_share: A video's logit for a class is the mean of this share of its snippets' highest.
        kwargs: As for :class:`WeakLocalizer`.

    Outputs:
        snippet_logits: (T, N)
        video_logits: (B, N)
    """

    def __init__(self, hidden_channels: int = 128, top_share: float = 0.125, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.top_share = top_share
        self.embedding = nn.Linear(sum(self.widths.values()), hidden_channels)
        self.convolution = nn.Conv1d(hidden_channels, hidden_channels, 3, padding=1)
        self.classifier = nn.Linear(hidden_channels, self.num_classes)

    def compute(self, batch: PackedBatch) -> Outputs:
        hidden = self.embedding(batch.features).relu()
        hidden = hidden + batch.packing.convolve(self.convolution, hidden).relu()
        logits = self.classifier(hidden).float()
        video_logits = batch.packing.top_mean(logits, self.top_share)
        return dict(snippet_logits=logits, video_logits=video_logits)

    def score(self, batch: PackedBatch) -> BatchScores:
        outputs = self.compute(batch)
        curves = outputs['snippet_logits'].sigmoid()
        return BatchScores(outputs['video_logits'].sigmoid(), curves, curves.amax(dim=1))
