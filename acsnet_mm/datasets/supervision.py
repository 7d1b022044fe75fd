"""What training is told about its videos: labels and, where asked for, times and reviews."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from shlex import quote

import numpy as np

from ..errors import InputError, listing
from ..formats import Review, label_key, match_names, read_reviews, select_subset
from ..formats.ground_truth import AnnotationFile
from ..formats.names import NameIndex, Spelling
from ..formats.text import warn_once
from ..structures import Events, Video
from .times import Times, event_rows

LABELS_ONLY = 'video labels'


@dataclass(frozen=True)
class Supervision:
    """The videos of a subset of which anything is known.

    Attributes:
        times: By the name of each video that has any.
        name: In words, what a model learns from, such as ``video labels and clicks``.
        unlabelled: The names of the subset's other videos.
        notes: What the user should know of that which is not used.
    """

    videos: list[Video] = field(default_factory=list)
    times: dict[str, Times] = field(default_factory=dict)
    name: str = LABELS_ONLY
    unlabelled: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _may_be(name: str, video: Video) -> bool:
    """False if a review's name for a video has folders that the video's file does not lie in."""
    if name == video.name or not video.source:
        return True
    return Spelling.of(name).likeness(Spelling.of(video.source)) is not None


def _warn_of_namesakes(names: dict[str, str], videos: Mapping[str, Video]) -> None:
    """A report on one folder calls ``feb/a`` just ``a``, which may be another video's name."""
    unjudged = NameIndex((name, name) for name in videos.keys() - names.values())
    for name, match in names.items():
        if others := sorted(x for x in unjudged.find(name) if _may_be(name, videos[x])):
            warn_once(
                f'the verdicts on {name!r} count for {videos[match].source or match}. If they are '
                f'about {listing(others)}, write that name in the review'
            )


def _reviews_by_video(paths: Sequence[str | Path], file: AnnotationFile) -> dict[str, Review]:
    """The verdicts in these files, by the name that each video has in the data root."""
    reviews, videos = read_reviews(paths), file.labels.videos
    names = {k: v for k, v in match_names(reviews, videos).items() if _may_be(k, videos[v])}
    _warn_of_namesakes(names, videos)
    if unknown := [name for name in reviews if name not in names]:
        root = quote(str(file.path.parent))
        if file.labels.extractor:
            remedy = f'Add any other with: acsnet extract VIDEO --out {root}'
        else:
            remedy = (
                f'Add any other to its features and its sheet, and run: acsnet prepare csv {root}'
            )
        raise InputError(
            f'{root} lacks these reviewed videos: {listing(unknown)}. If one has been renamed, '
            f'write its new name in the review. {remedy}'
        )
    return {names[name]: review for name, review in reviews.items()}


def _apply_review(
    video: Video, times: Times, review: Review, spelling: dict[str, str]
) -> tuple[Video, Times]:
    """A video's labels and times once a person's verdicts are taken into account.

    Args:
        spelling: The training set's classes by their ``label_key``. A correct event of another
            class adds to it.
    """
    correct = [
        (spelling.setdefault(label_key(x), x), a, b) for x, a, b in event_rows(review.correct)
    ]
    found = {label for label, _, _ in correct}
    if review.complete:
        whole = Times.of(replace(video, events=Events.from_rows(correct)))
        return replace(video, labels=tuple(sorted(found))), whole
    wrong = [
        (spelling[label_key(label)], start, end)
        for label, start, end in event_rows(review.wrong)
        if label_key(label) in spelling
    ]
    kept = [  # a verdict outranks the annotation that it covers
        (label, start, end)
        for label, start, end in event_rows(times.events)
        if not any(x == label and a <= (start + end) / 2 <= b for x, a, b in correct + wrong)
    ]
    if video.labels is not None:
        video = replace(video, labels=tuple(sorted({*video.labels, *found})))
    return video, Times(Events.from_rows(kept + correct), times.exhaustive, Events.from_rows(wrong))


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
    notes = []
    if use_times and not times:
        raise InputError(f'--use-times: no training video of {file.path} has any times')
    if not use_times and file.has_own_times(subset):
        notes.append("The training videos' times are ignored. --use-times learns from them")

    verdicts = _reviews_by_video(reviews, file) if reviews else {}
    reviewed = [i for i, video in enumerate(videos) if video.name in verdicts]
    spelling = {label_key(label): label for video in videos for label in video.labels or ()}
    for i in reviewed:
        name = videos[i].name
        before = times.get(name, Times())
        videos[i], times[name] = _apply_review(videos[i], before, verdicts.pop(name), spelling)
    if verdicts:
        notes.append(f'Verdicts on held-out videos are not trained on: {listing(verdicts)}')
    return Supervision(
        [video for video in videos if video.labels is not None or video.name in times],
        times,
        _name(videos, bool(reviewed)),
        [video.name for video in videos if video.labels is None and video.name not in times],
        notes,
    )
