"""Sorting the snippets of each packed video. Ties keep the order of time."""

from torch import Tensor

from ..packing import Packing


def first_rows(packing: Packing) -> Tensor:
    """(T,) the row at which each row's video starts."""
    return (packing.sizes.cumsum(dim=0) - packing.sizes)[packing.video]


def sorted_rows(values: Tensor, packing: Packing) -> Tensor:
    """(T,) the rows, video by video, and within a video from its highest value to its lowest."""
    rows = values.argsort(descending=True, stable=True)
    return rows[packing.video[rows].argsort(stable=True)]


def top_mask(values: Tensor, packing: Packing, ratio: int) -> Tensor:
    """(T,) whether a value is among the highest ``length // ratio`` of its video, at least one.

    Example:
        >>> import torch
        >>> top_mask(torch.tensor([1.0, 4, 2, 3, 0]), Packing([4, 1], 'cpu'), ratio=2).tolist()
        [False, True, False, True, True]
    """
    rank = sorted_rows(values, packing).argsort() - first_rows(packing)
    return rank < (packing.sizes // ratio).clamp(min=1)[packing.video]
