"""A batch of videos laid end to end, so that no work is spent on padding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

#: Named tensors, which a localizer computes and its losses read.
Outputs = dict[str, Tensor]


def batches_of(lengths: Sequence[int], snippets: int = 1024) -> Iterator[range]:
    """Runs of consecutive videos with at most this many snippets, unless one alone has more.

    Example:
        >>> list(batches_of([3, 4, 20, 1], snippets=8))
        [range(0, 2), range(2, 3), range(3, 4)]
    """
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
        lengths: The videos' numbers of rows.
        sizes: (B,) the same as a tensor.
        video: (T,) the video of each row.

    Example:
        >>> Packing([2, 1], 'cpu').mean(torch.tensor([1.0, 3.0, 5.0])).tolist()
        [2.0, 5.0]
    """

    def __init__(self, lengths: Sequence[int], device: torch.device | str) -> None:
        self.lengths = list(lengths)
        self.sizes = torch.tensor(self.lengths).to(device, non_blocking=True)
        self.video = self._on_device(np.repeat(np.arange(len(lengths)), lengths))

    def _on_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.sizes.device, non_blocking=True)

    def split(self, values: Tensor) -> Sequence[Tensor]:
        """(T, ...) -> each video's own rows."""
        return values.split(self.lengths)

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
        return torch.stack([rows.amax(dim=0) for rows in self.split(values)])

    def top_mean(self, values: Tensor, share: float) -> Tensor:
        """(T, ...) -> (B, ...): the mean of this share of each video's highest values."""
        tops = [rows.topk(max(int(share * len(rows)), 1), dim=0)[0] for rows in self.split(values)]
        return torch.stack([top.mean(dim=0) for top in tops])

    def pool(self, weights: Tensor, features: Tensor) -> Tensor:
        """(T, K) weights and (T, C) features -> (B, K, C) weighted sums of each video's rows."""
        videos = zip(self.split(weights), self.split(features), strict=True)
        return torch.stack([weight.T @ rows for weight, rows in videos])

    def _spread(self, values: Tensor, reach: int, zeros: bool) -> tuple[Tensor, Tensor]:
        """Put ``reach`` spare rows before and after each video: zeros, or copies of its edge.

        Returns:
            The longer (T + 2 * B * reach, ...) values, and the (T,) places of the original rows.
        """
        lengths = np.array(self.lengths)
        video = np.repeat(np.arange(len(lengths)), lengths + 2 * reach)
        wanted = np.arange(len(video)) - (2 * video + 1) * reach
        ends = lengths.cumsum()
        nearest = wanted.clip((ends - lengths)[video], ends[video] - 1)
        spare = nearest != wanted
        spread = values.index_select(0, self._on_device(nearest))
        if zeros:
            spread.index_fill_(0, self._on_device(np.flatnonzero(spare)), 0)
        return spread, self._on_device(np.flatnonzero(~spare))

    def convolve(self, layer: nn.Conv1d, values: Tensor) -> Tensor:
        """(T, C) -> (T, K): what a layer gives for each video alone.

        The layer keeps the length, and pads with ``zeros`` or by ``replicate``.
        """
        size, step, zeros = layer.kernel_size[0], layer.dilation[0], layer.padding_mode == 'zeros'
        reach = step * (size // 2)
        if layer.groups > 1 or layer.in_channels <= size * layer.out_channels:
            spread, places = self._spread(values, reach, zeros)
            return layer(spread.T.contiguous()).T.index_select(0, places)
        # Copying a wide input costs more than the products do, so the narrow results move instead.
        taps = F.linear(values, layer.weight.permute(2, 0, 1).flatten(0, 1))
        spread, places = self._spread(taps, reach, zeros)
        shifted = [
            tap.index_select(0, places - reach + index * step)
            for index, tap in enumerate(spread.chunk(size, dim=1))
        ]
        total = torch.stack(shifted).sum(dim=0)
        return total if layer.bias is None else total + layer.bias

    def smooth(self, values: Tensor, sigma: float) -> Tensor:
        """(T, ...) values under a Gaussian of ``sigma`` rows, cut at 3 sigma; edges repeat."""
        reach = int(np.ceil(3 * sigma))
        if reach == 0:
            return values
        offsets = torch.arange(-reach, reach + 1, device=values.device, dtype=values.dtype)
        kernel = (-0.5 * (offsets / sigma) ** 2).softmax(dim=0)
        spread, places = self._spread(values, reach, zeros=False)
        total = torch.zeros_like(spread[2 * reach :])
        for shift, weight in enumerate(kernel):
            total = total.addcmul(spread[shift : shift + total.shape[0]], weight)
        return total.index_select(0, places - reach)


class OneVideo(Packing):
    """A packing of a single video. Its length may be a symbol, so a model can be exported."""

    def __init__(self, length: int, device: torch.device | str) -> None:
        self.lengths = [length]
        self.video = torch.zeros(length, dtype=torch.long, device=device)
        self.sizes = (self.video + 1).sum(dim=0, keepdim=True)

    def split(self, values: Tensor) -> Sequence[Tensor]:
        return [values]

    def sum(self, values: Tensor) -> Tensor:
        return values.sum(dim=0, keepdim=True)

    def top_mean(self, values: Tensor, share: float) -> Tensor:
        chosen = self.video.add(1).cumsum(dim=0) <= (share * self.sizes).clamp(min=1)
        ranked = values.sort(dim=0, descending=True)[0]
        return self.mean(ranked, chosen.view(-1, *[1] * (values.dim() - 1)))

    def _spread(self, values: Tensor, reach: int, zeros: bool) -> tuple[Tensor, Tensor]:
        ends = [edge.expand(reach, *values.shape[1:]) for edge in (values[:1], values[-1:])]
        before, after = map(torch.zeros_like, ends) if zeros else ends
        places = torch.arange(values.shape[0], device=values.device) + reach
        return torch.cat([before, values, after]), places


@dataclass
class PackedBatch:
    """What a localizer and its losses read: B videos of T snippets in all, and N classes.

    Attributes:
        streams: The standardised (T, C) features of each stream.
        labels: (B, N) 1 for each class that a video contains; None outside training.
        known: (T, N) 1 where a class is known to be under way, -1 where it is known not to be,
            and otherwise 0. In training, a model that ``learns_from_times`` always gets it.
        labels_known: (B,) 0 for a reviewed video that has no video-level labels. Its ``labels``
            are those of its confirmed events, and it may have any others. None if all are known.
        progress: The share of the training schedule that is done.
        all_labelled: Whether every video has a label, known without asking the device.
    """

    streams: list[Tensor]
    packing: Packing
    labels: Tensor | None = None
    known: Tensor | None = None
    labels_known: Tensor | None = None
    progress: float = 1.0
    all_labelled: bool = False

    @cached_property
    def features(self) -> Tensor:
        """(T, C) all streams side by side."""
        return self.streams[0] if len(self.streams) == 1 else torch.cat(self.streams, dim=1)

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
