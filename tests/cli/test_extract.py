import importlib.util
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from acsnet_mm.cli import main
from acsnet_mm.datasets import FeatureDataset
from acsnet_mm.extraction import dataset
from acsnet_mm.formats import read_ground_truth
from acsnet_mm.formats.features import FeatureIndex
from acsnet_mm.formats.features.provenance import find_record
from acsnet_mm.formats.locking import lock_folder
from tests.video_files import noise_frame, save_tiny_model, write_sound, write_video


@pytest.fixture(scope='module')
def model(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp('model'))


@pytest.fixture
def extract(model, tmp_path, monkeypatch, capsys):
    """Run in a folder that has videos/ and labels.csv; return the exit code and the output."""
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / 'videos/day 1/été.mp4', 1.28)
    write_video(tmp_path / 'videos/day 2/été.mp4', 0.2)
    (tmp_path / 'labels.csv').write_text('video,labels\nday 1/été.mp4,jump\nday 2/été,\n', 'utf-8')

    def run(*arguments):
        code = main(['extract', *map(str, arguments), '--out', 'data', '--rgb', str(model)])
        return code, ''.join(capsys.readouterr())

    return run


def labels():
    return {name: video.labels for name, video in read_ground_truth('data').videos.items()}


def test_a_data_root_is_written(extract, tmp_path):
    assert extract('videos', '--labels', 'labels.csv')[0] == 0
    gt = read_ground_truth('data')
    assert labels() == {'day 1/été': ('jump',), 'day 2/été': ()}
    assert [video.duration for video in gt.videos.values()] == [1.28, 0.2]
    assert gt.grid.to_dict() == dict(fps=12.5, stride=8)
    files = [[*FeatureIndex(tmp_path / 'data').find(name).values()] for name in gt.videos]
    shapes = [sorted(np.load(file).shape for file in pair) for pair in files]
    assert shapes == [[(2, 16), (2, 1132)], [(1, 16), (1, 1132)]]
    record = find_record(files[0][1])
    assert (record.extractor, record.grid, record.duration) == (gt.extractor, gt.grid, 1.28)
    assert record.source == str(tmp_path / 'videos/day 1/été.mp4')


def test_training_finds_the_features_of_every_name(extract, tmp_path):
    for name in 'a.mp4', 'a.mkv', 'a_flow.mp4', 'rgb/a.mp4', 'flow/a.mp4', 'b.mp4.mp4', 'b.mp4':
        write_video(tmp_path / 'odd' / name, 0.1)
    write_video(tmp_path / 'odd' / 'b-rgb.mp4', 0.1)
    assert extract('odd')[0] == 0
    index = FeatureIndex(tmp_path / 'data')
    assert len({file for name in labels() for file in index.find(name).values()}) == 16


def test_only_what_changed_is_extracted_again(extract, tmp_path):
    extract('videos', '--labels', 'labels.csv')
    assert '0 extracted, 2 up to date' in extract('videos')[1]
    assert labels()['day 1/été'] == ('jump',)
    write_video(tmp_path / 'videos/day 2/été.mp4', 0.4)
    assert '1 extracted, 1 up to date' in extract('videos')[1]
    (tmp_path / 'data/features/flow/day 1/été.npy').unlink()
    assert '1 extracted, 1 up to date' in extract('videos')[1]
    shutil.move('videos', 'moved')
    assert '0 extracted, 2 up to date' in extract('moved')[1]
    assert 'moved' in read_ground_truth('data').videos['day 1/été'].source
    assert '2 extracted, 0 up to date' in extract('moved', '--stride', 4)[1]


def test_an_interrupted_change_of_settings_mixes_no_features(extract, monkeypatch):
    extract('videos', '--labels', 'labels.csv')
    real = dataset.extract_video

    def interrupted(path, extractor):
        if 'day 2' in str(path):
            raise KeyboardInterrupt
        return real(path, extractor)

    with monkeypatch.context() as patch:
        patch.setattr(dataset, 'extract_video', interrupted)
        assert extract('videos', '--stride', 4)[0] == 130
    assert list(labels()) == ['day 1/été']
    assert '1 extracted, 1 up to date' in extract('videos', '--stride', 4)[1]
    assert labels() == {'day 1/été': ('jump',), 'day 2/été': ()}


