"""The types that every part passes on. They need numpy only."""

from .grid import TimeGrid
from .records import Detections, Events, GroundTruth, Localization, Video
from .scores import Proposals, SnippetScores

__all__ = [
    'Detections',
    'Events',
    'GroundTruth',
    'Localization',
    'Proposals',
    'SnippetScores',
    'TimeGrid',
    'Video',
]
