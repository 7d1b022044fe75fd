"""A fixed description of each snippet, on which a linear model can find actions."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..packing import Packing
from .cuts import CutFinder
from .sampling import Sample
from .scenes import Scenes

COMPONENTS = 256
#: The least weight of a stream. The one that changes most quickly has 1.
LEAST_WEIGHT = 0.5
#: Each time scale's radius and step in rows, and how many components are smoothed at it.
SCALES = ((2, 2, 256), (9, 7, 128))
#: Those scales suit actions of about this many rows. For far longer ones they are stretched.
ROWS_PER_TEMPO = 30
#: The least stretch that is worth a second fit, and the greatest.
LEAST_TEMPO, MAX_TEMPO = 3, 8
#: Of how many components the change over time is described.
CHANGING_COMPONENTS = 64
RANDOM_FEATURES = 256
#: The typical frequency of the random features, for a description of length 1.
FREQUENCY = 0.4
#: The last column. It is large, so that a ridge penalty leaves the intercept free.
CONSTANT = 3.0


def tempo_for(length: float) -> int:
    """The ``tempo`` that suits actions of so many rows, which are many at a high frame rate.

    Example:
        >>> [tempo_for(length) for length in (2, 80, 140, 5000)]
        [1, 1, 4, 8]
    """
    tempo = int(length / ROWS_PER_TEMPO)
    return min(tempo, MAX_TEMPO) if tempo >= LEAST_TEMPO else 1


def _stream_weights(excerpts: Sequence[Tensor], widths: Sequence[int]) -> Tensor:
    """(C,) lower for a stream that changes slowly, which sees the scene rather than an action."""
    squares = torch.stack([rows.diff(dim=0).square().sum(dim=0) for rows in excerpts]).sum(dim=0)
    change = torch.stack([stream.mean() for stream in squares.split(list(widths))])
    weights = (change / change.max()).nan_to_num(1).clamp(min=LEAST_WEIGHT)
    return weights.repeat_interleave(torch.tensor(widths, device=weights.device))


class SnippetDescriber(nn.Module):
    """Principal components, their mean and change at two time scales, and random features of all.

    The random Fourier features (Rahimi and Recht, 2007) make a linear model act as one with a
    Gaussian kernel. Nothing here depends on a label.

    Args:
        widths: The streams' numbers of channels, C in all.

    Attributes:
        width: D, the number of columns of a description.
        temporal: The columns that depend on a snippet's neighbours.
        tempo: All windows in time are this many times as long as ``SCALES`` says.
    """

    tempo: Tensor
    components: Tensor
    frequencies: Tensor
    phases: Tensor

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.widths, channels = list(widths), sum(widths)
        count = min(channels, COMPONENTS)
        linear = count + sum(min(count, n) + min(count, CHANGING_COMPONENTS) for *_, n in SCALES)
        self.width = linear + RANDOM_FEATURES + 1
        self.temporal = slice(count, -1)
        self.register_buffer('tempo', torch.tensor(1))
        self.register_buffer('components', torch.zeros(channels, count))
        self.cuts = CutFinder(count)
        self.register_buffer('frequencies', torch.zeros(linear, RANDOM_FEATURES))
        self.register_buffer('phases', torch.zeros(RANDOM_FEATURES))

    @property
    def reach(self) -> int:
        """How many rows on each side bear on a row's description."""
        widest = max(2 * radius + step for radius, step, _ in SCALES) + 1
        return int(self.tempo) * widest + CutFinder.reach + 1

    def fit(self, sample: Sample) -> None:
        """Adapt to the training set. This draws random numbers."""
        self.tempo.fill_(1)
        snippets = torch.cat(sample.snippets).cpu()
        count = min(self.components.shape[1], len(snippets))
        weights = _stream_weights(sample.excerpts, self.widths).cpu()
        rank = min(count + 32, *snippets.shape)
        _, singular, directions = torch.svd_lowrank(snippets.mul_(weights), rank)
        deviation = singular[:count].clamp(min=1e-3 * float(singular[0]) + 1e-6)
        deviation = deviation / math.sqrt(len(snippets))
        # Half-way to whitening: weak components count, but less than strong ones.
        scale = (deviation * deviation.sum()).rsqrt()
        self.components.zero_()[:, :count] = weights[:, None] * directions[:, :count] * scale
        self.cuts.fit([rows @ self.components for rows in sample.excerpts], sample.mean_length)
        self.frequencies.copy_(FREQUENCY * torch.randn(self.frequencies.shape))
        self.phases.copy_(2 * math.pi * torch.rand(self.phases.shape))

    def forward(self, features: Tensor, packing: Packing) -> tuple[Tensor, Scenes]:
        """(T, C) standardised features -> their (T, D) description, and the scenes."""
        components = features @ self.components
        scenes = self.cuts(components, packing)
        parts = [components]
        for radius, step, count in SCALES:
            smoothed = scenes.smooth(components[:, :count], radius * self.tempo)
            change = scenes.change(smoothed[:, :CHANGING_COMPONENTS], step * self.tempo)
            parts += [smoothed, change]
        linear = torch.cat(parts, dim=1)
        waves = scenes.mean((linear @ self.frequencies + self.phases).cos(), self.tempo)
        constant = torch.full_like(linear[:, :1], CONSTANT)
        return torch.cat([linear, waves * (2 / RANDOM_FEATURES**0.5), constant], dim=1), scenes
