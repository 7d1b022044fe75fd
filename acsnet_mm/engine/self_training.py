"""The last stage of training: solving the branches that need no gradient."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from mmaction.registry import HOOKS
from mmengine.dist import get_dist_info, is_main_process
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ..models import ACSNet, Branch, Outputs, PackedBatch
from ..models.branches import FittedBranch, TrainingShare
from ..models.packing import batches_of
from ..progress import progress
from .modules import unwrap


def _training_pass(
    model: ACSNet, dataset: Any, batches: list[range], before: Branch
) -> Iterator[tuple[PackedBatch, Outputs]]:
    for indices in progress(batches, type(before).__name__, disable=not is_main_process()):
        streams = [dataset.streams(i) for i in indices]
        batch = model.pack(streams, [dataset.labels(i) for i in indices])
        yield batch, model.predict_packed(batch, before)


@torch.no_grad()
def fit_branches(model: ACSNet, dataset: Any) -> None:
    """Fit each ``FittedBranch`` in turn, on the training videos and their video-level labels."""
    rank, ranks = get_dist_info()
    batches = list(batches_of(dataset.lengths))[rank::ranks]
    indices = [index for batch in batches for index in batch]
    training = model.training
    model.eval()
    for branch in model.branches.values():
        if isinstance(branch, FittedBranch):
            read = partial(_training_pass, model, dataset, batches, branch)
            branch.fit(TrainingShare(len(dataset), indices, read))
            branch.fitted.fill_(True)
    model.train(training)


@HOOKS.register_module()
class SelfTrainingHook(Hook):
    """Runs :func:`fit_branches` between the last step and its checkpoint.

    The fit draws no random numbers, so a resumed run gets the same result.
    """

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: dict | None = None
    ) -> None:
        if self.is_last_train_iter(runner):
            runner.logger.info('Fitting the remaining branches on the training videos')
            fit_branches(unwrap(runner.model), runner.train_dataloader.dataset)
