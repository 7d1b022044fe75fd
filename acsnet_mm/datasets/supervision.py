"""What training is told about its videos: labels and, where asked for, times and reviews."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..errors import InputError, listing
from ..formats import Review, select_subset
from ..formats.ground_truth import AnnotationFile
from ..structures import Video
from ..temporal.grid_check import check_events_end_in_time
from .reviews import apply_review, held_out_among, respelled, reviews_by_video
from .times import Times

LABELS_ONLY = 'video labels'


@dataclass(frozen=True)
class Supervision:
    """The videos of a subset of which anything is known.

    Attributes:
        times: By the name of each video that has any.
        name: In words, what a model learns from, such as ``video labels and clicks``.
        unlabelled: The names of the subset's other videos.
        notes: What the user should know of that which is not used.
        reviews: The verdicts that went into ``times``, by video.
    """

    videos: list[Video] = field(default_factory=list)
    times: dict[str, Times] = field(default_factory=dict)
    name: str = LABELS_ONLY
    unlabelled: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    reviews: dict[str, Review] = field(default_factory=dict)


def _name(videos: Sequence[Video], reviewed: bool) -> str:
    lengths = np.concatenate([np.diff(video.known_events.segments)[:, 0] for video in videos])
    used = {'clicks': (lengths == 0).any(), 'timed segments': lengths.any(), 'reviews': reviewed}
    *first, last = [LABELS_ONLY, *(name for name in used if used[name])]
    return f'{", ".join(first)} and {last}' if first else last


def read_supervision(
    file: AnnotationFile, subset: str, use_times: bool, reviews: Sequence[str | Path]
) -> Supervision:
    """What there is to learn from in a subset. Without ``use_times``, no annotated time is parsed.

    Args:
        reviews: Files of verdicts, the earliest first.
    """
    videos = select_subset(file.with_times(subset) if use_times else file.labels, subset)
    times = {video.name: Times.of(video) for video in videos if video.known_events}
    check_events_end_in_time(videos)
    notes = []
    if use_times and not times:
        raise InputError(f'--use-times: no training video of {file.path} has any times')
    if not use_times and file.has_own_times(subset):
        notes.append("The training videos' times are ignored. --use-times learns from them")

    verdicts = reviews_by_video(reviews, file) if reviews else {}
    if verdicts and (held_out := held_out_among(verdicts, videos, file)):
        notes.append(
            f'Verdicts on held-out videos are not trained on: {listing(held_out.values())}'
        )
        verdicts = {name: review for name, review in verdicts.items() if name not in held_out}
    verdicts = respelled(verdicts, videos)
    for i, video in enumerate(videos):
        if review := verdicts.get(video.name):
            videos[i], times[video.name] = apply_review(
                video, times.get(video.name, Times()), review
            )
    return Supervision(
        [video for video in videos if video.labels is not None or video.name in times],
        times,
        _name(videos, bool(verdicts)),
        [video.name for video in videos if video.labels is None and video.name not in times],
        notes,
        verdicts,
    )
