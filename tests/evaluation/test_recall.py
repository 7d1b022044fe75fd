import numpy as np
import pytest

from acsnet_mm.errors import InputError
from acsnet_mm.evaluation import average_recall
from acsnet_mm.structures import Events, Video


def events(segments, scores=None):
    segments = np.array(segments, float).reshape(-1, 2)
    return Events(
        segments, [''] * len(segments), np.ones(len(segments)) if scores is None else scores
    )


@pytest.mark.parametrize(('seed', 'most', 'step'), [(0, 9, 0.1), (1, 150, 1), (2, 400, 0.1)])
def test_it_equals_mmactions(seed, most, step, monkeypatch):
    import acsnet_mm.compat  # noqa: F401, I001
    from mmaction.evaluation import average_recall_at_avg_proposals

    monkeypatch.setattr(np, 'trapz', np.trapezoid, raising=False)  # NumPy 2.4 removed it
    rng = np.random.default_rng(seed)

    def draw(count):  # on a grid, so that scores tie and IoUs lie on the thresholds
        steps = np.cumsum(rng.integers(1, 20, (count, 2)), axis=1)
        return events(steps * step, rng.integers(0, 30, count) / 30)

    videos = [Video(str(i), events=draw(rng.integers(1, 5))) for i in range(7)]
    found = {video.name: draw(rng.integers(1, most)) for video in videos}
    _, curve, _, auc = average_recall_at_avg_proposals(
        {video.name: video.events.segments for video in videos},
        {name: np.c_[each.segments, each.scores] for name, each in found.items()},
        sum(map(len, found.values())),
        max_avg_proposals=100,
    )
    ours = average_recall(videos, found)
    assert ours.curve == pytest.approx(curve, abs=1e-12)
    assert 100 * ours.auc == pytest.approx(auc) != 0


def test_a_video_without_proposals_is_missed_and_a_quiet_one_does_not_count():
    videos = [Video(name, events=events([0, 4])) for name in 'ab'] + [Video('c', events=Events())]
    found = dict(a=events([0, 4]), c=events([[0, 1]] * 500))
    assert average_recall(videos, found).curve.tolist() == [0.5] * 100
    assert average_recall(videos, {}).auc == 0
    with pytest.raises(InputError, match='not defined'):
        average_recall(videos[2:], found)
