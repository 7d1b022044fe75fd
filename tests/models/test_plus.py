import json

import numpy as np
import pytest
import torch

from acsnet_mm import InputError
from acsnet_mm.apis import inference_localizer, init_localizer
from acsnet_mm.models.assignment.regression import platt_scaling, ridge_regression
from acsnet_mm.simulation import make_timelines, write_simulated
from tests.commands import weights


@pytest.fixture(scope='module')
def plus(train, tmp_path_factory):
    work_dir = tmp_path_factory.mktemp('plus')
    assert train(work_dir, config='acsnet_plus', steps=240) == 0
    return work_dir


def average_map(work_dir):
    return json.loads((work_dir / 'metrics.json').read_text())['average_mAP']


def test_it_beats_the_papers_model(plus, trained):
    assert average_map(plus) > average_map(trained) + 0.05


@pytest.mark.parametrize('width', [5, 30])
def test_held_out_predictions_equal_fits_without_each_row(width):
    x, y = torch.randn(12, width + 2, generator=torch.manual_seed(0)).double().split([width, 2], 1)

    def solve(x, y):
        return torch.linalg.solve(x.T @ x + 2 * torch.eye(width), x.T @ y)

    fitted, held_out = ridge_regression(x, y, 2.0)
    torch.testing.assert_close(fitted, solve(x, y))
    for i, others in enumerate(~torch.eye(12, dtype=torch.bool)):
        torch.testing.assert_close(held_out[i], x[i] @ solve(x[others], y[others]))


def test_calibration_finds_the_true_curve_and_stays_finite_on_separable_scores():
    torch.manual_seed(0)
    x = torch.stack([torch.randn(20_000), torch.ones(20_000)], dim=1)
    found = platt_scaling(x, (2 * x[:, 0] - 1).sigmoid().bernoulli(), torch.zeros(2))
    np.testing.assert_allclose(found, [2, -1], atol=0.1)
    assert 1 < platt_scaling(x[:20], x[:20, 0] > 0, torch.zeros(2))[0] < 10


def test_a_result_does_not_depend_on_the_batch(plus, tiny_root):
    model = init_localizer(plus, 'cpu').model
    videos = [
        [torch.from_numpy(np.load(str(path).replace('rgb', s)))[:length] for s in ('rgb', 'flow')]
        for path, length in zip(
            sorted(tiny_root.glob('features/test/rgb/*')), (1, 2, 50, 999), strict=False
        )
    ]
    for video, together in zip(videos, model(videos, mode='predict'), strict=True):
        alone = model([video], mode='predict')[0].snippet_scores
        for name in ('video', 'class_curves'):
            expected = getattr(together.snippet_scores, name)
            np.testing.assert_allclose(getattr(alone, name), expected, atol=1e-5, equal_nan=False)


def test_a_video_that_never_changes_gets_the_same_evidence_everywhere(plus, tiny_root):
    rows = [np.load(tiny_root / f'features/test/{s}/test_000.npy')[20] for s in ('rgb', 'flow')]
    streams = [torch.from_numpy(row).expand(40, -1) for row in rows]
    assert np.ptp(init_localizer(plus).snippet_scores(streams).class_curves, axis=0).max() < 1e-5


def test_the_time_scale_follows_the_data(plus, train, tmp_path):
    videos = make_timelines(train=27, test=3, classes=3, seconds=70)
    for video in videos.values():
        video['duration'] *= 4
        for annotation in video['annotations']:
            annotation['segment'] = [4 * second for second in annotation['segment']]
    write_simulated(videos, tmp_path / 'slow', dim=32)
    assert train(tmp_path / 'run', config='acsnet_plus', root=tmp_path / 'slow', steps=120) == 0
    usual, slow = (weights(d)['branches.assignment.time_scale'] for d in (plus, tmp_path / 'run'))
    assert ((usual > 6) & (usual < 16)).all()  # the actions last 9 snippets on average
    assert (slow > 1.8 * usual).all()


def test_the_branch_can_be_switched_off(train, tmp_path):
    options = ['model.extra_branches.assignment=None']
    assert train(tmp_path, config='acsnet_plus', options=options, steps=100) == 0
    assert not any(name.startswith('branches.assignment.') for name in weights(tmp_path))
    assert average_map(tmp_path) > 0.25


def test_a_branch_of_the_last_release_cannot_be_trained(train, tmp_path, capsys):
    options = ['model.extra_branches.old.type=PrototypeBranch']
    assert train(tmp_path, config='acsnet_plus', options=options) != 0
    assert 'only serves checkpoints of release 0.2.0' in capsys.readouterr().err


@pytest.mark.parametrize(('videos', 'classes', 'seconds'), [(2, 2, 40), (13, 1, 40)])
def test_the_smallest_data_sets_give_finite_results(videos, classes, seconds, train, tmp_path):
    write_simulated(make_timelines(videos, 0, classes, seconds=seconds), tmp_path / 'data', dim=8)
    assert train(tmp_path / 'run', config='acsnet_plus', root=tmp_path / 'data', steps=30) == 0
    assert all(weight.isfinite().all() for weight in weights(tmp_path / 'run').values())
    found = inference_localizer(init_localizer(tmp_path / 'run'), tmp_path / 'data', ranked=True)
    assert len(found) == videos and any(len(each.events) for each in found)


@pytest.mark.parametrize('value', [np.nan, np.inf, -np.inf])
def test_a_list_of_arrays_equals_each_alone_and_a_bad_value_is_named(value, plus, trained):
    arrays = [np.random.default_rng(n).random((n, 64), np.float32) for n in (30, 1, 2500, 77)]
    for model in map(init_localizer, (plus, trained)):
        for array, together in zip(arrays, inference_localizer(model, arrays), strict=True):
            alone = inference_localizer(model, array)
            np.testing.assert_allclose(together.curves['action'], alone.curves['action'], atol=1e-5)
        bad = arrays[3].copy()
        bad[40, 50] = value
        with pytest.raises(InputError, match='array 1: holds NaN or infinite'):
            inference_localizer(model, [arrays[0], bad])


def test_a_model_that_learns_from_times_gets_them_in_every_training_batch(plus):
    model = init_localizer(plus).model
    video = torch.zeros(5, sum(model.widths.values()))
    assert model.pack([video], [[0]], [None]).known.tolist() == 5 * [[0, 0, 0]]
