"""Saying so when training has gone wrong."""

import math
from typing import Any

import numpy as np
from mmaction.registry import HOOKS, TASK_UTILS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...errors import TrainingError
from ...models import WeakLocalizer
from ..checkpoints import decoder_of
from ..modules import unwrap


@HOOKS.register_module()
class CollapseHook(Hook):
    """Stops at a loss that is not finite, and reports a trained model that localizes nothing.

    Args:
        videos: On how many labelled training videos the model is tried.
    """

    priority = 'VERY_HIGH'  # before the ruined weights can be used or saved

    def __init__(self, videos: int = 16) -> None:
        self.videos = videos

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: dict | None = None
    ) -> None:
        if outputs and not math.isfinite(outputs['loss'].item()):
            names = [k for k, v in outputs.items() if k != 'loss' and not math.isfinite(v.item())]
            raise TrainingError(
                f'the loss is not finite at step {runner.iter + 1} ({", ".join(names)}). Likely '
                'cause: the learning rate or a loss weight is too high, or --amp overflowed'
            )

    def after_train(self, runner: Runner) -> None:
        model, dataset = unwrap(runner.model), runner.train_dataloader.dataset
        if runner.rank > 0 or not isinstance(model, WeakLocalizer):
            return
        decoder = TASK_UTILS.build(decoder_of(runner.cfg))
        labelled = [index for index in range(len(dataset)) if dataset.labels(index)]
        tried, empty, whole = labelled[:: math.ceil(len(labelled) / self.videos)], 0, 0
        for index in tried:
            scores = model.eval().predict([dataset.streams(index)])[0].snippet_scores
            found = decoder.clean(decoder.decode(scores, np.array(dataset.labels(index))))
            lengths = np.diff(found.segments)
            empty += not len(lengths)
            whole += bool(len(lengths)) and bool(lengths.min() > 0.99 * len(scores))
        if empty + whole <= 0.75 * len(tried):
            return
        if whole > empty:
            runner.logger.warning(
                f'The model marks the whole length of {whole} of {len(tried)} of its own labelled '
                'videos. That is right only if the actions fill them. If they do not, add videos '
                'of the same places in which nothing happens, or time a few videos and train '
                'acsnet_plus with --use-times'
            )
        else:
            runner.logger.warning(
                f'Training has collapsed. The model finds no event in {empty} of {len(tried)} of '
                'its own labelled videos. Check that the labels belong to these videos. If you '
                'changed the number of steps, the learning rate, a loss weight or the decoder, go '
                'back to the default'
            )
