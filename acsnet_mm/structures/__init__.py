"""The types that every part passes on. They need numpy only."""

from .grid import TimeGrid
from .localization import FLAGS, Localization
from .records import Detections, Events, GroundTruth, Video
from .scores import Proposals, SnippetScores
from .streams import RGB_AND_FLOW, UNNAMED, describe_streams, in_stream_order

__all__ = [
    'FLAGS',
    'RGB_AND_FLOW',
    'UNNAMED',
    'Detections',
    'Events',
    'GroundTruth',
    'Localization',
    'Proposals',
    'SnippetScores',
    'TimeGrid',
    'Video',
    'describe_streams',
    'in_stream_order',
]
