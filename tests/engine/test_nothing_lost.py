"""No run loses a file, and none ends on a number that it should not."""

import json
import os
import signal

import numpy as np
import pytest
import torch

from acsnet_mm.apis import init_localizer
from acsnet_mm.cli import main
from tests.commands import finish, last_checkpoint, start, weights
from tests.conftest import TINY_OPTIONS


def rewrite(root, *replacements):
    text = (root / 'gt.json').read_text()
    for old, new in replacements:
        text = text.replace(old, new)
    (root / 'gt.json').write_text(text)


def relabel(root, labels):
    """Give the training videos these labels, in turn."""
    document = json.loads((root / 'gt.json').read_text())
    training = [video for video in document['database'].values() if video['subset'] == 'train']
    for index, video in enumerate(training):
        del video['annotations']
        if labels[index % len(labels)] is not None:
            video['labels'] = labels[index % len(labels)]
    (root / 'gt.json').write_text(json.dumps(document))


def test_a_second_run_is_refused_until_the_first_is_gone(train, tiny_root, tmp_path, capsys):
    options = '--cfg-options', *TINY_OPTIONS, 'train_cfg.max_iters=99999'
    where = '--data-root', tiny_root, '--work-dir', tmp_path
    first = start('train.py', 'acsnet_i3d_thumos', *where, *options)
    try:
        assert any('Checkpoints will be saved' in line for line in first.stdout)
        os.kill(first.pid, signal.SIGSTOP)
        before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
        assert train(tmp_path) == 1
        assert 'another run is writing to' in capsys.readouterr().err
        assert before == {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    finally:
        first.kill()
        finish(first, -signal.SIGKILL)
    assert train(tmp_path) == 0


def test_testing_keeps_files_that_are_not_our_results(trained, tiny_root, tmp_path):
    for name in 'metrics.json', 'detections.json':
        (tmp_path / name).write_text('{"mine": 1}')
    where = ['--data-root', str(tiny_root), '--work-dir', str(tmp_path), '--cfg-options']
    for _ in range(2):
        assert main(['test', 'acsnet_i3d_thumos', str(trained), *where, *TINY_OPTIONS]) == 0
    assert [path.read_text() for path in tmp_path.glob('before_*/*')] == ['{"mine": 1}'] * 2
    assert (tmp_path / 'metrics.json').read_text() == (trained / 'metrics.json').read_text()


def test_resuming_on_changed_data_is_refused_and_the_change_named(
    train, own_root, tmp_path, capsys
):
    assert train(tmp_path, root=own_root) == 0
    swap = ('Dive', 'X'), ('Jump', 'Dive'), ('"X', '"Jump')
    rewrite(own_root, *swap)
    assert train(tmp_path, '--resume', root=own_root) == 1
    assert 'now has other labels (train_000, train_001' in capsys.readouterr().err
    rewrite(own_root, *swap)
    assert train(tmp_path, '--resume', root=own_root) == 0

    file = own_root / 'features/train/flow/train_005.npy'
    np.save(file, np.load(file)[::-1])
    rewrite(own_root, ('"train_007"', '"v_train_007"'))
    assert train(tmp_path, '--resume', root=own_root) == 1
    changes = (
        'new videos (v_train_007), and other features (train_005), and 1 of its videos missing'
    )
    assert changes in capsys.readouterr().err


@pytest.mark.parametrize('steps', [4, 6])
def test_an_unfinished_run_is_not_resumed_with_no_step_left(steps, train, tmp_path, capsys):
    assert train(tmp_path, options=['default_hooks.checkpoint.interval=6']) == 0
    assert train(tmp_path / 'again', '--resume', tmp_path / 'iter_6.pth', steps=steps) == 1
    assert capsys.readouterr().err.endswith('--cfg-options train_cfg.max_iters=12\n')


def test_fine_tuning_matches_classes_by_name(train, trained, own_root, tmp_path, capsys):
    rewrite(own_root, ('Dive', 'Vault'), ('Lift', 'LIFT'))  # now Jump, LIFT, Vault
    options = [f'load_from={trained}', 'optim_wrapper.optimizer.lr=0']
    assert train(tmp_path, root=own_root, options=options, steps=1) == 0
    assert (
        '2 classes start from the checkpoint, and these start afresh: Vault'
        in capsys.readouterr().out
    )
    old, new = weights(trained), weights(tmp_path)
    fb, ac = 'branches.fb.classifier.1.weight', 'branches.ac.classifier.weight'
    assert new[fb][[0, 1, 2]].equal(old[fb][[0, 2, 3]]) and not new[fb][3].equal(old[fb][1])
    assert new[ac][[0, 1, 3, 4]].equal(old[ac][[1, 2, 4, 5]])


def test_a_fine_tuned_model_is_unfinished_until_it_is_fitted_again(train, tmp_path):
    assert train(tmp_path / 'a', config='acsnet_plus') == 0
    options = [f'load_from={tmp_path / "a"}', 'default_hooks.checkpoint.interval=6']
    assert train(tmp_path / 'b', config='acsnet_plus', options=options) == 0
    finished = [init_localizer(tmp_path / f'b/iter_{n}.pth').model.finished for n in (6, 12)]
    assert finished == [False, True]


@pytest.mark.parametrize(
    ('labels', 'code', 'message'),
    [
        ([['A']], 1, 'same labels (A), so nothing sets an action apart. Add videos in which'),
        ([['A', 'B', 'C']], 1, 'same labels (A, B, C)'),
        ([['A', 'B'], ['C'], []], 0, 'A and B always come together'),
        ([['A', 'B'], ['A']], 0, 'every training video has A, so'),
        ([['A'], [], None], 0, '9 videos have no labels, and are left out: train_002'),
    ],
)
def test_labels_that_cannot_teach_are_named(
    labels, code, message, train, own_root, tmp_path, capsys
):
    relabel(own_root, labels)
    assert train(tmp_path, '--no-validate', root=own_root, steps=2) == code
    assert message in ''.join(capsys.readouterr())


def test_the_terminal_is_quiet_and_the_log_is_whole(train, tmp_path, capsys):
    assert train(tmp_path) == 0
    shown = capsys.readouterr().out
    assert len(shown.splitlines()) < 15 and 'Training on 27' in shown and 'mAP (%)' in shown
    assert 'System environment' in next(tmp_path.glob('*/*.log')).read_text()


def test_a_checkpoint_holds_its_tensors_on_the_cpu(trained):
    places = set()
    torch.load(last_checkpoint(trained), map_location=lambda x, place: places.add(place) or x)
    assert places == {'cpu'}


def test_a_checkpoint_names_no_path_and_no_video(trained):
    content = last_checkpoint(trained).read_bytes()
    assert str(trained.parent).encode() not in content and b'train_000' not in content
