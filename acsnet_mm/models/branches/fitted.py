"""Branches that are solved in closed form once gradient descent is over."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ..packing import Outputs, PackedBatch
from .base import Branch


@dataclass(frozen=True)
class TrainingShare:
    """The training videos that fall to one rank. A branch adds up its sums over the ranks.

    Attributes:
        total: The number of training videos of all ranks.
        indices: This rank's, in the order in which they come.
        read: Starts a pass over them: whole videos with their video-level labels, and what the
            branches before the one being fitted predict for them.
    """

    total: int
    indices: list[int]
    read: Callable[[], Iterator[tuple[PackedBatch, Outputs]]]


class FittedBranch(Branch):
    """A branch with no gradient, learning rate or schedule. Until it is fitted it adds nothing."""

    fitted: Tensor

    def __init__(self, num_classes: int, in_channels: Sequence[int], alpha: float) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.register_buffer('fitted', torch.tensor(False))

    def _is_fitted(self) -> bool:
        # An exported graph cannot branch on a buffer, and only finished models are exported.
        return torch.compiler.is_compiling() or bool(self.fitted)

    def fit(self, videos: TrainingShare) -> None:
        """Set the buffers, to the same values on every rank."""
        raise NotImplementedError

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        """The predictions of the fitted branch."""
        raise NotImplementedError

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        return {}

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        return self.apply_fit(batch, outputs) if self._is_fitted() else {}
