"""DELU: dual-evidential learning (Chen et al., ECCV 2022), on the network of CO2-Net."""

from collections.abc import Hashable, Sequence
from typing import Any

import torch
from mmaction.registry import MODELS
from torch import Tensor, nn

from ...errors import InputError
from ..packing import Outputs, PackedBatch, Packing
from .base import BatchScores, WeakLocalizer
from .layers import BACKGROUND, PackedSequential


def _convolution(inputs: int, outputs: int, dropout: float) -> list[nn.Module]:
    return [nn.Conv1d(inputs, outputs, 3, padding=1), nn.LeakyReLU(0.2), nn.Dropout(dropout)]


class CrossStreamAttention(nn.Module):
    """Gates a stream's channels by its own mean and by the other streams, then attends in time."""

    def __init__(self, channels: int, other_channels: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.from_mean = nn.Sequential(
            nn.Linear(channels, channels), nn.LeakyReLU(0.2), nn.Dropout(dropout)
        )
        self.from_others = PackedSequential(*_convolution(other_channels, channels, dropout))
        self.attention = PackedSequential(
            *_convolution(channels, hidden, dropout),
            *_convolution(hidden, hidden, 0),
            nn.Linear(hidden, 1),
            nn.Dropout(dropout),
        )

    def forward(self, own: Tensor, others: Tensor, packing: Packing) -> tuple[Tensor, Tensor]:
        """The gated (T, C) stream, and its (T, 1) attention."""
        summary = self.from_mean(packing.mean(own.float()))[packing.video]
        gated = (summary * self.from_others(others, packing)).sigmoid() * own
        return gated, self.attention(gated, packing).float().sigmoid()


@MODELS.register_module()
class DELU(WeakLocalizer):
    """Each stream filters the other and attends in time; one classifier reads them all.

    Args:
        hidden_channels: The width of the fused features, and of the classifier's convolution.
        attention_channels: The width of each attention's convolutions.
        stream_channels: Project each stream to this width first. As published there is no such
            layer, and the cost grows with the square of the streams' width.
        dropout, attention_dropout: In the classifier, and in the attentions.
        top_share: A video's logit for a class is the mean of this share of its snippets' highest.
        test_top_share: The same, for prediction.
        kwargs: As for :class:`WeakLocalizer`.

    Outputs:
        stream_attention: (T, S) of the S streams.
        attention: (T,) their mean.
        embedding: (T, hidden_channels)
        logits: (T, N + 1) with the background last.
        suppressed_logits: (T, N + 1) drawn to each snippet's lowest where the attention is low.
        video_logits, suppressed_video_logits: (B, N + 1)
    """

    def __init__(
        self,
        hidden_channels: int = 2048,
        attention_channels: int = 512,
        stream_channels: int | None = None,
        dropout: float = 0.7,
        attention_dropout: float = 0.5,
        top_share: float = 1 / 7,
        test_top_share: float = 1 / 10,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if len(self.widths) < 2:
            raise InputError(
                'DELU needs two streams, such as RGB and flow, and these features have one. If '
                'each file holds two side by side, add --cfg-options model.streams=rgb,flow. '
                'Otherwise choose another config, such as acsnet_plus'
            )
        self.top_share = top_share
        self.test_top_share = test_top_share
        self.projections = nn.ModuleList(
            nn.Linear(width, stream_channels) if stream_channels else nn.Identity()
            for width in self.widths.values()
        )
        widths = [stream_channels or width for width in self.widths.values()]
        self.attentions = nn.ModuleList(
            CrossStreamAttention(width, sum(widths) - width, attention_channels, attention_dropout)
            for width in widths
        )
        self.fusion = nn.Sequential(
            nn.Linear(sum(widths), hidden_channels), nn.LeakyReLU(0.2), nn.Dropout(dropout)
        )
        self.hidden = PackedSequential(
            nn.Dropout(dropout), *_convolution(hidden_channels, hidden_channels, dropout)
        )
        self.classifier = nn.Linear(hidden_channels, self.num_classes + 1)
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv1d) and layer.bias is not None:
                nn.init.kaiming_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)

    def _snippet_outputs(self, batch: PackedBatch) -> Outputs:
        streams = [project(x) for project, x in zip(self.projections, batch.streams, strict=True)]
        gated, attentions = [], []
        for index, attend in enumerate(self.attentions):
            others = torch.cat(streams[:index] + streams[index + 1 :], dim=1)
            stream, attention = attend(streams[index], others, batch.packing)
            gated.append(stream)
            attentions.append(attention)
        stream_attention = torch.cat(attentions, dim=1)
        embedding = self.fusion(torch.cat(gated, dim=1))
        return dict(
            stream_attention=stream_attention,
            attention=stream_attention.mean(dim=1),
            embedding=embedding.float(),
            logits=self.classifier(self.hidden(embedding, batch.packing)).float(),
        )

    def compute(self, batch: PackedBatch) -> Outputs:
        outputs = self._snippet_outputs(batch)
        logits = outputs['logits']
        lowest = logits.amin(dim=1, keepdim=True)
        suppressed = lowest + outputs['attention'][:, None] * (logits - lowest)
        return dict(
            outputs,
            suppressed_logits=suppressed,
            video_logits=batch.packing.top_mean(logits, self.top_share),
            suppressed_video_logits=batch.packing.top_mean(suppressed, self.top_share),
        )

    def score(self, batch: PackedBatch) -> BatchScores:
        outputs = self._snippet_outputs(batch)
        logits, attention = outputs['logits'], outputs['attention']
        weighted = attention[:, None] * logits
        return BatchScores(
            video=batch.packing.top_mean(weighted, self.test_top_share).softmax(dim=1)[:, :-1],
            class_curves=attention[:, None] * logits.softmax(dim=1)[:, :-1],
            actionness=attention,
            extras=dict(weighted_logits=weighted[:, :-1]),
        )

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        return dict(classifier=[*classes, BACKGROUND])
