import json

import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.cli import main
from acsnet_mm.datasets import FeatureDataset
from acsnet_mm.datasets.times import Times
from acsnet_mm.structures import Events, TimeGrid, Video

SHEET = """video,labels,start,end,subset
a,jump,2,4,train
a,fall,6.5,6.5,train
a,run,,,train
b,fall,,,train
c,,,,train
t,fall,1,2,test
"""


@pytest.fixture
def root(tmp_path):
    (tmp_path / 'labels.csv').write_text(SHEET)
    for name in 'abctu':
        np.save(tmp_path / f'{name}.npy', np.zeros((8, 3)))
    assert main(['prepare', 'csv', str(tmp_path), '--fps', '1', '--stride', '1']) == 0
    document = json.loads((tmp_path / 'gt.json').read_text())
    document['database']['u'] = {}  # extracted, but never labelled
    (tmp_path / 'gt.json').write_text(json.dumps(document))
    return tmp_path


def known(dataset, name):
    """Each class's snippets as text: + it is there, - it is not, . unknown."""
    matrix = dataset.known([video.name for video in dataset.videos].index(name))
    rows = [''.join('.+-'[int(x)] for x in column) for column in matrix.T]
    return {label: row for label, row in zip(dataset.classes, rows, strict=True) if row.strip('.')}


def reviewed(root, *files, **options):
    paths = [root / f'review{i}.txt.csv' for i in range(len(files))]
    for path, rows in zip(paths, files, strict=True):
        path.write_text(f'video,label,start,end,verdict\n{rows}\n')
    return FeatureDataset(root, reviews=paths, **options)


def test_times_are_used_only_when_asked_for(root, train, tmp_path, capsys):
    weak = FeatureDataset(root)
    assert weak.supervision.name == 'video labels' and weak.known(0) is None
    assert train(tmp_path / 'run', config='mil', root=root, steps=1) == 0
    assert capsys.readouterr().out.count('times are ignored. --use-times') == 1
    assert train(tmp_path / 'run', '--use-times', config='mil', root=root, steps=1) == 1
    assert 'learns from video-level labels alone' in capsys.readouterr().err


def test_one_video_may_mix_segments_clicks_and_labels(root):
    dataset = FeatureDataset(root, use_times=True)
    assert dataset.supervision.name == 'video labels, clicks and timed segments'
    assert known(dataset, 'a') == dict(fall='......+.', jump='--++----')
    assert dataset.labels(0) == [0, 1, 2] and dataset.known(1) is None
    assert dataset.fingerprint != FeatureDataset(root).fingerprint


def test_what_nobody_judged_stays_unknown(root):
    dataset = reviewed(root, 'b.mp4,FALL,1,3,correct\nb,fall,5,7,wrong\nu,swim,0,2,correct')
    assert dataset.supervision.name == 'video labels and reviews' and dataset.known(0) is None
    assert known(dataset, 'b') == dict(fall='-++-.--.')
    assert known(dataset, 'u') == dict(swim='++-.....')
    assert [dataset.labels_known(i) for i in range(4)] == [True, True, True, False]


def test_a_complete_video_has_only_its_correct_events_and_later_files_win(root):
    dataset = reviewed(
        root, 'a,run,1,3,wrong', 'a,run,1,3,correct\na,,,,complete\nb,,,,complete', use_times=True
    )
    assert known(dataset, 'a') == dict(run='-++-----')
    assert [video.labels for video in dataset.videos] == [('run',), (), ()]


def test_verdicts_reach_no_other_video_of_the_same_name(root, warnings_of):
    document = json.loads((root / 'gt.json').read_text())
    document['database']['b']['source'] = '/videos/jan/b.mp4'
    (root / 'gt.json').write_text(json.dumps(document))
    with pytest.raises(InputError, match='lacks these reviewed videos: feb/b'):
        reviewed(root, 'feb/b,fall,1,3,correct')
    document['database']['feb/b'] = dict(source='/videos/feb/b.mp4')
    (root / 'gt.json').write_text(json.dumps(document))
    assert known(reviewed(root, 'jan/b,fall,1,3,correct'), 'b') == dict(fall='-++-....')
    assert not warnings_of
    reviewed(root, 'b,fall,1,3,correct')
    assert 'count for /videos/jan/b.mp4. If they are about feb/b' in warnings_of[0]


def test_held_out_verdicts_are_left_out_and_a_strange_video_is_an_error(root):
    assert reviewed(root, 't,fall,4,6,correct').fingerprint == FeatureDataset(root).fingerprint
    with pytest.raises(InputError, match=r'lacks these reviewed videos: x\..*: acsnet prepare'):
        reviewed(root, 'x,fall,4,6,correct')


def test_a_review_names_the_classes_that_it_adds_and_those_that_it_cannot_use(root, warnings_of):
    dataset = reviewed(root, 'a,Swim,0,2,wrong\na,fal,4,6,wrong\nb,swim,1,3,correct')
    assert known(dataset, 'a') == dict(Swim='--......') and 'fal' not in dataset.classes
    added, ignored = warnings_of
    assert "learned as new classes: 'Swim'" in added and 'are: fall, jump, run' in added
    assert "verdicts on them are ignored: 'fal'." in ignored


def test_a_review_may_remove_a_class_that_it_also_rejects_elsewhere(root):
    dataset = reviewed(root, 'a,,,,complete\nb,run,1,3,wrong\nb,fall,4,6,wrong')
    assert dataset.classes == ['fall'] and known(dataset, 'b') == dict(fall='....--..')


@pytest.mark.parametrize('times', ['77,121', '11,12', '3,90'])
def test_a_verdict_past_the_end_of_its_video_is_refused(root, times):
    reviewed(root, 'b,fall,7,8.5,correct').full_init()
    with pytest.raises(InputError, match=r'review of b has a verdict on .* in seconds'):
        reviewed(root, f'b,fall,1,2,correct\nb,fall,{times},wrong').full_init()


def test_an_annotation_past_the_end_marks_no_snippet():
    times = Times(Events.from_rows([('a', 1, 2), ('a', 30, 40), ('a', 50, 50)]))
    marks = times.by_snippet(Video('v'), 5, TimeGrid(1, 1), dict(a=0))
    assert marks.T.tolist() == [[-1, 1, -1, 0, 0]]


def test_times_past_the_end_are_named_and_refused_if_they_are_many(root, warnings_of):
    document = json.loads((root / 'gt.json').read_text())
    for late in 'ab':
        annotations = [dict(label='fall', segment=[50, 75])]
        document['database'][late] = dict(subset='train', duration=8, annotations=annotations)
        for name in 'cu':
            document['database'][name] = dict(
                duration=8, annotations=[dict(label='run', segment=[1, 2])]
            )
        (root / 'gt.json').write_text(json.dumps(document))
        if late == 'a':
            FeatureDataset(root, use_times=True)
            assert 'an event lies past the end: a.' in warnings_of[0]
    with pytest.raises(InputError, match='in 2 of 4 timed videos an event lies past the end: a, b'):
        FeatureDataset(root, use_times=True)
    assert FeatureDataset(root).known(0) is None
