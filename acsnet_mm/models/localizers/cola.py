"""CoLA: localization with snippet contrastive learning (Zhang et al., CVPR 2021)."""

from collections.abc import Hashable, Sequence
from typing import Any

from mmaction.registry import MODELS
from torch import nn

from ..packing import Outputs, PackedBatch
from .base import BatchScores, WeakLocalizer
from .layers import BACKGROUND, PackedSequential, min_max


@MODELS.register_module()
class CoLA(WeakLocalizer):
    """Embeds and classifies each snippet. The method's idea is in ``SnippetContrastLoss``.

    Args:
        hidden_channels: The width of the embedding.
        top_share: A video's logit for a class is the mean of this share of its snippets' highest.
        background_class: Add a class for videos without action. As published there is none, and
            then such videos teach nothing, and neither does a data set of one class.
        kwargs: As for :class:`WeakLocalizer`.

    Outputs:
        embedding: (T, hidden_channels)
        activations: (T, N) none of them negative.
        actionness: (T,) their sum.
        video_logits: (B, N), or (B, N + 1) with the background last.
    """

    def __init__(
        self,
        hidden_channels: int = 2048,
        dropout: float = 0.7,
        top_share: float = 1 / 5,
        background_class: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.top_share = top_share
        self.background_class = background_class
        self.embedding = PackedSequential(
            nn.Conv1d(sum(self.widths.values()), hidden_channels, 3, padding=1), nn.ReLU()
        )
        self.dropout = nn.Dropout(dropout)
        outputs = self.num_classes + 1 if background_class else self.num_classes
        self.classifier = nn.Linear(hidden_channels, outputs, bias=False)

    def compute(self, batch: PackedBatch) -> Outputs:
        embedding = self.embedding(batch.features, batch.packing)
        logits = self.classifier(self.dropout(embedding)).float().relu()
        activations = logits[:, : self.num_classes]
        return dict(
            embedding=embedding.float(),
            activations=activations,
            actionness=activations.sum(dim=1),
            video_logits=batch.packing.top_mean(logits, self.top_share),
        )

    def score(self, batch: PackedBatch) -> BatchScores:
        outputs = self.compute(batch)
        return BatchScores(
            video=outputs['video_logits'].softmax(dim=1)[:, : self.num_classes],
            class_curves=min_max(outputs['activations'], batch.packing),
            actionness=min_max(outputs['actionness'], batch.packing),
        )

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        return dict(classifier=[*classes, BACKGROUND] if self.background_class else [*classes])
