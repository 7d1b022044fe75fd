import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.formats.features import FeatureIndex, VideoFeatures, stream_paths

RGB, FLOW = np.random.default_rng(0).random((2, 7, 4), np.float32)
BOTH = np.hstack([RGB, FLOW])


def write(root, files):
    for name, array in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith('.csv'):
            np.savetxt(root / name, array, delimiter=',', header='f0,f1', comments='')
        else:
            np.save(root / name, array)


def read(root, name='clip', subset='train'):
    return VideoFeatures.open(FeatureIndex(root).find(name, subset)).read(check=True)


def joined(streams):
    return np.hstack(list(streams.values()))


@pytest.mark.parametrize(
    'files',
    [
        {'features/train/rgb/clip.npy': RGB, 'features/train/flow/clip.npy': FLOW},
        {'all_rgbs/Abuse/clip.mp4.npy': RGB, 'all_flows/Abuse/clip.mp4.npy': FLOW},
        {'RGB/clip.npy': RGB.astype('>f8'), 'Flow/clip.npy': np.asfortranarray(FLOW)},
        {'i3d/clip_rgb.npy': RGB, 'i3d/clip_flow.npy': FLOW},
        {'rgb/clip.npy': np.vstack([RGB, RGB[:2]]), 'flow/clip.npy': FLOW},
        {'train/clip.npy': BOTH, 'test/clip.npy': 0 * BOTH},
        {'workflow/rgb_flow/v_clip.npy': BOTH},
        {'csv_mean_100/clip.csv': BOTH},
        {'UCF-Train/clip_i3d.npy': np.stack([0 * BOTH] * 8 + [2 * BOTH, 8 * BOTH], axis=1)},
        {'RGBTest/clip.npy': RGB[:, None, None], 'FlowTest/clip.npy': FLOW[None]},
    ],
    ids=lambda files: next(iter(files)),
)
def test_every_layout_gives_the_same_streams(tmp_path, files):
    write(tmp_path, files)
    np.testing.assert_allclose(joined(read(tmp_path)), BOTH, 1e-6)
    first = tmp_path / next(iter(files))
    np.testing.assert_allclose(joined(VideoFeatures.open(stream_paths(first)).read()), BOTH, 1e-6)


@pytest.mark.parametrize(
    'text',
    [
        'f0,f1\n0.5,1\n2,3\n',
        '0.5,1\n2,3\n',
        '\ufeff"0.5","1"\r\n"2","3"\r\n',
        '# made by savetxt\n0.5,1\n2,3\n',
        '0,1\n0.5,1\n2,3\n',
        ',0,1\n0,0.5,1\n1,2,3\n',
        'Unnamed: 0,f0,f1\n0,0.5,1\n1,2,3\n',
        'f0;f1\n0,5;1\n2;3\n;\n',
        '\tf0\tf1\n0\t0.5\t1\n1\t2\t3\n',
    ],
)
def test_a_csv_file_gives_its_snippets_with_or_without_a_header(tmp_path, text):
    (tmp_path / 'clip.csv').write_bytes(text.encode())
    assert joined(read(tmp_path)).tolist() == [[0.5, 1], [2, 3]]


@pytest.mark.parametrize(
    ('files', 'links'),
    [
        ({'a/clip.npy': RGB, 'b/clip.npy': FLOW}, {'rgb': 'a', 'flow': 'b'}),
        ({'i3d/rgb/clip.npy': RGB, 'i3d/flow/clip.npy': FLOW}, {'features': 'i3d'}),
        ({'i3d/clip.npy': BOTH}, {'features': 'i3d', 'i3d/loop': '.'}),
    ],
)
def test_linked_folders(tmp_path, files, links):
    write(tmp_path, files)
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    np.testing.assert_array_equal(joined(read(tmp_path)), BOTH)


def test_similar_names_stay_apart(tmp_path):
    names = ['clip', 'a/clip', 'b/a/clip', 'a.ts/clip', 'clip_flow', 'clip_rgb']
    for i, name in enumerate(names):
        write(tmp_path, {f'rgb/{name}.npy': RGB + i, f'flow/{name}.npy': FLOW + i})
    for i, name in enumerate(names):
        np.testing.assert_array_equal(joined(read(tmp_path, name)), BOTH + i)


