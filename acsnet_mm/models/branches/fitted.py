"""Branches that are solved in closed form once gradient descent is over."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...progress import progress
from ..packing import Outputs, PackedBatch, batches_of
from .base import Branch


class TrainingSet:
    """What a branch may read of the V training videos.

    Args:
        dataset: A ``FeatureDataset``.
        pack: Standardises videos and lays them end to end.
        predict: Gives what the branches before the one being fitted predict for a batch.

    Attributes:
        lengths: Each video's number of snippets.
        labels: The class indices of each.
        labels_known: False for a video of which only some reviewed events are known.
        timed: Whether training may use any click, time or verdict of each.
        known: Gives a video's own ``PackedBatch.known`` by its index, or None.
    """

    def __init__(
        self,
        dataset: Any,
        pack: Callable[[list], PackedBatch],
        predict: Callable[[PackedBatch], Outputs],
    ) -> None:
        self._dataset, self._pack, self.predict = dataset, pack, predict
        indices = range(len(dataset))
        self.lengths: list[int] = dataset.lengths
        self.labels: list[list[int]] = [dataset.labels(index) for index in indices]
        self.labels_known: list[bool] = [dataset.labels_known(index) for index in indices]
        self.known: Callable[[int], Tensor | None] = dataset.known
        self.timed = [dataset.timed(index) for index in indices]

    def read(self, indices: Sequence[int]) -> Iterator[tuple[list[int], PackedBatch]]:
        """The given videos, whole and in batches, each batch with its indices."""
        batches = list(batches_of([self.lengths[index] for index in indices]))
        for batch in progress(batches, 'Fitting', leave=False):
            chosen = [indices[place] for place in batch]
            yield chosen, self._pack([self._dataset.streams(index) for index in chosen])


class FittedBranch(Branch):
    """A branch with no gradient, learning rate or schedule. Until it is fitted it adds nothing.

    Attributes:
        learns_from_times, cross_validated: As for a ``WeakLocalizer``.
    """

    learns_from_times = False
    cross_validated: np.ndarray | None = None
    fitted: Tensor

    def __init__(self, num_classes: int, in_channels: Sequence[int], alpha: float) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.register_buffer('fitted', torch.tensor(False))

    def _is_fitted(self) -> bool:
        # An exported graph cannot branch on a buffer, and only finished models are exported.
        return torch.compiler.is_compiling() or bool(self.fitted)

    @property
    def reach(self) -> int | None:
        """How many snippets on each side bear on one's predictions; None if all do."""
        return None

    def fit(self, videos: TrainingSet) -> None:
        """Set the buffers. Only the first rank does so, and the others get a copy."""
        raise NotImplementedError

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        """The predictions of the fitted branch."""
        raise NotImplementedError

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        return {}

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        return self.apply_fit(batch, outputs) if self._is_fitted() else {}
