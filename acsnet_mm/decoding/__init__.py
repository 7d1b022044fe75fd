"""From snippet scores to scored segments."""

from .acsnet import VARIANTS, ACSNetDecoder
from .base import Decoder
from .contrast import outer_inner_contrast
from .scores import Proposals, SnippetScores

__all__ = [
    'VARIANTS',
    'ACSNetDecoder',
    'Decoder',
    'Proposals',
    'SnippetScores',
    'outer_inner_contrast',
]
