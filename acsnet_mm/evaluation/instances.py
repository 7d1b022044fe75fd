"""The ground truth and the detections of all videos, as flat arrays with common indices."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from ..errors import InputError, listing
from ..formats import label_key, match_names
from ..formats.thumos import CLASSES as THUMOS14_CLASSES
from ..structures import Detections, Events, Video


@dataclass(frozen=True)
class Instances:
    """K labelled segments: (K,) ``video`` and ``label`` indices and scores, (K, 2) seconds.

    Attributes:
        points: (K,) which ground truths are points, found by any detection that contains them.
            None if there is none.
    """

    video: np.ndarray
    label: np.ndarray
    segments: np.ndarray
    scores: np.ndarray
    points: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.video)

    def classless(self) -> Instances:
        """The same, all of one class."""
        return replace(self, label=np.zeros_like(self.label))

    def take(self, index: np.ndarray) -> Instances:
        """Those at these indices."""
        columns = self.video, self.label, self.segments, self.scores
        points = None if self.points is None else self.points[index]
        video, label, segments, scores = (column.take(index, axis=0) for column in columns)
        return Instances(video, label, segments, scores, points)


@dataclass(frozen=True)
class Aligned:
    """Detections beside the ground truth.

    Attributes:
        classes: Those that have an instance, sorted. Any other label has the index -1.
        names: Of the videos, by index. Unknown videos are numbered after the evaluated ones.
        found: The detections in the file's order.
        unknown_videos: How many detections lie on each video that is not evaluated.
        unknown_labels: How many have each label that is not a known class.
    """

    classes: list[str]
    names: list[str]
    truth: Instances
    found: Instances
    unknown_videos: dict[str, int]
    unknown_labels: dict[str, int]


def _flatten(events: Sequence[Events], videos: Iterable[int], index: dict[str, int]) -> Instances:
    counts = [len(each) for each in events]
    labels = chain.from_iterable(each.labels for each in events)
    return Instances(
        np.repeat(np.fromiter(videos, np.int64), counts),
        np.fromiter(map(index.__getitem__, labels), np.int64, sum(counts)),
        np.concatenate([np.zeros((0, 2)), *(each.segments for each in events if len(each))]),
        np.concatenate([np.zeros(0), *(each.scores for each in events)]),
    )


def _match_labels(
    labels: Iterable[str], classes: Sequence[str], known: Sequence[str]
) -> dict[str, str]:
    """The class that each label means: in any letter case, or as a THUMOS14 class index."""
    exact, by_key = set(classes), {label_key(name): name for name in [*known, *classes]}
    matches = {x: x if x in exact else by_key.get(label_key(x)) for x in labels}
    # Indices from 0 to 19 or 1 to 20 are some other numbering, in which 7 is another class.
    numbers = {int(x) for x in matches if x.isascii() and x.isdigit() and len(x) < 9}
    if max(numbers, default=0) > 20 or numbers <= {7, 9, 12}:
        for label in matches:
            name = THUMOS14_CLASSES.get(label.lstrip('0'), label)
            matches[label] = matches[label] or by_key.get(label_key(name))
    return {label: name for label, name in matches.items() if name is not None}


def _mismatch(what: str, found: Iterable[str], known: Iterable[str]) -> InputError:
    return InputError(
        f'no detection has a {what} of the ground truth: the detections have '
        f'{listing(map(repr, found), 2)}, and the ground truth has {listing(map(repr, known), 2)}'
    )


def align(videos: Sequence[Video], detections: Detections, known: Sequence[str] = ()) -> Aligned:
    """Match the detections' videos and labels to the ground truth's.

    Args:
        known: Classes that are no surprise even if they have no instance in these videos.
    """
    untimed = [video.name for video in videos if video.events is None]
    if untimed:
        raise InputError(
            f'{len(untimed)} of the {len(videos)} videos to evaluate have no segment times: '
            f'{listing(untimed)}'
        )
    truth = [video.events or Events() for video in videos]
    classes = sorted({label for events in truth for label in events.labels})
    class_index = {name: index for index, name in enumerate(classes)}
    video_index = {video.name: index for index, video in enumerate(videos)}

    listed, detections = detections, {name: x for name, x in detections.items() if len(x)}
    counts = Counter(chain.from_iterable(events.labels for events in detections.values()))
    names = match_names(detections, video_index)
    labels = _match_labels(counts, classes, known)
    if detections and not names and not match_names(listed, video_index):
        raise _mismatch('video', detections, video_index)
    if list(counts) == [''] and not labels:
        raise InputError('the detections have no labels; "acsnet rescore" labels proposals')
    if detections and classes and not labels:
        raise _mismatch('label', counts, classes)

    unknown = {name: len(events) for name, events in detections.items() if name not in names}
    numbers = {name: video_index[match] for name, match in names.items()}
    numbers |= {name: index for index, name in enumerate(unknown, len(videos))}
    found = _flatten(
        list(detections.values()),
        (numbers[name] for name in detections),
        {label: class_index.get(labels.get(label, label), -1) for label in counts},
    )
    if not (np.isfinite(found.scores).all() and np.isfinite(found.segments).all()):
        raise InputError('some detections have a score or a time that is not finite')
    instances = _flatten(truth, range(len(videos)), class_index)
    official = np.array([video.benchmark for video in videos], bool)[instances.video]
    points = (instances.segments[:, 0] == instances.segments[:, 1]) & ~official
    return Aligned(
        classes,
        [*video_index, *unknown],
        replace(instances, points=points if points.any() else None),
        found,
        unknown,
        {label: count for label, count in counts.items() if label not in labels},
    )
