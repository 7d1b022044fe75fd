"""The localizers: a base class, and one file for each method."""

from .acsnet import ACSNet
from .base import BatchScores, WeakLocalizer
from .basnet import BaSNet
from .cola import CoLA
from .delu import DELU
from .mil import TopKMIL

__all__ = ['DELU', 'ACSNet', 'BaSNet', 'BatchScores', 'CoLA', 'TopKMIL', 'WeakLocalizer']
