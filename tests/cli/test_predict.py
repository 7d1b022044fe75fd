import json
import re
import shutil
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.cli import main
from acsnet_mm.formats import read_detections, read_ground_truth, select_subset
from acsnet_mm.formats.features import FeatureIndex
from tests.conftest import TINY_OPTIONS
from tests.video_files import noise_frame, save_tiny_model, write_sound, write_video


def acsnet(*arguments):
    return main([str(argument) for argument in arguments])


def assert_same(found, expected):
    assert found.labels == expected.labels
    np.testing.assert_allclose(found.segments, expected.segments, atol=1e-5)
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-5)


@pytest.fixture(scope='module')
def own(tmp_path_factory, train):
    """A folder with videos/, their data root data/, and a model in run/."""
    root = tmp_path_factory.mktemp('own')
    write_video(root / 'videos/a/clip.mp4', 2.2)
    write_video(root / 'videos/b/clip.mp4', 1.5, draw=noise_frame)
    (root / 'labels.csv').write_text('video,labels,start,end\na/clip,<b>,0,1\nb/clip,=SUM(1),0,1\n')
    model = save_tiny_model(root / 'model')
    options = '--labels', root / 'labels.csv', '--rgb', model
    assert acsnet('extract', root / 'videos', '--out', root / 'data', *options) == 0
    assert train(root / 'run', root=root / 'data') == 0
    return root


def test_ranked_detections_are_those_of_the_test_command(trained, tiny_root, tmp_path):
    where = '--data-root', tiny_root, '--work-dir', tmp_path, '--cfg-options', *TINY_OPTIONS
    assert acsnet('test', 'acsnet_i3d_thumos', trained, *where) == 0
    out = tmp_path / 'found.json'
    assert acsnet('predict', trained, tiny_root, '--ranked', '--out', out) == 0
    expected, found = read_detections(tmp_path / 'detections.json'), read_detections(out)
    assert set(found) == set(read_ground_truth(tiny_root).videos)
    assert sum(map(len, expected.values())) > 13
    for name, events in expected.items():
        assert_same(found[name], events)


def test_one_feature_file_loads_nothing_for_videos_or_figures(trained, tiny_root, tmp_path):
    video = select_subset(read_ground_truth(tiny_root), 'test')[0]
    file = FeatureIndex(tiny_root).find(video.name)['flow']
    script = (
        'import sys; from acsnet_mm.cli import main; assert main(sys.argv[1:]) == 0;'
        "assert not {'av', 'acsnet_mm.report.html', 'acsnet_mm.report.figure'} & set(sys.modules)"
    )
    out = tmp_path / 'events.json'
    command = [sys.executable, '-c', script, 'predict', trained, file, '--out', out]
    assert video.name in subprocess.check_output(command, text=True)
    events = read_detections(out)[video.name]
    segments = np.sort(events.segments[np.isin(events.labels, events.labels[:1])], axis=0)
    assert len(segments) and (segments[1:, 0] >= segments[:-1, 1]).all()


def test_a_video_gives_what_its_features_give(own, tmp_path):
    for name in 'videos', 'data/features':
        out = tmp_path / f'{name[0]}.json'
        assert acsnet('predict', own / 'run', own / name, '--ranked', '--out', out) == 0
    videos, features = read_detections(tmp_path / 'v.json'), read_detections(tmp_path / 'd.json')
    assert list(videos) == list(features) == ['a/clip', 'b/clip']
    assert sum(map(len, videos.values()))
    for name in videos:
        assert_same(videos[name], features[name])


