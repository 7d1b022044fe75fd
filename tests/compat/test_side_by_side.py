"""Upstream's configs through our tools, and ours through upstream's."""

import json
import os
import runpy
import socket
import subprocess
import sys
from pathlib import Path

import mmaction
import numpy as np
import pytest

from acsnet_mm.cli import main

ROOT = Path(__file__).parents[2]
UPSTREAM_TOOLS = Path(mmaction.__file__).parent / '.mim' / 'tools'
BMN = 'bmn/bmn_2xb8-400x100-9e_activitynet-feature.py'
SMALL_BMN = (
    'feat_dim=8, temporal_dim=16, num_samples=4, hidden_dim_1d=8, hidden_dim_2d=8, hidden_dim_3d=8'
)
BOTH_METRICS = """
val_evaluator = test_evaluator = [
    dict(
        type='ANetMetric',
        metric_type='AR@AN',
        dump_config=dict(out='results.json', output_format='json'),
    ),
    dict(type='LocalizationMetric', class_scores='classes.json', iou='0.5:0.05:0.95'),
]
"""
TRAIN, VAL = [f'v_t{i}' for i in range(4)], [f'v_e{i}' for i in range(5)]


def write_layout(
    folder='ActivityNet',
    stem='anet',
    features='activitynet_feature_cuhk/csv_mean_100',
    length=16,
    width=8,
):
    """Small files where upstream's configs look for them, below the current folder."""
    rng, root, videos = np.random.default_rng(0), Path('data', folder), {}
    (root / features).mkdir(parents=True)
    for name in TRAIN + VAL:
        start, end = rng.uniform(0, 0.3), rng.uniform(0.5, 1)
        values = rng.random((length, width))
        values[int(start * length) : int(end * length)] += 1
        np.savetxt(root / features / f'{name}.csv', values, '%.3f', ',', header='f')
        videos[name] = dict(
            duration_second=20,
            duration_frame=490,
            feature_frame=480,
            annotations=[dict(segment=[20 * start, 20 * end], label='dive')],
            proposals=[[start + 0.02, end, 0.9], [start, end - 0.2, 0.5]],
        )
    for subset, names in dict(train=TRAIN, val=VAL, full=TRAIN + VAL).items():
        (root / f'{stem}_anno_{subset}.json').write_text(json.dumps({n: videos[n] for n in names}))
    scores = {name[2:]: [dict(label='dive', score=0.9)] for name in VAL}
    Path('classes.json').write_text(json.dumps(dict(results=scores)))


def inherit(base, model='', more=''):
    Path('child.py').write_text(f"""
_base_ = 'mmaction::localization/{base}'
model = dict({model})
train_cfg = dict(max_epochs=1, val_interval=1)
train_dataloader = dict(batch_size=2, num_workers=0, persistent_workers=False)
val_dataloader = test_dataloader = dict(batch_size=2, num_workers=0, persistent_workers=False)
{more}
""")


def train_and_test(work_dir='run'):
    assert main(['train', 'child.py', '--work-dir', work_dir, '--seed', '0']) == 0
    assert main(['test', 'child.py', work_dir, '--work-dir', work_dir]) == 0
    return read(f'{work_dir}/metrics.json')


def read(path):
    return json.loads(Path(path).read_text())


