"""What people get wrong at the command line ends early, in one line, and with nothing lost."""

import json
import shutil

import pytest
import torch

from acsnet_mm.cli import main
from acsnet_mm.engine.hooks.loading import check_weights
from acsnet_mm.errors import InputError
from tests.commands import finish, last_checkpoint, start
from tests.conftest import QUICK_OPTIONS, TINY_OPTIONS


def acsnet(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.mark.parametrize(
    ('options', 'cause'),
    [
        ('max_iters=20', 'Did you mean train_cfg.max_iters?'),
        ('optimizer.lr=5', 'Did you mean optim_wrapper.optimizer.lr?'),
        ('train_cfg.max_iter=20', "'max_iter'"),
        ('model.ac_branch.type=Nothing', 'Nothing is not in'),
        ('test_evaluator.decoder.variant=1', "'variant'"),
        ('--no-validate test_evaluator.decoder.variant=1', "'variant'"),
        ('test_evaluator.ambiguous=nowhere.txt', 'nowhere.txt'),
        ('test_evaluator.class_scores=nowhere.json', 'nowhere.json'),
        ('test_evaluator.iou=high', 'high'),
        ('model.losses.guidance.hihg=1', "no setting 'hihg'. Did you mean high?"),
        ('model.ac_branch=None', 'decoder.variant=0'),
        ('train_cfg.val_interval=5', 'no effect without val_dataloader'),
        ('optim_wrapper.optimizer.lr=0,001', 'with a period for decimals'),
        ('optim_wrapper.optimizer.lr=abc', 'takes a number'),
        ('train_dataloader.batch_size=0', 'at least 1'),
        ('train_cfg.max_iters=0', 'at least 1'),
        ('model.losses.guidence.loss_weight=0', 'Did you mean guidance?'),
        ('train_dataloader.batchsize=4', 'Did you mean batch_size?'),
        ('optim_wrapper.lr=0.1', 'Did you mean optim_wrapper.optimizer.lr?'),
        ('load_from=2024', '2024'),
        ('data_root=elsewhere', 'and data_root=elsewhere disagree'),
        ('work_dir=elsewhere', 'and work_dir=elsewhere disagree'),
        ('train_dataloader.dataset.data_root=elsewhere', 'elsewhere'),
        ('randomnes.seed=1', 'Did you mean randomness?'),
    ],
)
def test_a_faulty_setting_is_named_before_training(options, cause, train, tmp_path, capsys):
    *flags, option = options.split()
    assert train(tmp_path, *flags, config='acsnet_plus', options=[option]) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not list(tmp_path.glob('*.pth'))


def test_another_models_checkpoint_is_neither_scored_nor_resumed(
    trained, tiny_root, tmp_path, capsys
):
    where = '--data-root', tiny_root, '--work-dir', tmp_path
    assert acsnet('test', 'bmn_small_anet12', trained, *where) == 1
    assert acsnet('train', 'bmn_small_anet12', *where, '--resume', trained) == 1
    assert capsys.readouterr().err.count('was trained with another config') == 2


@pytest.mark.parametrize('configs', [('acsnet_plus', 'acsnet'), ('acsnet', 'acsnet_plus')])
def test_a_run_is_not_resumed_with_a_branch_more_or_less(configs, train, tmp_path, capsys):
    same = ['model.ac_branch.hidden_channels=32', 'model.ac_branch.kernel_size=3']
    assert train(tmp_path, '--no-validate', config=configs[0], options=same, steps=2) == 0
    assert train(tmp_path, '--resume', config=configs[1], options=same) == 1
    assert 'another config: branches.assignment' in capsys.readouterr().err
    assert last_checkpoint(tmp_path) == tmp_path / 'iter_2.pth'


def test_a_resumed_run_says_that_it_keeps_its_rate(train, trained, tmp_path, capsys):
    flags = '--no-validate', '--resume', trained
    for options, told in (QUICK_OPTIONS, False), (['optim_wrapper.optimizer.lr=0.5'], True):
        assert train(tmp_path, *flags, steps=240, options=options) == 0
        assert ('keeps its learning rate of 0.01 ' in capsys.readouterr().out) == told


def test_a_run_that_goes_on_keeps_no_result_of_its_earlier_weights(train, tmp_path):
    assert train(tmp_path, config='mil', steps=2) == 0
    assert train(tmp_path, '--resume', '--no-validate', config='mil', steps=4) == 0
    assert not (tmp_path / 'metrics.json').exists() and any(tmp_path.glob('before_*/metrics.json'))


def test_a_seed_is_trained_again_when_its_first_weights_change(train, tiny_root, tmp_path):
    where = '--data-root', tiny_root, '--work-dir', tmp_path / 'seeds', '--seeds', 1
    options = '--cfg-options', 'train_cfg.max_iters=1', f'load_from={tmp_path / "first"}'
    results = set()
    for steps in 1, 30:
        assert train(tmp_path / 'first', '--no-validate', config='mil', steps=steps) == 0
        assert acsnet('reproduce', 'mil', *where, *options) == 0
        results.add((tmp_path / 'seeds/seed_0/detections.json').read_text())
    assert len(results) == 2


def test_pseudo_label_takes_the_option_that_it_advises(trained, own_root, tmp_path, capsys):
    for file in own_root.glob('features/train/*/train_000.npy'):
        file.unlink()
    arguments = 'pseudo-label', trained, '--data-root', own_root, '--out', tmp_path / 'labels'
    assert acsnet(*arguments) == 1 and 'Add --skip-missing' in capsys.readouterr().err
    assert acsnet(*arguments, '--skip-missing') == 0


def test_held_out_classes_that_the_model_lacks_are_named(trained, own_root, tmp_path, capsys):
    where = '--data-root', own_root, '--work-dir', tmp_path, '--cfg-options', *TINY_OPTIONS
    for renamed, code in (['Dive'], 0), (['Jump', 'Lift'], 1):
        for label in renamed:
            text = (own_root / 'gt.json').read_text()
            (own_root / 'gt.json').write_text(text.replace(f'"{label}"', f'"{label}s"'))
        assert acsnet('test', 'acsnet_i3d_thumos', trained, *where) == code
        assert "held-out videos: 'Dives'" in ''.join(capsys.readouterr())


def test_options_that_would_do_nothing_are_refused(trained, tiny_root, tmp_path, capsys):
    for varied in 'randomness.seed=1,2', 'data_root=a,b':
        assert acsnet('reproduce', 'mil', '--data-root', tiny_root, '--vary', varied) == 1
    assert acsnet('predict', trained, tiny_root, '--nothing', 'normal') == 1
    with pytest.raises(SystemExit):
        acsnet('fuse', trained, '--out', tmp_path / 'fused.csv')
    errors = capsys.readouterr().err
    assert all(x in errors for x in ('--seeds chooses', 'disagree', 'need --truth', 'end in .json'))


def test_plain_weights_of_which_none_fits_are_refused(train, tmp_path, capsys):
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / 'other.pth')
    assert train(tmp_path / 'run', options=[f'load_from={tmp_path / "other.pth"}']) == 1
    assert 'none of its weights fit' in capsys.readouterr().err


