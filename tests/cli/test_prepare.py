import json
import os
import shutil

import numpy as np
import pytest

from acsnet_mm.cli import main
from acsnet_mm.formats import read_ground_truth, select_subset
from acsnet_mm.structures import TimeGrid


def prepare(*arguments):
    return main(['prepare', *map(str, arguments)])


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob('*') if path.is_file()}


UCF = {
    'train_anomaly.txt': 'Abuse/Abuse001_x264.mp4\n',
    'train_normal.txt': 'Normal_Videos_event/Normal001_x264.mp4\n' * 2,
    'test_anomalyv2.txt': 'Arson/Arson002_x264.mp4|900|[30, 60, 600, 950]\n',
    'test_normalv2.txt': 'Normal_Videos_event/Normal002_x264.mp4 300 -1',
}


def test_ucf_crime(tmp_path, capsys):
    write(tmp_path, UCF)
    assert prepare('ucf-crime', tmp_path) == 0
    gt = read_ground_truth(tmp_path)
    assert gt.grid == TimeGrid(segments=32)
    assert [(v.name, v.subset, v.labels, v.duration, v.fps) for v in gt.videos.values()] == [
        ('Abuse001_x264', 'train', ('Abuse',), None, None),
        ('Normal001_x264', 'train', (), None, None),
        ('Arson002_x264', 'test', ('Arson',), 30, 30),
        ('Normal002_x264', 'test', (), 10, 30),
    ]
    assert gt.videos['Arson002_x264'].events.segments.tolist() == [[1, 2], [20, 30]]
    write(tmp_path, {'train_anomaly.txt': 'Arson/Arson002_x264.mp4\n'})
    assert prepare('ucf-crime', tmp_path) == 1
    assert 'test_anomalyv2.txt: line 1: Arson002_x264 is listed before' in capsys.readouterr().err


def test_real_ucf_crime(real_data, tmp_path):
    assert prepare('ucf-crime', tmp_path, '--annotations', real_data / 'ucf_crime') == 0
    gt = read_ground_truth(tmp_path)
    assert [len(select_subset(gt, name)) for name in ('train', 'test')] == [1610, 151]
    assert len({label for video in gt.videos.values() for label in video.labels}) == 13
    assert all((v.events.segments <= v.duration).all() for v in select_subset(gt, 'test'))


def test_csv_among_csv_features_and_again_after_an_edit(tmp_path, capsys):
    write(tmp_path, {'Labels.CSV': 'video,labels\na.mp4,jump\n', 'a.csv': 'f0,f1\n1,2\n'})
    before = contents(tmp_path)
    assert prepare('csv', tmp_path, '--fps', 25, '--stride', 16) == 0
    assert before.items() <= contents(tmp_path).items()
    first = (tmp_path / 'gt.json').read_bytes()
    write(tmp_path, {'Labels.CSV': 'video,labels\na,jump\n'})
    assert prepare('csv', tmp_path) == 0
    assert (tmp_path / 'gt.json').read_bytes() == first
    write(tmp_path, {'Labels.CSV': 'video,labels\na,run\nb.mp4,run\nb.avi,\n'})
    assert prepare('csv', tmp_path) == 0
    gt = read_ground_truth(tmp_path)
    assert (list(gt.videos), gt.grid) == (['a', 'b.mp4', 'b.avi'], TimeGrid(fps=25, stride=16))
    write(tmp_path, {'more.csv': 'video,labels\nc,run\n'})
    assert prepare('csv', tmp_path) == 1
    assert 'choose one with --annotations' in capsys.readouterr().err


@pytest.mark.parametrize('change', ['edited', 'foreign', 'broken'])
def test_a_users_gt_json_is_never_replaced(tmp_path, capsys, change):
    write(tmp_path, {'labels.csv': 'video,labels\na,jump\n'})
    assert prepare('csv', tmp_path) == 0
    ours = (tmp_path / 'gt.json').read_text()
    theirs = {'edited': ours.replace('jump', 'leap'), 'foreign': '{"database": {}}', 'broken': '{'}
    write(tmp_path, {'gt.json': theirs[change]})
    assert prepare('csv', tmp_path) == 1
    assert 'left as it is' in capsys.readouterr().err
    assert (tmp_path / 'gt.json').read_text() == theirs[change]


