"""Warnings of labels and subsets that a run of ``acsnet extract`` may have made wrong."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import listing
from ..formats import label_key, subset_role
from ..formats.features.provenance import find_copies
from ..structures import Video
from .naming import Naming


def _warn(what: str, names: Iterable[str], remedy: str = '') -> None:
    if names := list(names):
        logging.getLogger('acsnet_mm').warning(f'{what}: {listing(names, 20)}{remedy}')


def _is_held_out(video: Video) -> bool:
    return subset_role(video.subset) != 'train'


def _left_its_folder(video: Video, old: str, new: Path) -> bool:
    """Whether a file was moved out of the folder that is named after its label or its subset."""
    before, after = ({*map(label_key, x.absolute().parent.parts)} for x in (Path(old), new))
    return not (before - after).isdisjoint(map(label_key, [video.subset, *(video.labels or ())]))


def warn_of_doubtful_labels(
    given: Mapping[str, Video], earlier: Mapping[str, Video], naming: Naming
) -> None:
    """Name the videos whose labels change where they may not be meant to, or stay where they may.

    Args:
        given: The videos that this run labels.
        earlier: Those of the data root before it, by their present names.
    """
    again = [(video, earlier[name]) for name, video in given.items() if name in earlier]
    _warn(
        'these videos were held out, and are no longer',
        (new.name for new, old in again if _is_held_out(old) and not _is_held_out(new)),
    )
    relabelled = (new.name for new, old in again if old.labels not in (None, new.labels))
    _warn(
        'these videos of earlier runs get other labels',
        (name for name in relabelled if name not in naming.files),
    )
    kept = {name: x for name, x in earlier.items() if x.labels is not None and name not in given}
    _warn(
        'these files have changed, and keep their labels',
        (name for name in naming.replaced if name in kept),
        '. If they are other videos now, give their labels again',
    )
    moved = ((name, record.source) for name, record in naming.moved.items() if name in kept)
    _warn(
        'these videos have left the folder of their label or subset, and keep both',
        (name for name, old in moved if _left_its_folder(kept[name], old, naming.files[name])),
        '. To take them from the new folders, add --labels-from-folders',
    )


def warn_of_copies_in_training(features: Path, videos: Mapping[str, Video]) -> None:
    """Name the held-out videos of which a copy is trained on."""
    held_out = [name for name, video in videos.items() if _is_held_out(video)]
    trained = (name for name, x in videos.items() if x.labels is not None and not _is_held_out(x))
    copies = find_copies(features, held_out, trained) if held_out else {}
    _warn(
        'these held-out videos are also trained on, so the scores will be too high',
        (f'{name} (as {copy})' for name, copy in copies.items()),
        '. Delete one of each pair, or extract into another --out',
    )
