import json

import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.formats import read_detections, write_detections
from acsnet_mm.structures import Events


def rows(events):
    return list(zip(events.labels, events.scores.tolist(), events.segments.tolist(), strict=True))


def test_round_trip_keeps_every_digit(tmp_path):
    generator = np.random.default_rng(0)
    events = Events(generator.random((3, 2)), ['é "x"', '', 'b'], generator.normal(size=3) * 1e-9)
    write_detections(tmp_path / 'd.json', {'a': events, 'none': Events(), 'b': events}, seed=3)
    read = read_detections(tmp_path / 'd.json')
    assert {k: rows(v) for k, v in read.items()} == {
        'a': rows(events),
        'none': [],
        'b': rows(events),
    }
    document = json.loads((tmp_path / 'd.json').read_bytes())
    assert document['seed'] == 3 and {'version', 'external_data'} <= set(document)


def test_nan_is_not_written_over_an_earlier_file(tmp_path):
    write_detections(tmp_path / 'd.json', {})
    with pytest.raises(InputError, match='not finite'):
        write_detections(tmp_path / 'd.json', {'a': Events(np.ones((1, 2)), ['x'], np.r_[np.nan])})
    assert read_detections(tmp_path / 'd.json') == {}


def test_numbers_as_text_indices_and_proposals(tmp_path):
    items = [{'label': 7, 'score': '0.5', 'segment': ['1', 2]}, {'score': 1, 'segment': [3, 4]}]
    (tmp_path / 'd.json').write_text(json.dumps({'results': {'a': items}}), 'utf-8-sig')
    assert rows(read_detections(tmp_path / 'd.json')['a']) == [('7', 0.5, [1, 2]), ('', 1, [3, 4])]


def test_a_video_that_is_listed_twice_is_refused(tmp_path):
    found = '[{"label": "x", "score": 1, "segment": [1, 2]}]'
    (tmp_path / 'd.json').write_text(f'{{"results": {{"7": {found}, "b": [], "7": []}}}}')
    with pytest.raises(InputError, match=r"d\.json: video '7': it is listed twice"):
        read_detections(tmp_path / 'd.json')


def test_text(tmp_path):
    (tmp_path / 'd.txt').write_bytes(b'a 1 2 7 0.5\r\n\r\nb\t3\t4\t9\t-1e-3\r\na 5 6 9 2')
    read = read_detections(tmp_path / 'd.txt')
    assert rows(read['a']) == [('7', 0.5, [1, 2]), ('9', 2, [5, 6])]
    assert rows(read['b']) == [('9', -0.001, [3, 4])]
    (tmp_path / 'd.txt').write_text('a 1 2 7 0.5\n\na 1 2 7 nan')
    with pytest.raises(InputError, match=r'd\.txt: line 3.*score must be a finite'):
        read_detections(tmp_path / 'd.txt')


@pytest.mark.parametrize(
    'change',
    [{'score': None}, {'score': True}, {'segment': [1, 2, 3]}, {'segment': '12'}, {'label': []}],
)
def test_a_fault_after_good_detections_is_found(tmp_path, change):
    good = {'label': 'x', 'score': 1, 'segment': [1, 2]}
    (tmp_path / 'd.json').write_text(
        json.dumps({'results': {'a': [good], 'b': [good, good | change]}})
    )
    with pytest.raises(InputError, match=r"d\.json: video 'b': .*\$\[1\]"):
        read_detections(tmp_path / 'd.json')
