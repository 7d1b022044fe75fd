import json

import numpy as np
import pytest
import yaml
from mmaction.registry import MODELS

from acsnet_mm.apis import load_config
from acsnet_mm.cli import main
from acsnet_mm.formats import read_ground_truth, select_subset, split_subsets
from tests.commands import ROOT

BENCHMARKS = sorted(path.stem for path in (ROOT / 'configs').glob('acsnet_*_*.py'))


@pytest.mark.parametrize('name', BENCHMARKS)
def test_a_benchmarks_config_states_its_model_and_never_selects_a_checkpoint(name):
    cfg = load_config(name)
    assert len(MODELS.build(cfg.model).classes) in (13, 20, 100, 200)
    assert cfg.get('val_cfg') is None and 'save_best' not in cfg.default_hooks.checkpoint


def test_the_metafile_lists_every_benchmark():
    models = yaml.safe_load((ROOT / 'configs' / 'metafile.yml').read_text())['Models']
    assert {model['Config'] for model in models} >= {f'configs/{name}.py' for name in BENCHMARKS}
    assert all((ROOT / model['Config']).is_file() for model in models)


@pytest.mark.parametrize('name', [name for name in BENCHMARKS if 'plus' in name])
def test_acsnet_plus_is_one_recipe(name):
    def recipe(name):
        cfg = load_config(name, 'data', 'run')
        cfg.model.update(num_classes=None, in_channels=None, streams=None)
        cfg.train_dataloader.dataset.time_grid = cfg.test_dataloader.dataset.time_grid = None
        return {**cfg.to_dict(), 'test_evaluator': cfg.test_evaluator.decoder}

    assert recipe(name) == recipe('acsnet_plus')


@pytest.mark.parametrize(
    ('name', 'annotations', 'layout', 'step'),
    [
        ('acsnet_i3d_thumos', 'thumos14_basnet.json', 'features/{subset}/{stream}/{}.npy', 0.64),
        ('acsnet_unt_thumos', 'thumos14_acmnet.json', '{subset}/{}.npy', 0.4),
        ('acsnet_i3d_anet12', 'activitynet12.json', 'features/{stream}/v_{}.npy', 0.64),
        ('acsnet_plus_i3d_anet13', 'activitynet13_mmaction.json', 'csv_mean_100/{}.csv', None),
        ('acsnet_i3d_anet13', 'activitynet13_mmaction.json', 'i3d/{}.npy', 0.64),
    ],
)
def test_each_config_runs_on_its_own_annotations_and_layout(
    name, annotations, layout, step, real_data, train, tmp_path
):
    root, source = tmp_path / 'data', real_data / 'annotations' / annotations
    root.mkdir()
    if 'mmaction' in annotations:
        grid = [] if step else ['--segments', '100']
        assert main(['prepare', 'activitynet', str(root), '--annotations', str(source), *grid]) == 0
        source = root / 'gt.json'
    document, truth = json.loads(source.read_text()), read_ground_truth(source)
    videos = [v for subset in split_subsets(truth) for v in select_subset(truth, subset)[:12]]
    document['database'] = {video.name: document['database'][video.name] for video in videos}
    (root / 'gt.json').write_text(json.dumps(document))
    rng = np.random.default_rng(0)
    for video in videos:
        length = int((video.duration or video.events.segments.max()) / step) if step else 100
        for stream in ('rgb', 'flow'):
            path = root / layout.format(video.name, subset=video.subset, stream=stream)
            path.parent.mkdir(parents=True, exist_ok=True)
            if step:
                np.save(path, rng.random((length, 8), np.float32))
            else:
                np.savetxt(path, rng.random((length, 8)), delimiter=',', header='f')
    assert train(tmp_path / 'run', config=name, root=root, steps=3) == 0
    metrics = json.loads((tmp_path / 'run' / 'metrics.json').read_text())
    assert metrics['num_videos'] == 12 and metrics['num_detections'] > 0
    assert metrics['iou'][0] == (0.3 if 'thumos' in name else 0.5)


def test_no_two_configs_share_a_name():
    names = [path.name for path in (ROOT / 'configs').rglob('*.py')]  # MIM finds them by name alone
    assert len(names) == len(set(names))
