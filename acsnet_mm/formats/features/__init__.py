"""Feature files: finding them, opening them, and checking what they hold."""

from .files import VideoFeatures
from .layouts import FEATURE_SUFFIXES, FeatureIndex, stream_paths, video_name
from .streams import STREAMS, as_streams, check_array, check_finite

__all__ = [
    'FEATURE_SUFFIXES',
    'STREAMS',
    'FeatureIndex',
    'VideoFeatures',
    'as_streams',
    'check_array',
    'check_finite',
    'stream_paths',
    'video_name',
]
