"""The localizer, its branches and its losses."""

from .. import compat  # noqa: F401
from . import losses
from .acsnet import ACSNet
from .branches import Branch, Outputs
from .losses import VideoLoss
from .packing import PackedBatch, Packing

__all__ = ['ACSNet', 'Branch', 'Outputs', 'PackedBatch', 'Packing', 'VideoLoss', 'losses']
