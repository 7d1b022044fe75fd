"""Telling footage that is unlike the training set, on which no score can be trusted."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

LANDMARKS = 256
#: About this many channels, evenly spread, measure a distance as well as all do.
CHANNELS = 512
#: The limit is this multiple of the distance within which nearly all training videos lie.
MARGIN = 1.5


class Familiarity(nn.Module):
    """Measures how far snippets lie from the nearest of a sample of training snippets.

    Args:
        channels: C, the width of all streams together.
    """

    landmarks: Tensor
    limit: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.step = max(channels // CHANNELS, 1)
        self.register_buffer(
            'landmarks', torch.zeros(LANDMARKS, len(range(channels)[:: self.step]))
        )
        self.register_buffer('limit', torch.tensor(1.0))

    def _squared_distances(self, features: Tensor) -> Tensor:
        lengths = features.square().sum(dim=1, keepdim=True) + self.landmarks.square().sum(dim=1)
        return lengths - 2 * features @ self.landmarks.T

    def fit(self, videos: Sequence[Tensor]) -> None:
        """Take some (R, C) snippets of each training video. None is compared with its own."""
        owner = torch.repeat_interleave(torch.tensor([len(rows) for rows in videos]))
        snippets = torch.cat([rows[:, :: self.step] for rows in videos])
        chosen = torch.linspace(0, len(snippets) - 1, LANDMARKS).round().long()
        self.landmarks.copy_(snippets[chosen])
        distances = self._squared_distances(snippets).cpu()
        distances[owner[:, None] == owner[chosen]] = torch.finfo().max / len(snippets) / MARGIN
        by_video = torch.bincount(owner, distances.amin(dim=1)) / torch.bincount(owner)
        self.limit.copy_((MARGIN * by_video.quantile(0.99)).clamp(min=1e-3))

    def forward(self, features: Tensor) -> Tensor:
        """(T, C) standardised features -> (T, 1) squared distances, as multiples of the limit."""
        distances = self._squared_distances(features[:, :: self.step].contiguous())
        return distances.amin(dim=1, keepdim=True) / self.limit
