"""What a training set's video-level labels can teach, and what they cannot."""

from collections import defaultdict
from collections.abc import Sequence

from ..errors import InputError, listing


def check_learnable(labels: Sequence[Sequence[str]]) -> list[str]:
    """Refuse labels that can teach nothing, and describe the classes that they cannot teach.

    A class is learned from what sets its videos apart from the others.

    Args:
        labels: The classes of each training video.

    Example:
        >>> check_learnable([['a', 'b'], ['a', 'b'], []])[0].split('. ')[0]
        'a and b always come together, so the model cannot tell them apart'
    """
    videos_of = defaultdict(set)
    for index, names in enumerate(labels):
        for name in names:
            videos_of[name].add(index)
    classes_of = defaultdict(list)
    for name, videos in sorted(videos_of.items()):
        classes_of[frozenset(videos)].append(name)

    everywhere = classes_of.pop(frozenset(range(len(labels))), [])
    if not classes_of:
        raise InputError(
            f'every training video has the same labels ({listing(everywhere)}), so nothing sets '
            'an action apart. Add videos in which nothing happens, best of the same places, or '
            'videos that have only some of these labels'
        )
    warnings = [
        f'{" and ".join(names)} always come together, so the model cannot tell them apart. '
        'Add videos that have only one of them'
        for names in classes_of.values()
        if len(names) > 1
    ]
    if len(warnings) > 5:
        warnings[5:] = [f'{len(warnings) - 5} more groups of classes always come together']
    if everywhere:
        warnings.append(
            f'every training video has {listing(everywhere)}, so the model cannot tell that from '
            'the background. Add videos without it'
        )
    return warnings
