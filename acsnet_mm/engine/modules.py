"""Where a model runs, and the model inside MMEngine's wrappers."""

from typing import Any

from mmengine.device import get_device
from mmengine.model import is_model_wrapper
from torch import nn


def runs_on_cpu() -> bool:
    """Whether there is no GPU to use. Apple's lacks the float64 and the solvers that we need."""
    return get_device() in ('cpu', 'mps')


def unwrap(model: nn.Module) -> Any:
    """The model inside a distributed wrapper, or the model itself."""
    return model.module if is_model_wrapper(model) else model
