"""Saying so when training has gone wrong."""

import math
from collections import deque
from typing import Any

from mmaction.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ..errors import TrainingError

CAUSES = {
    ('foreground', 0): 'the background or no-action loss outweighs the foreground loss, the '
    'learning rate is too high, or the features say nothing of the labels',
    ('foreground', 1): 'the background loss is too weak, the learning rate is too high, or the '
    'videos are trimmed to their actions',
    ('action', 0): 'the guidance loss locked it there. Lower the learning rate of the latent '
    'modules, start the AC losses later, or raise model.losses.consistency.loss_weight',
}
CAUSES['action', 1] = CAUSES['action', 0]


@HOOKS.register_module()
class CollapseHook(Hook):
    """Stops at a non-finite loss, and reports an attention that ends at all 0 or all 1.

    Args:
        window: Over how many of the last steps the attention is judged.
        margin: An attention that selects less than this share of the snippets of labelled
            videos, or leaves less than it, has collapsed.
    """

    priority = 'ABOVE_NORMAL'  # before a checkpoint of the ruined weights can be saved

    def __init__(self, window: int = 30, margin: float = 0.005) -> None:
        self.margin = margin
        self.shares: dict[str, deque] = {
            name: deque(maxlen=window) for name in ('foreground', 'action')
        }

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: dict | None = None
    ) -> None:
        values = {name: value.item() for name, value in (outputs or {}).items()}
        if not math.isfinite(values.get('loss', 0)):
            names = [k for k, v in values.items() if k != 'loss' and not math.isfinite(v)]
            raise TrainingError(
                f'the loss is not finite at step {runner.iter + 1} ({", ".join(names)}). Likely '
                'cause: the learning rate or a loss weight is too high, or --amp overflowed'
            )
        for name, shares in self.shares.items():
            if f'{name}_share' in values:
                shares.append(values[f'{name}_share'])

    def after_train(self, runner: Runner) -> None:
        for name, shares in self.shares.items():
            share = sum(shares) / len(shares) if shares else 0.5
            if not self.margin <= share <= 1 - self.margin:
                runner.logger.warning(
                    f'Training has collapsed: the {name} attention selects {share:.1%} of the '
                    f'snippets, so it localizes nothing. Likely cause: '
                    f'{CAUSES[name, round(share)]}.'
                )
