"""Mean average precision of detections, from records or from two files."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, listing
from ..formats import match_names, read_ambiguous, read_detections, select_subset, split_subsets
from ..formats.ground_truth import AnnotationFile
from ..formats.outputs import is_own_output
from ..formats.text import located
from ..structures import Detections, Video
from ..temporal.grid_check import check_seconds
from . import protocols
from .diagnosis import diagnose
from .instances import Aligned, Instances, align
from .precision import bootstrap_map, class_ap
from .result import Evaluation
from .thresholds import parse_iou

DEFAULT_IOU = '0.3:0.1:0.7'
MAX_BOOTSTRAP = 100_000


def _ambiguous(videos: Sequence[Video]) -> Instances:
    index = np.repeat(np.arange(len(videos)), [len(video.ambiguous) for video in videos])
    segments = np.concatenate([video.ambiguous for video in videos])
    return Instances(index, np.zeros_like(index), segments, np.ones(len(index)))


def _check_units(videos: Sequence[Video], aligned: Aligned) -> None:
    durations = np.full(len(aligned.names), math.nan)
    durations[: len(videos)] = [video.duration or math.nan for video in videos]
    for what, instances in ('annotated events', aligned.truth), ('detections', aligned.found):
        check_seconds(instances.segments, durations[instances.video], what)


def evaluate(
    videos: Sequence[Video],
    detections: Detections,
    iou: str | Sequence[float] = DEFAULT_IOU,
    protocol: str = 'activitynet',
    *,
    classes: Sequence[str] = (),
    require_ambiguous: bool = True,
    snippet: float = protocols.WTALC_SNIPPET,
    bootstrap: int = 0,
    seed: int = 0,
    errors: bool = False,
) -> Evaluation:
    """Score detections against these videos' ground truth.

    Args:
        videos: Each with its ``events``. Those in which nothing happens count too: every
            detection there is a false positive.
        iou: Thresholds, as for :func:`parse_iou`.
        protocol: ``activitynet``, ``thumos14`` or ``wtalc``.
        classes: Labels that are not reported as unknown even if no video has them, such as
            the model's classes. mAP is always the mean over the classes that have an instance.
        require_ambiguous: Refuse ``thumos14`` and ``wtalc`` if no video has Ambiguous segments.
        snippet: The seconds to which ``wtalc`` rounds.
        bootstrap: Draw the videos this many times, with ``seed``, for a 95% interval.
        errors: Also find out what kinds of errors the detections make.

    Raises:
        InputError: If there are detections, but none has a known video or none a known label.
    """
    thresholds = parse_iou(iou)
    if protocol not in protocols.PROTOCOLS:
        raise InputError(f'unknown protocol {protocol!r}: choose {listing(protocols.PROTOCOLS)}')
    if not 1e-6 <= snippet < math.inf:
        raise InputError(f'the snippet length must be a positive number of seconds, not {snippet}')
    if not 0 <= bootstrap <= MAX_BOOTSTRAP or seed < 0:
        raise InputError(f'bootstrap takes 0 to {MAX_BOOTSTRAP:,} samples, and a seed from 0 up')
    aligned = align(videos, detections, classes)
    if not aligned.classes:
        raise InputError(f'nothing happens in any of the {len(videos)} videos: mAP is not defined')
    _check_units(videos, aligned)
    found, truth, ambiguous = aligned.found, aligned.truth, _ambiguous(videos)
    scored = found.take(np.flatnonzero(found.label >= 0))

    if protocol == 'activitynet':
        verdicts = protocols.activitynet(scored, truth, thresholds)
    elif require_ambiguous and not len(ambiguous):
        raise InputError(
            f'the {protocol} protocol needs Ambiguous segments, and these videos have none: give '
            '--ambiguous Ambiguous_test.txt, or go without by --no-ambiguous '
            '(require_ambiguous=False)'
        )
    elif protocol == 'thumos14':
        verdicts = protocols.thumos14(scored, truth, thresholds, ambiguous, aligned.names)
    else:
        verdicts = protocols.wtalc(scored, truth, thresholds, ambiguous, snippet)

    interval = None
    if bootstrap:
        samples = bootstrap_map(verdicts, len(videos), bootstrap, seed)
        interval = np.quantile(np.c_[samples, samples.mean(1)], [0.025, 0.975], axis=0).T
    return Evaluation(
        protocol,
        thresholds,
        {aligned.classes[c]: np.array(ap) for c, ap in class_ap(verdicts).items()},
        num_videos=len(videos),
        num_detections=len(found),
        num_ambiguous=0 if protocol == 'activitynet' else len(ambiguous),
        unknown_videos=aligned.unknown_videos,
        unknown_labels=aligned.unknown_labels,
        reversed_segments=int((found.segments[:, 1] < found.segments[:, 0]).sum()),
        interval=interval,
        errors=diagnose(verdicts, thresholds, aligned) if errors else None,
        instances=dict(zip(aligned.classes, np.bincount(truth.label).tolist(), strict=True)),
        num_points=0 if truth.points is None else int(truth.points.sum()),
        snippet=snippet if protocol == 'wtalc' else None,
    )


def with_ambiguous(videos: Sequence[Video], path: str | Path) -> list[Video]:
    """The videos with the Ambiguous segments of this file in place of their own."""
    segments = read_ambiguous(path)
    names = match_names((video.name for video in videos), segments)
    if not names:
        raise InputError(
            f'{path}: none of its videos ({listing(segments, 1)}) is among those evaluated '
            f'({listing((video.name for video in videos), 1)})'
        )
    return [
        replace(v, ambiguous=segments[names[v.name]] if v.name in names else np.zeros((0, 2)))
        for v in videos
    ]


def _unlisted(videos: Sequence[Video], found: Detections) -> list[str]:
    """The videos that the detections do not name, not even with an empty list."""
    named = set(match_names(found, [video.name for video in videos]).values())
    return [video.name for video in videos if video.name not in named]


def evaluate_files(
    ground_truth: str | Path | AnnotationFile,
    detections: str | Path,
    iou: str | Sequence[float] = DEFAULT_IOU,
    protocol: str = 'activitynet',
    *,
    subset: str | None = None,
    ambiguous: str | Path | None = None,
    missing: Collection[str] = (),
    **options: Any,
) -> Evaluation:
    """Score a file of detections, as ``acsnet eval`` does.

    Args:
        ground_truth: Anything that :func:`~acsnet_mm.formats.read_ground_truth` reads.
        subset: By default the one that training holds out, or else the only one with labels.
        ambiguous: THUMOS14's ``Ambiguous_test.txt``, for ground truth that lacks these segments.
        missing: The names of videos to leave out, because there are no features for them.
        options: Passed to :func:`evaluate`.
    """
    iou = parse_iou(iou)
    file = (
        ground_truth if isinstance(ground_truth, AnnotationFile) else AnnotationFile(ground_truth)
    )
    if subset is None:
        train, test = split_subsets(file.labels)
        subset = test or train or next(iter(file.labels.videos.values())).subset
    gt = file.with_times(subset)
    listed = select_subset(gt, subset)
    left_out = match_names((video.name for video in listed), missing)
    videos = [video for video in listed if video.name not in left_out]
    untimed = [video.name for video in videos if video.events is None]
    if len(untimed) < len(videos):
        videos = [video for video in videos if video.events is not None]
    if ambiguous is not None:
        videos = with_ambiguous(videos, ambiguous)
    classes = sorted({label for video in gt.videos.values() for label in video.labels or ()})
    found = read_detections(detections)
    if untimed or left_out:
        names = match_names(found, gt.videos)
        unscored = {*untimed, *left_out}
        found = {name: x for name, x in found.items() if names.get(name) not in unscored}
    unlisted = _unlisted(videos, found) if Path(detections).suffix.lower() == '.json' else []
    if file.is_review:  # it says nothing of the other videos
        found = {name: found[name] for name in match_names(found, gt.videos)} or found
    which = '' if file.is_review else f' (subset {subset!r})'
    with located(f'{detections} against {file.path}{which}'):
        if unlisted and file.is_review and is_own_output(detections):
            raise InputError(
                f'the model was not run on these reviewed videos: {listing(unlisted)}. Run "acsnet '
                'predict" on all of them with --ranked and --out, or take them out of the review'
            )
        result = evaluate(videos, found, iou, protocol, classes=classes, **options)
    return replace(
        result,
        subset=listed[0].subset or None,
        simulated=gt.simulated,
        missing=list(left_out),
        untimed=untimed,
        unlisted=unlisted,
    )
