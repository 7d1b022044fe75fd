"""Which videos are trained on, and which are evaluated."""

import re
from functools import lru_cache

from ..errors import InputError, listing
from ..structures import GroundTruth, Video
from .names import fold
from .text import warn_once

#: The usual subsets, in the order in which they are used.
ROLES = ('train', 'val', 'test')
_SYNONYMS = {
    '': 'train',
    'training': 'train',
    'validation': 'val',
    'valid': 'val',
    'testing': 'test',
}


@lru_cache(maxsize=256)
def subset_role(name: str) -> str:
    """One of ``ROLES`` for any spelling of them; another name in lower case."""
    name = fold(name)
    return _SYNONYMS.get(name, name)


def role_in_name(name: str) -> str:
    """The subset that a file's name gives, as ``Charades_v1_test`` does; ``''`` if none."""
    roles = {subset_role(word) for word in re.findall('[a-z]+', name.lower())} & set(ROLES)
    return roles.pop() if len(roles) == 1 else ''


def select_subset(gt: GroundTruth, name: str) -> list[Video]:
    """The videos of a subset, in the file's order. Those without a subset are in ``train``."""
    role = subset_role(name)
    videos = [video for video in gt.videos.values() if subset_role(video.subset) == role]
    if not videos:
        present = dict.fromkeys(video.subset for video in gt.videos.values())
        names = listing(subset or 'train (the videos with no subset)' for subset in present)
        raise InputError(f'there is no subset {name!r}; the annotations have: {names}')
    return videos


def split_subsets(
    gt: GroundTruth, train: str | None = None, test: str | None = None
) -> tuple[str | None, str | None]:
    """The names of the subset to train on and of the one to evaluate; None if there is none.

    Of the subsets that have any labels, the first in the order train, validation, test is
    trained on and the next is evaluated. A test subset is never trained on.

    Args:
        train: The subset to train on instead.
        test: The subset to evaluate instead.
    """

    def spelled(name: str) -> str:
        return select_subset(gt, name)[0].subset or 'train'

    labelled = {subset_role(video.subset) for video in gt.videos.values() if video.labels}
    roles = [role for role in ROLES if role in labelled]
    if train is None:
        train = next((role for role in roles if role != 'test'), None)
    elif subset_role(train) == 'test':
        raise InputError(f'the subset {train!r} is never trained on: choose another one')
    trained = None if train is None else subset_role(train)
    if test is None:
        test = next((role for role in roles if role not in ('train', trained)), None)
    elif subset_role(test) == trained:
        warn_once(
            f'the subset {test!r} is both trained on and evaluated: its scores are not held out'
        )
    return None if train is None else spelled(train), None if test is None else spelled(test)
