import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from mmaction.registry import MODELS
from mmengine.optim import build_optim_wrapper

from acsnet_mm.apis import load_config
from acsnet_mm.cli import main
from acsnet_mm.engine.completion import complete_config
from tests.commands import ROOT, assert_same_weights, last_checkpoint, needs_a_gpu, weights
from tests.conftest import QUICK_OPTIONS, TINY_OPTIONS

CONFIGS = ['acsnet_i3d_thumos', 'acsnet_plus']


def edit_videos(root, change):
    document = json.loads((root / 'gt.json').read_text())
    for name, video in document['database'].items():
        change(name, video)
    (root / 'gt.json').write_text(json.dumps(document))


def metrics(work_dir):
    return json.loads((work_dir / 'metrics.json').read_text())


def run_test(checkpoint, root, out, *options, config='acsnet_i3d_thumos'):
    where = ['--data-root', str(root), '--work-dir', str(out)]
    return main(['test', config, str(checkpoint), *where, '--cfg-options', *TINY_OPTIONS, *options])


def test_the_model_localizes_and_eval_agrees_with_the_metric(trained, tiny_root, tmp_path, capsys):
    assert run_test(trained, tiny_root, tmp_path) == 0
    assert metrics(tmp_path) == metrics(trained)
    assert metrics(tmp_path)['average_mAP'] > 0.22
    capsys.readouterr()
    assert main(['eval', str(tiny_root), str(tmp_path / 'detections.json'), '--json']) == 0
    assert json.loads(capsys.readouterr().out)['mAP'] == metrics(tmp_path)['mAP']


@pytest.mark.parametrize('config', CONFIGS)
def test_training_reads_no_time_name_or_test_video(config, train, own_root, tmp_path):
    assert train(tmp_path / 'a', config=config) == 0

    document = json.loads((own_root / 'gt.json').read_text())
    videos = {}
    for i, (name, video) in enumerate(document['database'].items()):
        for annotation in video['annotations']:
            annotation.update(segment=[[9, 1], ['soon', None], []][i % 3])
            if video['subset'] == 'test':
                annotation.update(label='Other')
            if i % 2:
                del annotation['segment']
        videos[f'{99 - i}'] = video
        for path in own_root.glob(f'features/*/*/{name}.npy'):
            path.rename(path.with_stem(f'{99 - i}'))
    (own_root / 'gt.json').write_text(json.dumps(dict(document, database=videos)))
    shutil.rmtree(own_root / 'features' / 'test')
    assert train(tmp_path / 'b', config=config, root=own_root) == 0
    assert_same_weights(tmp_path / 'a', tmp_path / 'b')


@pytest.mark.parametrize('config', CONFIGS)
def test_resuming_gives_identical_weights_with_other_workers_and_no_seed(
    config, train, tiny_root, tmp_path
):
    options = ['default_hooks.checkpoint.interval=5', 'model.ac_branch.dropout=0.3']
    assert train(tmp_path / 'whole', config=config, options=options) == 0
    where = ['--data-root', str(tiny_root), '--work-dir', str(tmp_path / 'resumed')]
    options += [*TINY_OPTIONS, 'train_cfg.max_iters=12', 'train_dataloader.num_workers=1']
    resume = ['--resume', str(tmp_path / 'whole' / 'iter_5.pth')]
    assert main(['train', config, *where, *resume, '--cfg-options', *options]) == 0
    assert_same_weights(tmp_path / 'whole', tmp_path / 'resumed')
    assert not (tmp_path / 'resumed' / 'iter_5.pth').exists()
    assert len(list((tmp_path / 'whole').glob('*.pth'))) == 3


@pytest.mark.parametrize('factor', [0.05, 20])
def test_the_scale_of_the_features_does_not_matter(factor, train, own_root, tmp_path):
    assert train(tmp_path / 'plain', root=own_root) == 0
    for path in own_root.rglob('*.npy'):
        np.save(path, np.load(path) * np.float32(factor))
    assert train(tmp_path / 'scaled', root=own_root) == 0
    plain, scaled = weights(tmp_path / 'plain'), weights(tmp_path / 'scaled')
    for name in ('standardizer.mean', 'standardizer.std'):
        scaled[name] /= factor
    torch.testing.assert_close(scaled, plain, atol=1e-4, rtol=1e-3)


def test_a_checkpoint_is_plain_data_with_all_that_inference_needs(trained, tiny_root):
    checkpoint = torch.load(last_checkpoint(trained), weights_only=True)
    settings = checkpoint['meta']['acsnet']
    assert settings['format_version'] == 2
    assert settings['classes'] == ['Dive', 'Jump', 'Lift']
    assert settings['time_grid'] == dict(fps=25, stride=16)
    assert settings['model']['in_channels'] == [32, 32]
    assert settings['decoder'].items() >= dict(variant=4, nms_threshold=0.5).items()
    rgb = np.concatenate([np.load(path) for path in tiny_root.glob('features/train/rgb/*')])
    state = checkpoint['state_dict']
    np.testing.assert_allclose(state['standardizer.mean'][:32], rgb.mean(0, float), atol=2e-3)
    np.testing.assert_allclose(state['standardizer.std'][:32], rgb.std(0, float), rtol=0.05)


