from .action_context import ActionContextBranch
from .base import Branch, Outputs
from .foreground_background import ForegroundBackgroundBranch

__all__ = ['ActionContextBranch', 'Branch', 'ForegroundBackgroundBranch', 'Outputs']
