import resource
import shutil
import signal
import time

import pytest

from tests.commands import assert_same_weights, finish, last_checkpoint, start, weights
from tests.conftest import TINY_OPTIONS

STEPS = 40
OFTEN = ['default_hooks.checkpoint.interval=1', 'default_hooks.checkpoint.max_keep_ckpts=1']


@pytest.fixture
def resume(tiny_root, tmp_path):
    """Start `tools/train.py --resume` in ``tmp_path / 'run'``."""

    def run(steps=STEPS, **options):
        where = '--data-root', tiny_root, '--work-dir', tmp_path / 'run', '--seed', 0, '--resume'
        settings = '--cfg-options', *TINY_OPTIONS, *OFTEN, f'train_cfg.max_iters={steps}'
        return start('train.py', 'acsnet_plus', *where, *settings, **options)

    return run


def after_saves(process, count):
    for line in process.stdout:
        count -= 'Saving checkpoint' in line
        if not count:
            return process
    raise AssertionError('training ended early')


def test_after_kills_and_ctrl_c_resuming_gives_the_undisturbed_weights(resume, train, tmp_path):
    for delay in (0.001, 0.012):  # the log line comes just before the save
        process = after_saves(resume(), 8)
        time.sleep(delay)
        process.kill()
        finish(process, -signal.SIGKILL)
    default_sigint = dict(preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    process = after_saves(resume(**default_sigint), 8)
    process.send_signal(signal.SIGINT)
    output = finish(process, 130)
    assert output.endswith('interrupted\n') and 'Traceback' not in output
    assert weights(tmp_path / 'run')

    for name, flags in (('run', ['--resume']), ('whole', [])):
        assert train(tmp_path / name, *flags, config='acsnet_plus', steps=STEPS) == 0
    assert_same_weights(tmp_path / 'run', tmp_path / 'whole')


def test_a_full_disk_leaves_the_last_checkpoint_whole(resume, train, tmp_path):
    assert train(tmp_path / 'run', config='acsnet_plus', options=OFTEN) == 0
    checkpoint = last_checkpoint(tmp_path / 'run')
    content = checkpoint.read_bytes()
    limit = (len(content) // 2,) * 2
    output = finish(resume(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)), 1)
    assert (
        output.splitlines()[-1] == f'error: {checkpoint.with_name("iter_13.pth")}: File too large'
    )
    assert 'Traceback' not in output
    assert last_checkpoint(tmp_path / 'run').read_bytes() == content
    assert not list(tmp_path.rglob('*.partial'))


def test_a_work_folder_that_cannot_be_written_is_named(train, tmp_path, capsys):
    (tmp_path / 'file').touch()
    assert train(tmp_path / 'file' / 'run') == 1
    assert capsys.readouterr().err == f'error: {tmp_path}/file/run: Not a directory\n'


@pytest.mark.parametrize('flags', [[], ['--resume', 'iter_4.pth']])
def test_a_new_run_in_a_used_folder_destroys_no_checkpoint(flags, train, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = ['default_hooks.checkpoint.interval=4']
    assert train(tmp_path, options=options) == 0
    earlier = {path.read_bytes() for path in tmp_path.glob('*.pth')}
    assert (
        train(tmp_path, *flags, options=[*options, 'optim_wrapper.optimizer.lr=0.1'], steps=30) == 0
    )
    assert len(earlier) == 3 and earlier <= {path.read_bytes() for path in tmp_path.rglob('*.pth')}
    assert last_checkpoint(tmp_path).name == 'iter_30.pth'


def test_a_copied_work_folder_resumes_without_touching_the_original(train, tmp_path):
    assert train(tmp_path / 'old', options=OFTEN) == 0
    shutil.copytree(tmp_path / 'old', tmp_path / 'new')
    assert train(tmp_path / 'new', '--resume', options=OFTEN, steps=15) == 0
    assert [path.name for path in tmp_path.glob('old/*.pth')] == ['iter_12.pth']
    assert last_checkpoint(tmp_path / 'new') == tmp_path / 'new' / 'iter_15.pth'


def test_a_config_in_the_work_folder_is_left_as_its_author_wrote_it(train, tmp_path):
    config = tmp_path / 'mine.py'
    config.write_text(text := "_base_ = 'acsnet_mm::acsnet_plus.py'  # mine\n")
    assert train(tmp_path, config=config) == 0
    assert config.read_text() == text
