"""The hooks that train a localizer under any runner, and a runner for convenience."""

from .. import compat  # noqa: F401
from . import hooks
from .amp import CpuAmpOptimWrapper
from .optimizer_constructor import WidthAwareConstructor
from .runner import ACSNetRunner

__all__ = ['ACSNetRunner', 'CpuAmpOptimWrapper', 'WidthAwareConstructor', 'hooks']