def test_every_bad_file_is_named_in_one_message_before_training(train, own_root, tmp_path, capsys):
    files = sorted(own_root.glob('features/train/flow/*'))
    held_out = next(own_root.glob('features/test/rgb/*'))
    files[0].unlink()
    files[3].write_bytes(b'')
    files[5].write_bytes(files[5].read_bytes()[:999])
    np.save(files[7], np.load(files[7]) * np.nan)
    np.save(files[9], np.load(files[9])[:, :5])
    held_out.unlink()
    assert train(tmp_path / 'run', root=own_root) == 1
    error = capsys.readouterr().err
    causes = {0: 'missing', 3: 'empty', 5: 'truncated', 7: 'NaN', 9: 'channels'}
    for i, cause in causes.items():
        assert any(files[i].stem in line and cause in line for line in error.splitlines())
    assert held_out.stem in error and error.count('error:') == 1
    assert not list(tmp_path.rglob('*.pth'))


def test_a_mismatch_names_the_options_to_set(trained, tiny_root, tmp_path, capsys):
    where = ['--data-root', str(tiny_root), '--work-dir', str(tmp_path)]
    assert main(['train', 'acsnet_i3d_thumos', *where]) == 1
    assert '--cfg-options model.num_classes=3 model.in_channels=32' in capsys.readouterr().err
    assert run_test(trained, tiny_root, tmp_path, 'model.num_classes=4') == 1
    assert '--cfg-options model.num_classes=3\n' in capsys.readouterr().err
    assert run_test(trained, tiny_root, tmp_path, config='acsnet_plus') == 1
    assert 'trained with another config' in capsys.readouterr().err


def test_a_wrong_grid_is_refused_and_the_named_option_mends_it(train, own_root, tmp_path, capsys):
    document = json.loads((own_root / 'gt.json').read_text())
    (own_root / 'gt.json').write_text(json.dumps(dict(database=document['database'])))
    for config in ('acsnet_unt_thumos', 'acsnet_i3d_ucf_crime', 'acsnet_plus'):
        assert train(tmp_path, config=config, root=own_root) == 1
        options = capsys.readouterr().err.split('--cfg-options', 1)[1].split()
        assert 'Also,' not in options
        assert options[-2:] == ['time_grid.fps=25', 'time_grid.stride=16']
        assert train(tmp_path, config=config, root=own_root, options=options, steps=2) == 0


def test_without_times_it_reports_video_accuracy_and_no_map(train, own_root, tmp_path):
    def keep_labels(name, video):
        video['labels'] = sorted({each['label'] for each in video.pop('annotations')})

    edit_videos(own_root, keep_labels)
    assert train(tmp_path / 'labels', config='acsnet_plus', root=own_root, steps=60) == 0
    assert metrics(tmp_path / 'labels')['video_top1'] > 0.7
    assert 'average_mAP' not in metrics(tmp_path / 'labels')
    edit_videos(own_root, lambda name, video: video.pop('subset'))
    assert train(tmp_path / 'all', root=own_root) == 0
    assert weights(tmp_path / 'all') and not (tmp_path / 'all' / 'metrics.json').exists()


def test_a_collapsed_attention_is_reported(train, tmp_path, capsys):
    options = ['model.losses.foreground=None', 'model.losses.background=None']
    assert train(tmp_path, options=options, steps=30) == 0
    log = capsys.readouterr().out
    assert 'Training has collapsed. The model finds no event in' in log
    assert 'of 13 of its own labelled videos' in log and 'go back to' in log


def test_a_healthy_run_reports_no_collapse(trained):
    assert 'collapsed' not in next(trained.glob('*/*.log')).read_text()


def test_a_non_finite_loss_stops_training_before_it_is_saved(train, tmp_path, capsys):
    options = ['optim_wrapper.optimizer.lr=1e37', 'default_hooks.checkpoint.interval=2']
    assert train(tmp_path, options=options) == 1
    assert 'not finite at step 2 (loss_' in capsys.readouterr().err
    assert not list(tmp_path.glob('*.pth'))


def test_mixed_precision_trains_to_about_the_same_score(train, trained, tmp_path):
    assert train(tmp_path, '--amp', steps=240, options=QUICK_OPTIONS) == 0
    name = 'branches.ac.classifier.weight'
    assert not weights(tmp_path)[name].equal(weights(trained)[name])
    assert metrics(tmp_path)['average_mAP'] == pytest.approx(
        metrics(trained)['average_mAP'], abs=0.04
    )


