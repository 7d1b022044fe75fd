"""Training without held-out videos, and on more than video-level labels."""

import json

import numpy as np
import pytest
import torch

from acsnet_mm.cli import main
from tests.commands import last_checkpoint


def edit_labels(root, change):
    """Keep only the labels of all videos, as training videos, after a change to their list."""
    document = json.loads((root / 'gt.json').read_text())
    videos = document['database']
    labels = [sorted({each['label'] for each in video['annotations']}) for video in videos.values()]
    for name, own in zip(list(videos), change(labels), strict=True):
        videos[name] = dict(labels=own)
    (root / 'gt.json').write_text(json.dumps(document))


def verdict(train, root, work_dir):
    assert train(work_dir, config='acsnet_plus', root=root) == 0
    return json.loads((work_dir / 'cross_validation.json').read_text())


def test_cross_validation_finds_the_classes_and_a_planted_label(train, own_root, tmp_path, capsys):
    edit_labels(own_root, lambda labels: [['Lift'], *labels[1:]])  # it shows a dive
    result = verdict(train, own_root, tmp_path / 'run')
    for counts in result['per_class'].values():
        assert counts['found'] > counts['videos'] / 2 > counts['wrongly_found']
    first = result['doubtful_videos'][0]
    assert (first['video'], first['not_seen']) == ('train_000', ['Lift'])
    assert 'train_000 shows no sign of Lift' in capsys.readouterr().out


@pytest.mark.parametrize('seed', range(2))
def test_shuffled_labels_are_called_chance(seed, train, own_root, tmp_path, capsys):
    rng = np.random.default_rng(seed)
    edit_labels(own_root, lambda labels: [labels[i] for i in rng.permutation(len(labels))])
    assert not verdict(train, own_root, tmp_path / 'run')['beats_chance']
    assert '\nThe model is no better than chance' in capsys.readouterr().out


def test_the_checkpoint_and_the_results_name_the_supervision(train, tiny_root, tmp_path, capsys):
    assert train(tmp_path, '--use-times', config='acsnet_plus') == 0
    name = 'video labels and timed segments'
    assert torch.load(last_checkpoint(tmp_path))['meta']['acsnet']['supervision'] == name
    where = ['--data-root', str(tiny_root), '--work-dir', str(tmp_path / 'test')]
    assert main(['test', 'acsnet_plus', str(tmp_path), *where]) == 0
    assert main(['eval', str(tiny_root), str(tmp_path / 'test')]) == 0
    assert capsys.readouterr().out.count(f'trained on {name}') == 3
