"""The runner, its loop and its hooks."""

from .. import compat  # noqa: F401
from .checkpoint_hook import SafeCheckpointHook
from .collapse import CollapseHook
from .loop import ResumableTrainLoop
from .optimizers import CpuAmpOptimWrapper, GroupedAdam
from .runner import ACSNetRunner
from .self_training import SelfTrainingHook

__all__ = [
    'ACSNetRunner',
    'CollapseHook',
    'CpuAmpOptimWrapper',
    'GroupedAdam',
    'ResumableTrainLoop',
    'SafeCheckpointHook',
    'SelfTrainingHook',
]
