"""The parts of training that are no gradient steps."""

from typing import Any

import torch
from mmaction.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...datasets import LABELS_ONLY, FeatureDataset, check_learnable
from ...errors import InputError
from ...models import WeakLocalizer
from ..modules import unwrap
from ..shapes import check_fits


@HOOKS.register_module()
class FitHook(Hook):
    """Fits a localizer to its training set, and tells it how much of the schedule is done.

    ``fit`` comes before the first step, and ``finish`` between the last step and its checkpoint.
    On a GPU, the features stay on the device if they take at most half of its free memory.
    """

    priority = 'HIGH'  # a run that cannot start leaves an earlier one's files where they are

    def before_train(self, runner: Runner) -> None:
        model, loader = unwrap(runner.model), runner.train_dataloader
        dataset, device = loader.dataset, next(model.parameters()).device
        if isinstance(model, WeakLocalizer) and runner.iter < runner.max_iters:
            check_fits(model, len(dataset.classes), dataset.widths, dataset.data_root)
            self._check_supervision(runner, model, dataset)
            model.unfinish()
            if runner.iter == 0:
                model.fit(dataset)
        # Workers cannot read a GPU's memory, and only a CPU's can be pinned.
        if device.type == 'cuda' and not (loader.num_workers or loader.pin_memory):
            budget = torch.cuda.mem_get_info(device)[0] // 2
            if isinstance(dataset, FeatureDataset) and dataset.keep_on(device, budget):
                runner.logger.info(f'The features are kept on {device}')

    @staticmethod
    def _check_supervision(runner: Runner, model: WeakLocalizer, dataset: Any) -> None:
        if dataset.supervision.name == LABELS_ONLY:
            for warning in check_learnable([video.labels for video in dataset.videos]):
                runner.logger.warning(warning)
        elif model.learns_from_times:
            runner.logger.info(f'Learning from {dataset.supervision.name}')
        else:
            raise InputError(
                'this model learns from video-level labels alone. --use-times and --review need '
                'the config acsnet_plus'
            )

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if isinstance(model := unwrap(runner.model), WeakLocalizer):
            model.progress = runner.iter / runner.max_iters

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: dict | None = None
    ) -> None:
        model = unwrap(runner.model)
        if isinstance(model, WeakLocalizer) and self.is_last_train_iter(runner):
            model.progress = 1.0
            model.eval().finish(runner.train_dataloader.dataset)

    def before_test(self, runner: Runner) -> None:
        model, dataset = unwrap(runner.model), runner.test_dataloader.dataset
        if isinstance(model, WeakLocalizer):
            check_fits(model, None, dataset.widths, dataset.data_root)
