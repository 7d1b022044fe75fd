"""Annotation, feature and detection files, read into one small set of typed records."""

from typing import TYPE_CHECKING, Any

from ..structures import Detections, Events, GroundTruth, Localization, Video
from .atomic import atomic_write
from .detections import read_detections, write_detections
from .ground_truth import read_ground_truth, write_ground_truth
from .json_files import write_json
from .names import VIDEO_EXTENSIONS, label_key, match_names, strip_extension
from .sheets import SheetOptions
from .subsets import select_subset, split_subsets, subset_role
from .thumos import read_ambiguous

if TYPE_CHECKING:
    from .sheets.reviews import Review, read_reviews

__all__ = [
    'VIDEO_EXTENSIONS',
    'Detections',
    'Events',
    'GroundTruth',
    'Localization',
    'Review',
    'SheetOptions',
    'Video',
    'atomic_write',
    'label_key',
    'match_names',
    'read_ambiguous',
    'read_detections',
    'read_ground_truth',
    'read_reviews',
    'select_subset',
    'split_subsets',
    'strip_extension',
    'subset_role',
    'write_detections',
    'write_ground_truth',
    'write_json',
]


def __getattr__(name: str) -> Any:
    """Reviews need the readers of tables, which are slow to import, so they come on first use."""
    if name not in ('Review', 'read_reviews'):
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    from .sheets import reviews

    return getattr(reviews, name)