LABELS = {'day 1/été': ('jump',), 'day 2/été': ()}


def test_labels_are_on_disk_before_the_first_video_is_read(extract, monkeypatch):
    def killed(path, extractor):
        shutil.copytree('data', 'killed')
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(dataset, 'extract_video', killed)
        assert extract('videos', '--labels', 'labels.csv')[0] == 130
    shutil.rmtree('data')
    shutil.move('killed', 'data')
    extract('videos')
    assert labels() == LABELS


@pytest.mark.parametrize('mishap', ['unreadable', 'deleted'])
def test_a_video_that_comes_back_has_its_label(extract, tmp_path, mishap):
    extract('videos', '--labels', 'labels.csv')
    video = tmp_path / 'videos/day 1/été.mp4'
    video.rename('backup')
    if mishap == 'unreadable':
        video.write_bytes(b'half copied')
    extract('videos')
    extract(write_video(tmp_path / 'new.mp4', 0.1))
    assert sorted(labels()) == ['day 2/été', 'new']
    shutil.move('backup', video)
    extract('videos')
    assert labels() == LABELS | {'new': None}


def test_a_stride_that_deleted_videos_cannot_follow_can_be_taken_back(extract, tmp_path):
    extract('videos', '--labels', 'labels.csv')
    shutil.rmtree('videos')
    (tmp_path / 'new.mp4').write_bytes(b'half copied')
    assert extract('new.mp4', '--stride', 4)[0] == 1
    assert labels() == LABELS and read_ground_truth('data').grid.stride == 8
    assert extract(write_video(tmp_path / 'new.mp4', 0.1), '--stride', 4)[0] == 1
    assert labels() == {'new': None}
    assert extract('new.mp4', '--stride', 8)[0] == 0
    assert labels() == LABELS | {'new': None}


def test_features_of_release_0_2_0_are_kept_unless_their_video_is_mirrored(extract, tmp_path):
    write_video(tmp_path / 'videos/selfie.mp4', 0.1, mirror='h')
    extract('videos')
    for file in (tmp_path / 'data/features/records').rglob('*.json'):
        record = json.loads(file.read_text())
        del record['version']
        file.write_text(json.dumps(record))
    assert '1 extracted, 2 up to date' in extract('videos')[1]
    assert '0 extracted, 3 up to date' in extract('videos')[1]


def test_a_users_features_and_a_busy_data_root_are_refused(extract, tmp_path):
    mine = tmp_path / 'data/features/rgb/day 1/été.npy'
    mine.parent.mkdir(parents=True)
    np.save(mine, np.ones((50, 4)))
    code, output = extract('videos')
    assert code == 1 and 'did not write this file' in output and np.load(mine).shape == (50, 4)
    assert list(labels()) == ['day 2/été']
    mine.unlink()
    with lock_folder('data', ''):
        code, output = extract('videos')
    assert code == 1 and 'another run is writing' in output and not mine.exists()


def test_bad_files_are_named_and_the_others_finish(extract, tmp_path):
    write_sound(tmp_path / 'videos/a sound.mp4')
    cut = write_video(tmp_path / 'videos/cut.mkv', 2, draw=noise_frame)
    cut.write_bytes(cut.read_bytes()[:9000])
    (tmp_path / 'videos/gone.mp4').symlink_to('nowhere')
    code, output = extract('videos', '--labels', 'labels.csv')
    assert code == 1
    assert all(f'videos/{name}: ' in output for name in ('a sound.mp4', 'cut.mkv', 'gone.mp4'))
    assert list(labels()) == ['day 1/été', 'day 2/été']


