"""Format 1, written out by hand. Later releases must go on opening exactly this."""

import json

import numpy as np
import pytest
import torch

from acsnet_mm import InputError
from acsnet_mm.apis import inference_localizer, init_localizer
from acsnet_mm.cli import main
from acsnet_mm.formats import read_detections
from acsnet_mm.simulation import make_timelines, write_simulated
from tests.conftest import TINY_OPTIONS

STREAM = {
    'fb.attention.{}.weight': (1, 4),
    'fb.attention.{}.bias': (1,),
    'fb.classifier.{}.weight': (3, 4),
    'fb.classifier.{}.bias': (3,),
    'ac.latent.{}.weight1': (3, 2, 32, 4),
    'ac.latent.{}.bias1': (64,),
    'ac.latent.{}.weight2': (3, 2, 32),
    'ac.latent.{}.bias2': (2,),
}
SHAPES = {
    **{name.format(stream): shape for name, shape in STREAM.items() for stream in (0, 1)},
    'ac.classifier.weight': (4, 8),
    'ac.classifier.bias': (4,),
    'classifier.mean': (16,),
    'classifier.weights': (16, 2),
    'classifier.class_calibration': (4,),
    'classifier.any_calibration': (2,),
    'prototypes.background': (8,),
}


@pytest.fixture
def checkpoint():
    """A model that finds 'jump' wherever channel 0 is high."""
    branches = {name: torch.zeros(shape) for name, shape in SHAPES.items()}
    branches['classifier.std'] = torch.ones(16)
    branches['classifier.bias'] = torch.tensor([-9.0, 9.0])
    branches['classifier.class_calibration'][0] = 1
    branches['prototypes.filters'] = torch.eye(2, 8).flip(0)
    branches['time_scale.lengths'] = torch.ones(2)
    parts = dict(
        classifier='VideoClassifierBranch',
        prototypes='PrototypeBranch',
        time_scale='TimeScaleBranch',
    )
    branches.update({f'{name}.fitted': torch.tensor(True) for name in parts})
    weights = {f'branches.{name}': value for name, value in branches.items()}
    weights.update({'standardizer.mean': torch.zeros(8), 'standardizer.std': torch.ones(8)})
    extra = {name: dict(type=kind) for name, kind in parts.items()}
    settings = dict(
        format_version=1,
        model=dict(type='ACSNet', num_classes=2, in_channels=[4, 4], extra_branches=extra),
        decoder=dict(type='AdaptiveDecoder'),
        classes=['fall', 'jump'],
        time_grid=dict(fps=2, stride=4),
        extractor=None,
        simulated=False,
    )
    return dict(state_dict=weights, meta=dict(acsnet=settings))


def test_format_1_opens_and_predicts(checkpoint, tmp_path):
    torch.save(checkpoint, tmp_path / 'model.pth')
    features = np.zeros((50, 8))
    features[10:20, 0] = 1
    events = inference_localizer(init_localizer(tmp_path / 'model.pth'), features).events
    assert events.labels == ['jump']
    np.testing.assert_allclose(events.segments, [[20, 40]], atol=0.1)


def test_a_later_format_is_refused(checkpoint, tmp_path):
    checkpoint['meta']['acsnet']['format_version'] = 3
    torch.save(checkpoint, tmp_path / 'model.pth')
    with pytest.raises(InputError, match='upgrade acsnet_mm'):
        init_localizer(tmp_path / 'model.pth')


@pytest.mark.parametrize('part', ['model', 'decoder'])
def test_a_type_that_names_a_function_is_not_called(part, checkpoint, tmp_path):
    checkpoint['meta']['acsnet'][part] = dict(type='os.mkdir', path=str(tmp_path / 'made'))
    torch.save(checkpoint, tmp_path / 'model.pth')
    with pytest.raises(InputError, match='no registered part'):
        init_localizer(tmp_path / 'model.pth')
    assert not (tmp_path / 'made').exists()


@pytest.mark.parametrize('name', ['acsnet_i3d_thumos', 'acsnet_plus'])
def test_released_checkpoints_give_their_detections_and_train_on(name, real_data, train, tmp_path):
    folder = real_data / 'release_1'
    checkpoint, expected = folder / f'{name}.pth', read_detections(folder / f'{name}.json')
    out = tmp_path / 'detections.json'
    assert (
        main(['predict', str(checkpoint), str(folder / 'data'), '--ranked', '--out', str(out)]) == 0
    )
    where = ['--data-root', str(folder / 'data'), '--work-dir', str(tmp_path / 'test')]
    assert main(['test', name, str(checkpoint), *where, '--cfg-options', *TINY_OPTIONS]) == 0
    for found in read_detections(out), read_detections(tmp_path / 'test' / 'detections.json'):
        for video, events in expected.items():
            assert found[video].labels == events.labels
            np.testing.assert_allclose(found[video].segments, events.segments, atol=1e-3)
            np.testing.assert_allclose(found[video].scores, events.scores, atol=1e-4)

    write_simulated(make_timelines(), tmp_path / 'data', dim=32)
    steps = torch.load(checkpoint)['meta']['iter'] + 5
    for flags, options, count in (
        (['--resume', checkpoint], [], steps),
        ([], [f'load_from={checkpoint}'], 5),
    ):
        run = tmp_path / f'run{count}'
        assert (
            train(run, *flags, config=name, root=tmp_path / 'data', options=options, steps=count)
            == 0
        )
        assert json.loads((run / 'metrics.json').read_text())['average_mAP'] > 0.25
