"""The optimizer of the shipped configs, and mixed precision without a GPU."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmaction.registry import OPTIM_WRAPPERS, OPTIMIZERS
from mmengine.optim import OptimWrapper
from torch import nn


@OPTIMIZERS.register_module()
class GroupedAdam(torch.optim.Adam):
    """Adam, with one update for all parameter groups that have the same settings.

    MMEngine's ``paramwise_cfg`` makes a group of every parameter, and for a small model the
    groups cost more than the arithmetic. The results and the saved state are Adam's.
    """

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        super().add_param_group(dict(param_group))  # a ConfigDict is slow to read

    def step(self, closure: Any = None) -> Any:
        apart = self.param_groups
        merged: dict[tuple, dict] = {}
        for group in apart:
            settings = tuple(str(value) for key, value in group.items() if key != 'params')
            merged.setdefault(settings, {**group, 'params': []})['params'] += group['params']
        self.param_groups = list(merged.values())
        try:
            return super().step(closure)
        finally:
            self.param_groups = apart


@OPTIM_WRAPPERS.register_module()
class CpuAmpOptimWrapper(OptimWrapper):
    """What ``--amp`` means without a GPU: bfloat16, whose range needs no loss scaling."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        with super().optim_context(model), torch.autocast('cpu', torch.bfloat16):
            yield
