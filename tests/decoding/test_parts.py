import numpy as np
import pytest

from acsnet_mm.decoding import LevelDecoder
from acsnet_mm.decoding.parts import with_parts
from acsnet_mm.structures import Proposals, SnippetScores
from acsnet_mm.temporal.segments import pairwise_iou


def test_two_actions_with_a_slight_dip_between_are_ranked_behind_their_whole():
    curve = np.repeat([0, 0.5, 0.49, 0.5, 0], [20, 16, 1, 23, 20]).astype(np.float32)
    scores = SnippetScores(['jump'], np.ones(1), curve[:, None], curve)
    decoder = LevelDecoder()
    ranked = decoder(scores)
    overlap = pairwise_iou(np.array([[20, 60], [37, 60], [20, 36]]), ranked.segments[:3])
    assert (overlap.diagonal() > 0.9).all()
    assert len(decoder.clean(ranked, cutoff=0).scores) == 1


@pytest.mark.parametrize('seed', range(5))
def test_parts_tile_their_whole_and_score_below_it(seed):
    rng = np.random.default_rng(seed)
    start, end = rng.uniform(0, 10), rng.uniform(30, 50)
    whole = Proposals(np.array([[start, end]]), np.array([1]), np.array([0.8]))
    found = with_parts(whole, rng.random((2, 50)))
    assert (found.labels == 1).all() and found.scores[0] == 0.8 > 3 * found.scores[1:].max()
    for parts, count in zip(np.split(found.segments, [1, 3, 7]), (1, 2, 4, 8), strict=True):
        edges = parts.ravel()
        assert len(edges) == 2 * count and (edges[0], edges[-1]) == (start, end)
        np.testing.assert_array_equal(edges[1:-1:2], edges[2::2])


def test_a_part_scores_in_proportion_to_its_height():
    whole = Proposals(np.array([[0.0, 40]]), np.array([0]), np.array([0.8]))
    _, low, high = with_parts(whole, np.repeat([[0.3, 0.9]], [22, 18], axis=1)).scores[:3]
    assert 2 * low < high < 3 * low


def test_a_weak_detection_has_no_parts():
    weak = Proposals(np.array([[0.0, 30]]), np.array([0]), np.array([0.1]))
    assert len(with_parts(weak, np.ones((1, 50))).scores) == 1
