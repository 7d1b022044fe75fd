"""The three rules by which the field decides which detections are right."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..temporal import iou
from .instances import Instances
from .matching import neighbours, take_in_order

PROTOCOLS = ('activitynet', 'thumos14', 'wtalc')
#: The seconds to which ``wtalc`` rounds: 16 frames at 25 fps.
WTALC_SNIPPET = 0.64
#: Stands for the IoU of a detection with a point that it contains: it passes every threshold.
CONTAINED = 2.0


@dataclass(frozen=True)
class Verdicts:
    """What a protocol makes of K detections at H thresholds.

    Attributes:
        found: The detections, by class and then best first.
        truth: The G instances, with their times as the protocol took them.
        hit: (H, K) true positives.
        matched: (H, G) the instances that these found.
        excused: (H, K) detections that are ignored, not false positives, where they are no hit.
        strict: Whether IoU must exceed a threshold, not just reach it.
        interpolated: Whether AP takes the best precision at this recall or beyond.
    """

    found: Instances
    truth: Instances
    hit: np.ndarray
    matched: np.ndarray
    excused: np.ndarray
    strict: bool = False
    interpolated: bool = True


def _by_class(found: Instances, order: np.ndarray) -> Instances:
    """The detections by class, and in this order within each."""
    # numpy sorts the narrowest integers in linear time.
    labels = found.label.astype(np.min_scalar_type(-2 - found.label.max(initial=0)))
    return found.take(order[np.argsort(labels[order], kind='stable')])


def overlapping_pairs(
    found: Instances, truth: Instances, least: float, measure: Callable[..., np.ndarray] = iou
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Detection, ground truth and IoU of each pair whose IoU is at least ``least``."""
    kept = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    for i, j in neighbours(found, truth):
        overlap = measure(found.segments.take(i, axis=0), truth.segments.take(j, axis=0))
        if truth.points is not None:
            time = truth.segments[j, 0]
            inside = (found.segments[i, 0] <= time) & (time <= found.segments[i, 1])
            overlap[truth.points[j] & inside] = CONTAINED
        close = overlap >= least
        kept.append((i[close], j[close], overlap[close]))
    i, j, overlap = map(np.concatenate, zip(*kept, strict=True))
    return i, j, overlap


def _preference(overlap: np.ndarray) -> np.ndarray:
    """A key by which the highest IoU comes first, and points after all segments."""
    return np.where(overlap == CONTAINED, 0, -overlap)


def _match(
    found: Instances, truth: Instances, i: np.ndarray, j: np.ndarray, eligible: np.ndarray
) -> Verdicts:
    """The verdicts from (P,) pairs in order of preference, and their (H, P) masks."""
    hit = np.zeros((len(eligible), len(found)), bool)
    matched = np.zeros((len(eligible), len(truth)), bool)
    for level, mask in enumerate(eligible):
        taken = np.flatnonzero(mask)[take_in_order(i[mask], j[mask])]
        hit[level, i[taken]] = matched[level, j[taken]] = True
    return Verdicts(found, truth, hit, matched, np.zeros_like(hit))


def _touching(found: Instances, ambiguous: Instances) -> np.ndarray:
    """(K,) whether each detection, of whatever class, overlaps an Ambiguous segment."""
    touches = np.zeros(len(found), bool)
    touches[overlapping_pairs(found.classless(), ambiguous, math.ulp(0))[0]] = True
    return touches


def activitynet(found: Instances, truth: Instances, thresholds: Sequence[float]) -> Verdicts:
    """Detections in order of score each take the free ground truth of highest IoU >= threshold.

    Ties in score and in IoU go to the later one in its file, as with the toolkit's reversed sorts.
    """
    found = _by_class(found, np.argsort(found.scores, kind='stable')[::-1])
    i, j, overlap = overlapping_pairs(found, truth, min(thresholds))
    order = np.lexsort((-j, _preference(overlap), i))
    return _match(found, truth, i[order], j[order], overlap[order] >= np.c_[thresholds])


def _iou_by_hull(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """IoU of (P, 2) segments, rounded as in the THUMOS14 kit."""
    low, high = np.minimum(a, b), np.maximum(a, b)
    hull = high[:, 1] - low[:, 0]
    return (low[:, 1] - high[:, 0]).clip(0) / np.where(hull > 0, hull, 1)


def thumos14(
    found: Instances,
    truth: Instances,
    thresholds: Sequence[float],
    ambiguous: Instances,
    names: Sequence[str],
) -> Verdicts:
    """Ground truths in file order each take the free detection of highest IoU > threshold.

    This is the kit's version 20150930. Ties in IoU go to the higher score, and ties in score to
    the video whose name comes first. Unmatched detections on Ambiguous segments are ignored. A
    detection's two times may come in either order.
    """
    found = replace(found, segments=np.sort(found.segments))
    alphabetical = np.argsort(np.argsort(names))
    found = _by_class(found, np.lexsort((alphabetical[found.video], -found.scores)))
    i, j, overlap = overlapping_pairs(found, truth, min(thresholds), _iou_by_hull)
    order = np.lexsort((i, -overlap, j, overlap == CONTAINED))
    verdicts = _match(found, truth, i[order], j[order], overlap[order] > np.c_[thresholds])
    excused = np.broadcast_to(_touching(found, ambiguous), verdicts.hit.shape)
    return replace(verdicts, excused=excused, strict=True, interpolated=False)


def _in_snippets(instances: Instances, snippet: float) -> Instances:
    exact = instances.segments * (1 / snippet)
    # A time that was a whole snippet before it was saved in seconds becomes one again.
    whole = np.rint(exact)
    return replace(instances, segments=np.where(np.abs(exact - whole) < 1e-4, whole, exact))


def _rounded(instances: Instances) -> Instances:
    """The segments in whole numbers. Points stay where they are."""
    stays = False if instances.points is None else instances.points[:, None]
    segments = np.where(stays, instances.segments, np.rint(instances.segments))
    return replace(instances, segments=segments)


def wtalc(
    found: Instances,
    truth: Instances,
    thresholds: Sequence[float],
    ambiguous: Instances,
    snippet: float,
) -> Verdicts:
    """As :func:`activitynet`, with the ground truth rounded to whole snippets.

    Detections are not rounded. One is dropped if, with both ends truncated to whole snippets, it
    shares a snippet with a rounded Ambiguous segment.
    """
    found = _in_snippets(found, snippet)
    truth = _rounded(_in_snippets(truth, snippet))
    ambiguous = _rounded(_in_snippets(ambiguous, snippet))
    dropped = _touching(replace(found, segments=np.trunc(found.segments)), ambiguous)
    return activitynet(found.take(np.flatnonzero(~dropped)), truth, thresholds)
