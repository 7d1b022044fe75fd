"""Damaged files either read into sound records, or end in an InputError that names them."""

import io
import json
import random
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pympi import Elan

from acsnet_mm import InputError
from acsnet_mm.evaluation import parse_iou
from acsnet_mm.formats import (
    SheetOptions,
    read_ambiguous,
    read_detections,
    read_ground_truth,
    read_reviews,
)
from acsnet_mm.formats.features.csv_features import read_csv_features
from acsnet_mm.formats.prepare.ucf_crime import read_ucf_crime
from acsnet_mm.formats.prepare.wtalc import read_wtalc

ROUNDS = 300
TOKENS = [
    *(bytes([x]) for x in b'",;:.|-[]{}\n\r\t \x00\xff09e'),
    *(b'nan', b'1e999', b'null', b'9' * 400, b'\\ud800', '²'.encode(), '٣'.encode(), b''),
]
VALUES = [
    None,
    True,
    -1,
    0,
    1e308,
    10**400,
    float('nan'),
    '',
    'x',
    '3',
    [],
    [[]],
    [1, 2],
    {},
    {'a': 1},
]
JUMP = {'label': 'jump', 'segment': [1, 2.5], 'score': 0.5}
ENTRY = {
    'subset': 'test',
    'duration': 9,
    'fps': 25,
    'annotations': [JUMP, JUMP],
    'ambiguous': [[1, 2]],
}
DOCUMENTS = {
    'activitynet': {
        'format_version': 1,
        'time_grid': {'fps': 25, 'stride': 16},
        'simulated': True,
        'database': {'a': ENTRY, 'b': {'labels': ['jump'], 'source': 'b.mp4'}},
    },
    'mmaction': {'v_a': ENTRY, 'v_b': {'duration_second': 2, 'annotations': []}},
    'results': {'results': {'a': [JUMP], 'b': [JUMP, JUMP]}},
}


def npy(*items):
    stream = io.BytesIO()
    np.save(stream, np.fromiter(items, object) if isinstance(items[0], list) else np.array(items))
    return stream.getvalue()


def eaf():
    file = Elan.Eaf()
    file.add_linked_file('file:///a.mp4', mimetype='video/mp4')
    file.add_annotation('default', 1500, 2000, 'jump')
    return Elan.to_string(file).encode()


def whole_folder(read):
    return lambda path: read(path.parent)


# The reader, which is given the first file, and the files.
CASES = {
    'gt': (read_ground_truth, {'gt.json': json.dumps(DOCUMENTS['activitynet']).encode()}),
    'mmaction': (
        read_ground_truth,
        {
            'anet.json': json.dumps(DOCUMENTS['mmaction']).encode(),
            'video_info.csv': b'video,subset\nv_a,test\nv_b,training\n',
        },
    ),
    'sheet': (
        read_ground_truth,
        {'s.csv': b'video,label,start,end,subset,duration\na,"x;y",1.5,1:02,val,99\nb,,,,,3\n'},
    ),
    'thumos14': (
        whole_folder(read_ground_truth),
        {'Diving_test.txt': b'a  1.5 2\nb  3 4\n', 'Ambiguous_test.txt': b'a  5 6\n'},
    ),
    'ambiguous': (read_ambiguous, {'amb.txt': b'a  1.5 2\nb  3 4\n'}),
    'results': (read_detections, {'d.json': json.dumps(DOCUMENTS['results']).encode()}),
    'text': (read_detections, {'d.txt': b'a 1 2.5 7 0.5\nb 3 4 9 1\n'}),
    'ucf': (
        whole_folder(read_ucf_crime),
        {
            'train_anomaly.txt': b'Abuse/a.mp4\n',
            'train_normal.txt': b'Normal/b.mp4\n',
            'test_anomalyv2.txt': b'Abuse/c.mp4|900|[30, 60, 90, 950]\n',
            'test_normalv2.txt': b'Normal/d.mp4 300 -1\n',
        },
    ),
    'wtalc': (
        whole_folder(read_wtalc),
        {
            'videoname.npy': npy(b'a', b'b'),
            'subset.npy': npy(b'validation', b'test'),
            'labels.npy': npy([b'x'], [b'x', b'y']),
            'segments.npy': npy([[1.0, 2.0]], [np.array([1.0, 2.0]), [np.float64(3), 4]]),
        },
    ),
}

