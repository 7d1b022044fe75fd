"""Downloads that lack the features of some annotated videos."""

from collections.abc import Container, Sequence
from pathlib import Path

from ..errors import InputError, listing
from ..structures import Video
from .names import match_names
from .text import numbered_lines, read_text

#: In these, the downloads of ACM-Net, BaSNet and CoLA list the videos that they use.
SPLIT_LISTS = ('split_train.txt', 'split_test.txt')


def usable_videos(
    videos: Sequence[Video], data_root: Path, with_features: Container[str] | None = None
) -> tuple[list[Video], list[str]]:
    """The videos of one subset to use, and the names of those that are left out.

    If the data root's split lists name any of the videos, those that they omit are left out.

    Args:
        with_features: If given, videos whose names are not in it are left out too.
    """
    lists = [data_root / name for name in SPLIT_LISTS if (data_root / name).is_file()]
    lines = [line for path in lists for _, line in numbered_lines(read_text(path))]
    listed = set(match_names(lines, [video.name for video in videos]).values())
    kept = [video for video in videos if not listed or video.name in listed]
    if with_features is not None:
        kept = [video for video in kept if video.name in with_features]
    names = {video.name for video in kept}
    left_out = [video.name for video in videos if video.name not in names]
    if left_out and not kept:
        raise InputError(f'{data_root} has features for none of {listing(left_out)}')
    return kept, left_out
