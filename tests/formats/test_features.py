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
    ],
    ids=lambda files: next(iter(files)),
)
def test_every_layout_gives_the_same_streams(tmp_path, files):
    write(tmp_path, files)
    np.testing.assert_array_equal(read(tmp_path), (RGB, FLOW))
    first = tmp_path / next(iter(files))
    np.testing.assert_array_equal(VideoFeatures.open(stream_paths(first)).read(), (RGB, FLOW))


@pytest.mark.parametrize(
    'text',
    [
        'f0,f1\n0.5,1\n2,3\n',
        '0.5,1\n2,3\n',
        '\ufeff"0.5","1"\r\n"2","3"\r\n',
        '# made by savetxt\n0.5,1\n2,3\n',
        '0,1\n0.5,1\n2,3\n',
        ',0,1\n0,0.5,1\n1,2,3\n',
    ],
)
def test_a_csv_file_gives_its_snippets_with_or_without_a_header(tmp_path, text):
    (tmp_path / 'clip.csv').write_bytes(text.encode())
    assert np.hstack(read(tmp_path)).tolist() == [[0.5, 1], [2, 3]]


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
    np.testing.assert_array_equal(read(tmp_path), (RGB, FLOW))


def test_similar_names_stay_apart(tmp_path):
    names = ['clip', 'a/clip', 'b/a/clip', 'a.ts/clip', 'clip_flow', 'clip_rgb']
    for i, name in enumerate(names):
        write(tmp_path, {f'rgb/{name}.npy': RGB + i, f'flow/{name}.npy': FLOW + i})
    for i, name in enumerate(names):
        np.testing.assert_array_equal(read(tmp_path, name), (RGB + i, FLOW + i))


def test_a_name_with_a_folder_never_takes_another_folders_file(tmp_path):
    write(tmp_path, {'rgb/a/clip.npy': RGB, 'flow/a/clip.npy': FLOW})
    with pytest.raises(InputError, match='b/clip: missing'):
        read(tmp_path, 'b/clip')


@pytest.mark.parametrize(
    ('files', 'cause'),
    [
        ({'other.npy': BOTH}, 'missing'),
        ({'rgb/clip.npy': RGB}, 'missing its flow stream'),
        ({'i3d/clip.npy': BOTH, 'unt/clip.npy': BOTH}, 'feature_dir'),
        ({'rgb/clip.npy': RGB, 'flow/clip.npy': FLOW[:4]}, '7 RGB snippets but 4 of flow'),
        ({'clip.npy': BOTH[:, :7]}, 'two equal streams'),
        ({'clip.npy': BOTH[None]}, r'shape \(1, 7, 8\)'),
        ({'clip.npy': BOTH[:0]}, 'empty'),
        ({'clip.csv': BOTH[:0]}, 'empty'),
        ({'clip.npy': BOTH * np.inf}, 'NaN or infinite'),
        ({'clip.npy': np.array([{}, []], object)}, 'not a readable feature file'),
        ({'clip.npy': np.zeros((1_000_001, 2), 'u1')}, 'past the limit'),
    ],
)
def test_unusable_features_are_refused_with_the_cause(tmp_path, files, cause):
    write(tmp_path, files)
    with pytest.raises(InputError, match=cause):
        read(tmp_path)


def test_a_file_that_is_cut_anywhere_is_refused(tmp_path):
    write(tmp_path, {'clip.npy': BOTH})
    whole = (tmp_path / 'clip.npy').read_bytes()
    for size in range(0, len(whole), 7):
        (tmp_path / 'clip.npy').write_bytes(whole[:size])
        with pytest.raises(InputError, match=r'clip\.npy'):
            read(tmp_path)


def test_writing_to_an_array_leaves_its_file_alone(tmp_path):
    write(tmp_path, {'clip.npy': BOTH})
    read(tmp_path)[0][:] = 0
    np.testing.assert_array_equal(np.load(tmp_path / 'clip.npy'), BOTH)
