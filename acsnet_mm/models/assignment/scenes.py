"""Windows in time that never cross a cut, and never lead from one video into the next."""

import torch
from torch import Tensor

from ..packing import Packing


class Scenes:
    """The stretches between cuts, among T packed rows. Each method maps (T, C) to (T, C).

    Args:
        cuts: (T,) bool, True at the first row after a cut.

    Example:
        >>> scenes = Scenes(Packing([4], 'cpu'), torch.tensor([False, False, False, True]))
        >>> scenes.mean(torch.tensor([[0.0], [2], [4], [9]]), radius=1).flatten().tolist()
        [1.0, 2.0, 3.0, 9.0]
    """

    def __init__(self, packing: Packing, cuts: Tensor) -> None:
        video = packing.video
        self.rows = torch.arange(video.shape[0], device=video.device)
        begins = (cuts | (video != previous_rows(video))) & (self.rows > 0)
        scene = begins.long().cumsum(dim=0)
        sizes = torch.zeros_like(scene).scatter_add(0, scene, torch.ones_like(scene))
        self.end = sizes.cumsum(dim=0)[scene]
        self.start = self.end - sizes[scene]

    @staticmethod
    def _mean_between(values: Tensor, start: Tensor, end: Tensor) -> Tensor:
        # In single precision, the running sum over hours of video would lose the last digits.
        sums = torch.cat([torch.zeros_like(values[:1]), values]).double().cumsum(dim=0)
        total = sums.index_select(0, end) - sums.index_select(0, start)
        return total.to(values.dtype) / (end - start)[:, None]

    def mean(self, values: Tensor, radius: int) -> Tensor:
        """The mean over ``radius`` rows on each side."""
        start = torch.maximum(self.rows - radius, self.start)
        return self._mean_between(values, start, torch.minimum(self.rows + radius + 1, self.end))

    def smooth(self, values: Tensor, radius: int) -> Tensor:
        """A triangular filter, which reaches twice as far as :meth:`mean`."""
        return self.mean(self.mean(values, radius), radius)

    def change(self, values: Tensor, step: int) -> Tensor:
        """The values ``step`` rows later, minus those ``step`` rows earlier."""
        later = values.index_select(0, torch.minimum(self.rows + step, self.end - 1))
        return later - values.index_select(0, torch.maximum(self.rows - step, self.start))

    def surroundings(self, values: Tensor, width: Tensor) -> Tensor:
        """The mean over the nearest ``width`` rows, which is the whole of a shorter scene."""
        start = torch.maximum(torch.minimum(self.rows - width // 2, self.end - width), self.start)
        return self._mean_between(values, start, torch.minimum(start + width, self.end))


def previous_rows(values: Tensor) -> Tensor:
    """(T, ...) values moved one row later. The first row stays."""
    rows = torch.arange(values.shape[0], device=values.device)
    return values.index_select(0, (rows - 1).clamp(min=0))
