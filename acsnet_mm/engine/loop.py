"""The training loop that makes a resumed run equal an undisturbed one."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from mmaction.registry import LOOPS
from mmengine.runner import IterBasedTrainLoop

from ..datasets import FeatureDataset, ResumableSampler
from ..errors import InputError
from .modules import unwrap


@LOOPS.register_module()
class ResumableTrainLoop(IterBasedTrainLoop):
    """MMEngine's loop, with all randomness drawn from (seed, rank, iteration).

    It also gives the model its training set's classes and statistics, and tells it how much of
    the schedule is done.
    """

    def run(self) -> Any:
        runner, loader = self.runner, self.dataloader
        if not isinstance(loader.sampler, ResumableSampler):
            raise InputError("ResumableTrainLoop needs sampler=dict(type='ResumableSampler')")
        model = unwrap(runner.model)
        if self._iter == 0 and hasattr(model, 'fit'):
            model.fit(loader.dataset)
        device = next(model.parameters()).device
        if device.type == 'cuda' and not loader.num_workers:
            self._keep_on_device(loader.dataset, device)

        # Only now is the seed final, since a checkpoint brings its own. Ranks may have
        # different ones, but must shuffle alike.
        loader.sampler.seed = runner.shared_seed
        loader.sampler.start = self._iter * loader.batch_size
        # The base class skips the batches that are done; these stand in for them at no cost.
        self.dataloader_iterator = itertools.chain(itertools.repeat(None, self._iter), loader)
        return super().run()

    def _keep_on_device(self, dataset: Any, device: torch.device) -> None:
        budget = torch.cuda.mem_get_info(device)[0] // 2
        if isinstance(dataset, FeatureDataset) and dataset.keep_on(device, budget):
            self.runner.logger.info(f'The features are kept on {device}')

    def run_iter(self, data_batch: Sequence[dict]) -> None:
        entropy = np.random.SeedSequence([self.runner.shared_seed, self.runner.rank, self._iter])
        seed = int(entropy.generate_state(1)[0])
        # torch.manual_seed would also visit every kind of accelerator, at each step.
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_available():
            torch.cuda.manual_seed(seed)
        unwrap(self.runner.model).progress = self._iter / self._max_iters
        super().run_iter(data_batch)