SAMPLES = Path(__file__).parent / 'cases'
for sample in (
    'boris_aggregated/labels.csv',
    'boris_tabular/labels.tsv',
    'bsn_t_init/labels.csv',
    'charades/labels.csv',
    'dcase_strong/labels.tsv',
    'epic/labels.csv',
    'ucf_crime_original/Anomaly_Train.txt',
    'createml_json/ann.json',
    'mmaction_list/train.txt',
    'multithumos_json/ann.json',
    'ucf_crime_original/Temporal_Anomaly_Annotation.txt',
    'via_project/via.json',
    'xlsx/labels.xlsx',
    'repcount/labels.csv',
    'xd_annotations/annotations.txt',
    'detections_csv/preds.csv',
):
    in_frames = sample.startswith(('repcount', 'xd'))
    reader = partial(read_ground_truth, options=SheetOptions(frame_rate=24 if in_frames else None))
    CASES[sample] = (
        read_detections if 'preds' in sample else reader,
        {Path(sample).name: (SAMPLES / sample).read_bytes()},
    )
    if sample.endswith('.json'):
        DOCUMENTS[sample] = json.loads((SAMPLES / sample).read_bytes())
CASES['elan'] = read_ground_truth, {'a.eaf': eaf()}
CASES['elan detections'] = read_detections, {'a.eaf': eaf()}
CASES['review'] = (
    lambda path: {name: review.correct for name, review in read_reviews([path]).items()},
    {'r.csv': b'video,label,start,end,verdict\na,x,1.5,2,correct\na,y,3,4,wrong\na,,,,complete\n'},
)


def put(path, data):
    path.unlink(missing_ok=True)  # overwriting would wait for the disk
    path.write_bytes(data)


def damage(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(data))
        data = data[:start] + rng.choice(TOKENS) + data[start + rng.choice([0, 1, 1, 4, 999]) :]
    return data


def swap_a_value(value, rng):
    if not isinstance(value, dict | list) or rng.random() < 0.15:
        return rng.choice(VALUES)
    value = value.copy()
    if value:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = swap_a_value(value[key], rng)
    return value


def refused(read, path):
    try:
        result = read(path)
    except InputError as error:
        assert str(path.parent) in str(error) and ': ' in str(error)
        return True
    for item in getattr(result, 'videos', result).values():
        events = getattr(item, 'events', item)
        if events is not None:
            segments = getattr(events, 'segments', events)
            assert segments.shape == (len(events), 2) and np.isfinite(segments).all()
            assert np.isfinite(getattr(events, 'scores', 0)).all()
            assert all(isinstance(label, str) for label in getattr(events, 'labels', ()))
    return False


@pytest.mark.filterwarnings('ignore')  # numpy's, on damaged headers
@pytest.mark.parametrize('case', CASES)
def test_damaged_bytes(tmp_path, case):
    read, files = CASES[case]
    for name, data in files.items():
        put(tmp_path / name, data)
    first, rng, refusals = tmp_path / next(iter(files)), random.Random(case), 0
    assert not refused(read, first)
    for _ in range(ROUNDS):
        name = rng.choice(list(files))
        put(tmp_path / name, damage(files[name], rng))
        refusals += refused(read, first)
        put(tmp_path / name, files[name])
    assert refusals > ROUNDS / 5


@pytest.mark.parametrize('case', DOCUMENTS)
def test_values_of_the_wrong_type(tmp_path, case):
    read = read_detections if case == 'results' else read_ground_truth
    rng, refusals = random.Random(case), 0
    for _ in range(ROUNDS):
        put(tmp_path / 'f.json', json.dumps(swap_a_value(DOCUMENTS[case], rng)).encode())
        refusals += refused(read, tmp_path / 'f.json')
    assert refusals > ROUNDS / 4


def test_damaged_cells_in_a_workbook(tmp_path):
    with zipfile.ZipFile(SAMPLES / 'xlsx/labels.xlsx') as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    path, rng, refusals = tmp_path / 'a.xlsx', random.Random(0), 0
    for _ in range(ROUNDS):
        damaged = rng.choice([name for name in parts if 'sheet1' in name or 'Strings' in name])
        path.unlink(missing_ok=True)
        with zipfile.ZipFile(path, 'w') as archive:
            for name, data in parts.items():
                archive.writestr(name, damage(data, rng) if name == damaged else data)
        refusals += refused(read_ground_truth, path)
    assert refusals > ROUNDS / 5


@pytest.mark.parametrize('text', [b',a,b\n0,1.5,2\n1,3,4e-2\n', b'1,5;2\n3;-4,25\n'])
def test_damaged_feature_tables(tmp_path, text):
    path, rng = tmp_path / 'a.csv', random.Random(0)
    for _ in range(ROUNDS):
        put(path, damage(text, rng))
        try:
            assert read_csv_features(path).ndim == 2
        except InputError as error:
            assert str(path) in str(error)


def test_damaged_thresholds():
    rng = random.Random(0)
    for _ in range(5 * ROUNDS):
        text = damage(b'0.1,0.3:0.1:0.7', rng).decode(errors='replace')
        try:
            assert all(0 < value <= 1 for value in parse_iou(text))
        except InputError as error:
            assert repr(text) in str(error)
