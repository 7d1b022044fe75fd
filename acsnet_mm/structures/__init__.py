"""The types that every part passes on. They need numpy only."""

from .grid import TimeGrid
from .localization import FLAGS, Localization
from .records import Detections, Events, GroundTruth, Video
from .scores import Proposals, SnippetScores

__all__ = [
    'FLAGS',
    'Detections',
    'Events',
    'GroundTruth',
    'Localization',
    'Proposals',
    'SnippetScores',
    'TimeGrid',
    'Video',
]
