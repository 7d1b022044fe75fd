"""A sampler that can start anywhere."""

import itertools
from collections.abc import Iterator, Sized

import numpy as np
from mmaction.registry import DATA_SAMPLERS
from mmengine.dist import get_dist_info, sync_random_seed
from torch.utils.data import Sampler


@DATA_SAMPLERS.register_module()
class ResumableSampler(Sampler):
    """An endless, shuffled stream of (video, augmentation seed) pairs.

    The n-th pair follows from the seed and n alone, and the ranks take turns. So a resumed run,
    a run with loader workers and a run on more ranks at the same total batch size all see the
    same batches.

    Attributes:
        start: How many pairs each rank has already used.
    """

    def __init__(self, dataset: Sized, seed: int | None = None) -> None:
        self.size = len(dataset)
        self.seed = sync_random_seed() if seed is None else seed
        self.start = 0
        self.rank, self.world_size = get_dist_info()

    def _stream(self, first: int) -> Iterator[tuple[int, int]]:
        first_epoch, skip = divmod(first, self.size)
        for epoch in itertools.count(first_epoch):
            rng = np.random.default_rng([self.seed, epoch])
            order, seeds = rng.permutation(self.size), rng.integers(2**62, size=self.size)
            yield from zip(order[skip:].tolist(), seeds[skip:].tolist(), strict=True)
            skip = 0

    def __iter__(self) -> Iterator[tuple[int, int]]:
        stream = self._stream(self.start * self.world_size)
        return itertools.islice(stream, self.rank, None, self.world_size)

    def __len__(self) -> int:
        return self.size
