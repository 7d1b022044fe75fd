"""The hooks. All work under MMEngine's own runner, with its iteration and epoch loops."""

from .fitting import FitHook
from .health import CollapseHook
from .loading import ModelRecordHook
from .progress_bar import ProgressBarHook
from .resuming import ResumeHook
from .saving import SafeCheckpointHook
from .seeding import SeedHook
from .work_folder import WorkFolderHook

__all__ = [
    'CollapseHook',
    'FitHook',
    'ModelRecordHook',
    'ProgressBarHook',
    'ResumeHook',
    'SafeCheckpointHook',
    'SeedHook',
    'WorkFolderHook',
]
