from .action_context import ActionContextBranch
from .base import Branch
from .fitted import FittedBranch, TrainingShare
from .foreground_background import ForegroundBackgroundBranch
from .prototypes import PrototypeBranch
from .time_scale import TimeScaleBranch
from .video_classifier import VideoClassifierBranch

__all__ = [
    'ActionContextBranch',
    'Branch',
    'FittedBranch',
    'ForegroundBackgroundBranch',
    'PrototypeBranch',
    'TimeScaleBranch',
    'TrainingShare',
    'VideoClassifierBranch',
]
