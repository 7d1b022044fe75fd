import json

import numpy as np
import pytest

from acsnet_mm.errors import InputError
from acsnet_mm.evaluation import label_proposals, read_class_scores
from acsnet_mm.structures import Events

SCORES = dict(dive=0.5, jump=0.25, lift=0.125)


def read(folder, document):
    (folder / 'class_scores.json').write_text(json.dumps(document))
    return read_class_scores(folder)


@pytest.mark.parametrize(
    'document',
    [
        {'v': SCORES},
        {'results': {'v': SCORES}},
        {'version': '1', 'results': {'v': [dict(label=k, score=v) for k, v in SCORES.items()]}},
        {'class': list(SCORES), 'results': {'v': list(SCORES.values())}},
    ],
)
def test_every_shape_reads_alike(document, tmp_path):
    assert read(tmp_path, document) == {'v': SCORES}


@pytest.mark.parametrize(
    ('entry', 'cause'),
    [
        ([0.5, 0.2], 'need as many names'),
        (dict(dive=-3), 'not logits'),
        (dict(dive='high'), 'finite number'),
        (0.5, 'must be a list'),
        ([dict(label='dive', score=1, segment=[0, 1])], 'file of detections'),
    ],
)
def test_a_fault_names_its_video(entry, cause, tmp_path):
    with pytest.raises(InputError, match=f"class_scores.json: video 'v': .*{cause}"):
        read(tmp_path, {'results': {'v': entry}})


def test_each_proposal_gets_the_best_classes():
    proposals = Events(np.array([[0.0, 1], [2, 3]]), ['', ''], np.array([1, 0.1]))
    found = label_proposals({'v_a': proposals}, {'a': dict(reversed(SCORES.items()))})['v_a']
    assert found.labels == ['dive', 'dive', 'jump', 'jump']
    assert found.segments.tolist() == [[0, 1], [2, 3]] * 2
    assert found.scores.tolist() == [0.5, 0.05, 0.25, 0.025]
    with pytest.raises(InputError, match='1 videos have no class scores: b'):
        label_proposals({'a': proposals, 'b': proposals}, {'a': SCORES})
