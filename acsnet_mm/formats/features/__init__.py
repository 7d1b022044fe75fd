"""Feature files: finding them, opening them, and checking what they hold."""

from .files import VideoFeatures
from .layouts import FEATURE_SUFFIXES, FeatureIndex, stream_paths, video_name
from .streams import STREAMS, check_array, check_finite, common_length

__all__ = [
    'FEATURE_SUFFIXES',
    'STREAMS',
    'FeatureIndex',
    'VideoFeatures',
    'check_array',
    'check_finite',
    'common_length',
    'stream_paths',
    'video_name',
]
