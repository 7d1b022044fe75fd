"""Merging the detections of several models. Needs numpy only."""

import logging
from collections.abc import Mapping, Sequence

import numpy as np

from ..errors import InputError, listing
from ..formats import label_key, match_names
from ..structures import Detections, Events
from ..temporal.suppression import fuse_boundaries, nms, overlapping_pairs, soft_nms

FUSION_IOU = 0.7
FUSION_SIGMA = 0.3
#: Fused segments with a higher IoU than this are the same one.
SAME_SEGMENT = 0.95


def positive(scores: np.ndarray, knee: float = 1e-4) -> np.ndarray:
    """Scores above 0 and in the same order, to multiply or vote with. Most stay as they are."""
    return np.where(scores > knee, scores, knee / (1 + knee - np.minimum(scores, knee)))


def fuse_events(found: Sequence[Events], iou: float, sigma: float) -> Events:
    """One video's detections by M models, whose scores are positive and weighted; best first.

    A detection gains, from each other model, the best product of score and IoU among its
    detections of that class. It moves to the weighted mean of those with an IoU of ``iou`` or
    more, and soft-NMS with ``sigma`` then demotes the repeats.
    """
    labels = [label for events in found for label in events.labels]
    if not labels:
        return Events()
    segments = np.concatenate([events.segments for events in found])
    scores = np.concatenate([events.scores for events in found])
    model = np.repeat(np.arange(len(found)), [len(events) for events in found])
    groups = np.unique(labels, return_inverse=True)[1]

    votes = np.zeros((len(labels), len(found)))
    first, second, overlap = overlapping_pairs(segments, groups)
    for target, source in (first, second), (second, first):
        np.maximum.at(votes, (target, model[source]), scores[source] * overlap)
    votes[np.arange(len(labels)), model] = scores
    fused = Events(fuse_boundaries(segments, scores, groups, iou), labels, votes.sum(axis=1))
    kept = nms(fused.segments, fused.scores, groups, SAME_SEGMENT)
    fused = fused.select(kept)
    scores = soft_nms(fused.segments, fused.scores, groups[kept], sigma, 0)
    return Events(fused.segments, fused.labels, scores).best_first()


def _check_labels(models: Mapping[str, Detections]) -> None:
    labels = {
        name: {label_key(x) for events in found.values() for x in set(events.labels)}
        for name, found in models.items()
    }
    (first, known), *others = [item for item in labels.items() if item[1]] or [('', set())]
    for name, theirs in others:
        if not known & theirs:
            hint = '. "acsnet rescore" labels proposals' if '' in known | theirs else ''
            raise InputError(
                f'{first} and {name} share no label: {listing(map(repr, sorted(known)), 2)} '
                f'against {listing(map(repr, sorted(theirs)), 2)}{hint}'
            )
        known |= theirs


def fuse_detections(
    models: Mapping[str, Detections],
    weights: Sequence[float] | None = None,
    iou: float = FUSION_IOU,
    sigma: float = FUSION_SIGMA,
) -> Detections:
    """Merge several models' detections, under the first one's spelling of videos and labels.

    Each model's scores are first divided by the mean of its videos' best ones, so that only the
    weights decide how much it counts.

    Args:
        models: The detections under a name for messages, such as their file's.
        weights: One for each model; equal by default. A model of weight 0 is left out.
        iou, sigma: See :func:`fuse_events`.
    """
    shares = np.ones(len(models)) if weights is None else np.array(weights, np.float64)
    if len(shares) != len(models) or not 0 < shares.sum() < np.inf or shares.min() < 0:
        raise InputError(
            f'give {len(models)} weights, one for each model: none negative, not all 0'
        )
    if not (0 < iou <= 1 and 0 < sigma < np.inf):
        raise InputError(f'iou must be above 0 and at most 1, and sigma above 0: {iou}, {sigma}')
    models = {name: found for (name, found), w in zip(models.items(), shares, strict=True) if w}
    _check_labels(models)

    videos: dict[str, list[Events]] = {}
    spelling: dict[str, str] = {}
    for (name, found), share in zip(models.items(), shares[shares > 0] / shares.sum(), strict=True):
        names = match_names(found, videos)
        if videos and found and not names:
            raise InputError(
                f'{name} shares no video with those before it: {listing(found, 2)} against '
                f'{listing(videos, 2)}'
            )
        scale = np.mean([positive(e.scores.max()) for e in found.values() if len(e)] or 1)
        for video, events in found.items():
            if (events.segments[:, 1] < events.segments[:, 0]).any():
                raise InputError(f'{name}: video {video!r}: a detection ends before it starts')
            labels = [spelling.setdefault(label_key(label), label) for label in events.labels]
            scaled = Events(events.segments, labels, positive(events.scores) * share / scale)
            videos.setdefault(names.get(video, video), []).append(scaled)
    if partial := [video for video, found in videos.items() if len(found) < len(models)]:
        logging.getLogger('acsnet_mm').warning(
            f'not every model lists {listing(partial, 3)}; it is taken to have found nothing there'
        )
    return {video: fuse_events(found, iou, sigma) for video, found in videos.items()}
