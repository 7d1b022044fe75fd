import numpy as np
import pytest

from acsnet_mm.evaluation import PROTOCOLS, evaluate
from acsnet_mm.evaluation.diagnosis import KINDS
from acsnet_mm.structures import Events, Video


def events(*rows):
    """Rows of (label, start, end), the best first."""
    found = Events.from_rows(rows)
    return Events(found.segments, found.labels, -np.arange(len(rows), dtype=float))


VIDEOS = [Video('v', events=events(('a', 0, 10), ('a', 20, 30), ('b', 40, 60)))]
PLANTED = {
    'double detection': ('a', 0, 9),
    'wrong label': ('a', 40, 59),
    'localization': ('a', 20, 22),
    'confusion': ('a', 40, 44),
    'background': ('a', 29.5, 38),
}


@pytest.mark.parametrize('kind', KINDS)
def test_a_planted_error_is_of_its_kind_and_costs_what_its_removal_gains(kind):
    found = events(('a', 0, 10), PLANTED[kind], ('a', 20, 30), ('b', 40, 60))
    result = evaluate(VIDEOS, {'v': found}, [0.5], errors=True)
    errors = result.errors
    assert {name: x.counts for name, x in errors.kinds.items()} == {
        name: [name == kind] for name in KINDS
    }
    assert errors.kinds[kind].gain == pytest.approx(1 - result.mAP) and result.mAP < 1
    assert errors.confusions == ([('b', 'a', 1)] if kind in ('wrong label', 'confusion') else [])
    assert errors.worst_videos == [('v', 0, 1)]


def test_misses_are_grouped_by_length():
    errors = evaluate(VIDEOS, {'v': events(('a', 0, 10))}, [0.1, 0.6], errors=True).errors
    assert [(x.longest, x.instances, x.missed) for x in errors.misses] == [(10, 2, 1), (20, 1, 1)]
    assert (errors.iou, errors.worst_videos) == (0.6, [('v', 2, 0)])
    assert evaluate(VIDEOS, {}, errors=True).errors.true_positives == [0] * 5


@pytest.mark.parametrize('protocol', PROTOCOLS)
def test_hits_and_the_kinds_add_up_to_all_detections(protocol):
    rng = np.random.default_rng(0)

    def some(count):
        spans = np.sort(rng.integers(0, 12, (count, 2))).tolist()
        return events(*((rng.choice(['a', 'b']).item(), *span) for span in spans))

    for _ in range(20):
        videos = [Video(name, events=some(8)) for name in 'uv']
        found = {name: some(15) for name in ('u', 'v', 'unknown')}
        result = evaluate(
            videos, found, '0.05,0.5,1', protocol, require_ambiguous=False, errors=True
        )
        errors = result.errors
        counts = np.sum([errors.true_positives, *(x.counts for x in errors.kinds.values())], axis=0)
        assert counts.tolist() == [45] * 3
        assert sum(x.instances - x.missed for x in errors.misses) == errors.true_positives[1]
        assert all(min(kind.gain) >= 0 for kind in errors.kinds.values())
