import numpy as np
import pytest

from acsnet_mm.temporal import iou, pairwise_iou
from acsnet_mm.temporal.suppression import fuse_boundaries, nms, soft_nms


def crowd(seed):
    """Segments with ties, duplicates and zero lengths, in three groups."""
    rng = np.random.default_rng(seed)
    count = rng.integers(0, 40)
    starts = rng.integers(0, 30, count)
    segments = np.stack([starts, starts + rng.integers(0, 12, count)], axis=1).astype(float)
    return segments, rng.integers(1, 12, count) / 12, rng.integers(0, 3, count)


@pytest.mark.parametrize('threshold', [0, 0.5])
def test_nms_equals_the_greedy_loop(threshold):
    for seed in range(60):
        segments, scores, groups = crowd(seed)
        scores, kept = scores - 0.5, []
        for i in np.argsort(-scores, kind='stable'):
            rivals = [k for k in kept if groups[k] == groups[i]]
            if all(iou(segments[k], segments[i]) <= threshold for k in rivals):
                kept.append(i)
        assert nms(segments, scores, groups, threshold).tolist() == kept


def test_soft_nms_equals_the_greedy_loop():
    for seed in range(60):
        segments, scores, groups = crowd(seed)
        expected, left = np.zeros(len(scores)), dict(enumerate(scores))
        while left and left[best := max(left, key=left.get)] > 0.1:
            expected[best] = left.pop(best)
            for i in left:
                if groups[i] == groups[best]:
                    left[i] *= np.exp(-(iou(segments[i], segments[best]) ** 2) / 0.3)
        np.testing.assert_allclose(soft_nms(segments, scores, groups, 0.3, 0.1), expected)


def test_fusion_equals_the_weighted_mean_of_the_neighbours():
    for seed in range(60):
        segments, scores, groups = crowd(seed)
        near = (pairwise_iou(segments, segments) >= 0.5) & (groups[:, None] == groups)
        weights = (near | np.eye(len(scores), dtype=bool)) * scores
        expected = weights @ segments / weights.sum(axis=1, keepdims=True)
        np.testing.assert_allclose(fuse_boundaries(segments, scores, groups, 0.5), expected)