def test_a_second_folder_is_added_and_overwrites_nothing(extract, tmp_path):
    (tmp_path / 'one.csv').write_text('video,labels\nété,jump\n', 'utf-8')
    (tmp_path / 'two.csv').write_text('video,labels\nété,fall\nnew,fall\n', 'utf-8')
    extract('videos/day 1', '--labels', 'one.csv')
    before = (tmp_path / 'data/features/rgb/été.npy').read_bytes()
    write_video(tmp_path / 'videos/day 2/new.mp4', 0.2)
    code, output = extract('videos/day 2', '--labels', 'two.csv')
    assert code == 1 and 'belongs to' in output
    assert labels() == {'new': ('fall',), 'été': ('jump',)}
    assert (tmp_path / 'data/features/rgb/été.npy').read_bytes() == before


@pytest.mark.parametrize('same_size', [False, True])
def test_a_deleted_videos_name_and_label_pass_to_no_other(extract, tmp_path, same_size):
    (tmp_path / 'one.csv').write_text('video,labels\nété,jump\n', 'utf-8')
    extract('videos/day 1', '--labels', 'one.csv')
    before = (tmp_path / 'data/features/rgb/été.npy').read_bytes()
    shutil.move('videos/day 1/été.mp4', 'backup')
    if same_size:
        os.truncate('videos/day 2/été.mp4', os.path.getsize('backup'))
    code, output = extract('videos/day 2')
    assert code == 1 and 'belongs to' in output and labels() == {'été': ('jump',)}
    assert (tmp_path / 'data/features/rgb/été.npy').read_bytes() == before

    os.renames('videos/day 2/été.mp4', 'videos/day 2/later/été.mp4')  # as the message says
    shutil.copyfile('backup', 'videos/day 2/été.mp4')  # the first video, with a new date
    assert extract('videos/day 2')[0] == 0
    assert labels() == {'été': ('jump',), 'later/été': None}


@pytest.mark.parametrize('again', ['all/test/hop', 'all/test/hop/a.mp4', 'all/test'])
@pytest.mark.parametrize('flags', [[], ['--labels-from-folders']])
def test_a_video_keeps_its_name_label_and_subset_by_any_folder(extract, tmp_path, again, flags):
    for name in 'test/hop/a.mp4', 'train/hop/a.mp4':
        write_video(tmp_path / 'all' / name, 0.1)
    extract('all', '--labels-from-folders')
    before = json.loads((tmp_path / 'data/gt.json').read_text())
    assert '0 extracted, 1 up to date' in extract(again, *flags)[1]
    assert json.loads((tmp_path / 'data/gt.json').read_text()) == before


@pytest.mark.parametrize(
    ('old', 'new', 'given', 'name'),
    [
        ('videos', 'archive/jan', 'archive', 'jan/day 1/été'),
        ('videos/day 1/été.mp4', 'videos/renamed.mp4', 'videos', 'renamed'),
    ],
)
def test_a_moved_video_takes_along_its_label_subset_and_features(extract, old, new, given, name):
    Path('labels.csv').write_text('video,labels,subset\nday 1/été,jump,test\nday 2/été,,train\n')
    extract('videos', '--labels', 'labels.csv')
    os.renames(old, new)
    assert '0 extracted, 2 up to date' in extract(given)[1]
    videos = read_ground_truth('data').videos
    assert (videos[name].labels, videos[name].subset) == (('jump',), 'test')
    assert len(videos) == len(list(Path('data/features/rgb').rglob('*.npy'))) == 2
    assert os.path.exists(videos[name].source) and not Path('data/gt.previous.json').exists()


def test_a_held_out_video_is_not_trained_on_without_a_word(extract, warnings_of):
    Path('train.csv').write_text('video,labels\nday 1/été,jump\n')
    Path('test.csv').write_text('video,labels\nday 2/été,jump\n')
    extract('videos', '--labels', 'train.csv', '--labels', 'test.csv')
    extract('videos/day 2', '--labels', 'test.csv')
    assert read_ground_truth('data').videos['day 2/été'].subset == 'test' and not warnings_of
    extract('videos', '--labels', 'labels.csv')
    assert warnings_of == ['these videos were held out, and are no longer: day 2/été']


