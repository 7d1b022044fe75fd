"""A batch of videos laid end to end, so that no work is spent on padding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor


def batches_of(lengths: Sequence[int], snippets: int = 1024) -> Iterator[range]:
    """Runs of consecutive videos with at most this many snippets, unless one alone has more."""
    start = total = 0
    for index, length in enumerate(lengths):
        if total and total + length > snippets:
            yield range(start, index)
            start, total = index, 0
        total += length
    yield range(start, len(lengths))


class Packing:
    """Where each of B videos lies among the T rows of a packed tensor.

    No method lets one video see another's rows, and none waits for the device.

    Attributes:
        video: (T,) the video of each row.
        sizes: (B,) the videos' lengths.
    """

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        sizes = np.array(self.lengths)
        video = np.repeat(np.arange(len(sizes)), sizes)
        last = sizes.cumsum() - 1
        rows = np.stack([video, np.arange(len(video)), (last - sizes + 1)[video], last[video]])
        self.video, self._row, self._first, self._last = torch.from_numpy(rows).to(
            device, non_blocking=True
        )
        self.sizes = torch.from_numpy(sizes).to(device, non_blocking=True)
        self._taps: dict[int, tuple[Tensor, Tensor]] = {}

    def sum(self, values: Tensor) -> Tensor:
        """(T, ...) -> (B, ...): each video's sum."""
        total = values.new_zeros(len(self.lengths), *values.shape[1:])
        return total.index_add(0, self.video, values)

    def mean(self, values: Tensor, mask: Tensor | None = None) -> Tensor:
        """(T, ...) -> (B, ...): each video's mean under a mask of that shape; 0 if it is empty."""
        if mask is None:
            return self.sum(values) / self.sizes.view(-1, *[1] * (values.dim() - 1))
        mask = mask.to(values.dtype)
        return self.sum(values * mask) / self.sum(mask).clamp(min=1)

    def max(self, values: Tensor) -> Tensor:
        """(T, ...) -> (B, ...): each video's maximum."""
        return torch.stack([rows.amax(dim=0) for rows in values.split(self.lengths)])

    def pooling(self, count: int, used: Tensor | None = None) -> Callable[[Tensor, Tensor], Tensor]:
        """:meth:`pool` for ``count`` weights a row, prepared once for several streams.

        It is one call that reads a video's rows K times while they are in the cache, and two to
        eight times as fast as a product with a (B * K, T) matrix that is mostly zeros.

        Args:
            used: (T,) False where a row's weights are all 0. A CPU skips those rows; a GPU
                reads them, which costs less than waiting for the mask.
        """
        rows = np.arange(len(self.video))
        if used is not None and used.is_cpu:
            rows = rows[used.numpy()]
        sizes = np.diff(rows.searchsorted(np.cumsum(self.lengths)), prepend=0)
        sizes = sizes.repeat(count)  # of the bags, by video and then by weight
        starts, bag = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
        rows = rows[np.arange(len(bag)) - starts[bag] + starts[bag - bag % count] // count]
        rows_, picks, offsets = (
            torch.from_numpy(index).to(self.video.device, non_blocking=True)
            for index in (rows, rows * count + bag % count, starts)
        )

        def pool(weights: Tensor, features: Tensor) -> Tensor:
            weights = weights.flatten().index_select(0, picks)
            sums = F.embedding_bag(rows_, features, offsets, mode='sum', per_sample_weights=weights)
            return sums.unflatten(0, (-1, count))

        return pool

    def pool(self, weights: Tensor, features: Tensor) -> Tensor:
        """(T, K) weights and (T, C) features -> (B, K, C) weighted sums of each video's rows."""
        return self.pooling(weights.shape[1])(weights, features)

    def neighbours(self, offsets: Tensor) -> tuple[Tensor, Tensor]:
        """For (K,) offsets, each row's (T, K) neighbours and whether they exist.

        One that would lie beyond its video is replaced by the video's first or last row.
        """
        wanted = self._row[:, None] + offsets
        nearest = wanted.clamp(self._first[:, None], self._last[:, None])
        return nearest, nearest == wanted

    def sum_taps(self, taps: Tensor, padding: str = 'zeros') -> Tensor:
        """Finish a convolution whose K kernel taps have each been applied to every row.

        Args:
            taps: (T, K, C), where ``taps[t, k]`` is tap ``k`` times the input at row ``t``.
            padding: What lies beyond a video's ends: ``zeros``, or its edge (``replicate``).

        Returns:
            (T, C), as ``Conv1d`` gives for each video alone.
        """
        length, size = taps.shape[:2]
        if size not in self._taps:
            tap = torch.arange(size, device=taps.device)
            rows, inside = self.neighbours(tap - size // 2)
            self._taps[size] = (rows * size + tap).flatten(), inside[..., None].to(taps)
        picks, inside = self._taps[size]
        picked = taps.flatten(0, 1).index_select(0, picks).view(length, size, -1)
        return (picked * inside if padding == 'zeros' else picked).sum(dim=1)

    def smooth(self, values: Tensor, sigma: float) -> Tensor:
        """(T, ...) values under a Gaussian of ``sigma`` rows, cut at 3 sigma; edges repeat."""
        radius = int(np.ceil(3 * sigma))
        if radius == 0:
            return values
        offsets = torch.arange(-radius, radius + 1, device=values.device)
        kernel = (-0.5 * (offsets.to(values.dtype) / sigma) ** 2).softmax(dim=0)
        total = torch.zeros_like(values)
        for rows, weight in zip(self.neighbours(offsets)[0].T, kernel, strict=True):
            total = total.addcmul(values.index_select(0, rows), weight)
        return total


@dataclass
class PackedBatch:
    """What the branches and the losses read.

    Attributes:
        streams: The standardised (T, C) RGB and flow features.
        labels: (B, N) 1 for each class that a video contains; None outside training.
        progress: The share of the training schedule that is done.
        all_labelled: Whether every video has a label, known without asking the device.
    """

    streams: list[Tensor]
    packing: Packing
    labels: Tensor | None = None
    progress: float = 1.0
    all_labelled: bool = False
    _products: dict[tuple[int, int], Tensor] = field(default_factory=dict, repr=False)

    def multiply_together(self, stream: int, weights: Sequence[Tensor]) -> None:
        """Prepare :meth:`product` for several weights, in one pass over the stream."""
        parts = [weight.flatten(0, -2) for weight in weights]
        spare = -sum(map(len, parts)) % 8  # BLAS is slower on a ragged width than on a wider one
        parts.append(parts[0].new_zeros(spare, parts[0].shape[1]))
        products = F.linear(self.streams[stream], torch.cat(parts))
        for weight, part in zip(weights, products.split(list(map(len, parts)), 1), strict=False):
            self._products[stream, id(weight)] = part

    def product(self, stream: int, weight: Tensor) -> Tensor:
        """(T, K) product of one stream with a (..., C) weight of K rows in all."""
        ready = self._products.pop((stream, id(weight)), None)
        return F.linear(self.streams[stream], weight.flatten(0, -2)) if ready is None else ready

    def linear(self, weight: Tensor) -> Tensor:
        """(T, K) product of both streams, side by side, with a (K, C) weight."""
        rgb, flow = weight.split([stream.shape[1] for stream in self.streams], dim=1)
        return torch.addmm(self.streams[0] @ rgb.T, self.streams[1], flow.T)

    @property
    def present(self) -> Tensor:
        """The labels, where they must be known."""
        if self.labels is None:
            raise ValueError('this needs data samples that carry gt_label')
        return self.labels

    @cached_property
    def targets(self) -> Tensor:
        """(B, N) labels that sum to one, or to zero for a video without any action."""
        return self.present / self.present.sum(dim=1, keepdim=True).clamp(min=1)

    @cached_property
    def has_action(self) -> Tensor:
        """(B,) 1 for a video with a label and 0 for one without."""
        return self.targets.sum(dim=1).round()
