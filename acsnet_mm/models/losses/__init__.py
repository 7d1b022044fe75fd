"""The registered losses."""

from .attention import ForegroundConsistencyLoss, GuidanceLoss, NoActionLoss
from .base import VideoLoss
from .basnet import SoftmaxLabelLoss, SparsityLoss
from .classification import ActionContextLoss, BackgroundLoss, ForegroundLoss, MultiLabelLoss
from .cola import SnippetContrastLoss
from .delu import BackgroundGuideLoss, CoActivityLoss, EvidenceLoss, MutualLearningLoss

__all__ = [
    'ActionContextLoss',
    'BackgroundGuideLoss',
    'BackgroundLoss',
    'CoActivityLoss',
    'EvidenceLoss',
    'ForegroundConsistencyLoss',
    'ForegroundLoss',
    'GuidanceLoss',
    'MultiLabelLoss',
    'MutualLearningLoss',
    'NoActionLoss',
    'SnippetContrastLoss',
    'SoftmaxLabelLoss',
    'SparsityLoss',
    'VideoLoss',
]
