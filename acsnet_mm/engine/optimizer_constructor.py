"""A learning rate that follows the width of the features."""

from typing import Any

import numpy as np
from mmengine.logging import MMLogger
from mmengine.optim import DefaultOptimWrapperConstructor, OptimWrapper
from mmengine.registry import OPTIM_WRAPPER_CONSTRUCTORS
from torch import nn

from .modules import unwrap


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class WidthAwareConstructor(DefaultOptimWrapperConstructor):
    """Adapts a config's learning rate and weight decay to streams of another width.

    Adam moves each weight by about the rate, and so a logit by the rate times the number of
    channels. Fewer channels also need larger weights for the same logit, and so less decay.

    The optimizer wrapper's config has ``tuned_for=dict(channels, lr, max_lr, weight_decay)``, of
    which the last is optional. A rate or decay that differs from that one is the user's own, and
    stays as it is.
    """

    base_lr: float
    base_wd: float | None

    def __init__(self, optim_wrapper_cfg: dict, paramwise_cfg: dict | None = None) -> None:
        self.tuned_for: Any = optim_wrapper_cfg.pop('tuned_for')
        super().__init__(optim_wrapper_cfg, paramwise_cfg)

    def __call__(self, model: nn.Module) -> OptimWrapper:
        tuned, optimizer = self.tuned_for, self.optimizer_cfg
        channels = float(np.mean(list(unwrap(model).widths.values())))
        ratio, adapted = channels / tuned['channels'], {}
        if ratio != 1 and self.base_lr == tuned['lr']:
            adapted['lr'] = self.base_lr = min(self.base_lr / ratio, tuned['max_lr'])
        if ratio != 1 and self.base_wd and self.base_wd == tuned.get('weight_decay'):
            adapted['weight_decay'] = self.base_wd = self.base_wd * ratio
        if adapted:
            optimizer.update(adapted)
            values = ', '.join(f'{name} {value:.2g}' for name, value in adapted.items())
            MMLogger.get_current_instance().info(f'For {channels:g} channels a stream: {values}')
        return super().__call__(model)
