"""Segments on a time axis, and the grid that turns snippets into seconds."""

from .grid import TimeGrid
from .segments import iou, pairwise_iou, runs

__all__ = ['TimeGrid', 'iou', 'pairwise_iou', 'runs']