@needs_a_gpu
def test_on_a_gpu_the_features_stay_on_the_device(trained):
    assert 'The features are kept on cuda' in next(trained.glob('*/*.log')).read_text()


def test_slow_packages_are_imported_only_when_they_are_used(tiny_root, tmp_path):
    pytest.importorskip('transformers')
    (config := tmp_path / 'adafactor.py').write_text(
        "_base_ = ['acsnet_mm::mil.py']\n"
        "optim_wrapper = dict(_delete_=True, optimizer=dict(type='Adafactor', lr=0.01,"
        ' relative_step=False))'
    )
    script = (
        'import sys; from acsnet_mm.cli import main; config, *options = sys.argv[1:];'
        'assert main(["train", "mil", *options]) == 0;'
        'assert not {"transformers", "scipy.stats"} & set(sys.modules);'
        'from mmaction.datasets.transforms.pose_transforms import mode;'
        'assert mode([1, 2, 2]).mode == 2;'
        'assert main(["train", config, *options]) == 0 and "transformers" in sys.modules'
    )
    where = '--data-root', tiny_root, '--work-dir', tmp_path / 'run', '--no-validate'
    command = [sys.executable, '-c', script, config, *where]
    command += ['--cfg-options', 'train_cfg.max_iters=2']
    assert 'leaked' not in subprocess.check_output(command, stderr=subprocess.STDOUT, text=True)


def test_with_the_guides_validation_the_last_checkpoint_is_scored_too(train, tmp_path, capsys):
    guide = (ROOT / 'docs/training.md').read_text()
    snippet = re.search(r'```python\n(val_dataloader.*?)```', guide, re.DOTALL)[1]
    (config := tmp_path / 'mine.py').write_text(f"_base_ = 'acsnet_mm::mil.py'\n{snippet}")
    assert train(tmp_path / 'run', config=config, options=['train_cfg.val_interval=6']) == 0
    assert capsys.readouterr().out.count('trained on video labels') == 3
    assert metrics(tmp_path / 'run')['supervision'] == 'video labels'


def test_tensorboard_is_switched_on_by_config(train, tmp_path):
    assert train(tmp_path, options=['visualizer.vis_backends.0.type=TensorboardVisBackend']) == 0
    assert b'loss_guidance' in next(tmp_path.rglob('events.out.tfevents.*')).read_bytes()


def test_the_schedule_follows_the_data_unless_it_is_given(tiny_root):
    def schedule(config, **options):
        cfg = load_config(config, tiny_root, options=options)
        complete_config(cfg)
        group = build_optim_wrapper(MODELS.build(cfg.model), cfg.optim_wrapper).param_groups[0]
        return pytest.approx((cfg.train_cfg.max_iters, group['lr'], group['weight_decay']))

    assert schedule('acsnet_i3d_thumos') == (500, 6e-4, 0.08)
    assert schedule('acsnet_i3d_thumos', model=dict(in_channels=512)) == (500, 12e-4, 0.04)
    assert schedule('acsnet') == (1000, 4e-3, 5e-4)
    assert schedule('acsnet', auto_schedule=dict(iters_per_video=100)) == (2700, 4e-3, 5e-4)
    given = {'train_cfg.max_iters': 7, 'optim_wrapper.optimizer.lr': 1e-4}
    assert schedule('acsnet', **given) == (7, 1e-4, 5e-4)


def test_a_run_that_is_resumed_with_more_steps_follows_the_longer_schedule(train, tmp_path):
    def rates(name):
        optimizer = torch.load(tmp_path / name / 'iter_18.pth')['optimizer']
        return [group['lr'] for group in optimizer['param_groups']]

    options = ['default_hooks.checkpoint.interval=6']
    assert train(tmp_path / 'long', options=options, steps=24) == 0
    assert train(tmp_path / 'extended', options=options, steps=12) == 0
    assert train(tmp_path / 'extended', '--resume', options=options, steps=24) == 0
    assert rates('extended') == rates('long') and min(rates('long')) > 0


def test_the_guides_validation_settings_score_during_training(train, tmp_path):
    added = re.search(
        r'```python\n(val_dataloader.*?)```', (ROOT / 'docs/training.md').read_text(), re.S
    )
    (tmp_path / 'mine.py').write_text(f"_base_ = 'acsnet_mm::mil.py'\n{added[1]}")
    assert (
        train(tmp_path / 'run', config=tmp_path / 'mine.py', options=['train_cfg.val_interval=6'])
        == 0
    )
    log = next(tmp_path.glob('run/*/vis_data/scalars.json')).read_text()
    assert log.count('localization/average_mAP') == 2
