"""The data set, its transforms and its sampler."""

from .. import compat  # noqa: F401
from .feature_dataset import FeatureDataset, NoHeldOutVideos, as_tensor
from .sampler import ResumableSampler
from .transforms import PackSnippetInputs, SampleSnippets, collate_videos

__all__ = [
    'FeatureDataset',
    'NoHeldOutVideos',
    'PackSnippetInputs',
    'ResumableSampler',
    'SampleSnippets',
    'as_tensor',
    'collate_videos',
]
