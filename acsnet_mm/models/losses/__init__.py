from .attention import ForegroundConsistencyLoss, GuidanceLoss, NoActionLoss
from .base import VideoLoss
from .classification import ActionContextLoss, BackgroundLoss, ForegroundLoss, MultiLabelLoss

__all__ = [
    'ActionContextLoss',
    'BackgroundLoss',
    'ForegroundConsistencyLoss',
    'ForegroundLoss',
    'GuidanceLoss',
    'MultiLabelLoss',
    'NoActionLoss',
    'VideoLoss',
]
