"""Patches MMAction2 and registers everything: the module that ``custom_imports`` names."""

from . import compat, datasets, engine, models
from .evaluation import metric

compat.patch_other_localizers()

__all__ = ['compat', 'datasets', 'engine', 'metric', 'models']
