"""Cures MMAction2's defects and registers everything: the module that ``custom_imports`` names."""

from . import compat, datasets, engine, metrics, models

__all__ = ['compat', 'datasets', 'engine', 'metrics', 'models']
