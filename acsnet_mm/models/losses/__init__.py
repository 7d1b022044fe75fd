from .attention import ForegroundConsistencyLoss, GuidanceLoss, NoActionLoss
from .base import VideoLoss
from .classification import ActionContextLoss, BackgroundLoss, ForegroundLoss

__all__ = [
    'ActionContextLoss',
    'BackgroundLoss',
    'ForegroundConsistencyLoss',
    'ForegroundLoss',
    'GuidanceLoss',
    'NoActionLoss',
    'VideoLoss',
]
