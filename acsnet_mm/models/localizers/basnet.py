"""BaSNet: Background Suppression Network (Lee, Uh and Byun, AAAI 2020)."""

from collections.abc import Hashable, Sequence
from typing import Any

from mmaction.registry import MODELS
from torch import nn

from ..packing import Outputs, PackedBatch
from .base import BatchScores, WeakLocalizer
from .layers import BACKGROUND, PackedSequential, min_max


@MODELS.register_module()
class BaSNet(WeakLocalizer):
    """Classifies the features twice: as they are, and weighted by an attention.

    The first pass must find the background class, and the second must not. As both use the same
    classifier, the attention has to suppress the background. The second pass localizes.

    Args:
        hidden_channels: The width of the classifier's two convolutions.
        filter_channels: The width of the attention's hidden layer.
        top_share: A video's logit for a class is the mean of this share of its snippets' highest.
        kwargs: As for :class:`WeakLocalizer`.

    Outputs:
        attention: (T,)
        suppressed_logits: (T, N + 1) with the background last.
        video_logits, suppressed_video_logits: (B, N + 1) of the first and the second pass.
    """

    def __init__(
        self,
        hidden_channels: int = 2048,
        filter_channels: int = 512,
        dropout: float = 0.7,
        top_share: float = 1 / 8,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.top_share = top_share
        channels = sum(self.widths.values())
        self.filter = nn.Sequential(
            nn.Linear(channels, filter_channels), nn.LeakyReLU(), nn.Linear(filter_channels, 1)
        )
        self.embedding = PackedSequential(
            nn.Conv1d(channels, hidden_channels, 3, padding=1),
            nn.LeakyReLU(),
            nn.Conv1d(hidden_channels, hidden_channels, 3, padding=1),
            nn.LeakyReLU(),
            nn.Dropout(dropout),
        )
        self.classifier = nn.Linear(hidden_channels, self.num_classes + 1, bias=False)

    def _suppression_branch(self, batch: PackedBatch) -> Outputs:
        attention = self.filter(batch.features).float().sigmoid()
        logits = self.classifier(self.embedding(attention * batch.features, batch.packing)).float()
        return dict(
            attention=attention[:, 0],
            suppressed_logits=logits,
            suppressed_video_logits=batch.packing.top_mean(logits, self.top_share),
        )

    def compute(self, batch: PackedBatch) -> Outputs:
        logits = self.classifier(self.embedding(batch.features, batch.packing)).float()
        video_logits = batch.packing.top_mean(logits, self.top_share)
        return dict(self._suppression_branch(batch), video_logits=video_logits)

    def score(self, batch: PackedBatch) -> BatchScores:
        outputs = self._suppression_branch(batch)
        return BatchScores(
            video=outputs['suppressed_video_logits'].softmax(dim=1)[:, :-1],
            class_curves=min_max(outputs['suppressed_logits'][:, :-1], batch.packing),
            actionness=outputs['attention'],
        )

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        return dict(classifier=[*classes, BACKGROUND])
