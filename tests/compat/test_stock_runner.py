"""The defects that acsnet_mm.engine works around. When one of these fails, its cure can go."""

import inspect
import os
from pathlib import Path
from unittest import mock

import mmengine
import numpy as np
import pytest
import torch
from mmengine.dataset import worker_init_fn
from mmengine.evaluator import BaseMetric
from mmengine.hooks import Hook
from mmengine.optim import AmpOptimWrapper

from tests.compat.probes import Toy, toy_runner

cpu_only = pytest.mark.skipif(torch.cuda.is_available(), reason='shows only without a GPU')


def test_it_pickles_more_than_plain_data(tmp_path):
    toy_runner(tmp_path).train()
    assert torch.serialization.get_unsafe_globals_in_checkpoint(tmp_path / 'iter_2.pth')


def test_a_resumed_run_differs_from_an_undisturbed_one(tmp_path):
    first, second = (toy_runner(tmp_path / name, steps=4).train() for name in 'ab')
    checkpoint = str(tmp_path / 'a' / 'iter_2.pth')
    resumed = toy_runner(tmp_path / 'c', steps=4, resume=True, load_from=checkpoint).train()
    assert first.linear.weight == second.linear.weight != resumed.linear.weight


def test_it_overwrites_an_earlier_runs_files_in_place(tmp_path):
    for name in 'iter_2.pth', 'last_checkpoint':
        (tmp_path / name).write_text('earlier')
        os.link(tmp_path / name, tmp_path / f'{name}.link')
    toy_runner(tmp_path).train()
    assert [path.read_bytes() != b'earlier' for path in tmp_path.glob('*.link')] == [True, True]


def test_it_deletes_before_it_saves(tmp_path):
    class FullDisk(Hook):
        def before_save_checkpoint(self, runner, checkpoint):
            if runner.iter:
                raise OSError('full')

    runner = toy_runner(tmp_path, checkpoint=dict(max_keep_ckpts=1), custom_hooks=[FullDisk()])
    with pytest.raises(OSError, match='full'):
        runner.train()
    assert not list(tmp_path.glob('*.pth'))


def test_resuming_elsewhere_deletes_the_old_runs_best_checkpoint(tmp_path):
    class Rising(BaseMetric):
        default_prefix, score = 'toy', 0

        def process(self, data_batch, data_samples):
            self.results.append(0)

        def compute_metrics(self, results):
            Rising.score += 1
            return dict(acc=Rising.score)

    options = dict(checkpoint=dict(save_best='auto'), val_evaluator=[Rising()])
    toy_runner(tmp_path / 'old', **options).train()
    (best,) = (tmp_path / 'old').glob('best*')
    checkpoint = str(tmp_path / 'old' / 'iter_2.pth')
    toy_runner(tmp_path / 'new', steps=3, resume=True, load_from=checkpoint, **options).train()
    assert not best.exists()


def test_it_accepts_weights_that_do_not_fit(tmp_path):
    torch.save(dict(state_dict={'linear.weight': torch.ones(3, 3)}), tmp_path / 'a.pth')
    runner = toy_runner(tmp_path)
    runner.load_checkpoint(str(tmp_path / 'a.pth'))
    assert runner.model.linear.weight != 1


def test_a_worker_draws_the_same_numbers_in_every_epoch():
    draws = []
    for epoch_seed in 1, 2:
        torch.manual_seed(epoch_seed)  # as the data loader does in each new worker
        worker_init_fn(0, num_workers=1, rank=0, seed=0)
        draws.append((np.random.rand(), torch.rand(1).item()))
    assert draws[0] == draws[1]


@cpu_only
def test_amp_needs_a_gpu():
    with pytest.raises(AssertionError, match='only available'):
        AmpOptimWrapper(optimizer=torch.optim.SGD(Toy().parameters()))


@cpu_only
def test_a_distributed_start_needs_a_gpu(monkeypatch):
    monkeypatch.setenv('RANK', '0')
    monkeypatch.setenv('LOCAL_RANK', '0')
    with (
        mock.patch('torch.distributed.init_process_group'),
        mock.patch('torch.cuda.set_device') as set_device,
    ):
        mmengine.dist.utils._init_dist_pytorch('gloo')
    set_device.assert_called_once_with(0)


@cpu_only
def test_a_distributed_model_is_put_on_a_gpu(tmp_path, monkeypatch):
    runner = toy_runner(tmp_path)
    runner._distributed = True
    monkeypatch.setenv('LOCAL_RANK', '0')
    with mock.patch('mmengine.runner.runner.MMDistributedDataParallel') as wrapper:
        runner.wrap_model(None, Toy())
    assert wrapper.call_args.kwargs['device_ids'] == [0]


def test_it_never_ends_its_process_group():
    folder = Path(inspect.getfile(mmengine.runner)).parent
    sources = [
        path.read_text()
        for name in ('runner', 'dist')
        for path in folder.with_name(name).glob('*.py')
    ]
    assert any('init_process_group' in source for source in sources)
    assert not any('destroy_process_group' in source for source in sources)
