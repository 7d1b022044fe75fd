"""A sampler that can start anywhere."""

import itertools
import math
from collections.abc import Iterator, Sized

import numpy as np
from mmaction.registry import DATA_SAMPLERS
from mmengine.dist import get_dist_info, sync_random_seed
from torch.utils.data import Sampler


@DATA_SAMPLERS.register_module()
class ResumableSampler(Sampler):
    """Shuffled (video, augmentation seed) pairs: an epoch of them, or an endless stream.

    The n-th pair follows from the seed and n alone, and the ranks take turns. So a resumed run,
    a run with loader workers and a run on more ranks at the same total batch size all see the
    same batches.
    """

    def __init__(self, dataset: Sized, seed: int | None = None) -> None:
        self.size = len(dataset)
        self.seed = sync_random_seed() if seed is None else seed
        self.rank, self.world_size = get_dist_info()
        self.set_epoch(0)

    def set_epoch(self, epoch: int) -> None:
        """Give this epoch's pairs from now on."""
        self._first = epoch * self.size
        self._count: int | None = len(self) * self.world_size

    def run_on_from(self, used: int) -> None:
        """Give an endless stream from now on, without the pairs that each rank has used."""
        self._first, self._count = used * self.world_size, None

    def _stream(self) -> Iterator[tuple[int, int]]:
        first_epoch, skip = divmod(self._first, self.size)
        for epoch in itertools.count(first_epoch):
            rng = np.random.default_rng([self.seed, epoch])
            order, seeds = rng.permutation(self.size), rng.integers(2**62, size=self.size)
            yield from zip(order[skip:].tolist(), seeds[skip:].tolist(), strict=True)
            skip = 0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return itertools.islice(self._stream(), self.rank, self._count, self.world_size)

    def __len__(self) -> int:
        return math.ceil(self.size / self.world_size)
