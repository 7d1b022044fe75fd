"""The checks that every registered localizer passes, with its shipped config."""

import json

import numpy as np
import pytest
import torch
from mmaction.registry import MODELS

from acsnet_mm import InputError
from acsnet_mm.apis import inference_localizer, init_localizer, load_config
from acsnet_mm.cli import main
from acsnet_mm.models import WeakLocalizer
from tests.commands import assert_same_weights

#: Each config, and the steps in which it learns the planted data.
CONFIGS = dict(acsnet=600, acsnet_plus=60, mil=150, basnet=60, cola=60, delu=100)
WIDTHS = dict(audio=3, depth=5, pose=7)


def plant(root, widths):
    """Noise, in which three classes show in the last stream alone."""
    rng, database = np.random.default_rng(0), {}
    last = list(widths)[-1]
    for index in range(50):
        start, label = int(rng.integers(2, 26)), index % 4
        streams = {name: rng.normal(size=(40, width)) for name, width in widths.items()}
        streams[last][start : start + 10, 2 * label : 2 * label + 2] += 4 * (label < 3)
        for name, features in streams.items():
            (root / 'features' / name).mkdir(parents=True, exist_ok=True)
            np.save(root / 'features' / name / f'v{index}.npy', features.astype('f4'))
        events = [dict(label='ABC'[label], segment=[start, start + 10])] if label < 3 else []
        database[f'v{index}'] = dict(subset='train' if index < 40 else 'test', annotations=events)
    document = dict(time_grid=dict(fps=1, stride=1), database=database)
    (root / 'gt.json').write_text(json.dumps(document))
    return root


@pytest.fixture(scope='module')
def planted(tmp_path_factory):
    return plant(tmp_path_factory.mktemp('planted'), WIDTHS)


@pytest.fixture(scope='module', params=CONFIGS)
def config(request):
    return request.param


@pytest.fixture(scope='module')
def run(config, train, planted, tmp_path_factory):
    work_dir, steps = tmp_path_factory.mktemp(config), CONFIGS[config]
    options = [f'default_hooks.checkpoint.interval={steps - 3}']
    assert train(work_dir, config=config, root=planted, steps=steps, options=options) == 0
    return work_dir


@pytest.fixture(scope='module')
def videos(planted):
    return [
        {k: torch.from_numpy(np.load(planted / f'features/{k}/v{i}.npy')[:length]) for k in WIDTHS}
        for i, length in enumerate([40, 1, 2, 33])
    ]


def test_every_registered_localizer_is_checked():
    kinds = [x for x in MODELS.module_dict.values() if x.__module__.startswith('acsnet_mm')]
    ours = {x.__name__ for x in kinds if isinstance(x, type) and issubclass(x, WeakLocalizer)}
    assert ours == {load_config(name).model.type for name in CONFIGS}


def test_it_finds_a_signal_that_only_the_third_stream_has(config, run):
    metrics = json.loads((run / 'metrics.json').read_text())
    least = 0.4 if config == 'acsnet' else 0.7  # the paper's fusion gives noise two votes of three
    assert metrics['iou'][0] == 0.3 and metrics['mAP'][0] > least


def test_its_scores_have_their_shapes_and_do_not_depend_on_the_batch(run, videos):
    model = init_localizer(run, 'cpu').model
    for video, sample in zip(videos, model(videos, mode='predict'), strict=True):
        scores, length = sample.snippet_scores, len(video['pose'])
        assert scores.class_curves.shape == (length, 3) and scores.actionness.shape == (length,)
        assert all(len(values) == length for values in scores.extras.values())
        for probability in scores.video, scores.actionness, *scores.attentions.values():
            assert ((probability >= 0) & (probability <= 1 + 1e-6)).all()
        alone = model([torch.cat(list(video.values()), dim=1)], mode='predict')[0].snippet_scores
        for name in 'video', 'class_curves', 'actionness':
            np.testing.assert_allclose(getattr(alone, name), getattr(scores, name), atol=1e-4)


def test_it_resumes_to_the_same_weights(config, run, train, planted, tmp_path):
    flags = '--no-validate', '--resume', run / f'iter_{CONFIGS[config] - 3}.pth'
    assert train(tmp_path, *flags, config=config, root=planted, steps=CONFIGS[config]) == 0
    assert_same_weights(tmp_path, run)


def test_it_refuses_to_run_unfitted_or_on_other_streams(config, run, videos):
    shape = dict(num_classes=3, in_channels=list(WIDTHS.values()), streams=list(WIDTHS))
    with pytest.raises(InputError, match='never fitted'):
        MODELS.build({**load_config(config).model, **shape})(videos, mode='predict')
    with pytest.raises(InputError, match=r'3 audio \+ 5 depth \+ 7 pose channels'):
        inference_localizer(init_localizer(run), np.zeros((9, 14)))


def test_it_names_the_outputs_that_stand_for_classes(config, run):
    model = init_localizer(run).model
    shape = dict(num_classes=11, in_channels=list(WIDTHS.values()), streams=list(WIDTHS))
    wider = dict(MODELS.build({**load_config(config).model, **shape}).named_parameters())
    changed = {
        k.rpartition('.')[0] for k, v in model.named_parameters() if v.shape != wider[k].shape
    }
    assert changed == set(model.output_names('ABC'))


def test_every_command_takes_it(run, planted, tmp_path):
    def acsnet(*arguments):
        assert main(list(map(str, arguments))) == 0

    found, page = tmp_path / 'found.json', tmp_path / 'report.html'
    acsnet(
        'predict', run, planted, '--subset', 'test', '--ranked', '--out', found, '--report', page
    )
    assert found.read_text().count('segment') == (run / 'detections.json').read_text().count(
        'segment'
    )
    acsnet('pseudo-label', run, '--data-root', planted, '--out', tmp_path / 'labels')
    acsnet('rescore', run, found, '--data-root', planted, '--out', tmp_path / 'rescored.json')
    acsnet('fuse', run, tmp_path / 'rescored.json', '--out', tmp_path / 'fused.json')


def test_with_one_stream_acsnet_drops_the_guidance_loss_and_says_so(train, tmp_path, capsys):
    root = plant(tmp_path / 'data', dict(signal=7))
    assert train(tmp_path / 'run', config='acsnet', root=root, steps=400) == 0
    assert 'guidance loss compares two streams' in capsys.readouterr().out
    assert init_localizer(tmp_path / 'run').model.widths == dict(features=7)
    assert json.loads((tmp_path / 'run/metrics.json').read_text())['mAP'][0] > 0.7


def test_a_flat_file_is_split_only_where_the_config_says_so(train, tmp_path, capsys):
    even, odd = (plant(tmp_path / str(width), dict(i3d=width)) for width in (8, 7))
    assert train(tmp_path / 'run', root=even, steps=1) == 0
    assert init_localizer(tmp_path / 'run').model.widths == dict(rgb=4, flow=4)
    assert train(tmp_path / 'run', root=odd, steps=1) == 1
    assert '7 channels do not split evenly' in capsys.readouterr().err
