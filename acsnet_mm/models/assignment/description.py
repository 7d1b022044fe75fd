"""A fixed description of each snippet, on which a linear model can find actions."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..packing import Packing
from .scenes import Scenes, previous_rows

COMPONENTS = 256
#: The least weight of a stream. The one that changes most quickly has 1.
LEAST_WEIGHT = 0.5
#: Each time scale's radius and step in rows, and how many components are smoothed at it.
SCALES = ((2, 2, 256), (9, 7, 128))
#: Of how many components the change over time is described.
CHANGING_COMPONENTS = 64
RANDOM_FEATURES = 256
#: The typical frequency of the random features, for a description of length 1.
FREQUENCY = 0.4
#: The last column. It is large, so that a ridge penalty leaves the intercept free.
CONSTANT = 3.0
#: A jump is a cut if only this share of the jumps within training videos are as large.
CUT_SHARE = 0.001
#: It must still show this many rows before and after, or a brief action would be a scene.
CUT_LASTS = 12


def _squared_length(rows: Tensor) -> Tensor:
    return rows.square().sum(dim=1)


def _stream_weights(jumps: Tensor, widths: Sequence[int]) -> Tensor:
    """(C,) lower for a stream that changes slowly, which sees the scene rather than an action."""
    change = torch.stack([x.square().mean() for x in jumps.split(list(widths), dim=1)])
    weights = (change / change.max()).nan_to_num(1).clamp(min=LEAST_WEIGHT)
    return weights.repeat_interleave(torch.tensor(widths, device=jumps.device))


class SnippetDescriber(nn.Module):
    """Principal components, their mean and change at two time scales, and random features of all.

    The random Fourier features (Rahimi and Recht, 2007) make a linear model act as one with a
    Gaussian kernel. Nothing here depends on a label.

    Args:
        widths: The streams' numbers of channels, C in all.

    Attributes:
        width: D, the number of columns of a description.
        temporal: The columns that depend on a snippet's neighbours.
        reach: How many rows on each side bear on a row's description.
    """

    reach = max(2 * radius + step for radius, step, _ in SCALES) + CUT_LASTS + 2
    components: Tensor
    jump_whitening: Tensor
    cut_threshold: Tensor
    frequencies: Tensor
    phases: Tensor

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.widths, channels = list(widths), sum(widths)
        count = min(channels, COMPONENTS)
        linear = count + sum(min(count, n) + min(count, CHANGING_COMPONENTS) for *_, n in SCALES)
        self.width = linear + RANDOM_FEATURES + 1
        self.temporal = slice(count, -1)
        self.register_buffer('components', torch.zeros(channels, count))
        self.register_buffer('jump_whitening', torch.zeros(count, count))
        self.register_buffer('cut_threshold', torch.tensor(0.0))
        self.register_buffer('frequencies', torch.zeros(linear, RANDOM_FEATURES))
        self.register_buffer('phases', torch.zeros(RANDOM_FEATURES))

    def fit(self, snippets: Tensor, jumps: Tensor) -> None:
        """Adapt to a sample of the training set. This draws random numbers.

        Args:
            snippets: (R, C) standardised features, video after video.
            jumps: (J, C) differences between consecutive rows of one video.
        """
        count = min(self.components.shape[1], len(snippets))
        weights = _stream_weights(jumps, self.widths)
        rank = min(count + 32, *snippets.shape)
        _, singular, directions = torch.svd_lowrank(snippets * weights, rank)
        deviation = singular[:count].clamp(min=1e-3 * float(singular[0]) + 1e-6)
        deviation = deviation / math.sqrt(len(snippets))
        # Half-way to whitening: weak components count, but less than strong ones.
        scale = (deviation * deviation.sum()).rsqrt()
        self.components.zero_()[:, :count] = weights[:, None] * directions[:, :count] * scale
        joins = (snippets - snippets.roll(len(snippets) // 2, dims=0))[::8]
        self._fit_cuts(jumps @ self.components, joins @ self.components)
        self.frequencies.copy_(FREQUENCY * torch.randn(self.frequencies.shape))
        self.phases.copy_(2 * math.pi * torch.rand(self.phases.shape))

    def _fit_cuts(self, jumps: Tensor, joins: Tensor) -> None:
        """A cut is a jump of a kind that is rare within a video, by its Mahalanobis distance.

        Args:
            joins: Jumps from one video to another. Where they are far larger, the threshold lies
                half-way to them, so that the start of a strong action is no cut.
        """
        self.jump_whitening.zero_()
        count = min(jumps.shape[1], len(jumps) // 20)  # a larger covariance would be mostly noise
        if count:
            covariance = jumps[:, :count].T @ jumps[:, :count] / len(jumps)
            covariance.diagonal().add_(0.01 * covariance.diagonal().mean() + 1e-12)
            self.jump_whitening[:count, :count] = torch.linalg.cholesky(covariance).inverse().T
            rare = _squared_length(jumps @ self.jump_whitening).quantile(1 - CUT_SHARE)
            usual_join = _squared_length(joins @ self.jump_whitening).median()
            self.cut_threshold.copy_((rare * torch.maximum(rare, usual_join)).sqrt())

    def forward(self, features: Tensor, packing: Packing) -> tuple[Tensor, Scenes]:
        """(T, C) standardised features -> their (T, D) description, and the scenes."""
        components = features @ self.components
        videos = Scenes(packing, torch.zeros_like(packing.video, dtype=torch.bool))
        whitened = components @ self.jump_whitening
        sudden = _squared_length(whitened - previous_rows(whitened))
        lasting = _squared_length(videos.change(whitened, CUT_LASTS))
        scenes = Scenes(packing, torch.minimum(sudden, lasting) > self.cut_threshold)
        parts = [components]
        for radius, step, count in SCALES:
            smoothed = scenes.smooth(components[:, :count], radius)
            parts += [smoothed, scenes.change(smoothed[:, :CHANGING_COMPONENTS], step)]
        linear = torch.cat(parts, dim=1)
        waves = scenes.mean((linear @ self.frequencies + self.phases).cos(), radius=1)
        constant = torch.full_like(linear[:, :1], CONSTANT)
        return torch.cat([linear, waves * (2 / RANDOM_FEATURES**0.5), constant], dim=1), scenes
