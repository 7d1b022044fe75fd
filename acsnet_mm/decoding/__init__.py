"""From snippet scores to scored segments. Needs numpy only."""

from .acsnet import VARIANTS, ACSNetDecoder
from .adaptive import AdaptiveDecoder
from .base import Decoder
from .contrast import outer_inner_contrast
from .levels import LevelDecoder
from .multi_threshold import MultiThresholdDecoder

#: The plugin registers these in MMAction2's ``TASK_UTILS``.
DECODERS = (ACSNetDecoder, AdaptiveDecoder, LevelDecoder, MultiThresholdDecoder)
#: For a config that names none. It suits any localizer.
DEFAULT_DECODER = 'AdaptiveDecoder'

__all__ = [
    'DECODERS',
    'DEFAULT_DECODER',
    'VARIANTS',
    'ACSNetDecoder',
    'AdaptiveDecoder',
    'Decoder',
    'LevelDecoder',
    'MultiThresholdDecoder',
    'outer_inner_contrast',
]
