"""What people count: for each video and class, how often, for how long, and when first."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..structures import Localization
from .table_writers import Cells, write_table

TITLES = (
    'video',
    'label',
    'count',
    'total_duration',
    'mean_duration',
    'first_onset',
    'video_duration',
    'flags',
)


def _rows(video: Localization, classes: Sequence[str]) -> Iterator[Cells]:
    labels = np.array(video.events.labels, object)
    for label in classes:
        starts, ends = video.events.segments[labels == label].T
        count, total = len(starts), float((ends - starts).sum())
        yield (
            video.name,
            label,
            count,
            round(total, 3),
            round(total / max(count, 1), 3),
            round(float(starts.min()), 3) if count else '',
            round(float(video.duration), 3),
            ';'.join(video.flags),
        )


def write_summary(path: str | Path, localizations: Sequence[Localization]) -> None:
    """Write a row for each video and each of the model's classes, as CSV or ``.xlsx``.

    Times are seconds. A class that was not found has zeros, and no first onset.
    """
    classes = {x for video in localizations for x in (*video.class_scores, *video.events.labels)}
    ordered = sorted(classes)
    write_table(path, TITLES, (row for video in localizations for row in _rows(video, ordered)))
