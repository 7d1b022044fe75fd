"""Bringing a person's verdicts together with the videos and classes of a data root."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from shlex import quote

import numpy as np

from ..errors import InputError, listing
from ..formats import Review, label_key, match_names, read_reviews
from ..formats.features.provenance import find_copies
from ..formats.ground_truth import AnnotationFile
from ..formats.names import NameIndex, Spelling
from ..formats.text import warn_once
from ..structures import Events, Video
from ..temporal.grid_check import lie_outside
from .times import Times, event_rows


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


def reviews_by_video(paths: Sequence[str | Path], file: AnnotationFile) -> dict[str, Review]:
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


def held_out_among(
    reviews: Mapping[str, Review], training: Sequence[Video], file: AnnotationFile
) -> dict[str, str]:
    """The reviewed videos that are held out or are copies of such, each with how to name it."""
    held_out = file.labels.videos.keys() - {video.name for video in training}
    copies = find_copies(file.path.parent / 'features', reviews, sorted(held_out))
    return {
        name: name if name in held_out else f'{name} (a copy of {copies[name]})'
        for name in reviews
        if name in held_out or name in copies
    }


def respelled(reviews: Mapping[str, Review], training: Sequence[Video]) -> dict[str, Review]:
    """The reviews with each class spelled as the training set has it, and a word on new ones."""
    known = {label_key(label): label for video in training for label in video.labels or ()}
    spelling = dict(known)

    def spelled(events: Events) -> Events:
        labels = [spelling.setdefault(label_key(label), label) for label in events.labels]
        return replace(events, labels=labels)

    result = {
        name: replace(review, correct=spelled(review.correct), wrong=spelled(review.wrong))
        for name, review in reviews.items()
    }
    confirmed = {label for review in result.values() for label in review.correct.labels}
    new = [label for key, label in spelling.items() if key not in known]
    for outcome, labels in (
        ('they are learned as new classes', [x for x in new if x in confirmed]),
        ('the verdicts on them are ignored', [x for x in new if x not in confirmed]),
    ):
        if labels:
            warn_once(
                f'no training video has these labels of the review, so {outcome}: '
                f'{listing(map(repr, labels), 20)}. If one is misspelt or has been renamed, '
                f'correct the review. The labels are: {listing(sorted(known.values()), 20)}'
            )
    return result


def corrected(events: Events, review: Review) -> Events:
    """The correct events of a review, and those of the given ones that no verdict covers."""
    if review.complete:
        return review.correct
    judged = event_rows(review.correct) + event_rows(review.wrong)
    covered = [
        any(x == label and a <= (start + end) / 2 <= b for x, a, b in judged)
        for label, start, end in event_rows(events)
    ]
    kept, correct = events.select(~np.array(covered, bool)), review.correct
    return Events(
        np.concatenate([kept.segments, correct.segments]),
        [*kept.labels, *correct.labels],
        np.concatenate([kept.scores, correct.scores]),
    )


def apply_review(video: Video, times: Times, review: Review) -> tuple[Video, Times]:
    """A video's labels and times once a person's verdicts are taken into account."""
    found, events = set(review.correct.labels), corrected(times.events, review)
    if review.complete:
        return replace(video, labels=tuple(sorted(found))), Times.of(replace(video, events=events))
    if video.labels is not None:
        video = replace(video, labels=tuple(sorted({*video.labels, *found})))
    return video, Times(events, times.exhaustive, review.wrong)


def check_within(name: str, review: Review, seconds: float) -> None:
    """Refuse a verdict on a time that a video of so many seconds does not have."""
    segments = np.concatenate([review.correct.segments, review.wrong.segments])
    if len(outside := segments[lie_outside(segments, seconds)]):
        start, end = outside[0]
        raise InputError(
            f'the review of {name} has a verdict on {start:g} to {end:g}, but that video ends at '
            f'{seconds:.1f} s. Give times in seconds, or extract the video again if it has grown'
        )
