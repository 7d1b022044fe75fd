"""From video files to two-stream features.

The names that ``_LAZY`` lists load the ``video`` extra when they are first used. The others need
nothing beyond NumPy.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .choices import make_settings
from .inputs import warn_of_unknown_files

if TYPE_CHECKING:
    from .cache import extract_cached, is_cached
    from .clips import cut_clips, is_clip_in
    from .extractor import build_extractor, extract_video
    from .registry import EXTRACTORS, StreamExtractor
    from .video import open_video

__all__ = [
    'EXTRACTORS',
    'StreamExtractor',
    'build_extractor',
    'cut_clips',
    'extract_cached',
    'extract_video',
    'is_cached',
    'is_clip_in',
    'make_settings',
    'open_video',
    'require_video_extra',
    'warn_of_unknown_files',
]

_LAZY = {
    'EXTRACTORS': 'registry',
    'StreamExtractor': 'registry',
    'build_extractor': 'extractor',
    'extract_video': 'extractor',
    'extract_cached': 'cache',
    'is_cached': 'cache',
    'cut_clips': 'clips',
    'is_clip_in': 'clips',
    'open_video': 'video',
}


def require_video_extra() -> None:
    """Name the command that installs what reading videos needs, if it is missing."""
    if not all(map(importlib.util.find_spec, ('av', 'transformers'))):
        raise InputError(
            'reading videos needs the video extra: run `pip install ".[video]"` in a checkout '
            'of acsnet_mm'
        )


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(name)
    require_video_extra()
    return getattr(importlib.import_module(f'{__name__}.{_LAZY[name]}'), name)
