"""Files in the shapes that users bring. Each case's README says what it is."""

import json
import pickle
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from acsnet_mm import InputError
from acsnet_mm.cli import main
from acsnet_mm.formats import read_ground_truth
from acsnet_mm.formats.features import VideoFeatures, check_not_transposed

CASES = Path(__file__).parent / 'cases'
#: The feature files that belong to a case, with their shapes. Their values are noise.
FEATURES = {
    'feature_paths_in_sheet': {'hall.npy': (6, 4), 'lane.npy': (6, 4), 'yard.npy': (6, 4)},
    'features_pkl': {'hall.pkl': (17, 8), 'yard.pkl': (23, 8)},
    'features_rgb_only': {'rgb_feat/hall.npy': (17, 8), 'rgb_feat/yard.npy': (23, 8)},
    'features_t11c': {'hall.npy': (17, 1, 1, 8), 'yard.npy': (23, 1, 1, 8)},
    'features_ten_crop': {'hall.npy': (17, 10, 8), 'yard.npy': (23, 10, 8)},
    'features_transposed': {'hall.npy': (8, 17), 'yard.npy': (8, 23)},
    'wrong_grid_no_duration': {'hall.npy': (23, 8), 'lane.npy': (23, 8), 'yard.npy': (23, 8)},
}
#: The cases that are refused at first: what the message says, and the options that read them.
REFUSED = {
    'normal_as_label': ('--nothing "Normal".*--keep-label "Normal"', ['--nothing', 'normal']),
    'repcount': ('frame numbers: .*--frame-rate', ['--frame-rate', '30']),
    'xd_annotations': ('24 frames a second.*--frame-rate', ['--frame-rate', '24']),
    'json_segments_in_frames': ('3 of 3 events lie past the end.*frames', None),
}


def copy_of(case, root):
    """Copy a case, and write its feature files."""
    shutil.copytree(CASES / case, root)
    rng = np.random.default_rng(0)
    for name, shape in FEATURES.get(case, {}).items():
        path, values = root / name, rng.standard_normal(shape, np.float32)
        path.parent.mkdir(exist_ok=True)
        if path.suffix == '.pkl':
            path.write_bytes(pickle.dumps(values))
        else:
            np.save(path, values)
    return root


def as_expected(video):
    events = video.known_events
    timed = zip(events.labels, events.segments.tolist(), strict=True)
    untimed = [(label, None) for label in video.labels if label not in events.labels]
    return sorted([*timed, *untimed])


@pytest.mark.parametrize('case', sorted(path.name for path in CASES.glob('[!.]*')))
def test_prepare_reads_the_case_or_names_the_remedy(case, tmp_path, capsys):
    root = copy_of(case, tmp_path / 'data')
    expected = json.loads((root / 'expected.json').read_text())['videos']
    command = ['prepare', 'ucf-crime' if case == 'ucf_crime_original' else 'csv', str(root)]
    message, options = REFUSED.get(case, (None, []))
    if message:
        assert main(command) == 1
        assert re.search(message, capsys.readouterr().err)
    if options is not None:
        assert main([*command, *options]) == 0
        videos = read_ground_truth(root).videos
        assert {name: as_expected(video) for name, video in videos.items()} == {
            name: sorted((x['label'], x['segment']) for x in events)
            for name, events in expected.items()
        }


@pytest.mark.parametrize(
    ('truth', 'detections'),
    [
        ('detections_csv/gt.csv', 'detections_csv/preds.csv'),
        ('point_events/labels.csv', 'point_events/perfect.json'),
        ('xlsx/labels.xlsx', 'detections_csv/preds.csv'),
        ('via_project/via.json', 'xlsx/labels.xlsx'),
        ('createml_json/ann.json', 'dcase_strong/labels.tsv'),
        ('epic', 'detections_csv/preds.csv'),
    ],
)
def test_eval_gives_perfect_detections_a_perfect_score(truth, detections, capsys):
    assert main(['eval', str(CASES / truth), str(CASES / detections), '--json']) == 0
    assert json.loads(capsys.readouterr().out)['average_mAP'] == 1


#: The exit code of training on the cases with features, and what it says.
TRAINING = {
    'feature_paths_in_sheet': (0, '3 videos.*one stream of 4 channels'),
    'features_rgb_only': (0, '8 rgb channels'),
    'features_t11c': (0, 'one stream of 8 channels'),
    'features_ten_crop': (0, 'one stream of 8 channels'),
    'features_pkl': (1, r'yard\.pkl: only \.npy and \.csv are read.*numpy\.save'),
    'features_transposed': (1, r'seem to be \(channels, snippets\)'),
    'wrong_grid_no_duration': (1, r'lane end at 12\.3 s.*dict\(fps=25, stride=16\)'),
}


@pytest.mark.parametrize('case', TRAINING)
def test_training_reads_the_features_or_names_the_cause(case, train, tmp_path, capsys):
    root = copy_of(case, tmp_path / 'data')
    assert main(['prepare', 'csv', str(root), '--fps', '30', '--stride', '16']) == 0
    code, message = TRAINING[case]
    assert train(tmp_path / 'run', root=root, config='mil', steps=2) == code
    assert re.search(message, ''.join(capsys.readouterr()))


def test_transposed_features_are_recognised(tmp_path):
    def opened(case):
        return [VideoFeatures.open([path]) for path in copy_of(case, tmp_path / case).glob('*.npy')]

    check_not_transposed(opened('features_t11c'))
    check_not_transposed(opened('wrong_grid_no_duration'))
    with pytest.raises(InputError, match=r'seem to be \(channels, snippets\)'):
        check_not_transposed(opened('features_transposed'))