@pytest.mark.parametrize('ending', ['.npy', '_rgb.npy'])
def test_thumos14_leaves_out_only_disputed_videos_without_features(tmp_path, ending):
    write(
        tmp_path,
        {
            'labels/val/Diving_val.txt': 'video_validation_0000001  1 2\n',
            'labels/test/Diving_test.txt': ''.join(
                f'video_test_{number:07}  3 4\n' for number in (4, 270, 1496)
            ),
            'labels/test/Ambiguous_test.txt': 'video_test_0000004  5 6\nvideo_test_0001292  5 6\n',
            f'features/test/video_test_0000270{ending}': '',
        },
    )
    assert prepare('thumos14', tmp_path) == 0
    test = select_subset(read_ground_truth(tmp_path), 'test')
    assert [(v.name[-4:], v.ambiguous.tolist()) for v in test] == [('0004', [[5, 6]]), ('0270', [])]


def test_thumos14_json_gains_ambiguous_segments_and_a_ready_root_stays(tmp_path):
    text = json.dumps({'database': {'a': {'subset': 'test', 'labels': ['x'], 'annotations': []}}})
    write(tmp_path, {'gt.json': text, 'Ambiguous_test.txt': 'a  5 6\n'})
    assert prepare('thumos14', tmp_path) == 0
    assert prepare('thumos14', tmp_path, '--stride', 4) == 1
    assert (tmp_path / 'gt.json').read_text() == text
    (tmp_path / 'gt.json').rename(tmp_path / 'theirs.json')
    assert prepare('thumos14', tmp_path, '--stride', 4, '--window', 16) == 0
    gt = read_ground_truth(tmp_path)
    assert (gt.grid, gt.videos['a'].ambiguous.tolist()) == (TimeGrid(None, 4, 16), [[5, 6]])


def test_activitynet_needs_mmactions_table(real_data, tmp_path, capsys):
    shutil.copy(real_data / 'annotations/activitynet13_mmaction.json', tmp_path)
    assert prepare('activitynet', tmp_path) == 1
    assert 'video_info_new.csv' in capsys.readouterr().err
    shutil.copy(real_data / 'annotations/activitynet13_video_info.csv', tmp_path)
    assert prepare('activitynet', tmp_path, '--segments', 100) == 0
    assert 'validation: 4,728 videos, evaluated' in capsys.readouterr().out


def ragged(*items):
    return np.fromiter(items, object)


@pytest.fixture
def wtalc(tmp_path):
    folder = tmp_path / 'Set-Annotations'
    folder.mkdir()
    np.save(folder / 'videoname.npy', [b'a', b'b'])
    np.save(folder / 'subset.npy', [b'validation', b'test'])
    np.save(folder / 'duration.npy', [[3.0], [4.5]])
    np.save(folder / 'labels.npy', ragged([b'x'], [b'x', b'y']))
    np.save(folder / 'segments.npy', ragged([[0, 1]], [[1, 2], [2.5, 3]]))
    return tmp_path


@pytest.mark.parametrize(('extractor', 'seconds'), [('I3D', 0.64), ('UNT', 0.4)])
def test_wtalc(wtalc, capsys, extractor, seconds):
    values = np.arange(24).reshape(6, 4)
    arrays = np.asfortranarray(values, '>f8'), values[:3].astype(np.float32)
    pickled = wtalc / f'Set-{extractor}-JOINTFeatures.npy'
    np.save(pickled, ragged(*arrays))
    assert prepare('wtalc', wtalc) == 0
    gt = read_ground_truth(wtalc)
    assert gt.grid.to_seconds(1) == seconds
    assert (gt.videos['b'].labels, gt.videos['b'].duration) == (('x', 'y'), 4.5)
    assert gt.videos['b'].events.segments.tolist() == [[1, 2], [2.5, 3]]
    for name, array in zip('ab', arrays, strict=True):
        assert np.array_equal(np.load(wtalc / f'features/{name}.npy'), array)
    assert prepare('wtalc', wtalc) == 0
    np.save(pickled, ragged(*arrays[::-1]))
    before = contents(wtalc)
    assert prepare('wtalc', wtalc) == 1
    assert 'holds other features' in capsys.readouterr().err and contents(wtalc) == before


def test_wtalc_runs_no_pickled_code_and_writes_only_inside_the_root(wtalc, capsys):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(wtalc / 'ran'),)

    np.save(wtalc / 'Set-I3D-JOINTFeatures.npy', ragged(MakesFolder(), None))
    assert prepare('wtalc', wtalc) == 1
    assert 'mkdir, but only arrays' in capsys.readouterr().err and not (wtalc / 'ran').exists()
    np.save(wtalc / 'Set-Annotations/videoname.npy', [b'../a', b'b'])
    assert prepare('wtalc', wtalc) == 1
    assert 'cannot be the name of a file' in capsys.readouterr().err