def test_every_output_is_written_beside_bad_files(own, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_sound(tmp_path / 'sound.mp4')
    inputs = own / 'videos/a/clip.mp4', 'sound.mp4', 'absent.mp4', own / 'videos/b/clip.mp4'
    outputs = '--out e.json --out e.csv --out e.vtt --report r.html --figure f.svg --clips clips'
    outputs += ' --out e.xlsx --out e.eaf --top-k 1'
    options = '--ranked', '--truth', own / 'labels.csv', *outputs.split()
    assert acsnet('predict', own / 'run', *inputs, *options) == 1
    table, errors = capsys.readouterr()
    assert 'sound.mp4: holds no video' in errors and 'absent.mp4: no such' in errors
    assert 'a/clip (2.2 s)' in table and 'b/clip (1.5 s)' in table
    events = sum(map(len, read_detections('e.json').values()))
    assert events == len(list(tmp_path.glob('clips/*/*.mp4'))) == 2
    assert (tmp_path / 'e.xlsx').exists() and len(list(tmp_path.glob('e.*.eaf'))) == 2
    assert events == len((tmp_path / 'e.csv').read_text().splitlines()) - 1
    assert events == sum(file.read_text().count('-->') for file in tmp_path.glob('e.*.vtt'))
    assert 'videos/a/clip.mp4' in (tmp_path / 'r.html').read_text()
    assert 'Ground truth' in (tmp_path / 'f.svg').read_text()


def test_features_of_another_extractor_are_refused(own, trained, tmp_path, capsys):
    other = save_tiny_model(tmp_path / 'model', seed=1)
    for options, reason in [
        (['--rgb', other], 'rgb.model'),
        (['--rgb', own / 'model', '--stride', 4], 'stride is 4, not 8'),
    ]:
        assert acsnet('extract', own / 'videos/a', '--out', tmp_path / 'data', *options) == 0
        assert acsnet('predict', own / 'run', tmp_path / 'data/features/flow/clip.npy') == 1
        assert reason in capsys.readouterr().err
    assert acsnet('predict', trained, own / 'videos') == 1
    assert capsys.readouterr().err.count('cannot read videos') == 1


@pytest.mark.parametrize('command', ['predict', 'test', 'pseudo-label'])
def test_a_model_of_unknown_features_refuses_extracted_ones(
    command, own, trained, own_root, tmp_path, capsys
):
    gt = json.loads((own_root / 'gt.json').read_text())
    gt['extractor'] = read_ground_truth(own / 'data').extractor
    (own_root / 'gt.json').write_text(json.dumps(gt))
    data, out = ('--data-root', own_root), tmp_path / 'out'
    tiny = '--cfg-options', *TINY_OPTIONS
    arguments = {
        'predict': (trained, own_root / 'features/test'),
        'test': ('acsnet_i3d_thumos', trained, *data, '--work-dir', out, *tiny),
        'pseudo-label': (trained, *data, '--out', out),
    }[command]
    assert acsnet(command, *arguments) == 1
    assert "another extractor than the model's" in capsys.readouterr().err


def test_an_output_never_replaces_an_input(own, tmp_path, capsys):
    data = shutil.copytree(own / 'data', tmp_path / 'data')
    sheet = shutil.copy(own / 'labels.csv', tmp_path)
    for out in data / 'gt.json', sheet:
        assert acsnet('predict', own / 'run', data, '--truth', sheet, '--out', out) == 1
        assert 'choose another name' in capsys.readouterr().err
    assert 'database' in json.loads((data / 'gt.json').read_text())


def test_crops_and_suffixed_names_are_the_same_videos_in_a_summary(trained, own_root, tmp_path):
    def summary(name):
        assert (
            acsnet('predict', trained, own_root, '--subset', 'test', '--summary', tmp_path / name)
            == 0
        )
        return sorted((tmp_path / name).read_text().splitlines())

    expected = summary('plain.csv')
    assert len(expected) == 1 + 13 * 3
    for path in own_root.glob('features/test/*/test_000.npy'):
        for crop, factor in enumerate([4, 1, 0, 0, 0]):
            np.save(path.with_stem(f'test_000__{crop}'), np.load(path).astype('f4') * factor)
        path.unlink()
    for path in own_root.glob('features/test/*/test_001.npy'):
        path.rename(path.with_stem('test_001_i3d'))
    assert summary('renamed.csv') == expected


def test_a_cached_video_needs_no_extractor(own, tmp_path, monkeypatch, capsys):
    command = 'predict', own / 'run', own / 'videos', '--ranked', '--cache', tmp_path / 'cache'
    assert acsnet(*command) == 0
    first = capsys.readouterr().out
    monkeypatch.setattr('acsnet_mm.extraction.build_extractor', None)
    assert acsnet(*command) == 0 and capsys.readouterr().out == first


def test_an_extractor_that_does_not_load_is_reported_once(own, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(
        'acsnet_mm.extraction.build_extractor', Mock(side_effect=InputError('gone'))
    )
    assert acsnet('predict', own / 'run', own / 'videos', '--cache', tmp_path) == 1
    assert capsys.readouterr().err.count('gone') == 1


def test_the_queue_leaves_out_held_out_videos_unless_all_are(trained, tiny_root, tmp_path):
    def subsets_asked_about(*options):
        assert acsnet('predict', trained, tiny_root, '--report', tmp_path / 'r.html', *options) == 0
        data = re.search(r'id="data"[^>]*>(.*?)</script>', (tmp_path / 'r.html').read_text())[1]
        return {videos[x['name']].subset for x in json.loads(data)['videos'] if x['questions']}

    videos = read_ground_truth(tiny_root).videos
    assert subsets_asked_about() == {'train'}
    assert subsets_asked_about('--subset', 'test') == {'test'}


def test_python_api(own):
    from acsnet_mm.apis import inference_localizer, init_localizer

    model = init_localizer(own / 'run')
    both = inference_localizer(model, own / 'videos', ranked=True)
    assert [video.name for video in both] == ['a/clip', 'b/clip']
    one = inference_localizer(model, str(own / 'videos/a/clip.mp4'), ranked=True)
    arrays = tuple(np.load(own / f'data/features/{s}/a/clip.npy') for s in ('rgb', 'flow'))
    assert_same(one.events, both[0].events)
    assert_same(inference_localizer(model, arrays, True, duration=2.2).events, one.events)


def test_a_model_of_one_stream_predicts_each_video_once(train, tiny_root, tmp_path):
    assert train(tmp_path, config='mil', options=['model.streams=flow'], steps=2) == 0
    assert acsnet('predict', tmp_path, tiny_root, '--out', tmp_path / 'found.json') == 0
    assert set(read_detections(tmp_path / 'found.json')) == set(read_ground_truth(tiny_root).videos)


def test_earlier_clips_are_named_and_kept_and_never_read_as_input(own, tmp_path, warnings_of):
    videos, out = shutil.copytree(own / 'videos/a', tmp_path / 'videos'), tmp_path / 'found.json'
    options = videos, '--ranked', '--clips', videos / 'clips', '--out', out, '--top-k'
    for count in 2, 1:
        assert acsnet('predict', own / 'run', *options, count) == 0
        assert set(read_detections(out)) == {'clip'}
        assert any('not of this run' in message for message in warnings_of) == (count == 1)
    assert len(list((videos / 'clips/clip').iterdir())) >= 2


def test_videos_that_have_moved_are_named(own, tmp_path, warnings_of):
    data = shutil.copytree(own / 'data', tmp_path / 'data')
    (data / 'gt.json').write_text((data / 'gt.json').read_text().replace('videos/a', 'gone/a'))
    assert acsnet('predict', own / 'run', data, '--report', tmp_path / 'report.html') == 0
    assert any('gone/a/clip.mp4. If they have moved' in message for message in warnings_of)


def test_real_clips(own, real_data, tmp_path):
    out = tmp_path / 'found.json'
    clip = real_data / 'videos/v_ZNVhz7ctTq0.mp4'
    assert acsnet('predict', own / 'run', clip, '--ranked', '--out', out) == 0
    assert 0 < read_detections(out)[clip.stem].segments.max() <= 14
