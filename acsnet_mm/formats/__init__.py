"""Annotation, feature and detection files, read into one small set of typed records."""

from .atomic import atomic_write
from .records import Detections, Events, GroundTruth, Localization, Video

__all__ = ['Detections', 'Events', 'GroundTruth', 'Localization', 'Video', 'atomic_write']
