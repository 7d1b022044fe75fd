"""Patches MMAction2 and registers everything: the module that ``custom_imports`` names."""

from mmaction.registry import TASK_UTILS

from . import compat, datasets, decoding, engine, models
from .evaluation import metric

compat.patch_other_localizers()
for _decoder in decoding.DECODERS:
    TASK_UTILS.register_module(module=_decoder)

__all__ = ['compat', 'datasets', 'engine', 'metric', 'models']
