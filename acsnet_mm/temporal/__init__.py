"""Operations on segments and curves over time."""

from .segments import iou, pairwise_iou, runs

__all__ = ['iou', 'pairwise_iou', 'runs']
