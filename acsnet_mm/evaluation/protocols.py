"""The three rules by which the field decides which detections are right."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..temporal import iou
from .instances import Instances
from .matching import overlapping, take_in_order

PROTOCOLS = ('activitynet', 'thumos14', 'wtalc')
#: The seconds to which ``wtalc`` rounds: 16 frames at 25 fps.
WTALC_SNIPPET = 0.64


@dataclass(frozen=True)
class Verdicts:
    """What a protocol makes of K detections at H thresholds.

    Attributes:
        found: The detections, by class and then best first.
        rank: (K,) rising within a class. At equal rank, true positives come before false ones.
        hit: (H, K) true positives.
        excused: (K,) detections that are ignored, not false positives, where they are no hit.
        interpolated: Whether AP takes the best precision at this recall or beyond.
    """

    found: Instances
    rank: np.ndarray
    hit: np.ndarray
    excused: np.ndarray
    interpolated: bool


def _pairs(
    found: Instances, truth: Instances, measure: Callable[..., np.ndarray], least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Detection, ground truth and IoU of each pair whose IoU is at least ``least``."""
    kept = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))]
    for i, j in overlapping(found, truth):
        overlap = measure(found.segments[i], truth.segments[j])
        close = overlap >= least
        kept.append((i[close], j[close], overlap[close]))
    i, j, overlap = map(np.concatenate, zip(*kept, strict=True))
    return i, j, overlap


def _hits(count: int, i: np.ndarray, j: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """(H, count) true positives, from pairs in order of preference and their (H, P) masks."""
    hit = np.zeros((len(eligible), count), bool)
    for row, mask in zip(hit, eligible, strict=True):
        row[take_in_order(i[mask], j[mask])] = True
    return hit


def _touching(found: Instances, ambiguous: Instances) -> np.ndarray:
    """(K,) whether each detection, of whatever class, overlaps an Ambiguous segment."""
    touches = np.zeros(len(found), bool)
    for i, _ in overlapping(replace(found, label=np.zeros_like(found.label)), ambiguous):
        touches[i] = True
    return touches


def activitynet(found: Instances, truth: Instances, thresholds: Sequence[float]) -> Verdicts:
    """Detections in order of score each take the free ground truth of highest IoU >= threshold.

    Ties in score and in IoU go to the later one in its file, as with the toolkit's reversed sorts.
    """
    found = found[np.lexsort((found.scores, -found.label))[::-1]]
    i, j, overlap = _pairs(found, truth, iou, min(thresholds))
    order = np.lexsort((-j, -overlap, i))
    hit = _hits(len(found), i[order], j[order], overlap[order] >= np.c_[thresholds])
    return Verdicts(found, np.arange(len(found)), hit, np.zeros(len(found), bool), True)


def _iou_by_hull(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """IoU of overlapping (P, 2) segments, rounded as in the THUMOS14 kit."""
    low, high = np.minimum(a, b), np.maximum(a, b)
    return (low[:, 1] - high[:, 0]) / (high[:, 1] - low[:, 0])


def thumos14(
    found: Instances, truth: Instances, thresholds: Sequence[float], ambiguous: Instances
) -> Verdicts:
    """Ground truths in file order each take the free detection of highest IoU > threshold.

    Ties in IoU go to the higher score. Unmatched detections on Ambiguous segments are ignored.
    As in the kit, a detection's two times may come in either order.
    """
    found = replace(found, segments=np.sort(found.segments))
    found = found[np.lexsort((-found.scores, found.label))]
    i, j, overlap = _pairs(found, truth, _iou_by_hull, min(thresholds))
    order = np.lexsort((i, -overlap, j))
    hit = _hits(len(found), i[order], j[order], overlap[order] > np.c_[thresholds])
    return Verdicts(found, -found.scores, hit, _touching(found, ambiguous), False)


def wtalc(
    found: Instances,
    truth: Instances,
    thresholds: Sequence[float],
    ambiguous: Instances,
    snippet: float,
) -> Verdicts:
    """As :func:`activitynet`, in whole snippets, without the detections on Ambiguous segments."""
    found, truth, ambiguous = (
        replace(each, segments=np.rint(each.segments * (1 / snippet)))
        for each in (found, truth, ambiguous)
    )
    return activitynet(found[~_touching(found, ambiguous)], truth, thresholds)
