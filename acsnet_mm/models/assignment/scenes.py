"""Windows in time that never cross a cut, and never lead from one video into the next."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from ..packing import Packing


def _mean_between(values: Tensor) -> Callable[[Tensor, Tensor], Tensor]:
    """A function from the (T,) starts and ends of windows to the means of (T, C) values there."""
    # In single precision, the running sum over hours of video would lose the last digits.
    sums = torch.cat([torch.zeros_like(values[:1]), values]).double().cumsum(dim=0)

    def mean(start: Tensor, end: Tensor) -> Tensor:
        total = sums.index_select(0, end) - sums.index_select(0, start)
        return total.to(values.dtype) / (end - start).clamp(min=1)[:, None]

    return mean


class Scenes:
    """The stretches between cuts, among T packed rows. Each method maps (T, C) to (T, C).

    Args:
        cuts: (T,) bool, True at the first row after a cut. Without it, each video is one scene.
        sure_cuts: The same for those of them that no event should reach across.

    Attributes:
        start, end: (T,) the first row of each row's scene, and the one after its last.

    Example:
        >>> scenes = Scenes(Packing([4], 'cpu'), torch.tensor([False, False, False, True]))
        >>> scenes.mean(torch.tensor([[0.0], [2], [4], [9]]), radius=1).flatten().tolist()
        [1.0, 2.0, 3.0, 9.0]
    """

    def __init__(
        self, packing: Packing, cuts: Tensor | None = None, sure_cuts: Tensor | None = None
    ) -> None:
        video = packing.video
        self.rows = torch.arange(video.shape[0], device=video.device)
        begins = video != video.index_select(0, (self.rows - 1).clamp(min=0))
        self.sure_cuts = torch.zeros_like(begins) if sure_cuts is None else sure_cuts
        scene = (begins if cuts is None else begins | cuts).long().cumsum(dim=0)
        sizes = torch.zeros_like(scene).scatter_add(0, scene, torch.ones_like(scene))
        self.end = sizes.cumsum(dim=0)[scene]
        self.start = self.end - sizes[scene]

    def _within(self, offset: int | Tensor) -> Tensor:
        """(T,) the place ``offset`` rows after the start of each row, or else its scene's edge."""
        return (self.rows + offset).clamp(self.start, self.end)

    def at(self, values: Tensor, offset: int | Tensor) -> Tensor:
        """The values ``offset`` rows later, or else at the edge of the scene."""
        return values.index_select(0, (self.rows + offset).clamp(self.start, self.end - 1))

    def mean(self, values: Tensor, radius: int | Tensor) -> Tensor:
        """The mean over ``radius`` rows on each side."""
        return _mean_between(values)(self._within(-radius), self._within(radius + 1))

    def smooth(self, values: Tensor, radius: int | Tensor) -> Tensor:
        """A triangular filter, which reaches twice as far as :meth:`mean`."""
        return self.mean(self.mean(values, radius), radius)

    def change(self, values: Tensor, step: int | Tensor) -> Tensor:
        """The values ``step`` rows later, minus those ``step`` rows earlier."""
        return self.at(values, step) - self.at(values, -step)

    def across(self, values: Tensor, widths: Sequence[int]) -> list[Tensor]:
        """For each width, the mean of so many rows from a row on, minus that of those before."""
        mean = _mean_between(values)
        return [
            mean(self.rows, self._within(width)) - mean(self._within(-width), self.rows)
            for width in widths
        ]

    def surroundings(self, values: Tensor, width: Tensor) -> Tensor:
        """The mean over the nearest ``width`` rows, which is the whole of a shorter scene."""
        start = torch.maximum(torch.minimum(self.rows - width // 2, self.end - width), self.start)
        return _mean_between(values)(start, torch.minimum(start + width, self.end))