def run_script(monkeypatch, *argv):
    monkeypatch.setattr(sys, 'argv', ['', *argv])
    runpy.run_module('acsnet_mm.compat', run_name='__main__')


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_bmn_scores_alike_on_one_rank_and_two_and_under_both_metrics():
    write_layout()
    inherit(BMN, SMALL_BMN, BOTH_METRICS)
    with socket.socket() as probe:
        probe.bind(('127.0.0.1', 0))
        port = probe.getsockname()[1]
    env = dict(os.environ, PORT=str(port), PYTHON=sys.executable, CUDA_VISIBLE_DEVICES='')
    env.update(MASTER_ADDR='127.0.0.1', GLOO_SOCKET_IFNAME='lo')
    command = [ROOT / 'tools/dist_train.sh', 'child.py', '2', '--work-dir', 'two', '--seed', '0']
    subprocess.run(command, env=env, check=True, timeout=300)
    (log,) = Path('two').glob('*/vis_data/scalars.json')
    two = json.loads(log.read_text().splitlines()[-1])

    options = ['--work-dir', 'one', '--cfg-options', 'test_dataloader.batch_size=1']
    assert main(['test', 'child.py', 'two', *options]) == 0
    one = read('one/metrics.json')
    assert 0 < one['AR_auc'] < 1 and one['average_mAP'] > 0
    assert two['auc'] == one['auc'] == pytest.approx(100 * one['AR_auc'])
    for name in 'AR@1', 'AR@5', 'AR@10', 'AR@100', 'AR_auc', 'average_mAP':
        assert two[f'localization/{name}'] == pytest.approx(one[name])
        assert two.get(name, one[name]) == pytest.approx(one[name])
    assert list(read('one/proposals.json')['results']) == VAL
    assert {d['label'] for d in read('one/detections.json')['results']['v_e0']} == {'dive'}


def test_bsn_runs_through_its_three_stages(monkeypatch):
    write_layout()
    inherit(
        'bsn/bsn_tem_1xb16-400x100-20e_activitynet-feature.py', 'temporal_dim=16, tem_feat_dim=8'
    )
    assert train_and_test('tem') == {'generator': 'acsnet_mm'}
    Path('pgm.py').write_text("""
_base_ = 'mmaction::localization/bsn/bsn_pgm_400x100_activitynet-feature.py'
ann_file_val = 'data/ActivityNet/anet_anno_full.json'
pgm_proposals_cfg = dict(pgm_proposals_thread=1, temporal_scale=16)
pgm_features_test_cfg = dict(pgm_features_thread=1)
""")
    run_script(monkeypatch, 'misc/bsn_proposal_generation.py', 'pgm.py')
    inherit('bsn/bsn_pem_1xb16-400x100-20e_activitynet-feature.py')
    assert train_and_test('pem')['AR@100'] > 0.3
    found = read('work_dirs/bsn_400x100_20e_1x16_activitynet_feature/results.json')['results']
    assert list(found) == [name[2:] for name in VAL]


def test_tcanet_refines_every_video():
    write_layout('HACS', 'hacs', 'slowonly_feature')
    model = 'feat_dim=8, temporal_dim=16, se_sample_num=4, action_sample_num=4, lgte_num=1'
    hooks = 'default_hooks = dict(checkpoint=dict(save_best=None, save_optimizer=False))'
    inherit('tcanet/tcanet_2xb8-700x100-9e_hacs-feature.py', model, hooks)
    assert train_and_test()['AR@100'] > 0.5
    found = read('work_dirs/tcanet_2xb8-2048x100-9e_hacs-feature/results.json')['results']
    assert len(found) == len(VAL)
    assert all(each['score'] > 0 for proposals in found.values() for each in proposals)


def test_a_data_root_is_not_silently_ignored(capsys):
    inherit(BMN)
    assert main(['train', 'child.py', '--data-root', '.']) == 1
    assert 'take no data root' in capsys.readouterr().err


def test_upstreams_tools_train_what_ours_do(tiny_root, train, monkeypatch):
    config = str(ROOT / 'configs' / 'acsnet_i3d_thumos.py')
    options = ['--cfg-options', f'data_root={tiny_root}', 'train_cfg.max_iters=12']
    options += ['model.num_classes=3', 'model.in_channels=32']
    command = [UPSTREAM_TOOLS / 'train.py', config, '--work-dir', 'theirs', '--seed', '0', *options]
    subprocess.run([sys.executable, *command], check=True)
    run_script(
        monkeypatch, 'test.py', config, 'theirs/iter_12.pth', '--work-dir', 'theirs', *options
    )
    assert train('ours') == 0
    assert read('theirs/detections.json') == read('ours/detections.json')
    assert any(read('ours/detections.json')['results'].values())
