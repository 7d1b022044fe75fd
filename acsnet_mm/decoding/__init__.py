"""From snippet scores to scored segments."""

from ..structures import Proposals, SnippetScores
from .acsnet import VARIANTS, ACSNetDecoder
from .base import Decoder
from .contrast import outer_inner_contrast

__all__ = [
    'VARIANTS',
    'ACSNetDecoder',
    'Decoder',
    'Proposals',
    'SnippetScores',
    'outer_inner_contrast',
]
