"""The localizers, their branches and their losses."""

from .. import compat  # noqa: F401
from . import losses
from .branches import Branch
from .localizers import ACSNet, BatchScores, WeakLocalizer
from .losses import VideoLoss
from .packing import Outputs, PackedBatch, Packing

__all__ = [
    'ACSNet',
    'BatchScores',
    'Branch',
    'Outputs',
    'PackedBatch',
    'Packing',
    'VideoLoss',
    'WeakLocalizer',
    'losses',
]
