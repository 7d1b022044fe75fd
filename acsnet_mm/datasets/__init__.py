"""The data set, its transforms and its sampler."""

from .. import compat  # noqa: F401
from .boundary_dataset import BoundaryDataset
from .feature_dataset import FeatureDataset, NoHeldOutVideos, as_tensor
from .learnability import check_learnable
from .sampler import ResumableSampler
from .supervision import LABELS_ONLY
from .transforms import PackSnippetInputs, ResampleSnippets, SampleSnippets, collate_videos

__all__ = [
    'LABELS_ONLY',
    'BoundaryDataset',
    'FeatureDataset',
    'NoHeldOutVideos',
    'PackSnippetInputs',
    'ResampleSnippets',
    'ResumableSampler',
    'SampleSnippets',
    'as_tensor',
    'check_learnable',
    'collate_videos',
]
