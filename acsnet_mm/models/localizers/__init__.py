"""The localizers: a base class, and one file for each method."""

from .acsnet import ACSNet
from .base import BatchScores, WeakLocalizer
from .mil import TopKMIL

__all__ = ['ACSNet', 'BatchScores', 'TopKMIL', 'WeakLocalizer']
