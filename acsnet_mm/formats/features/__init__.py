"""Feature files: finding them, opening them, and checking what they hold."""

from .layouts import (
    FEATURE_SUFFIXES,
    FeatureIndex,
    crop_files,
    stream_paths,
    video_name,
    without_ending,
)
from .opening import StreamFile, VideoFeatures, check_not_transposed, crops_of
from .shapes import check_array, check_finite, common_length

__all__ = [
    'FEATURE_SUFFIXES',
    'FeatureIndex',
    'StreamFile',
    'VideoFeatures',
    'check_array',
    'check_finite',
    'check_not_transposed',
    'common_length',
    'crop_files',
    'crops_of',
    'stream_paths',
    'video_name',
    'without_ending',
]
