import numpy as np
import pytest

from acsnet_mm.decoding.usual_lengths import favour_usual_lengths, towards_usual_lengths
from acsnet_mm.structures import Proposals

#: Class 0 lasts 10 snippets, give or take a factor of e to the 0.5. Of class 1 nothing is known.
PRIOR = np.array([[np.log(10), 2], [0, 0]])


def pieces(segments, label=0):
    count = len(segments)
    return Proposals(np.array(segments, float), np.full(count, label), np.ones(count))


def test_a_score_falls_with_the_distance_from_the_usual_length_either_way():
    found = pieces([[20, 30], [20, 20 + 10 * np.e], [20, 20 + 10 / np.e]])
    assert favour_usual_lengths(found, PRIOR, 100).scores == pytest.approx([1, 0.707, 0.707], 1e-3)


def test_a_piece_at_the_edge_of_the_video_is_never_too_short_but_can_be_too_long():
    found = pieces([[0, 2], [98, 100], [0, 50]])
    scores = favour_usual_lengths(found, PRIOR, 100).scores
    assert scores[:2].tolist() == [1, 1] and scores[2] < 0.6
    moved = towards_usual_lengths(found, PRIOR, 100, uncertainty=5).segments
    assert moved[:2].tolist() == [[0, 2], [98, 100]] and moved[2, 1] < 50


def test_a_length_that_is_as_sure_as_the_usual_one_meets_it_half_way():
    moved = towards_usual_lengths(pieces([[40, 45]]), PRIOR, 100, uncertainty=2.5).segments
    assert np.diff(moved).item() == pytest.approx(50**0.5) and moved.mean() == pytest.approx(42.5)


@pytest.mark.parametrize('seed', range(5))
def test_lengths_never_pass_the_usual_one_and_stay_inside_the_video(seed):
    rng = np.random.default_rng(seed)
    found = pieces(np.sort(rng.uniform(0, 60, (200, 2))))
    moved = towards_usual_lengths(found, PRIOR, 60, rng.uniform(0.1, 20)).segments
    before, after = np.diff(found.segments), np.diff(moved)
    assert (after >= np.minimum(before, 10) - 1e-9).all()
    assert (after <= np.maximum(before, 10) + 1e-9).all()
    assert moved.min() >= 0 and moved.max() <= 60 and not np.allclose(before, after)


def test_nothing_changes_for_a_class_of_unknown_length():
    found = pieces([[5, 6], [10, 90]], label=1)
    assert favour_usual_lengths(found, PRIOR, 100).scores.tolist() == [1, 1]
    assert towards_usual_lengths(found, PRIOR, 100, 5).segments.tolist() == [[5, 6], [10, 90]]