def test_a_name_with_a_folder_never_takes_another_folders_file(tmp_path):
    write(tmp_path, {'rgb/a/clip.npy': RGB, 'flow/a/clip.npy': FLOW})
    with pytest.raises(InputError, match='b/clip: missing'):
        read(tmp_path, 'b/clip')


@pytest.mark.parametrize(
    ('files', 'cause'),
    [
        ({'other.npy': BOTH}, 'missing'),
        ({'i3d/rgb/clip.npy': RGB, 'unt/rgb/clip.npy': RGB}, 'feature_dir'),
        ({'clip.npy': BOTH, 'audio/clip.npy': RGB}, 'several files'),
        ({'rgb/clip.npy': RGB, 'flow/clip.npy': FLOW[:4]}, '7 rgb but 4 flow snippets'),
        ({'clip.npy': np.stack([BOTH] * 10)}, r'shape \(10, 7, 8\)'),
        ({'clip.npy': BOTH[:0]}, 'empty'),
        ({'clip.csv': BOTH[:0]}, 'empty'),
        ({'clip.npy': BOTH * np.inf}, 'NaN or infinite'),
        ({'clip.npy': np.array([{}, []], object)}, 'pickled objects.*numpy.save'),
        ({'clip.npy': np.zeros((10_000_001, 1), 'u1')}, 'past the limit'),
    ],
)
def test_unusable_features_are_refused_with_the_cause(tmp_path, files, cause):
    write(tmp_path, files)
    with pytest.raises(InputError, match=cause):
        read(tmp_path)


@pytest.mark.parametrize(
    'text', ['f0,f1\n0.5,1\n#DIV/0!,2\n0.7,3\n', '#N/A,1\n0.7,3\n', '5,1\n,\n2,3\n', '5\n\n7\n']
)
def test_no_row_of_a_csv_file_is_dropped(tmp_path, text):
    (tmp_path / 'clip.csv').write_text(text)
    with pytest.raises(InputError, match=r'clip\.csv: .*numbers'):
        read(tmp_path)


def test_files_of_crops_are_averaged_unless_they_are_videos(tmp_path):
    write(tmp_path, {f'{s}/clip__{i}.npy': RGB + i for s in ('rgb', 'flow') for i in range(5)})
    np.testing.assert_allclose(read(tmp_path)['flow'], RGB + 2, 1e-6)
    np.testing.assert_array_equal(read(tmp_path, 'clip__0')['flow'], RGB)
    assert 'clip' not in FeatureIndex(tmp_path, [f'clip__{i}' for i in range(5)])


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    write(tmp_path, {'clip.npy': BOTH})
    whole = (tmp_path / 'clip.npy').read_bytes()
    for size in range(0, len(whole), 7):
        (tmp_path / 'clip.npy').write_bytes(whole[:size])
        with pytest.raises(InputError, match=r'clip\.npy'):
            read(tmp_path)


def test_writing_to_an_array_leaves_its_file_alone(tmp_path):
    write(tmp_path, {'clip.npy': BOTH})
    read(tmp_path)['features'][:] = 0
    np.testing.assert_array_equal(np.load(tmp_path / 'clip.npy'), BOTH)


@pytest.mark.parametrize(
    ('pattern', 'streams'),
    [
        ('features/{}/clip.npy', ['rgb', 'flow', 'audio']),
        ('features/train/{}/clip.npy', ['audio', 'depth', 'pose']),
        ('{}/Abuse/clip.npy', ['rgb', 'sound']),
        ('features/clip_{}.npy', ['rgb', 'flow', 'vggish']),
        ('features/{}/clip.npy', ['rgb']),
    ],
)
def test_any_streams_are_named_by_their_folders_or_files(tmp_path, pattern, streams):
    arrays = {name: BOTH[:, : 2 * i + 1] for i, name in enumerate(streams)}
    write(tmp_path, {pattern.format(name): array for name, array in arrays.items()})
    np.testing.assert_equal(read(tmp_path), arrays)
    assert list(read(tmp_path)) == streams
    last = tmp_path / pattern.format(streams[-1])
    assert stream_paths(last, streams) == FeatureIndex(tmp_path).find('clip')


def test_a_flat_file_is_one_stream_and_never_another_videos(tmp_path):
    write(tmp_path, {'jump/clip_b.npy': BOTH[:, :7]})
    assert list(read(tmp_path, 'clip_b')) == ['features']
    with pytest.raises(InputError, match='clip: missing'):
        FeatureIndex(tmp_path, ['clip', 'clip_b']).find('clip')
