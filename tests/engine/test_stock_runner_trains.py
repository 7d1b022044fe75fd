"""Our configs under MMEngine's own runner."""

import copy
import json

import pytest
import torch
from mmengine import Config
from mmengine.runner import Runner

from acsnet_mm import InputError
from acsnet_mm.apis import init_localizer
from acsnet_mm.compat import load_checkpoint
from tests.commands import ROOT, last_checkpoint, weights

EPOCHS = dict(_delete_=True, type='EpochBasedTrainLoop', max_epochs=3)


def stock(root, work_dir, config='acsnet_i3d_thumos', **options):
    cfg = Config.fromfile(ROOT / 'configs' / f'{config}.py')
    cfg.pop('runner_type')
    cfg.train_dataloader.dataset.data_root = cfg.test_dataloader.dataset.data_root = str(root)
    cfg.merge_from_dict({'train_cfg.max_iters': 12, 'default_hooks.checkpoint.interval': 4})
    cfg.merge_from_dict(dict(model=dict(num_classes=3, in_channels=32), randomness=dict(seed=0)))
    cfg.merge_from_dict(
        dict(copy.deepcopy(options), work_dir=str(work_dir), experiment_name=str(id(cfg)))
    )
    runner = Runner.from_cfg(cfg)
    assert type(runner) is Runner
    return runner


@pytest.mark.parametrize('config', ['acsnet_i3d_thumos', 'acsnet_plus_i3d_thumos'])
def test_it_ends_on_our_runners_weights_and_results(config, train, own_root, tmp_path):
    document = json.loads((own_root / 'gt.json').read_text())
    (own_root / 'gt.json').write_text(json.dumps(dict(database=document['database'])))  # no grid
    assert train(tmp_path / 'ours', config=config, root=own_root) == 0
    runner = stock(own_root, tmp_path / 'stock', config)
    runner.train()
    runner.test()
    theirs = load_checkpoint(last_checkpoint(tmp_path / 'stock'))['state_dict']
    torch.testing.assert_close(dict(theirs), dict(weights(tmp_path / 'ours')), rtol=0, atol=0)
    for name in 'detections.json', 'metrics.json':
        assert (tmp_path / 'stock' / name).read_text() == (tmp_path / 'ours' / name).read_text()
    assert init_localizer(tmp_path / 'stock').model.classes == ['Dive', 'Jump', 'Lift']


@pytest.mark.parametrize('loop', [{}, dict(train_cfg=EPOCHS)], ids=['iterations', 'epochs'])
def test_both_loops_fit_the_model_and_resume_exactly(loop, tiny_root, tmp_path):
    if loop:
        loop = dict(loop, default_hooks=dict(checkpoint=dict(by_epoch=True, interval=1)))
    config, first = 'acsnet_plus_i3d_thumos', 'epoch_1.pth' if loop else 'iter_4.pth'
    whole = stock(tiny_root, tmp_path / 'whole', config, **loop).train()
    assert whole.finished and whole.standardizer.mean.any()
    start = dict(resume=True, load_from=str(tmp_path / 'whole' / first))
    resumed = stock(tiny_root, tmp_path / 'resumed', config, **loop, **start).train()
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict(), rtol=0, atol=0)


def test_a_model_that_was_never_fitted_is_an_error(tiny_root, tmp_path):
    runner = stock(tiny_root, tmp_path, **{'default_hooks.fit.type': 'EmptyCacheHook'})
    for run in runner.train, runner.test:
        with pytest.raises(InputError, match='never fitted'):
            run()