def test_a_new_folders_row_does_not_label_an_earlier_video(extract, tmp_path):
    Path('one.csv').write_text('video,labels\nété,jump\n')
    Path('two.csv').write_text('video,labels\nété,fall\n')
    extract('videos/day 1', '--labels', 'one.csv')
    os.renames('videos/day 2', 'new/day 2')
    code, output = extract('new', '--labels', 'two.csv')
    assert code == 1 and 'of an earlier run: write more of its path' in output
    assert labels() == {'été': ('jump',)}


def test_another_video_at_an_old_path_is_named(extract, tmp_path, warnings_of):
    extract('videos', '--labels', 'labels.csv')
    os.utime('videos/day 2/été.mp4', (0, 0))
    write_video(tmp_path / 'videos/day 1/été.mp4', 0.4)
    extract('videos')
    assert len(warnings_of) == 1 and 'keep their labels: day 1/été. If' in warnings_of[0]


def test_a_video_has_its_own_features_beside_its_namesake_in_a_subsets_folder(extract, tmp_path):
    for name in 'train/hop/a.mp4', 'hop/a.mp4':
        write_video(tmp_path / 'all' / name, 0.1)
    extract('all')
    for name in labels():
        found = FeatureIndex(tmp_path / 'data', labels()).find(name, 'train')
        assert found['rgb'] == tmp_path / f'data/features/rgb/{name}.npy'


def test_a_split_by_moving_or_copying_is_pointed_out(extract, tmp_path, warnings_of):
    for seconds, name in enumerate('ab', 1):
        write_video(tmp_path / f'all/train/hop/{name}.mp4', seconds / 10)
    extract('all', '--labels-from-folders')
    os.renames('all/train/hop/a.mp4', 'all/test/hop/a.mp4')
    extract('all')
    assert 'keep both: test/hop/a. To take them' in warnings_of.pop()
    shutil.copy('all/train/hop/b.mp4', 'all/test/hop')
    extract('all', '--labels-from-folders')
    assert len(warnings_of) == 1 and 'too high: test/hop/b (as train/hop/b). ' in warnings_of[0]


@pytest.mark.parametrize(('more', 'expected'), [('', None), ('feb/a,fall\n', ('fall',))])
def test_a_deleted_videos_row_stays_its_own(extract, tmp_path, more, expected):
    for seconds, name in enumerate(['a', 'b', 'feb/a'], 1):
        write_video(tmp_path / f'all/{name}.mp4', seconds / 10)
    Path('labels.csv').write_text(f'video,labels\na,jump\nb,\n{more}')
    extract('all', '--labels', 'labels.csv')
    os.remove('all/a.mp4')
    assert extract('all', '--labels', 'labels.csv')[0] == 0
    assert labels() == {'b': (), 'feb/a': expected}


def test_a_converted_video_keeps_its_label_and_a_label_from_afar_is_named(extract, warnings_of):
    extract('videos', '--labels', 'labels.csv')
    os.remove('videos/day 1/été.mp4')
    write_video(Path('videos/day 1/été.mkv').absolute(), 1.28)
    assert extract('videos')[0] == 0 and labels() == LABELS
    Path('labels.csv').write_text('video,labels\nday 1/été,fall\nday 2/été,\n')
    extract('videos/day 2', '--labels', 'labels.csv')
    assert warnings_of[-1] == 'these videos of earlier runs get other labels: day 1/été'


def test_several_sheets_are_read_as_one(extract, tmp_path):
    (tmp_path / 'one.csv').write_text('video,labels\nday 1/été,jump\n', 'utf-8')
    (tmp_path / 'two.csv').write_text('file;label\nday 2/été;fall\n', 'utf-8')
    assert extract('videos', '--labels', 'one.csv', '--labels', 'two.csv')[0] == 0
    assert labels() == {'day 1/été': ('jump',), 'day 2/été': ('fall',)}


