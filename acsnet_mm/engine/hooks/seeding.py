"""Randomness that makes a resumed run equal an undisturbed one."""

import itertools
from typing import Any

import numpy as np
import torch
from mmaction.registry import HOOKS
from mmengine.dist import broadcast_object_list
from mmengine.hooks import Hook
from mmengine.runner import IterBasedTrainLoop, Runner

from ...datasets import ResumableSampler


@HOOKS.register_module()
class SeedHook(Hook):
    """Draws each step's randomness from the seed, the rank and the number of the step."""

    priority = 'BELOW_NORMAL'  # after DistSamplerSeedHook has set the epoch

    def before_train(self, runner: Runner) -> None:
        # Only now is the seed final, since a checkpoint brings its own: that of rank 0.
        seeds = [runner.seed]
        broadcast_object_list(seeds)
        self.seed = int(seeds[0])
        loader = runner.train_dataloader
        if isinstance(loader.sampler, ResumableSampler):
            loader.sampler.seed = self.seed

    def before_train_epoch(self, runner: Runner) -> None:
        loop, loader = runner.train_loop, runner.train_dataloader
        if isinstance(loader.sampler, ResumableSampler) and isinstance(loop, IterBasedTrainLoop):
            loader.sampler.run_on_from(runner.iter * loader.batch_size)
            # The loop skips the batches that are done. These stand in for them at no cost.
            done = itertools.repeat(None, runner.iter)
            loop.dataloader_iterator = itertools.chain(done, loader)

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        entropy = np.random.SeedSequence([self.seed, runner.rank, runner.iter])
        seed = int(entropy.generate_state(1)[0])
        # torch.manual_seed would also visit every kind of accelerator, at each step.
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_available():
            torch.cuda.manual_seed(seed)
