"""The parts of ACSNet and of ACSNet+."""

from .action_context import ActionContextBranch
from .assignment import AssignmentBranch
from .base import Branch
from .fitted import FittedBranch, TrainingSet
from .foreground_background import ForegroundBackgroundBranch
from .retired import RetiredBranch

__all__ = [
    'ActionContextBranch',
    'AssignmentBranch',
    'Branch',
    'FittedBranch',
    'ForegroundBackgroundBranch',
    'RetiredBranch',
    'TrainingSet',
]