def test_another_localizers_buffer_may_be_absent_but_not_misshapen():
    model = torch.nn.BatchNorm1d(2)
    check_weights(model, dict(model.named_parameters()))
    with pytest.raises(InputError, match='running_mean differ'):
        check_weights(model, {**model.state_dict(), 'running_mean': torch.zeros(3)})


def test_a_gt_json_with_a_typo_is_not_replaced(trained, tmp_path):
    (labels := tmp_path / 'gt.json').write_text('{"database": {,}}')
    assert acsnet('fuse', trained, '--out', labels) == 1
    assert labels.read_text() == '{"database": {,}}'


def test_an_unfinished_run_is_pointed_out(train, tiny_root, tmp_path, warnings_of):
    options = ['default_hooks.checkpoint.interval=6']
    assert train(tmp_path, config='acsnet_plus', options=options) == 0
    for name, count in ('iter_12.pth', 0), ('iter_6.pth', 2):
        where = '--data-root', tiny_root, '--work-dir', tmp_path / 'scores'
        assert acsnet('predict', tmp_path / name, tiny_root / 'features/test') == 0
        assert acsnet('test', 'acsnet_plus', tmp_path / name, *where) == 0
        assert sum('unfinished run' in message for message in warnings_of) == count


def test_results_replace_earlier_results_but_no_labels_or_weights(
    trained, tiny_root, tmp_path, capsys
):
    weights = shutil.copy(last_checkpoint(trained), tmp_path / 'model.pth')
    labels = shutil.copy(tiny_root / 'gt.json', tmp_path / 'labels.json')
    (sheet := tmp_path / 'labels.csv').write_text('video;labels\na.mp4;jump\n')
    before = [path.read_bytes() for path in (weights, labels, sheet)]
    predict = 'predict', trained, tiny_root / 'features/test', '--out'
    assert acsnet(*predict, sheet) == acsnet(*predict, labels) == 1
    assert acsnet('fuse', trained, '--out', weights) == 1
    assert capsys.readouterr().err.count('choose another name') == 3
    assert before == [path.read_bytes() for path in (weights, labels, sheet)]
    for _ in range(2):
        assert acsnet(*predict, tmp_path / 'found.csv', '--out', tmp_path / 'found.json') == 0


def test_predicting_a_subset_and_evaluating_it_gives_the_tests_score(
    trained, tiny_root, tmp_path, capsys
):
    out = tmp_path / 'found.json'
    assert (
        acsnet('predict', trained, tiny_root, '--subset', 'Testing', '--ranked', '--out', out) == 0
    )
    expected = json.loads((trained / 'metrics.json').read_text())['average_mAP']
    for detections in out, trained:
        capsys.readouterr()
        assert acsnet('eval', tiny_root, detections, '--json') == 0
        scored = json.loads(capsys.readouterr().out)
        assert scored['average_mAP'] == pytest.approx(expected) and scored['simulated']
    assert acsnet('eval', tiny_root, trained) == 0
    assert capsys.readouterr().out.startswith('Simulated data.\n')


def test_a_sheet_among_the_videos_is_refused_at_once(tmp_path, capsys):
    assert acsnet('extract', tmp_path, 'labels.CSV', '--out', tmp_path / 'data') == 1
    assert 'write --labels labels.CSV' in capsys.readouterr().err


def test_a_launch_without_the_number_of_processes_says_so():
    output = finish(start('dist_train.sh', 'acsnet_plus', '--data-root', 'data'), 2)
    assert output.startswith('error: the number of processes')
