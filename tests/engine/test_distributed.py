import json
import sys

import pytest
import torch

from acsnet_mm.simulation import make_timelines, write_simulated
from tests.commands import finish, free_port, needs_a_gpu, start, starts_two_ranks, weights
from tests.conftest import TINY_OPTIONS


def two_ranks(tiny_root, work_dir, *options):
    settings = '--cfg-options', 'train_cfg.max_iters=12', 'train_dataloader.batch_size=4', *options
    return '--data-root', tiny_root, '--work-dir', work_dir, '--seed', 0, *settings


@pytest.fixture(scope='module')
def one_process(train, tmp_path_factory):
    work_dir = tmp_path_factory.mktemp('one')
    assert train(work_dir, config='acsnet_plus') == 0
    return weights(work_dir)


@starts_two_ranks
def test_two_nodes_train_what_one_process_does_even_if_one_has_no_video_to_fit_on(train, tmp_path):
    root = tmp_path / 'data'  # fewer snippets than one batch of the fit holds
    write_simulated(make_timelines(train=8, test=2, classes=2, seconds=30), root, dim=16)
    cluster, arguments = dict(NNODES='2', PORT=free_port()), two_ranks(root, tmp_path / 'two')
    nodes = [
        start('dist_train.sh', 'acsnet_plus', 1, *arguments, env=dict(cluster, NODE_RANK=rank))
        for rank in '01'
    ]
    output = ''.join([finish(node) for node in nodes])
    assert 'GPU number: 2' in output and 'FutureWarning' not in output
    assert train(tmp_path / 'one', config='acsnet_plus', root=root) == 0
    one, two = weights(tmp_path / 'one'), weights(tmp_path / 'two')
    torch.testing.assert_close(two, one, atol=2e-3, rtol=1e-2)


@starts_two_ranks
def test_the_slurm_script_starts_one_job_of_two_tasks(one_process, tiny_root, tmp_path):
    srun = tmp_path / 'srun'  # starts the tasks on this machine, as Slurm would on several
    srun.write_text(
        f'#!{sys.executable}\n'
        'import os, subprocess, sys\n'
        'command = sys.argv[sys.argv.index(os.environ["PYTHON"]):]\n'
        'assert "--ntasks=2" in sys.argv and sys.argv[1:3] == ["-p", "cpu"]\n'
        'job = dict(os.environ, SLURM_NTASKS="2", SLURM_NODELIST="localhost")\n'
        'tasks = [subprocess.Popen(command, env=dict(job, SLURM_PROCID=i, SLURM_LOCALID=i))\n'
        '         for i in "01"]\n'
        'sys.exit(any([task.wait() for task in tasks]))\n'
    )
    srun.chmod(0o755)
    env = dict(GPUS='2', PATH=f'{tmp_path}:/usr/bin:/bin')
    arguments = two_ranks(tiny_root, tmp_path / 'a run')
    finish(start('slurm_train.sh', 'cpu', 'job', 'acsnet_plus', *arguments, env=env))
    torch.testing.assert_close(weights(tmp_path / 'a run'), one_process, atol=2e-3, rtol=1e-2)


@starts_two_ranks
def test_two_ranks_test_an_odd_number_of_videos_as_one_does(trained, tiny_root, tmp_path):
    where = '--data-root', tiny_root, '--work-dir', tmp_path, '--cfg-options', *TINY_OPTIONS
    finish(start('dist_test.sh', 'acsnet_i3d_thumos', trained, 2, *where))
    assert json.loads((tmp_path / 'metrics.json').read_text())['num_videos'] == 13
    for name in ('detections.json', 'metrics.json'):
        assert (tmp_path / name).read_text() == (trained / name).read_text()


@starts_two_ranks
def test_the_job_ends_when_one_rank_dies(tiny_root, tmp_path):
    (tmp_path / 'dying.py').write_text(
        'import os\n'
        'from mmengine.hooks import Hook\n'
        'from mmengine.registry import HOOKS\n'
        '@HOOKS.register_module()\n'
        'class Die(Hook):\n'
        '    def before_train_iter(self, runner, batch_idx, data_batch):\n'
        '        if runner.rank == 1 and batch_idx == 5:\n'
        '            os.kill(os.getpid(), 9)\n'
    )
    hook = 'default_hooks.die.type=dying.Die'
    arguments = two_ranks(tiny_root, tmp_path / 'run', hook)
    job = start('dist_train.sh', 'acsnet_plus', 2, *arguments, env=dict(PYTHONPATH=str(tmp_path)))
    assert 'SIGKILL' in finish(job, 1)


@needs_a_gpu
def test_one_rank_over_nccl_trains_what_one_process_does(one_process, tiny_root, tmp_path):
    arguments = two_ranks(tiny_root, tmp_path, 'train_dataloader.batch_size=8')
    output = finish(start('dist_train.sh', 'acsnet_plus', 1, *arguments))
    assert 'Distributed training: True' in output and 'CUDA available: True' in output
    torch.testing.assert_close(weights(tmp_path), one_process, atol=2e-3, rtol=1e-2)


@needs_a_gpu
def test_more_processes_than_gpus_are_refused_with_the_cause(tiny_root, tmp_path):
    too_many = torch.cuda.device_count() + 1
    job = start('dist_train.sh', 'acsnet_plus', too_many, *two_ranks(tiny_root, tmp_path))
    assert 'error: each process needs a GPU of its own' in finish(job, 1)