def test_a_sheet_in_which_nothing_happens_labels_its_videos(extract, tmp_path):
    extract('videos', '--labels', 'labels.csv')
    write_video(tmp_path / 'more/quiet.mp4', 0.2)
    (tmp_path / 'quiet.csv').write_text('video,labels\nquiet.mp4,\n')
    extract('more', '--labels', 'quiet.csv')
    assert labels() == {'day 1/été': ('jump',), 'day 2/été': (), 'quiet': ()}


def test_new_settings_reach_every_folder_and_are_kept(extract, tmp_path, capsys):
    extract('videos', '--labels', 'labels.csv')
    write_video(tmp_path / 'more/new.mp4', 0.2)
    assert '3 extracted' in extract('more', '--stride', 4)[1]
    assert labels() == {'day 1/été': ('jump',), 'day 2/été': (), 'new': None}
    assert main(['extract', 'videos', 'more', '--out', 'data']) == 0
    assert '0 extracted, 3 up to date' in capsys.readouterr().out


def test_labels_from_folders_and_from_other_columns(extract, tmp_path, warnings_of):
    write_video(tmp_path / 'videos/day 1/cage.h264', 0.2)
    for name in 'camera.dav', 'notes.txt', 'poster.jpg':
        (tmp_path / 'videos' / name).touch()
    assert '--labels-from-folders if' in extract('videos')[1]
    assert 'extension: videos/camera.dav. If' in warnings_of[0]
    code, output = extract('videos', '--labels-from-folders', '--nothing', 'day 2')
    assert code == 0 and '0 extracted, 3 up to date' in output and 'No video' not in output
    assert labels() == {'day 1/cage': ('day 1',), 'day 1/été': ('day 1',), 'day 2/été': ()}
    (tmp_path / 'odd.csv').write_text('what,where\ngroom,cage.h264\n')
    _, output = extract('videos', '--labels', 'odd.csv', '--columns', 'video=where,label=what')
    assert labels()['day 1/cage'] == ('groom',) and 'Without a label: day 1/été' in output


def test_refusals(extract, tmp_path, monkeypatch):
    (tmp_path / 'other.csv').write_text('video,labels\nunknown.mp4,jump\n')
    (tmp_path / 'empty').mkdir()
    for arguments, cause in [
        (['videos', '--labels', 'other.csv'], 'none of its videos'),
        (['videos', '--nothing', 'normal'], 'need --labels'),
        (['empty'], 'found no video'),
        (['videos', '--fps', 'nan'], 'fps must be'),
        (['videos', '--stride', 1], 'stride must be'),
        (['videos', '--device', 'abacus'], 'cannot use the device'),
        (['videos', '--flow', 'config.py'], 'followed by its checkpoint'),
    ]:
        code, output = extract(*arguments)
        assert code == 1 and cause in output
    foreign = json.dumps({'database': {'a': {'labels': ['x']}}})
    (tmp_path / 'data/gt.json').write_text(foreign)
    assert 'not written by "acsnet extract"' in extract('videos')[1]
    assert (tmp_path / 'data/gt.json').read_text() == foreign
    monkeypatch.setattr(importlib.util, 'find_spec', lambda name: None)
    assert 'pip install' in extract('videos')[1]


def test_verdicts_on_a_copy_of_a_held_out_video_are_not_trained_on(extract, tmp_path):
    Path('labels.csv').write_text(
        'video,labels,subset\nday 1/été,a,test\nday 2/été,a,train', 'utf-8'
    )
    assert extract('videos', '--labels', 'labels.csv')[0] == 0
    write_video(tmp_path / 'new/other.mp4', 0.5)
    shutil.copy('videos/day 1/été.mp4', 'new/copy.mp4')
    assert extract('new')[0] == 0
    Path('review.csv').write_text(
        'video,label,start,end,verdict\ncopy,a,0,0.4,correct\nother,a,0,0.4,correct'
    )
    supervision = FeatureDataset('data', reviews=['review.csv']).supervision
    assert [video.name for video in supervision.videos] == ['day 2/été', 'other']
    assert 'copy (a copy of day 1/été)' in supervision.notes[0]
